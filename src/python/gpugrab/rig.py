"""Rigs: the frames of one instant from several cameras."""

import ctypes
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

from . import _platform
from ._native import Reference, choose, lib, read_outputs, require, wait
from ._outlet import POLICIES, Outlet
from .frame import Frame
from .stream import Stream

_MATCHES = ("trigger", "host-time", "timestamp")


@dataclass(frozen=True)
class FrameSet:
    """A frame for each stream, or None where it lacks one. It unpacks: `left, right = frames`."""

    frames: tuple[Frame | None, ...]
    time_ns: int
    trigger_number: int

    @property
    def complete(self) -> bool:
        return None not in self.frames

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
    """Starts and stops its streams, and takes their frames. Times are in seconds."""

    streams: tuple[Stream, ...] = ()

    def __init__(
        self,
        streams: Iterable[Stream],
        *,
        match: Literal["trigger", "host-time", "timestamp"] = "trigger",
        tolerance: float = 0,
        wait: float = 0.25,
        complete_only: bool = False,
        policy: Literal["ordered", "latest"] = "ordered",
    ) -> None:
        self.streams = tuple(require(stream, Stream) for stream in streams)
        pointers = (ctypes.c_void_p * len(self.streams))(
            *(s._c._as_parameter_ for s in self.streams)
        )
        self._reference = Reference(lib.gg_rig_new(pointers, len(pointers)), lib.gg_rig_unref)
        self._patience_s += wait
        lib.gg_rig_set_match(self._c, choose("match", match, _MATCHES))
        lib.gg_rig_set_policy(self._c, choose("policy", policy, POLICIES))
        lib.gg_rig_set_tolerance_us(self._c, math.ceil(tolerance * 1e6))
        lib.gg_rig_set_wait_us(self._c, round(wait * 1e6))
        lib.gg_rig_set_complete_only(self._c, complete_only)

    def _start(self) -> None:
        lib.gg_rig_start(self._c)

    def _pop(self, timeout_us: int) -> FrameSet:
        found = Reference(lib.gg_rig_pop_set(self._c, timeout_us), lib.gg_frame_set_unref)
        pointers = (lib.gg_frame_set_get_frame(found, i) for i in range(len(self.streams)))
        return FrameSet(
            tuple(Frame(lib.gg_frame_ref(pointer)) if pointer else None for pointer in pointers),
            lib.gg_frame_set_get_time_ns(found),
            lib.gg_frame_set_get_trigger_number(found),
        )

    def _is_held_up(self) -> bool:
        return any(stream._is_held_up() for stream in self.streams)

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
