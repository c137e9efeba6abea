"""harvest.py PRODUCER FOLDER NAME=VALUE... saves the frames that Harvesters reads as ID.FORMAT."""

import sys
from pathlib import Path

from harvesters.core import Harvester

with Harvester() as harvester:
    harvester.add_file(sys.argv[1])
    harvester.update()
    with harvester.create(0) as camera:
        for setting in sys.argv[3:]:
            name, value = setting.split("=")
            getattr(camera.remote_device.node_map, name).from_string(value)
        camera.num_buffers = 16
        camera.start()
        for _ in range(6):
            with camera.fetch(timeout=60) as buffer:
                image = buffer.payload.components[0]
                path = Path(sys.argv[2], f"{buffer.module.frame_id}.{image.data_format}")
                path.write_bytes(image.data.tobytes())
        camera.stop()
