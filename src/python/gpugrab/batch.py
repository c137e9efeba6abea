"""Batches."""

from . import _dlpack
from ._native import lib
from ._pixels import Pixels


class Batch(Pixels):
    """The first images of a set's frames as one tensor, with zeros where a frame is missing."""

    _describe = staticmethod(_dlpack.describe_batch)
    _make_capsule = staticmethod(_dlpack.make_batch_capsule)

    def _get_gpu(self) -> int:
        return int(lib.gg_frame_set_get_batch_gpu(self._owner))

    def _find_host_pointer(self) -> int | None:
        return lib.gg_frame_set_get_batch_host_data(self._c) or None

    def _download(self, address: int, size: int) -> None:
        lib.gg_frame_set_download_batch(self._c, address, size)

    def _add_cuda_stream(self, stream: int | None) -> None:
        lib.gg_frame_set_add_cuda_stream(self._owner, stream)

    def __repr__(self) -> str:
        return f"<Batch {'x'.join(map(str, self.shape))} {self.output}>"
