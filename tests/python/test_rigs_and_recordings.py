import configparser
import csv
import runpy
import zlib
from pathlib import Path

import gpugrab
import numpy as np
import pytest


def test_a_rig_delivers_sets_by_pull_and_by_callback(backend):
    streams = [gpugrab.Stream(f"sim:{name}", backend=backend) for name in ("left", "right")]
    for stream in streams:
        stream.camera.set(Width=64, Height=48)
        stream.camera.set_trigger_source("Software")
    with gpugrab.Rig(streams, match="trigger", wait=30) as rig:
        number = rig.trigger()
        left, right = frames = rig.pop()
        assert frames.complete
        assert frames.trigger_number == left.trigger_number == right.trigger_number == number
        assert np.array_equal(left, right)
        rig.trigger()
        rig.run(lambda frames: rig.trigger() if frames.trigger_number < 5 else rig.stop())
    assert rig.counters == gpugrab.RigCounters(complete=5, incomplete=0, delivered=5, late_frames=0)
    assert all(clock.offset_ns < 0 for clock in rig.clocks)
    rig.synchronise()
    assert streams[0].camera.ptp_state == "Slave"


def test_other_tools_read_a_recording(feed, picture, tmp_path):
    frames = np.stack([picture + i for i in range(4)])
    with gpugrab.Recorder(feed, tmp_path) as recorder, gpugrab.Stream(feed) as stream:
        for frame in frames:
            feed.submit(frame)
            stream.pop()
    assert recorder.counters == gpugrab.RecorderCounters(4, 0, frames.nbytes)

    info = configparser.ConfigParser()
    info.read(tmp_path / "recording.ini")
    assert info["Recording"].getint("FormatVersion") == 1
    data = np.memmap(tmp_path / "frames.bin", mode="r")
    assert np.array_equal(data.reshape(frames.shape), frames)
    for row in csv.DictReader((tmp_path / "index.csv").read_text().splitlines()):
        assert zlib.crc32(data[int(row["offset"]) :][: int(row["bytes"])]) == int(row["crc32"], 16)

    replay = gpugrab.Replay(tmp_path, paced=False)
    with gpugrab.Stream(replay) as stream:
        assert np.array_equal([frame.image.download() for frame in stream], frames)
        assert (stream.state, replay.frame_count, replay.damaged) == ("ended", 4, [])
        with pytest.raises(EOFError):
            stream.pop()


def test_the_calibration_sample(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["calibrate.py"])
    with pytest.raises(SystemExit) as end:
        runpy.run_path(str(Path(__file__).parents[2] / "samples/calibrate.py"))
    assert not end.value.code
