"""The C library through ctypes, which releases the GIL for every call."""

import ctypes
import json
import math
import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from . import _dlpack, _platform, errors

T = TypeVar("T")
AnyPath = str | os.PathLike[str]

# Python runs signal handlers only between calls, so this is how soon Ctrl-C is answered.
_SLICE_US = 50_000

_library = _platform.find_library(_dlpack.__file__)
_prototypes = json.loads(Path(_dlpack.__file__).with_name("prototypes.json").read_text())


class _GError(ctypes.Structure):
    _fields_ = (("domain", ctypes.c_uint32), ("code", ctypes.c_int), ("message", ctypes.c_char_p))


def take_error(pointer: int) -> errors.Error:
    """Frees a GError, and returns it as an exception."""
    error = _GError.from_address(pointer)
    kind = errors.BY_CODE[error.code if error.code < len(errors.BY_CODE) else 0]
    message = error.message.decode(errors="replace")
    lib.gg_free_error(pointer)
    return kind(message)


def _convert(kind: str, value: Any) -> Any:
    """Refuses what ctypes would silently cut short."""
    if kind == "text" and value is not None:
        value = os.fsencode(value)
        if b"\0" in value:
            raise errors.InvalidError(f"{value!r} has a zero byte in it")
    elif kind in ("c_uint", "c_uint64", "c_size_t") and getattr(ctypes, kind)(value).value != value:
        raise errors.InvalidError(f"{value} is negative or too large")
    return value


def _bind(name: str) -> Callable[..., Any]:
    result, *kinds = _prototypes[name]
    function = getattr(_library, name)
    special = {"void": None, "text": ctypes.c_char_p}
    function.restype, *function.argtypes = (
        special.get(kind, getattr(ctypes, kind, ctypes.c_void_p)) for kind in (result, *kinds)
    )
    can_fail = kinds[-1:] == ["error"]

    def call(*arguments: Any) -> Any:
        failure = ctypes.c_void_p()
        ending = [ctypes.byref(failure)] if can_fail else []
        value = function(*map(_convert, kinds, arguments), *ending)
        if failure.value is not None:
            raise take_error(failure.value)
        if result == "own text" and value is not None:
            pointer, value = value, ctypes.string_at(value)
            lib.gg_free(pointer)
        return os.fsdecode(value) if isinstance(value, bytes) else value

    return call


class _Library:
    """Its functions take and return str for text, and raise instead of taking a GError."""

    def __getattr__(self, name: str) -> Callable[..., Any]:
        function = _bind(name)
        setattr(self, name, function)
        return function


lib = _Library()


# os.getpid() is a system call, and images ask at each use.
_processes = [os.getpid()]
_platform.call_in_forked_child(lambda: _processes.append(os.getpid()))


class Reference:
    """Owns a reference to a C object. A call keeps it alive, so closing races with nothing."""

    def __init__(self, pointer: int, release: Callable[[int], object]) -> None:
        self._as_parameter_ = pointer
        self._release = release
        self._processes, self._process = _processes, _processes[-1]

    @property
    def is_inherited(self) -> bool:
        """By a forked child, which has neither the library's threads nor CUDA."""
        return self._process != self._processes[-1]

    def __del__(self) -> None:
        if not self.is_inherited:
            self._release(self._as_parameter_)

    def __reduce__(self) -> str:
        raise TypeError("gpugrab's objects cannot be copied or pickled")


class Closable:
    """An object whose C side goes at `close()`, or else when it is collected."""

    _reference: Reference | None = None

    @property
    def _c(self) -> Reference:
        if self._reference is None:
            raise errors.InvalidError(f"The {type(self).__name__} has been closed")
        return self._reference

    def close(self) -> None:
        self._reference = None

    if not TYPE_CHECKING:

        def __setattr__(self, name: str, value: object) -> None:
            """`camera.Gain = 3` must not pass for a setting."""
            kind = type(self)
            is_ours = kind.__module__.startswith("gpugrab.")
            if is_ours and not (name.startswith("_") or hasattr(kind, name)):
                raise AttributeError(f"A {kind.__name__} has no attribute {name!r} to set")
            super().__setattr__(name, value)

    def __enter__(self: T) -> T:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def require(value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"This takes a gpugrab.{kind.__name__}, not {value!r}")
    return value


def read_strings(pointer: int) -> list[str]:
    """Of an array that ends in NULL."""
    array = ctypes.cast(pointer, ctypes.POINTER(ctypes.c_char_p))
    strings: list[str] = []
    while (string := array[len(strings)]) is not None:
        strings.append(os.fsdecode(string))
    return strings


def read_outputs(call: Callable[..., Any], *types: Any) -> tuple[Any, tuple[Any, ...]]:
    """Calls with a pointer to a value of each type. Returns the result and those values."""
    values = [each() for each in types]
    result = call(*map(ctypes.byref, values))
    return result, tuple(value.value for value in values)


def choose(name: str, value: str, choices: Sequence[str]) -> int:
    """The C enumeration's value for a keyword."""
    if value.lower() not in choices:
        raise errors.InvalidError(f"{name} is one of {', '.join(choices)}, not {value!r}")
    return choices.index(value.lower())


def wait(
    call: Callable[[int], T], timeout: float | None, on_idle: Callable[[], None] = lambda: None
) -> T:
    """Repeats a call that takes a time-out in microseconds, for `timeout` seconds in all."""
    if timeout is not None and not timeout >= 0:
        raise errors.InvalidError(f"A timeout is 0 or more seconds, or None, not {timeout}")
    deadline = time.monotonic() + (math.inf if timeout is None else timeout)
    while True:
        left_us = max(deadline - time.monotonic(), 0) * 1e6
        slice_us = int(min(left_us, _SLICE_US))
        try:
            return call(slice_us)
        except errors.TimeoutError as error:
            if left_us <= _SLICE_US:
                whole = str(error).replace(f"within {slice_us // 1000} ms", f"within {timeout} s")
                raise errors.TimeoutError(whole) from None
        on_idle()
