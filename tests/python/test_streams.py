import copy
import gc
import math
import os
import signal
import threading

import gpugrab
import numpy as np
import pytest


def test_a_camera_streams_to_an_iterator(camera, backend):
    camera.set(ChunkModeActive=True, ChunkSelector="ExposureTime", ChunkEnable=True, OffsetX=4)
    with gpugrab.Stream(camera, "resize=32x32 fit=letterbox stats=on", backend=backend) as stream:
        stream.set_pipeline("output=chw16f", name="tensor")
        frame = next(frame for frame in stream if frame.id > 20)
        assert (stream.state, stream.backend) == ("running", backend)
    assert stream.counters.delivered == frame.id
    assert list(stream) == []
    assert (frame.format, frame.region) == ("BayerRG8", (4, 0, 64, 48))
    assert frame.chunks == {"ChunkExposureTime": 10000.0}
    assert frame.durations_ns["total"] >= frame.durations_ns["kernels"] > 0
    assert frame.image.content == (0, 4, 32, 24)
    assert frame.image.map_to_sensor(0, 4) == (0.5, 0.5)
    assert frame.image.statistics[1].histogram.sum() == 64 * 48 // 2
    assert (frame["tensor"].shape, frame["tensor"].dtype) == ((3, 48, 64), np.float16)
    with pytest.raises(LookupError, match="other"):
        frame["other"]


def test_features_are_typed(camera, tmp_path):
    camera.set(ReverseX=True, gain=1.5, PixelFormat="Mono12p", Height=np.int64(40))
    assert [camera[name] for name in ("ReverseX", "Gain", "PixelFormat", "Height")] == [
        True,
        1.5,
        "Mono12p",
        40,
    ]
    assert camera["ReverseY"] is False
    assert camera.describe("ExposureTime").unit == "us"
    assert camera.describe("Width").range == (1, 8192, 1)
    assert "Software" in camera.describe("TriggerSource").choices
    assert "width" in camera
    camera.save_features(tmp_path / "saved.pfs")
    camera["Height"] = 8
    camera.load_features(tmp_path / "saved.pfs")
    assert camera["Height"] == 40


@pytest.mark.parametrize(
    ("call", "kind", "text"),
    [
        (lambda camera: camera["Widht"], gpugrab.NotFoundError, "did you mean Width"),
        (lambda camera: camera.set(Width=-1), ValueError, "Width"),
        (lambda camera: camera.set(DeviceUserID="a\0b"), ValueError, "zero byte"),
        (lambda camera: camera.trigger(), gpugrab.NotRunningError, "running"),
        (lambda camera: gpugrab.Stream(camera, "rezise=1x1"), ValueError, "resize"),
        (lambda camera: gpugrab.Stream(camera, policy="newest"), ValueError, "latest"),
        (lambda camera: gpugrab.Stream(camera, slot_count=-1), ValueError, "negative"),
        (lambda camera: gpugrab.Stream(camera).pop(math.nan), ValueError, "timeout"),
        (lambda camera: gpugrab.Stream("replay:nowhere"), gpugrab.NotFoundError, "nowhere"),
        (lambda camera: (camera.close(), camera["Width"]), ValueError, "closed"),
        (copy.deepcopy, TypeError, "copied"),
    ],
)
def test_mistakes_raise(camera, call, kind, text):
    with pytest.raises(kind, match=text):
        call(camera)


def test_a_feed_takes_arrays(feed, picture, backend, is_signalled):
    with gpugrab.Stream(feed, backend=backend) as stream:
        feed.submit(picture[:, ::-1], timestamp_ns=7)
        feed.submit(picture[:9])
        assert is_signalled(stream, 60)
        frame = stream.pop(0)
        assert frame.timestamp_ns == 7
        assert np.array_equal(frame, picture[:, ::-1])
        assert np.array_equal(stream.pop(), picture[:9])
        for wrong in (picture.T, picture.astype(float), picture[:, :49], picture.astype(np.int8)):
            with pytest.raises(ValueError, match="not a frame of 50x30 Mono8"):
                feed.submit(wrong)
        with pytest.raises(TimeoutError, match=r"within 0\.1 s"):
            stream.pop(0.1)


def test_registered_arrays_need_no_copy(feed, picture, backend):
    ring, result = np.stack([picture, 255 - picture]), np.empty_like(picture)
    feed.register(ring)
    feed.register(result)
    with gpugrab.Stream(feed, backend=backend) as stream:
        for array in ring:
            feed.submit(array, copy=False)
            assert feed.pop_released() is array
            assert np.array_equal(stream.pop().image.download(result), array)
        assert stream.plain_copy_reason is None
        feed.submit(picture.copy(), copy=False)
    feed.unregister(result)


@pytest.mark.parametrize("output", ["mono16", "rgba8", "nv12", "chw32f", "raw"])
def test_numpy_and_dlpack_share_the_host_copy(feed, picture, backend, output):
    with gpugrab.Stream(
        feed, f"output={output}", backend=backend, host_copy=True, slot_count=1
    ) as stream:
        feed.submit(picture)
        feed.submit(picture)
        frame = stream.pop()
        array, shared = np.asarray(frame), np.from_dlpack(frame, device="cpu")
        assert (array.ctypes.data, array.shape) == (shared.ctypes.data, shared.shape)
        assert np.array_equal(shared, frame.image.download())
        assert not np.shares_memory(np.from_dlpack(frame, device="cpu", copy=True), array)
        capsule = frame.__dlpack__(stream=-1)
        assert '"dltensor"' in repr(capsule)

        # Each of these alone keeps the slot.
        holders = [frame, array, shared, capsule]
        del frame, array, shared, capsule
        while holders:
            with pytest.raises(TimeoutError, match="holds all 1 slots"):
                stream.pop(0.02)
            holders.pop(0)
        assert stream.pop(60).id == 2


