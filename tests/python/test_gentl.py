"""The GenICam committee's two producers, against Harvesters reading the same."""

import importlib.util
import os
import re
import subprocess
import sys
from pathlib import Path

import gpugrab
import pytest

HERE = Path(__file__).parent


def find_producer(name):
    spec = importlib.util.find_spec("genicam")
    if spec is None or importlib.util.find_spec("harvesters") is None:
        pytest.skip("genicam and harvesters are not installed")
    for folder in (Path(spec.origin).parent, Path(sys.prefix, "genicam-1.3/genicam")):
        if (folder / name).exists():
            return folder / name
    pytest.skip(f"{name} is not installed")


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("viky.cti", {"PixelFormat": "RGBa8"}),
        ("viky.cti", {"PixelFormat": "Mono8", "Width": "333", "Height": "101"}),
        ("TLSimu.cti", {"PixelFormat": "Mono8"}),
        # Its buffers stay Mono8 whatever the feature says.
        ("TLSimu.cti", {"PixelFormat": "BayerRG8", "Width": "100", "Height": "52"}),
        ("TLSimu.cti", {"PixelFormat": "RGB8", "Width": "100"}),
    ],
)
def test_pixels_are_those_that_harvesters_reads(backend, tmp_path, name, settings):
    producer = find_producer(name)
    words = [f"{feature}={value}" for feature, value in settings.items()]
    subprocess.run([sys.executable, HERE / "harvest.py", producer, tmp_path, *words], check=True)
    expected = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert len(set(expected.values())) == 6

    with gpugrab.Camera(f"gentl:{producer}") as camera:
        camera.set(**settings)
        with gpugrab.Stream(camera, "output=raw", backend=backend, host_copy=True) as stream:
            while expected:
                with stream.pop(timeout=60) as frame:
                    assert frame.numpy().tobytes() == expected.pop(f"{frame.id}.{frame.format}")
        assert (camera.receiver, camera.buffers) == ("gentl", "announced")


def test_the_first_image_part_and_its_chunks_arrive():
    with gpugrab.Camera(f"gentl:{find_producer('viky.cti')}") as camera:
        camera.set(ComponentSelector="Range", ComponentEnable=True)
        with gpugrab.Stream(camera, "output=raw", backend="cpu") as stream:
            frame = stream.pop(timeout=60)
    assert (frame.format, frame.numpy().nbytes) == ("RGBa8", 400 * 400 * 4)
    assert frame.chunks["ChunkNrBounces"] == 0


def test_devices_are_listed_with_their_modules(monkeypatch):
    folders = [str(find_producer(name).parent) for name in ("viky.cti", "TLSimu.cti")]
    if os.environ.get("ISOLATED") != "yes":
        pytest.skip("listing would broadcast")
    monkeypatch.setenv("GENICAM_GENTL64_PATH", os.pathsep.join(folders))
    found = gpugrab.list_cameras()
    assert {Path(each.address.split("#")[0]).name for each in found} == {"viky.cti", "TLSimu.cti"}
    for each in found:
        with gpugrab.Camera(each.address) as camera:
            modules = {name.split(".")[0] for name in camera if "." in name}
            assert modules == {"System", "Interface", "Device", "Stream"}


# The standard's words, where gpugrab's differ.
WORDS = {
    "TICKS": "TIMESTAMP",
    "X": "XOFFSET",
    "Y": "YOFFSET",
    "ROW_PADDING": "XPADDING",
    "HAS_IMAGE": "IMAGEPRESENT",
    "BUFFER_FORMAT": "PIXELFORMAT",
    "BUFFER_FORMAT_NAMESPACE": "PIXELFORMAT_NAMESPACE",
    "DELIVERED_HEIGHT": "DELIVERED_IMAGEHEIGHT",
    "ENDIANNESS": "PIXEL_ENDIANNESS",
    "IS_TOO_SMALL": "DATA_LARGER_THAN_BUFFER",
    "SIZE": "DATA_SIZE",
    "TYPE": "DATA_TYPE",
    "FORMAT": "DATA_FORMAT",
    "FORMAT_NAMESPACE": "DATA_FORMAT_NAMESPACE",
    "N_UNDERRUNS": "NUM_UNDERRUN",
    "N_AWAITING_DELIVERY": "NUM_AWAIT_DELIVERY",
    "LEAST_BUFFERS": "BUF_ANNOUNCE_MIN",
    "ALIGNMENT": "BUF_ALIGNMENT",
    "CHUNKS": "CHUNK_DATA",
    "CHUNKS_ONLY": "CHUNK_ONLY",
}


# The test producer shares gpugrab's header, and the two above leave many of its numbers unused.
@pytest.mark.parametrize(
    ("group", "enumeration", "prefix"),
    [
        ("BUFFER", "BUFFER_INFO_CMD_LIST", "BUFFERINFO"),
        ("PART", "BUFFER_PART_INFO_CMD_LIST", "BUFFERPARTINFO"),
        ("STREAM", "STREAM_INFO_CMD_LIST", "STREAMINFO"),
        ("PAYLOAD", "PAYLOADTYPE_INFO_IDS", "PAYLOADTYPE"),
    ],
)
def test_the_declared_numbers_are_the_standards(group, enumeration, prefix):
    standard = vars(getattr(pytest.importorskip("genicam.gentl"), enumeration))
    numbers = {name.replace("_", ""): value for name, value in standard.items()}
    header = (HERE.parents[1] / "src/gentl/interface.h").read_text()
    declared = re.findall(rf"GG_GC_{group}_(\w+) = (\d+)", header)
    assert declared
    for name, value in declared:
        word = WORDS.get(f"{group}_{name}", WORDS.get(name, name))
        assert numbers[prefix + word.replace("_", "")] == int(value), name
