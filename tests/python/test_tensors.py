"""PyTorch and CuPy on a GPU. Skipped where they are not installed."""

import gpugrab
import numpy as np
import pytest

pytestmark = pytest.mark.usefixtures("gpu")

SLOW_COPY = """
extern "C" __global__ void slow_copy (const unsigned char *from, unsigned char *to) {
  for (long long start = clock64 (); clock64 () - start < 400000000;)
    ;
  to[threadIdx.x] = ((const volatile unsigned char *) from)[threadIdx.x];
}
"""


def test_torch_and_cupy_share_the_device_pointer(feed, picture):
    torch, cupy = pytest.importorskip("torch"), pytest.importorskip("cupy")
    with gpugrab.Stream(feed, "output=chw16f") as stream:
        feed.submit(picture)
        frame = stream.pop()
    tensor, array = torch.from_dlpack(frame), cupy.from_dlpack(frame)
    assert tensor.data_ptr() == array.data.ptr == frame.image.device_pointer
    expected = frame.numpy()
    del frame, stream
    assert np.array_equal(tensor.cpu(), expected)
    assert np.array_equal(array.get(), expected)
    assert np.array_equal(np.rint(expected[0] * 255.0), picture)


def read_slowly_with_torch(frame, queue):
    import torch

    with torch.cuda.stream(queue):
        tensor = torch.from_dlpack(frame)
        torch.cuda._sleep(400_000_000)
        copy = tensor.clone()
    return lambda: (queue.synchronize(), int(copy[0, 0]))[1]


def read_slowly_with_cupy(frame, queue, guarded=True):
    import cupy

    with queue:
        array = cupy.from_dlpack(frame) if guarded else np.uint64(frame.image.device_pointer)
        copy = cupy.zeros(32, np.uint8)
        cupy.RawKernel(SLOW_COPY, "slow_copy")((1,), (32,), (array, copy))
    return lambda: (queue.synchronize(), int(copy[0]))[1]


def first_byte_read_under_the_next_frame(feed, read_slowly, queue):
    """The stream has one slot, which the second frame wants while the kernel is still waiting."""
    with gpugrab.Stream(feed, slot_count=1) as stream:
        # The first round loads the consumer's kernels, which synchronises.
        for _ in range(2):
            feed.submit(np.full((30, 50), 1, np.uint8))
            feed.submit(np.full((30, 50), 2, np.uint8))
            finish = read_slowly(stream.pop(), queue)
            assert stream.pop().numpy()[0, 0] == 2
            first_byte = finish()
    return first_byte


def test_a_slot_is_not_reused_under_torch_kernels(feed):
    torch = pytest.importorskip("torch")
    for queue in (torch.cuda.default_stream(), torch.cuda.Stream()):
        assert first_byte_read_under_the_next_frame(feed, read_slowly_with_torch, queue) == 1


def test_a_slot_is_not_reused_under_cupy_kernels_though_it_would_be_without_dlpack(feed):
    cupy = pytest.importorskip("cupy")
    for queue in (
        cupy.cuda.Stream.null,
        cupy.cuda.Stream.ptds,
        cupy.cuda.Stream(non_blocking=True),
    ):
        assert first_byte_read_under_the_next_frame(feed, read_slowly_with_cupy, queue) == 1

    def read_unguarded(frame, queue):
        return read_slowly_with_cupy(frame, queue, guarded=False)

    assert first_byte_read_under_the_next_frame(feed, read_unguarded, queue) == 2
