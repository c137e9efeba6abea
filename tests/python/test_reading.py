"""Recordings from Python, without a stream."""

import os
import pickle
import subprocess
import sys
import time
import zlib
from datetime import timedelta
from pathlib import Path

import gpugrab
import numpy as np
import pytest

RECORD = Path(__file__).parents[1] / "record"


def find_data(name):
    if "GPUGRAB_TEST_DATA" not in os.environ:
        pytest.skip("GPUGRAB_TEST_DATA is not set")
    return Path(os.environ["GPUGRAB_TEST_DATA"], name)


def record(folder, format, width, height, payloads, **options):
    """Returns what the pipeline made of them."""
    feed = gpugrab.Feed(format, width, height)
    output = "mono32f" if format == "Mono32f" else "samples"
    recorder = gpugrab.Recorder(feed, folder, **options)
    with recorder, gpugrab.Stream(feed, f"output={output}", backend="cpu") as stream:
        results = []
        for payload in payloads:
            feed.submit(payload)
            results.append(stream.pop(timeout=60).image.download())
            while recorder.counters.written < len(results):
                time.sleep(0.001)
    return results


@pytest.mark.parametrize("compress", [False, True])
@pytest.mark.parametrize(
    ("format", "bits", "dtype"),
    [
        ("Mono8", 8, "u1"),
        ("Mono10", 16, "u2"),
        ("Mono16", 16, "u2"),
        ("Mono10p", 10, "u2"),
        ("BayerRG12p", 12, "u2"),
        ("BayerBG14p", 14, "u2"),
        ("Mono10Packed", 12, "u2"),
        ("BayerGR12Packed", 12, "u2"),
        ("BGR8", 24, "u1"),
        ("RGBa8", 32, "u1"),
        ("RGB12", 48, "u2"),
        ("RGB10p", 30, "u2"),
        ("RGB10p32", 32, "u2"),
        ("RGB16_Planar", 48, "u2"),
        ("YUV422_8", 16, "u1"),
        ("YCbCr709_411_8_CbYYCrYY", 12, "u1"),
    ],
)
def test_arrays_are_the_pipelines_samples(tmp_path, format, bits, dtype, compress):
    random = np.random.default_rng(bits)
    size = (bits * 83 * 200 + 7) // 8
    payload = (random.integers(0, 256, size) * (random.random(size) < 0.02)).astype("u1")
    (expected,) = record(tmp_path / "take", format, 83, 200, [payload], compress=compress)
    (frame,) = gpugrab.Recording(tmp_path / "take")

    assert (frame.format, frame.dtype, frame.shape) == (format, dtype, expected.shape)
    assert np.array_equal(frame, expected)
    assert np.array_equal(frame.payload(), payload)
    assert ((tmp_path / "take/frames.bin").stat().st_size < size) == compress


def test_floats_come_back_as_they_were(tmp_path):
    pixels = np.array([[np.nan, -np.inf, -2.5, 1e30]] * 4, "f4")
    record(tmp_path / "take", "Mono32f", 4, 4, [pixels])
    assert gpugrab.Recording(tmp_path / "take")[0].numpy().tobytes() == pixels.tobytes()


def test_real_pictures_shrink_as_promised(tmp_path):
    image = pytest.importorskip("PIL.Image")

    def measure(paths):
        plain = stored = 0
        for path in paths:
            mosaic = np.array(image.open(path))
            if mosaic.ndim == 3:
                y, x = np.indices(mosaic.shape[:2])
                mosaic = np.ascontiguousarray(mosaic[y, x, y % 2 + x % 2])
            record(tmp_path / path.stem, "BayerRG8", *mosaic.shape[::-1], [mosaic], compress=True)
            assert np.array_equal(gpugrab.Recording(tmp_path / path.stem)[0], mosaic)
            plain += mosaic.size
            stored += sum(file.stat().st_size for file in (tmp_path / path.stem).iterdir())
        return plain / stored

    assert measure(find_data("kodak").glob("*.png")) >= 1.3
    assert measure([find_data("captures/Calendar.BGGR.pgm")]) >= 2


