"""The operator in real Holoscan applications, on the CPU backend."""

import os
import threading
import warnings

import gpugrab
import numpy as np
import pytest
from viewer import eventually

if os.environ.get("ISOLATED") != "yes":
    pytest.skip(
        "Holoscan listens on every interface, and there is no namespace", allow_module_level=True
    )
with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "Current stack size")
    core = pytest.importorskip("holoscan.core", exc_type=ImportError)

from gpugrab.holoscan import SourceOp


def run(on_message=lambda: None, **sources):
    """Returns the tensors and the metadata of each message, and the sources."""
    messages, operators = [], {}

    class Collect(core.Operator):
        def setup(self, spec):
            spec.input("in")

        def compute(self, op_input, op_output, context):
            tensors = {name: np.asarray(each) for name, each in op_input.receive("in").items()}
            messages.append((tensors, dict(self.metadata.items())))
            on_message()

    class Application(core.Application):
        def compose(self):
            for name, options in sources.items():
                operators[name] = SourceOp(self, name=name, **options)
                self.add_flow(operators[name], Collect(self, name=f"after_{name}"))

    Application([]).run()
    return messages, operators


def test_tensors_share_the_frames_and_carry_their_numbers(camera):
    def open_stream():
        stream = gpugrab.Stream(camera, "output=raw", backend="cpu")
        stream.set_pipeline("resize=8x4 output=chw32f", name="small")
        return stream

    camera.set(SimPattern="Counter", PixelFormat="Mono8", ExposureTime=1234, ChunkModeActive=True)
    camera.set(ChunkSelector="ExposureTime", ChunkEnable=True)
    messages, sources = run(
        left={"open_stream": open_stream, "pipelines": ["main", "small"], "frames": 5}
    )

    assert [metadata["left.delivered"] for _, metadata in messages] == [1, 2, 3, 4, 5]
    assert sources["left"].stream.counters.delivered == 5
    assert len({tensors["main"].tobytes() for tensors, _ in messages}) == 5
    for tensors, metadata in messages:
        assert (tensors["small"].shape, tensors["small"].dtype) == ((1, 4, 8), np.float32)
        assert not tensors["small"].flags.owndata
        assert metadata["left.ChunkExposureTime"] == 1234


def test_a_silent_camera_holds_up_no_other_and_may_be_stopped(camera, feed):
    silent = gpugrab.Stream(feed, backend="cpu")
    live = gpugrab.Stream(camera, backend="cpu")
    messages, _ = run(
        lambda: live.counters.delivered == 10 and silent.stop(),
        silent={"open_stream": lambda: silent},
        live={"open_stream": lambda: live, "frames": 10},
    )
    assert [metadata["live.delivered"] for _, metadata in messages] == list(range(1, 11))


def test_it_ends_with_a_replay(camera, tmp_path):
    with gpugrab.Recorder(camera, tmp_path / "take"), gpugrab.Stream(camera) as stream:
        stream.pop(60)
    recording = gpugrab.Recording(tmp_path / "take")
    replay = gpugrab.Stream(f"replay:{tmp_path}/take", backend="cpu")
    messages, _ = run(camera={"open_stream": lambda: replay})
    found = [metadata["camera.timestamp_ns"] for _, metadata in messages]
    assert found == [frame.timestamp_ns for frame in recording]


def test_failures_come_out_of_the_application(feed, picture):
    with pytest.raises(gpugrab.InvalidError, match="IPv4"):
        run(camera={"open_stream": lambda: gpugrab.Stream("gige:x")})

    def open_stream():
        threading.Timer(0.1, submit_when_running).start()
        return stream

    def submit_when_running():
        eventually(lambda: stream.state == "running")
        feed.submit(picture)

    stream = gpugrab.Stream(feed, backend="cpu")
    with pytest.raises(gpugrab.NotFoundError, match="'small'"):
        run(camera={"open_stream": open_stream, "pipelines": ["small"]})
    assert stream.counters.delivered == 1
