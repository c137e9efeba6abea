"""Makes dark and flat frames, records 12-bit frames beside the corrected stream, and replays them.

It writes into the current folder. With a real camera, cap the lens for the dark frame and show it
an even light for the flat one.
"""

import sys
from itertools import islice

import gpugrab
import numpy as np

camera = gpugrab.Camera(sys.argv[1] if len(sys.argv) > 1 else "sim")
camera.set(PixelFormat="Mono12p", Width=640, Height=480)

for name, exposure in (("dark.npy", 20), ("flat.npy", 8000)):
    camera["ExposureTime"] = exposure
    with gpugrab.Stream(camera, "output=samples") as stream:
        frames = [frame.image.download() for frame in islice(stream, 8)]
    np.save(name, np.mean(frames, axis=0, dtype=np.float32))

pipeline = "dark=dark.npy flat=flat.npy output=mono16"
with gpugrab.Recorder(camera, "take", frame_limit=10), gpugrab.Stream(camera, pipeline) as stream:
    live = {frame.id: frame.image.download() for frame in islice(stream, 10)}

with gpugrab.Stream(gpugrab.Replay("take", paced=False), pipeline) as stream:
    same = [np.array_equal(frame, live[frame.id]) for frame in stream]
print(f"{sum(same)} of {len(live)} replayed frames equal the live ones")
sys.exit(sum(same) != len(live))
