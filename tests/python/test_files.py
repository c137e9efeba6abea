"""Files as other programs save them, through the command line."""

import csv
import json
import os
import resource
import struct
import subprocess
import time
from pathlib import Path

import gpugrab
import numpy as np
import pytest

COUNTS = np.random.default_rng(5).integers(0, 4096, (6, 10))


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, **options):
    program = Path(os.environ["GPUGRAB_TEST_BUILD"]) / "gpugrab"
    return subprocess.run(
        [program, *arguments], capture_output=True, text=True, check=False, **options
    )


def convert(name, *options):
    result = run("convert", name, "--backend", "cpu", "--out", "out.npy", *options)
    return np.load("out.npy") if result.returncode == 0 else result.stderr


@pytest.mark.parametrize(
    "type", ["<i2", ">i2", ">u2", "<i4", ">i4", "<u4", "<i8", "<u8", "<f4", ">f8"]
)
def test_arrays_hold_counts(type):
    np.save("in.npy", COUNTS.astype(type))
    assert np.array_equal(
        convert("in.npy", "--format", "Mono12", "--pipeline", "output=samples"), COUNTS
    )
    if type.endswith("2"):
        assert np.array_equal(convert("in.npy"), COUNTS)
    else:
        assert "--format Mono12" in convert("in.npy")
        assert convert("in.npy", "--pipeline", "window=0,65535").tolist() == COUNTS.tolist()


def test_colour_counts_and_negative_ones():
    colour = np.dstack([COUNTS, COUNTS // 2, COUNTS // 3])
    np.save("in.npy", colour)
    assert np.array_equal(
        convert("in.npy", "--format", "RGB12", "--pipeline", "output=samples"), colour
    )
    np.save("in.npy", (COUNTS - 5000).astype("i2"))
    assert "outside the 16 bits" in convert("in.npy")


def save_tiff(samples, bits, orientation=1):
    height, width, channels = np.atleast_3d(samples).shape
    fields = samples.reshape(height, -1, 1) >> np.arange(bits)[::-1] & 1
    data = np.packbits(fields.reshape(height, -1), axis=1).tobytes()
    tags = {256: width, 257: height, 258: bits, 262: 1, 273: 8, 274: orientation, 277: channels}
    tags |= {278: height, 279: len(data)} | ({338: 2} if channels == 2 else {})
    entries = b"".join(struct.pack(">HHIHH", tag, 3, 1, value, 0) for tag, value in tags.items())
    start = struct.pack(">2sHI", b"MM", 42, 8 + len(data))
    Path("in.tif").write_bytes(start + data + struct.pack(">H", len(tags)) + entries + bytes(4))


@pytest.mark.parametrize("bits", [10, 12, 14, 16])
def test_tiffs_of_any_depth_with_alpha_or_without(bits):
    grey = COUNTS[:, :9] % 1024
    for samples in (grey, np.dstack([grey, grey[::-1]])):
        save_tiff(samples, bits)
        assert np.array_equal(convert("in.tif", "--pipeline", "output=samples"), grey)


def test_a_tiffs_orientation_is_applied_but_not_to_a_mosaic():
    c = COUNTS
    shown = [
        c,
        c[:, ::-1],
        c[::-1, ::-1],
        c[::-1],
        c.T,
        np.rot90(c, -1),
        c[::-1, ::-1].T,
        np.rot90(c),
    ]
    for orientation, expected in enumerate(shown, 1):
        save_tiff(c, 16, orientation)
        assert np.array_equal(convert("in.tif"), expected)
    assert "orientation" in convert("in.tif", "--format", "BayerRG12")


def test_pipeline_texts_join():
    np.save("in.npy", COUNTS.astype("u2"))
    found = convert("in.npy", "--pipeline", "flip=h crop=2x2+0+0", "--pipeline", "CROP = 4x3+0+0")
    assert np.array_equal(found, COUNTS[:3, 3::-1])


def test_json_is_valid_with_control_characters():
    with gpugrab.Simulator() as simulator:
        simulator["DeviceUserID"] = "a\x01\x1f\x7fb"
        assert json.loads(run("features", simulator.address, "--json").stdout)
    for first in (1, 16):
        name = "sim:" + "".join(map(chr, range(first, first + 16)))
        assert play(name, "--frames", "1")["streams"][0]["camera"] == name


@pytest.mark.parametrize("limit", [6, 12, 20, 26, 32])
def test_too_few_descriptors_are_an_error(limit):
    def restrict():
        resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limit))

    result = run("grab", "sim", "--frames", "1", "--backend", "cpu", preexec_fn=restrict)
    assert result.returncode == 0 or (result.returncode > 0 and "ulimit -n" in result.stderr)


