"""Frames from NumPy arrays."""

import ctypes
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import errors
from ._native import lib, wait
from .source import Source, find_address


class Feed(Source):
    """A source that the program fills, while a stream runs on it."""

    def __init__(self, format: str, width: int, height: int, *, stride_bytes: int = 0) -> None:
        code = lib.gg_format_parse(format)
        super().__init__(lib.gg_feed_new(code, width, height))
        if stride_bytes:
            lib.gg_feed_set_stride_bytes(self._c, stride_bytes)
        self._height = height
        self._row_bits = 8 * stride_bytes or width * (code >> 16 & 0xFF)
        self._kind = f"{width}x{height} {format}"
        self._is_float = lib.gg_format_get_name(code) == "Mono32f"

    def _count_rows(self, array: NDArray[Any]) -> int:
        """One dimension is the payload's bytes; more are rows, of which there may be fewer."""
        rows = len(array) if array.ndim > 1 else self._height
        has_right_type = array.dtype == np.uint8 or (
            array.dtype.isnative
            and array.dtype.str[1:] in (("f4",) if self._is_float else ("u2", "i2"))
        )
        if (
            has_right_type
            and 0 < rows <= self._height
            and array.nbytes == -(-rows * self._row_bits // 8)
        ):
            return rows
        raise errors.InvalidError(
            f"An array of {array.dtype} and shape {array.shape} is not a frame of {self._kind}, "
            f"which has up to {self._height} rows of {self._row_bits / 8:g} bytes"
        )

    def submit(
        self,
        array: NDArray[np.generic],
        *,
        copy: bool = True,
        timestamp_ns: int | None = None,
        trigger_number: int = 0,
        timeout: float | None = 10,
    ) -> None:
        """Hands a frame to the stream.

        With `copy`, it waits up to `timeout` seconds for a page-locked buffer. Without, the GPU
        reads the array itself, by DMA if it is registered: leave it unchanged until
        `pop_released()` has returned it.
        """
        feed = self._c
        rows = self._count_rows(array)
        if copy:
            array = np.ascontiguousarray(array)
            buffer = wait(partial(lib.gg_feed_take_buffer, feed), timeout)
            ctypes.memmove(lib.gg_feed_buffer_get_data(buffer), array.ctypes.data, array.nbytes)
        else:
            buffer = lib.gg_feed_wrap_memory(feed, find_address(array), array.nbytes)
            feed.lent.append(array)
        try:
            lib.gg_feed_buffer_set_height(buffer, rows)
            lib.gg_feed_buffer_set_trigger_number(buffer, trigger_number)
            if timestamp_ns is not None:
                lib.gg_feed_buffer_set_timestamp_ns(buffer, timestamp_ns)
        except BaseException:
            lib.gg_feed_discard(feed, buffer)
            raise
        lib.gg_feed_submit(feed, buffer)

    def pop_released(self, timeout: float | None = 10) -> NDArray[Any]:
        """Waits for an array that was submitted without a copy and may now be changed."""
        feed = self._c
        address = wait(partial(lib.gg_feed_pop_released, feed), timeout)
        return feed.lent.pop([array.ctypes.data for array in feed.lent].index(address))
