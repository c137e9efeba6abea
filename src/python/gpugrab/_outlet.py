"""How streams and rigs alike are started, pulled from and iterated."""

import gc
import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from . import errors
from ._native import Closable, wait

Item = TypeVar("Item")
Self = TypeVar("Self", bound="Outlet[Any]")

POLICIES = ("ordered", "latest")


class Outlet(Closable, ABC, Generic[Item]):
    _has_started = False

    # How long all slots may be held, in case another thread is about to release one.
    _patience_s = 3.0

    @abstractmethod
    def _start(self) -> None: ...

    @abstractmethod
    def _pop(self, timeout_us: int) -> Item: ...

    @abstractmethod
    def _is_held_up(self) -> bool: ...

    @abstractmethod
    def stop(self) -> None:
        """Ends delivery, without blocking. Frames that the program holds stay valid."""

    def start(self) -> None:
        """Allocates all memory, clears the counters and starts the source."""
        self._start()
        self._has_started = True

    def pop(self, timeout: float | None = None) -> Item:
        """Waits up to `timeout` seconds for what comes next.

        Without a timeout, it raises FramesHeldError rather than wait for good while the program
        holds every frame; `math.inf` waits even then.
        """
        held_since = math.inf

        def check_slots() -> None:
            nonlocal held_since
            if timeout is not None or not self._is_held_up():
                held_since = math.inf
            elif held_since == math.inf:
                held_since = time.monotonic()
            elif time.monotonic() - held_since > self._patience_s:
                gc.collect()
                if self._is_held_up():
                    raise errors.FramesHeldError(
                        "No frame can come, as the program holds one in each slot. "
                        "Keep copies (image.download(), tensor.clone()) rather than frames or "
                        "their arrays and tensors, or raise slot_count. If another thread will "
                        "release them, use pop(math.inf)"
                    )

        return wait(self._pop, timeout, check_slots)

    def run(self, callback: Callable[[Item], object]) -> None:
        """Calls back on this thread for each that comes, until a stop or the end."""
        for item in self:
            callback(item)
            del item

    def __iter__(self: Self) -> Self:
        if not self._has_started:
            self.start()
        return self

    def __next__(self) -> Item:
        try:
            return self.pop()
        except (errors.EndOfStreamError, errors.NotRunningError):
            raise StopIteration from None

    def __enter__(self: Self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        """Stops. The counters can still be read, and it can start again."""
        if self._reference is not None:
            self.stop()

    def close(self) -> None:
        """Stops, and lets go of the source."""
        Outlet.__exit__(self)
        super().close()