def record(name, count=40):
    small = ["--set", "Width=64", "--set", "Height=48", "--set", "AcquisitionFrameRate=100"]
    assert run("record", "sim", name, "--frames", str(count), *small).returncode == 0


def play(*arguments):
    return json.loads(run("grab", *arguments, "--json", "--backend", "cpu").stdout)


@pytest.mark.parametrize("separator", ",;\t")
def test_an_index_is_read_by_its_columns_names(separator):
    record("take")
    rows = list(csv.DictReader(Path("take/index.csv").read_text().splitlines()))
    with Path("take/index.csv").open("w", newline="") as index:
        writer = csv.DictWriter(index, ["Note", *sorted(rows[0])], delimiter=separator)
        writer.writeheader()
        writer.writerows(row | {"format": "", "Note": 'a, b; "c"'} for row in rows)
    stream = play("replay:take", "--fast")["streams"][0]
    assert (stream["delivered"], stream["incomplete"]) == (40, 0)

    Path("take/index.csv").write_text(Path("take/index.csv").read_text().replace("row_bits", "x2"))
    assert "no column named row_bits" in run("grab", "replay:take").stderr


def test_a_recorder_makes_a_fast_replay_wait():
    record("take", 200)
    replay = gpugrab.Replay("take", paced=False)
    with gpugrab.Recorder(replay, "copy", buffer_count=1) as recorder:
        assert len([frame.id for frame in gpugrab.Stream(replay, backend="cpu")]) == 200
    assert Path("copy/frames.bin").read_bytes() == Path("take/frames.bin").read_bytes()
    assert recorder.counters.lost == 0


@pytest.mark.parametrize("is_late", [False, True])
def test_a_recorder_goes_on_when_nobody_takes_frames(camera, is_late):
    def wait_for(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.01)

    stream = gpugrab.Stream(camera, backend="cpu", buffer_count=16, slot_count=4)
    if is_late:
        stream.start()
        wait_for(lambda: camera["SimFramesSent"] > 40)
    with gpugrab.Recorder(camera, "take") as recorder:
        if not is_late:
            stream.start()
        wait_for(lambda: recorder.counters.written > 300)
    stream.stop()
    ids = [
        int(row["id"]) for row in csv.DictReader(Path("take/index.csv").read_text().splitlines())
    ]
    assert ids[-1] - ids[0] + 1 - len(ids) <= recorder.counters.lost


def test_paced_replays_keep_their_distance_in_a_rig():
    feeds = [gpugrab.Feed("Mono8", 8, 8) for _ in range(2)]
    for name, feed in zip("ab", feeds, strict=True):
        with gpugrab.Recorder(feed, name), gpugrab.Stream(feed, backend="cpu") as stream:
            for _ in range(60):
                feed.submit(np.zeros((8, 8), np.uint8))
                stream.pop()
        header, *rows = csv.reader(Path(name, "index.csv").read_text().splitlines())
        for number, row in enumerate(rows, 1):
            row[header.index("host_time_ns")] = row[header.index("timestamp_ns")] = (
                number * 20_000_000
            )
        with Path(name, "index.csv").open("w") as index:
            csv.writer(index).writerows([header, *rows[30 if name == "b" else 0 :]])
    # As with a camera that has been absent, its first frame is not waited for.
    assert play("replay:a", "replay:b")["sets"]["complete"] in (29, 30)
