"""How other libraries get at the pixels of an image or a batch."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import errors
from ._native import Reference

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


class _HostMemory:
    """The base of an array that lies in a frame or a set, which it keeps alive."""

    def __init__(self, owner: Reference, address: int, shape: tuple[int, ...], type: str) -> None:
        self.owner = owner
        self.__array_interface__ = {
            "version": 3,
            "data": (address, False),
            "shape": shape,
            "typestr": type,
        }


class Pixels(ABC):
    """Memory that belongs to a frame or a set, and keeps it, as do its arrays and tensors."""

    _describe: Callable[[int], tuple[int, int, tuple[int, ...]]]
    _make_capsule: Callable[..., object]

    def __init__(self, owner: Reference, pointer: int) -> None:
        self._owner = owner
        self._pointer = pointer

    @abstractmethod
    def _get_gpu(self) -> int: ...

    @abstractmethod
    def _find_host_pointer(self) -> int | None: ...

    @abstractmethod
    def _download(self, address: int, size: int) -> None: ...

    @abstractmethod
    def _add_cuda_stream(self, stream: int | None) -> None: ...

    @property
    def _c(self) -> int:
        if self._owner.is_inherited and self._get_gpu() >= 0:
            raise errors.InvalidError(
                "A forked process cannot read a frame from the GPU, nor its page-locked host copy; "
                "pass it a copy, such as download() makes"
            )
        return self._pointer

    @property
    def output(self) -> str:
        return list(_OUTPUTS)[self._describe(self._c)[1]]

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(_OUTPUTS[self.output])

    @property
    def shape(self) -> tuple[int, ...]:
        """(height, width), with channels last, or first for tensors. Raw and nv12 are bytes.

        A batch's frames, tiles and components come in front, but the components of a tensor
        multiply its channels.
        """
        return self._describe(self._c)[2]

    @property
    def device_pointer(self) -> int:
        return self._describe(self._c)[0]

    def _view(self, address: int, shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
        return np.asarray(_HostMemory(self._owner, address, shape, np.dtype(dtype).str))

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
        self._download(out.ctypes.data, out.nbytes)
        return out

    def numpy(self) -> NDArray[Any]:
        """The host copy itself if the stream has one, and otherwise `download()`."""
        address = self._find_host_pointer()
        return self._view(address, self.shape, self.dtype) if address else self.download()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False and not self._find_host_pointer():
            raise errors.InvalidError("The image has no host copy; use Stream(host_copy=True)")
        return np.array(self.numpy(), dtype) if copy else np.asarray(self.numpy(), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        gpu = self._get_gpu()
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
        device_pointer, output, shape = self._describe(self._c)
        address = device_pointer if device == own_device else self._find_host_pointer()
        if device == _HOST and (copy or (address is None and copy is None)):
            return self.download().__dlpack__(max_version=max_version)
        if copy or address is None or device not in (_HOST, own_device):
            raise BufferError("Share the image where it is, and copy or move the tensor afterwards")

        if device != _HOST and stream != _NO_STREAM:
            # The frame may be released on another thread, and the legacy stream covers them all.
            is_default = stream in (None, 0, _PER_THREAD_STREAM)
            self._add_cuda_stream(_LEGACY_STREAM if is_default else stream)
        is_versioned = max_version is not None and max_version[0] >= 1
        owner = self._owner._as_parameter_
        return self._make_capsule(owner, address, device, _TYPES[output], is_versioned, *shape)