def test_a_loop_that_holds_every_frame_is_told_so(camera):
    with gpugrab.Stream(camera, slot_count=3) as stream:
        with pytest.raises(gpugrab.FramesHeldError, match="Keep copies"):
            list(stream)
        assert stream.counters.delivered == 3
        gc.collect()
        assert stream.pop(60).id == 4


def test_waiting_lets_threads_run_and_answers_ctrl_c(feed, picture):
    with gpugrab.Stream(feed) as stream:
        threading.Timer(0.1, feed.submit, [picture]).start()
        assert stream.pop().id == 1
        threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
        with pytest.raises(KeyboardInterrupt):
            stream.pop()
        threading.Timer(0.1, stream.stop).start()
        assert list(stream) == []


def test_a_stage_comes_from_a_library(feed, picture, stage_library):
    with gpugrab.Stream(feed, f"stage='{stage_library}:sum'", backend="cpu") as stream:
        for enabled in (True, False):
            stream.set_stage_enabled("sum", enabled)
            feed.submit(picture)
            image = stream.pop().image
            assert image.stage_result("sum", np.uint32) == (picture.sum() if enabled else None)
            assert (image.stage_duration_ns("sum") is not None) == enabled


def test_a_camera_opened_by_address_is_free_after_the_block():
    with gpugrab.Simulator() as simulator:
        for _ in range(3):
            with gpugrab.Stream(simulator.address, "output=raw") as stream:
                frame = stream.pop()
            assert stream.counters.delivered == frame.id == 1


def test_a_simulators_items_read_as_its_cameras_do():
    with gpugrab.Simulator() as simulator, gpugrab.Camera(simulator.address) as camera:
        values = {
            "Width": 64,
            "Gain": 3.0,
            "ReverseX": False,
            "PixelFormat": "Mono8",
            "DeviceUserID": "007",
            "UserData": "0x" + "00ff" * 32,
        }
        for name, value in values.items():
            simulator[name] = value
            for got in simulator[name], camera[name]:
                assert (got, type(got)) == (value, type(value))
        for side in simulator, camera:
            with pytest.raises(gpugrab.InvalidError, match="64 bytes"):
                side["UserData"] = "0x00"
            with pytest.raises(gpugrab.InvalidError, match="a command"):
                side["DeviceReset"]
            with pytest.raises(gpugrab.NotFoundError, match="Width"):
                side["Widht"]
        assert simulator["UserData"] == values["UserData"]


def test_a_lost_camera_fails_the_iteration():
    with gpugrab.Simulator() as simulator:
        camera = gpugrab.Camera(simulator.address, reconnect=False)
        with gpugrab.Stream(camera, "output=raw") as stream:
            simulator["SimOutageTime"] = 100
            simulator.execute("DeviceReset")
            with pytest.raises(gpugrab.CameraError):
                stream.run(lambda frame: None)
            assert isinstance(stream.error, gpugrab.CameraError)


def test_a_streams_status_outlasts_its_source():
    with gpugrab.Stream("sim", "output=raw") as stream:
        stream.camera.set(Width=64, Height=64, SimFrameLossRatio=0.5, AcquisitionFrameRate=200)
        while stream.counters.missed == 0:
            stream.pop()
    assert "lost on the wire" in stream.diagnose()
    assert stream.backend in ("cpu", "cuda")
    assert stream.error is None


def test_arrays_without_a_host_copy_hold_no_frame():
    with gpugrab.Stream("sim", "resize=8x8", slot_count=2) as stream:
        assert len([stream.pop(20).numpy() for _ in range(5)]) == 5


def test_mistakes_of_python_habit_are_named(tmp_path):
    camera = gpugrab.Camera("sim")
    assert "Width" in list(camera)
    with pytest.raises(AttributeError, match="ExposureTime"):
        camera.ExposureTime = 5
    with pytest.raises(AttributeError, match="pipeline"):
        gpugrab.Stream(camera).pipeline = "output=mono8"
    with pytest.raises(TypeError, match="Source"):
        gpugrab.Recorder("sim", tmp_path)
    with pytest.raises(TypeError, match="Stream"):
        gpugrab.Rig(["sim:a", "sim:b"])
    with pytest.raises(gpugrab.Error, match=r"photo\.jpg"):
        gpugrab.Camera("sim:photo.jpg")


@pytest.mark.skipif(os.name == "nt", reason="it is for Linux alone")
def test_the_direct_receiver_gives_the_same_frames(backend):
    images = []
    for receiver in ("aravis", "direct"):
        with gpugrab.Camera("sim", receiver=receiver) as camera:
            assert camera.receiver == receiver
            with gpugrab.Stream(camera, backend=backend) as stream:
                images.append(next(iter(stream)).image.numpy().copy())
    assert np.array_equal(*images)
    with pytest.raises(gpugrab.InvalidError, match="aravis, direct"):
        gpugrab.Camera("sim", receiver="fast")


def test_a_camera_that_a_stopped_stream_keeps_open_is_not_blamed_on_another_program():
    with gpugrab.Simulator() as simulator:
        with gpugrab.Camera(simulator.address) as camera, gpugrab.Stream(camera) as stream:
            stream.pop(timeout=60).close()
        with pytest.raises(gpugrab.BusyError, match="still open in this program"):
            gpugrab.Camera(simulator.address)

        stream.close()
        assert stream.counters.delivered >= 1
        with gpugrab.Camera(simulator.address) as again:
            assert again["Width"] > 0
