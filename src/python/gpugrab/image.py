"""Images, and how other libraries get at their pixels."""

import ctypes
from dataclasses import dataclass
from functools import partial
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _dlpack, errors
from ._native import AnyPath, Reference, lib, read_outputs

# In the order of GgOutput.
_OUTPUTS = {
    "raw": "u1",
    "samples": "u2",
    "mono8": "u1",
    "mono16": "u2",
    "mono32f": "f4",
    "rgb8": "u1",
    "bgr8": "u1",
    "rgba8": "u1",
    "rgb16": "u2",
    "nv12": "u1",
    "chw16f": "f2",
    "chw32f": "f4",
}

# DLPack's numbers.
_HOST = (1, 0)
_CUDA = 2
_TYPES = [({"u": 1, "f": 2}[kind[0]], 8 * int(kind[1])) for kind in _OUTPUTS.values()]
_NO_STREAM, _LEGACY_STREAM, _PER_THREAD_STREAM = -1, 1, 2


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


class _HostMemory:
    """The base of an array that lies in a frame, which it keeps alive."""

    def __init__(self, frame: Reference, address: int, shape: tuple[int, ...], type: str) -> None:
        self.frame = frame
        self.__array_interface__ = {
            "version": 3,
            "data": (address, False),
            "shape": shape,
            "typestr": type,
        }


class Image:
    """What one pipeline made of one frame. It keeps the frame, as do its arrays and tensors."""

    def __init__(self, frame: Reference, pointer: int) -> None:
        self._frame = frame
        self._pointer = pointer

    @property
    def _c(self) -> int:
        if self._frame.is_inherited and lib.gg_frame_get_gpu(self._frame) >= 0:
            raise errors.InvalidError(
                "A forked process cannot read a frame from the GPU, nor its page-locked host copy; "
                "pass it a copy, such as download() makes"
            )
        return self._pointer

    @property
    def width(self) -> int:
        return int(lib.gg_image_get_width(self._c))

    @property
    def height(self) -> int:
        return int(lib.gg_image_get_height(self._c))

    @property
    def output(self) -> str:
        return list(_OUTPUTS)[int(lib.gg_image_get_output(self._c))]

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(_OUTPUTS[self.output])

    @property
    def shape(self) -> tuple[int, ...]:
        """(height, width), with channels last, or first for tensors. Raw and nv12 are bytes."""
        return _dlpack.describe_image(self._c)[2]

    @property
    def device_pointer(self) -> int:
        return int(lib.gg_image_get_device_data(self._c))

    @property
    def content(self) -> tuple[int, int, int, int]:
        """x, y, width and height of the part that is not letterbox."""
        return read_outputs(partial(lib.gg_image_get_content, self._c), *4 * [ctypes.c_uint])[1]

    @overload
    def map_to_sensor(self, x: float, y: float) -> tuple[float, float]: ...

    @overload
    def map_to_sensor(self, x: ArrayLike) -> NDArray[np.float64]: ...

    def map_to_sensor(self, x: Any, y: float | None = None) -> Any:
        """Takes a point, or an array of points or boxes, back through the pipeline to the frame.

        An array's last axis is (x, y), with pixel centres at whole numbers; or (left, top, right,
        bottom) as detectors give them, where the whole image is (0, 0, width, height).
        """
        if y is not None:
            trace = partial(lib.gg_image_map_to_sensor, self._c, x, y)
            return read_outputs(trace, ctypes.c_double, ctypes.c_double)[1]
        places = np.asarray(x, np.float64).copy(order="C")
        if places.shape == (0,):
            return places
        if places.shape[-1:] not in ((2,), (4,)):
            raise errors.InvalidError(
                f"The last axis must hold points (2) or boxes (4), but the shape is {places.shape}"
            )
        size = places.shape[-1]
        call = lib.gg_image_map_points_to_sensor if size == 2 else lib.gg_image_map_boxes_to_sensor
        call(self._c, places.ctypes.data, places.size // size, places.ctypes.data)
        return places

    def locate_on_sensor(self, x: float, y: float) -> tuple[float, float]:
        """As `map_to_sensor`, and on through the camera's region, binning and reversal."""
        trace = partial(lib.gg_image_locate_on_sensor, self._c, x, y)
        return read_outputs(trace, ctypes.c_double, ctypes.c_double)[1]

    def _view(self, address: int, shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
        return np.asarray(_HostMemory(self._frame, address, shape, np.dtype(dtype).str))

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

    def download(self, out: NDArray[Any] | None = None) -> NDArray[Any]:
        """Copies the pixels into a new array, or into `out`: by DMA if that is registered."""
        if out is None:
            out = np.empty(self.shape, self.dtype)
        if (out.shape, out.dtype) != (self.shape, self.dtype) or not (
            out.flags.c_contiguous and out.flags.writeable
        ):
            raise errors.InvalidError(
                f"out must be a writable {self.dtype} array of shape {self.shape} without gaps"
            )
        lib.gg_image_download(self._c, out.ctypes.data, out.nbytes, 0)
        return out

    def save(self, path: AnyPath) -> None:
        """As the ending says: .png, .tif, .jpg, .bmp, .pgm, .ppm, .npy or .raw."""
        lib.gg_image_save(self._c, path)

    def numpy(self) -> NDArray[Any]:
        """The host copy itself if the stream has one, and otherwise `download()`."""
        address = self._find_host_pointer()
        return self._view(address, self.shape, self.dtype) if address else self.download()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False and not self._find_host_pointer():
            raise errors.InvalidError("The image has no host copy; use Stream(host_copy=True)")
        return np.array(self.numpy(), dtype) if copy else np.asarray(self.numpy(), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        gpu = lib.gg_frame_get_gpu(self._frame)
        return (_CUDA, gpu) if gpu >= 0 else _HOST

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """Shares the pixels, which are not reused before the work on `stream` has finished."""
        own_device = self.__dlpack_device__()
        device = own_device if dl_device is None else (int(dl_device[0]), dl_device[1])
        device_pointer, output, shape = _dlpack.describe_image(self._c)
        address = device_pointer if device == own_device else self._find_host_pointer()
        if device == _HOST and (copy or (address is None and copy is None)):
            return self.download().__dlpack__(max_version=max_version)
        if copy or address is None or device not in (_HOST, own_device):
            raise BufferError("Share the image where it is, and copy or move the tensor afterwards")

        if device != _HOST and stream != _NO_STREAM:
            # The frame may be released on another thread, and the legacy stream covers them all.
            is_default = stream in (None, 0, _PER_THREAD_STREAM)
            lib.gg_frame_add_cuda_stream(self._frame, _LEGACY_STREAM if is_default else stream)
        is_versioned = max_version is not None and max_version[0] >= 1
        frame = self._frame._as_parameter_
        return _dlpack.make_capsule(frame, address, device, _TYPES[output], is_versioned, *shape)

    def __repr__(self) -> str:
        return f"<Image {self.width}x{self.height} {self.output}>"
