"""Rigs: the frames of one instant from several cameras."""

import ctypes
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _platform, errors
from ._native import Reference, choose, lib, read_outputs, require, wait
from ._outlet import POLICIES, Outlet
from .batch import Batch
from .frame import Frame
from .stream import Stream

_MATCHES = ("trigger", "host-time", "timestamp")


@dataclass(frozen=True)
class FrameSet:
    """A frame for each stream, or None where it lacks one. It unpacks: `left, right = frames`.

    To DLPack and NumPy, the set of a batched rig is its batch.
    """

    frames: tuple[Frame | None, ...]
    time_ns: int
    trigger_number: int
    _batch: Batch | None = field(default=None, repr=False, compare=False)

    @property
    def complete(self) -> bool:
        return None not in self.frames

    @property
    def mask(self) -> NDArray[np.bool_]:
        """True for each frame that is there."""
        return np.array([frame is not None for frame in self.frames])

    @property
    def batch(self) -> Batch:
        if self._batch is None:
            raise errors.InvalidError(
                "The set's images lie apart; use Rig(streams, batch=True) to have them as one "
                "tensor, or take a single frame of the set"
            )
        return self._batch

    def add_cuda_stream(self, stream: int) -> None:
        """Names a further CUDA stream that reads the set. It must outlive the set."""
        if self._batch is not None:
            self._batch._add_cuda_stream(stream)
            return
        for frame in filter(None, self.frames):
            frame.add_cuda_stream(stream)

    def numpy(self) -> NDArray[Any]:
        return self.batch.numpy()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if self._batch is None and copy is not False:
            return np.array(self.frames, dtype)
        return self.batch.__array__(dtype, copy)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.batch.__dlpack_device__()

    def __dlpack__(self, **request: Any) -> object:
        return self.batch.__dlpack__(**request)

    def __iter__(self) -> Iterator[Frame | None]:
        return iter(self.frames)

    def __getitem__(self, index: int) -> Frame | None:
        return self.frames[index]

    def __len__(self) -> int:
        return len(self.frames)


@dataclass(frozen=True)
class RigCounters:
    complete: int
    incomplete: int
    delivered: int
    late_frames: int


@dataclass(frozen=True)
class Clock:
    """A camera's clock minus the host's, and how fast it gains."""

    offset_ns: int
    drift_ppm: float


class Rig(Outlet[FrameSet]):
    """Starts and stops its streams, and takes their frames. Times are in seconds.

    With `batch=True` each set is one tensor. With `batch=N` and one stream, each is N frames in a
    row. `wait` is 0.25 unless given, but a batch in time then waits until it is full.
    """

    streams: tuple[Stream, ...] = ()

    def __init__(
        self,
        streams: Iterable[Stream],
        *,
        match: Literal["trigger", "host-time", "timestamp"] = "trigger",
        tolerance: float = 0,
        wait: float | None = None,
        complete_only: bool = False,
        policy: Literal["ordered", "latest"] = "ordered",
        batch: bool | int = False,
    ) -> None:
        self.streams = tuple(require(stream, Stream) for stream in streams)
        pointers = (ctypes.c_void_p * len(self.streams))(
            *(s._c._as_parameter_ for s in self.streams)
        )
        self._reference = Reference(lib.gg_rig_new(pointers, len(pointers)), lib.gg_rig_unref)
        self._patience_s += 0.25 if wait is None else wait
        lib.gg_rig_set_match(self._c, choose("match", match, _MATCHES))
        lib.gg_rig_set_policy(self._c, choose("policy", policy, POLICIES))
        lib.gg_rig_set_tolerance_us(self._c, math.ceil(tolerance * 1e6))
        if wait is not None:
            lib.gg_rig_set_wait_us(self._c, round(wait * 1e6))
        lib.gg_rig_set_complete_only(self._c, complete_only)
        lib.gg_rig_set_batch_length(self._c, batch)
        self._is_batched = bool(batch)
        self._set_size = max(int(batch), len(self.streams))

    def _start(self) -> None:
        lib.gg_rig_start(self._c)

    def _pop(self, timeout_us: int) -> FrameSet:
        found = Reference(lib.gg_rig_pop_set(self._c, timeout_us), lib.gg_frame_set_unref)
        pointers = (lib.gg_frame_set_get_frame(found, i) for i in range(self._set_size))
        return FrameSet(
            tuple(Frame(lib.gg_frame_ref(pointer)) if pointer else None for pointer in pointers),
            lib.gg_frame_set_get_time_ns(found),
            lib.gg_frame_set_get_trigger_number(found),
            Batch(found, found._as_parameter_) if self._is_batched else None,
        )

    def _is_held_up(self) -> bool:
        return bool(lib.gg_rig_needs_release(self._c))

    def stop(self) -> None:
        lib.gg_rig_stop(self._c)

    def fileno(self) -> int:
        return _platform.require_fd(lib.gg_rig_get_fd(self._c))

    @property
    def wait_handle(self) -> int | None:
        return lib.gg_rig_get_wait_handle(self._c) or None

    def trigger(self) -> int:
        """Triggers all cameras, and returns its set's `trigger_number`."""
        return int(lib.gg_rig_trigger(self._c))

    def use_actions(self, address: str | None = None, *, lead: float = 0) -> None:
        """Makes `trigger` send GigE action commands, to each camera or once to `address`.

        With a `lead`, the cameras act that much later by the clock that `synchronise` gave them.
        """
        lib.gg_rig_use_actions(self._c, address, math.ceil(lead * 1e6))

    def synchronise(self, timeout: float = 60) -> None:
        """Switches PTP on, waits until the cameras share a clock, and matches by timestamp."""
        wait(partial(lib.gg_rig_synchronise, self._c), timeout)

    @property
    def state(self) -> str:
        return str(lib.gg_state_get_name(lib.gg_rig_get_state(self._c)))

    @property
    def counters(self) -> RigCounters:
        return RigCounters(*(lib.gg_rig_get_counter(self._c, counter) for counter in range(4)))

    @property
    def clocks(self) -> list[Clock | None]:
        readings = (
            read_outputs(partial(lib.gg_rig_get_clock, self._c, i), ctypes.c_int64, ctypes.c_double)
            for i in range(len(self.streams))
        )
        return [Clock(*values) if is_known else None for is_known, values in readings]
