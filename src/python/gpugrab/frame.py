"""Frames."""

import ctypes
from datetime import datetime
from functools import partial
from typing import Any

from numpy.typing import DTypeLike, NDArray

from . import errors
from ._metadata import name_format, read_chunks, to_datetime
from ._native import Closable, Reference, lib, read_outputs
from .image import Image

_DURATIONS = ("queued", "upload", "kernels", "download", "waiting", "total")


class Frame(Closable):
    """One exposure. To DLPack and NumPy it is its first image.

    It takes up a slot of its stream until it, and every image, array and tensor of it, is gone.
    """

    def __init__(self, pointer: int) -> None:
        self._reference = Reference(pointer, lib.gg_frame_unref)

    @property
    def image(self) -> Image:
        """That of the first pipeline."""
        return Image(self._c, lib.gg_frame_get_image(self._c, None))

    def __getitem__(self, pipeline: str) -> Image:
        pointer = lib.gg_frame_get_image(self._c, pipeline)
        if pointer is None:
            raise errors.NotFoundError(f"The frame has no image of a pipeline {pipeline!r}")
        return Image(self._c, pointer)

    @property
    def id(self) -> int:
        return int(lib.gg_frame_get_id(self._c))

    @property
    def timestamp_ns(self) -> int:
        """The camera's clock at the exposure."""
        return int(lib.gg_frame_get_timestamp_ns(self._c))

    @property
    def host_time_ns(self) -> int:
        """`time.monotonic_ns()` when the last byte had arrived."""
        return int(lib.gg_frame_get_host_time_ns(self._c))

    @property
    def utc_ns(self) -> int:
        """`time.time_ns()` at that instant."""
        return int(lib.gg_frame_get_utc_ns(self._c))

    @property
    def time(self) -> datetime | None:
        return to_datetime(self.utc_ns)

    @property
    def trigger_number(self) -> int:
        return int(lib.gg_frame_get_trigger_number(self._c))

    @property
    def format(self) -> str:
        """The pixel format that the source sent."""
        return name_format(lib.gg_frame_get_format(self._c))

    @property
    def region(self) -> tuple[int, int, int, int]:
        """x, y, width and height on the sensor."""
        return read_outputs(partial(lib.gg_frame_get_region, self._c), *4 * [ctypes.c_uint])[1]

    @property
    def gpu(self) -> int | None:
        index: int = lib.gg_frame_get_gpu(self._c)
        return index if index >= 0 else None

    @property
    def chunks(self) -> dict[str, int | float]:
        count = lib.gg_frame_get_chunk_count(self._c)
        return read_chunks(
            (lib.gg_frame_get_chunk_name(self._c, index) for index in range(count)),
            partial(lib.gg_frame_get_chunk_integer, self._c),
            partial(lib.gg_frame_get_chunk_float, self._c),
        )

    @property
    def durations_ns(self) -> dict[str, int]:
        """queued, upload, kernels, download and waiting, if timing is on; and their total."""
        times = {
            name: lib.gg_frame_get_duration_ns(self._c, i) for i, name in enumerate(_DURATIONS)
        }
        return {name: time for name, time in times.items() if time >= 0}

    def add_cuda_stream(self, stream: int) -> None:
        """Names a further CUDA stream that reads the frame. It must outlive the frame."""
        lib.gg_frame_add_cuda_stream(self._c, stream)

    def numpy(self) -> NDArray[Any]:
        return self.image.numpy()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return self.image.__array__(dtype, copy)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.image.__dlpack_device__()

    def __dlpack__(self, **request: Any) -> object:
        return self.image.__dlpack__(**request)

    def __repr__(self) -> str:
        return f"<Frame {self.id} {self.image}>" if self._reference else "<Frame closed>"