def test_it_is_a_sequence_with_the_live_metadata(camera, tmp_path, backend):
    camera.set(ChunkModeActive=True, ChunkSelector="ExposureTime", ChunkEnable=True)
    camera.set(ExposureTime=1234, PixelFormat="Mono12p")
    fields = ("id", "timestamp_ns", "host_time_ns", "utc_ns", "time", "format", "region", "chunks")
    recorder = gpugrab.Recorder(camera, tmp_path / "take", frame_limit=12, compress=True)
    live, pixels, before = [], [], time.time_ns()
    with recorder, gpugrab.Stream(camera, "output=samples", backend=backend) as stream:
        for index in range(12):
            with stream.pop(timeout=60) as frame:
                live.append([getattr(frame, name) for name in fields])
                pixels.append(frame.image.download())
                if index == 7:
                    recorder.mark(frame)
                    recorder.add_note(frame, "5 µm")

    take = gpugrab.Recording(tmp_path / "take")
    assert [[getattr(frame, name) for name in fields] for frame in take] == live
    assert before < take[0].utc_ns < take[-1].utc_ns < time.time_ns()
    assert (len(take), take.source, take.version, take.marked) == (12, "sim", 2, [7])
    assert (take[7].notes, take[6].notes, take[7].exposure_us) == (["5 µm"], [], 1234)
    assert np.array_equal(take[::-3], pixels[::-3])
    assert (take[1::2][1:].marked, take[::2].marked, len(take[20:])) == ([2], [], 0)
    assert take.find(id=take[4].id) == take.find(seconds=take[4].seconds) == 4
    assert take[2:].find(time=take[4].time + timedelta(microseconds=1)) == 3
    assert pickle.loads(pickle.dumps(take[3:]))[0].id == take[3].id
    with pytest.raises(gpugrab.NotFoundError):
        take[5:].find(id=take[4].id)
    with pytest.raises(IndexError):
        take[12]

    replay = gpugrab.Replay(tmp_path / "take", paced=False, frames=slice(-3, None))
    with gpugrab.Stream(replay, backend=backend) as stream:
        assert [(frame.id, frame.utc_ns) for frame in stream] == [
            (f.id, f.utc_ns) for f in take[9:]
        ]


def test_every_release_reads_version_2():
    """Byte i of frame n is (i + n) mod 251 in both cameras. Frame 2 was marked by an event."""
    left, right = map(gpugrab.Recording, gpugrab.Recording.cameras(RECORD / "version-2"))
    for take, size in ((left, 96 * 40), (right, 96 * 40 * 3 // 2)):
        assert [frame.set_number for frame in take] == [1, 2, 3]
        for frame in take:
            assert np.array_equal(frame.payload(), (np.arange(size) + frame.position) % 251)
    assert (left[0].format, right[0].format) == ("Mono8", "BayerRG12p")
    assert (left[1].notes, right.marked) == (['=a "note"'], [2])
    with pytest.raises(gpugrab.InvalidError, match="2 cameras"):
        gpugrab.Recording(RECORD / "version-2")


def test_a_million_frames_open_in_little_memory(tmp_path):
    header = (RECORD / "version-1/index.csv").read_text().splitlines(keepends=True)[0]
    ending = f"0,1,1,0,0,8,0x01080001,Mono8,,0x{zlib.crc32(b'a'):08X}\n"
    (tmp_path / "recording.ini").write_text("[Recording]\nFormatVersion=1\n")
    (tmp_path / "frames.bin").write_bytes(b"a" * 10**6)
    with (tmp_path / "index.csv").open("w") as index:
        index.write(header)
        index.writelines(f"{i},1,{i + 5},{i},{1000 * i},{ending}" for i in range(10**6))

    script = f"""
import gpugrab, re
def peak(): return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
before = peak()
take = gpugrab.Recording({str(tmp_path)!r})
assert len(take) == 10**6 and take.find(id=777_777) == 777_772 and take[-1].numpy() == 97
assert peak() - before < 16 * 1024
"""
    subprocess.run([sys.executable, "-c", script], check=True)
