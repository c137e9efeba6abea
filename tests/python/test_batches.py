"""A set's images as one tensor."""

from functools import partial

import gpugrab
import numpy as np
import pytest
from gpugrab._native import lib


def new_rig(backend, pipeline="", count=3, **options):
    feeds = [gpugrab.Feed("Mono8", 50, 30) for _ in range(count)]
    streams = [gpugrab.Stream(feed, pipeline, backend=backend, **options) for feed in feeds]
    return feeds, gpugrab.Rig(streams, batch=True, wait=60)


def submit(feeds, picture, trigger, but=None):
    for index, feed in enumerate(feeds):
        if index != but:
            feed.submit(picture // (index + 1), trigger_number=trigger)


def count_call(calls, function, *arguments):
    calls.append(function)
    return function(*arguments)


@pytest.mark.parametrize(
    ("pipeline", "shape"),
    [
        ("output=mono8", (3, 30, 50)),
        ("resize=21x11 output=rgb8", (3, 11, 21, 3)),
        ("resize=21x11 output=chw16f", (3, 1, 11, 21)),
        ("output=nv12", (3, 45, 50)),
    ],
)
def test_a_set_is_its_frames_stacked_with_zeros_for_the_missing(backend, picture, pipeline, shape):
    feeds, rig = new_rig(backend, pipeline, host_copy=True)
    with gpugrab.Stream(feeds[2], pipeline, backend=backend) as alone:
        feeds[2].submit(picture // 3)
        expected = alone.pop().numpy()
    with rig:
        submit(feeds, picture, 1, but=1)
        submit(feeds, picture, 2)
        lacking, whole = rig.pop(), rig.pop()

    assert (lacking.mask.tolist(), whole.mask.tolist()) == ([True, False, True], [True] * 3)
    assert whole.batch.shape == shape
    assert whole.batch.device_pointer == whole[0].image.device_pointer
    assert np.array_equal(whole.numpy(), np.stack([frame.numpy() for frame in whole]))
    assert np.array_equal(whole.batch.download(), np.asarray(whole))
    assert np.array_equal(lacking.numpy()[2], expected)
    assert not lacking.batch.download()[1].any()


def test_a_tensor_keeps_its_batch(picture):
    feeds, rig = new_rig("cpu", slot_count=2)
    with rig:
        submit(feeds, picture, 1)
        first = rig.pop()
        tensor, address = np.from_dlpack(first), first.batch.device_pointer
        del first
        for trigger in range(2, 8):
            submit(feeds, 255 - picture, trigger)
            assert rig.pop().batch.device_pointer != address
    del rig
    assert tensor.ctypes.data == address
    assert np.array_equal(tensor[1], picture // 2)


def test_holding_every_batch_is_explained(picture):
    feeds, rig = new_rig("cpu", count=2, slot_count=2)
    rig._patience_s = 0.1
    with rig:
        kept = []
        for trigger in (1, 2):
            submit(feeds, picture, trigger)
            kept.append(rig.pop()[trigger - 1])
        submit(feeds, picture, 3)
        with pytest.raises(gpugrab.FramesHeldError):
            rig.pop()
        kept.clear()
        assert rig.pop().trigger_number == 3


def test_one_camera_in_time(backend, camera):
    with gpugrab.Rig([gpugrab.Stream(camera, "output=chw32f", backend=backend)], batch=5) as rig:
        clip = next(clip for clip in rig if clip.complete)
    assert clip.batch.shape[::2] == (5, 48)
    assert [frame.id - clip[0].id for frame in clip] == [0, 1, 2, 3, 4]
    assert np.array_equal(clip.numpy()[3], clip[3].numpy())


def test_a_replay_ends_in_a_batch_that_is_not_full(backend, feed, picture, tmp_path):
    with gpugrab.Recorder(feed, tmp_path / "run"), gpugrab.Stream(feed) as stream:
        for number in range(7):
            feed.submit(picture + np.uint8(number))
            stream.pop()
    replay = gpugrab.Stream(gpugrab.Replay(tmp_path / "run"), backend=backend)
    clips = [(clip.mask.sum(), clip.batch.download()) for clip in gpugrab.Rig([replay], batch=3)]
    assert [count for count, _ in clips] == [3, 3, 1]
    assert np.array_equal(clips[2][1], [picture + np.uint8(6), 0 * picture, 0 * picture])


def test_a_recorded_rig_replays_into_the_same_batches(backend, picture, tmp_path):
    feeds, rig = new_rig(backend, count=2)
    live = []
    with gpugrab.Recorder(rig, tmp_path / "run"), rig:
        for trigger in range(1, 9, 2):
            submit(feeds, picture + np.uint8(trigger), trigger, but=trigger // 2)
            submit(feeds, picture, trigger + 1)
            live += [rig.pop().batch.download(), rig.pop().batch.download()]
    replays = [gpugrab.Replay(tmp_path / "run" / f"camera-{index}") for index in range(2)]
    streams = [gpugrab.Stream(replay, backend=backend) for replay in replays]
    played = [each.batch.download() for each in gpugrab.Rig(streams, batch=True, wait=60)]
    assert np.array_equal(played, live)


def test_batches_go_on_when_the_camera_restarts_with_another_size(backend, camera):
    stream = gpugrab.Stream(camera, "resize=16x16 output=mono8", backend=backend)
    with gpugrab.Rig([stream], batch=4) as rig:
        for width in 32, 48, 64:
            camera["Width"] = width
            clip = next(each for each in rig if each.complete and each[0].region[2] == width)
            assert np.array_equal(clip.numpy(), [frame.numpy() for frame in clip])


def test_an_export_makes_few_calls_to_the_library(picture, monkeypatch):
    """Each costs about a microsecond, and they are most of what an export takes."""
    feeds, rig = new_rig("cpu", count=8)
    with rig:
        submit(feeds, picture, 1)
        frames = rig.pop()
    calls = []
    np.from_dlpack(frames), np.from_dlpack(frames[0])
    for name, function in vars(lib).copy().items():
        monkeypatch.setattr(lib, name, partial(count_call, calls, function))
    for exported, most in (frames, 2), (frames[0], 4):
        calls.clear()
        np.from_dlpack(exported)
        assert 0 < len(calls) <= most


def test_errors_name_the_cure(feed, picture):
    other = gpugrab.Feed("Mono8", 60, 30)
    with pytest.raises(gpugrab.InvalidError, match=r"60x30.*same resize="):
        gpugrab.Rig([gpugrab.Stream(feed), gpugrab.Stream(other)], batch=True).start()
    with gpugrab.Rig([gpugrab.Stream(feed)]) as rig:
        feed.submit(picture)
        plain = rig.pop()
    with pytest.raises(gpugrab.InvalidError, match="batch=True"):
        np.from_dlpack(plain)
    assert np.array_equal(np.array(plain), [picture])


def test_torch_shares_the_batch(backend, picture):
    torch = pytest.importorskip("torch")
    feeds, rig = new_rig(backend, "output=chw32f")
    with rig:
        submit(feeds, picture, 1, but=0)
        submit(feeds, picture, 2)
        frames = rig.pop()
    tensor = torch.from_dlpack(frames)
    assert (tensor.device.type, tensor.data_ptr()) == (backend, frames.batch.device_pointer)
    assert tensor.is_contiguous()
    present = (tensor[torch.from_numpy(frames.mask)] * 255).round().cpu()
    assert np.array_equal(present[:, 0], [picture // 2, picture // 3])
    assert not tensor[0].any()


@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize("is_whole", [True, False])
def test_a_batch_is_not_reused_under_torch_kernels(is_whole):
    torch = pytest.importorskip("torch")
    feeds, rig = new_rig("cuda", count=2, slot_count=1)
    with rig:
        for number, queue in enumerate(2 * [torch.cuda.default_stream(), torch.cuda.Stream()]):
            submit(feeds, np.full((30, 50), 10, np.uint8), 2 * number + 1)
            submit(feeds, np.full((30, 50), 20, np.uint8), 2 * number + 2)
            with torch.cuda.stream(queue):
                tensor = torch.from_dlpack(rig.pop() if is_whole else rig.pop()[0])
                torch.cuda._sleep(400_000_000)
                copy = tensor.clone()
            del tensor
            assert rig.pop().numpy()[0, 0, 0] == 20
            queue.synchronize()
            assert int(copy.flatten()[0]) == 10
