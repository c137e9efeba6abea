"""Images, and how other libraries get at their pixels."""

import ctypes
import operator
from dataclasses import dataclass
from functools import partial
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _dlpack, errors
from ._native import AnyPath, lib, read_outputs
from ._pixels import Pixels


@dataclass(frozen=True)
class Statistics:
    """Of one input colour, in input counts."""

    minimum: float
    maximum: float
    mean: float
    saturated: float
    focus: float
    balance: float
    histogram: NDArray[np.uint32]


class Image(Pixels):
    """What one pipeline made of one frame. It keeps the frame, as do its arrays and tensors."""

    _describe = staticmethod(_dlpack.describe_image)
    _make_capsule = staticmethod(_dlpack.make_capsule)

    @property
    def width(self) -> int:
        return int(lib.gg_image_get_width(self._c))

    @property
    def height(self) -> int:
        return int(lib.gg_image_get_height(self._c))

    @property
    def content(self) -> tuple[int, int, int, int]:
        """x, y, width and height of the part that is not letterbox."""
        return read_outputs(partial(lib.gg_image_get_content, self._c), *4 * [ctypes.c_uint])[1]

    @property
    def tiles(self) -> list[tuple[int, int, int, int]]:
        """x, y, width and height of the crop that each tile shows; one without `tiles=`."""
        return [
            read_outputs(partial(lib.gg_image_get_tile, self._c, tile), *4 * [ctypes.c_uint])[1]
            for tile in range(lib.gg_image_get_tile_count(self._c))
        ]

    @property
    def component_count(self) -> int:
        """3 with `polar=stokes`, 4 with `polar=angles`, and otherwise 1."""
        return int(lib.gg_image_get_component_count(self._c))

    @property
    def first_row(self) -> int:
        """The running number, since the stream's start, of the row at which it begins."""
        return int(lib.gg_image_get_first_row(self._c))

    @property
    def overlap_rows(self) -> int:
        """How many rows `overlap=` has joined: 0 at first, and after a lost frame."""
        return int(lib.gg_image_get_overlap_rows(self._c))

    def _check_tile(self, tile: int | None) -> int:
        count = lib.gg_image_get_tile_count(self._c)
        if tile is None and count > 1:
            raise errors.InvalidError(f"The image has {count} tiles; say which with tile=")
        if not 0 <= (index := operator.index(0 if tile is None else tile)) < count:
            raise errors.InvalidError(f"tile is from 0 to {count - 1}, not {tile}")
        return index

    def _map(self, places: NDArray[np.float64], tile: int | None) -> NDArray[np.float64]:
        """In place."""
        size = places.shape[-1]
        call = (
            lib.gg_image_map_tile_points_to_sensor
            if size == 2
            else lib.gg_image_map_tile_boxes_to_sensor
        )
        address = places.ctypes.data
        call(self._c, self._check_tile(tile), address, places.size // size, address)
        return places

    @overload
    def map_to_sensor(
        self, x: float, y: float, *, tile: int | None = None
    ) -> tuple[float, float]: ...

    @overload
    def map_to_sensor(
        self, x: ArrayLike, *, tile: ArrayLike | None = None
    ) -> NDArray[np.float64]: ...

    def map_to_sensor(self, x: Any, y: float | None = None, *, tile: Any = None) -> Any:
        """Takes a point, or an array of points or boxes, back through the pipeline to the frame.

        An array's last axis is (x, y), with pixel centres at whole numbers; or (left, top, right,
        bottom) as detectors give them, where the whole image is (0, 0, width, height). With
        `tiles=`, `tile` is the index of the tile that they are in, or an array with one for each.
        """
        if y is not None:
            return tuple(self._map(np.array([x, y], np.float64), tile).tolist())
        places = np.asarray(x, np.float64).copy(order="C")
        if places.shape == (0,):
            return places
        if places.shape[-1:] not in ((2,), (4,)):
            raise errors.InvalidError(
                f"The last axis must hold points (2) or boxes (4), but the shape is {places.shape}"
            )
        if np.ndim(tile) == 0:
            return self._map(places, tile)
        tiles = np.asarray(tile)
        if tiles.shape != places.shape[:-1]:
            raise errors.InvalidError(
                f"tile must be one index or have the shape {places.shape[:-1]}, not {tiles.shape}"
            )
        for index in np.unique(tiles):
            places[tiles == index] = self._map(places[tiles == index], index)
        return places

    def locate_on_sensor(
        self, x: float, y: float, *, tile: int | None = None
    ) -> tuple[float, float]:
        """As `map_to_sensor`, and on through the camera's region, binning and reversal."""
        trace = partial(lib.gg_image_locate_tile_on_sensor, self._c, self._check_tile(tile), x, y)
        return read_outputs(trace, ctypes.c_double, ctypes.c_double)[1]

    @property
    def statistics(self) -> list[Statistics]:
        """Mono, or red, green and blue; empty without `stats=on`, `region=` or automation."""
        found = []
        for channel in range(lib.gg_image_get_statistics_channel_count(self._c)):
            get_histogram = partial(lib.gg_image_get_histogram, self._c, channel)
            address, shape = read_outputs(get_histogram, ctypes.c_uint)
            figures = [lib.gg_image_get_statistic(self._c, channel, i) for i in range(6)]
            figures.append(self._view(address, shape, np.uint32).copy())
            found.append(Statistics(*figures))
        return found

    @property
    def window(self) -> tuple[float, float]:
        """The input counts that became 0 and full scale, also with `window=auto`."""
        return read_outputs(partial(lib.gg_image_get_window, self._c), *2 * [ctypes.c_double])[1]

    def stage_result(self, name: str, dtype: DTypeLike = np.uint8) -> NDArray[Any] | None:
        """A copy of a stage's result; None if there is none or the stage was off."""
        get_result = partial(lib.gg_image_get_stage_result, self._c, name)
        address, shape = read_outputs(get_result, ctypes.c_size_t)
        return self._view(address, shape, np.uint8).copy().view(dtype) if address else None

    def stage_duration_ns(self, name: str) -> int | None:
        duration: int = lib.gg_image_get_stage_duration_ns(self._c, name)
        return duration if duration >= 0 else None

    def _find_host_pointer(self) -> int | None:
        return int(lib.gg_image_get_host_data(self._c) or 0) or None

    def _get_gpu(self) -> int:
        return int(lib.gg_frame_get_gpu(self._owner))

    def _download(self, address: int, size: int) -> None:
        lib.gg_image_download(self._c, address, size, 0)

    def _add_cuda_stream(self, stream: int | None) -> None:
        lib.gg_frame_add_cuda_stream(self._owner, stream)

    def save(self, path: AnyPath) -> None:
        """As the ending says: .png, .tif, .jpg, .bmp, .pgm, .ppm, .npy or .raw."""
        lib.gg_image_save(self._c, path)

    def __repr__(self) -> str:
        return f"<Image {self.width}x{self.height} {self.output}>"
