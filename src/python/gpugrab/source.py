"""What all sources share, and replays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import errors
from ._native import AnyPath, Closable, Reference, lib

# How long a feed that is going waits for the GPU to let go of the program's arrays.
_RELEASE_PATIENCE_US = 10_000_000

# Arrays that the GPU may still be reading.
_abandoned: list[object] = []


class SourceReference(Reference):
    """Keeps the program's arrays for as long as the C source may use them."""

    def __init__(self, pointer: int) -> None:
        super().__init__(pointer, lib.gg_source_unref)
        self.registered: dict[int, NDArray[Any]] = {}
        self.lent: list[NDArray[Any]] = []
        self._unregister = lib.gg_source_unregister_memory
        self._pop_released = lib.gg_feed_pop_released

    def __del__(self) -> None:
        try:
            for _ in self.lent:
                self._pop_released(self._as_parameter_, _RELEASE_PATIENCE_US)
        except errors.TimeoutError:
            _abandoned.append((self.lent, self.registered))
        for address in self.registered:
            self._unregister(self._as_parameter_, address)
        super().__del__()


def find_address(array: NDArray[Any]) -> int:
    if not array.flags.c_contiguous:
        raise errors.InvalidError("The array has gaps; see numpy.ascontiguousarray")
    return array.ctypes.data


class Source(Closable):
    """Where frames come from. A stream keeps its source open past `close()`."""

    def __init__(self, pointer: int) -> None:
        self._reference = SourceReference(pointer)

    @property
    def _c(self) -> SourceReference:
        reference = super()._c
        assert isinstance(reference, SourceReference)
        return reference

    @property
    def address(self) -> str:
        return str(lib.gg_source_get_address(self._c))

    def register(self, array: NDArray[np.generic]) -> None:
        """Page-locks the array, so that it and its slices move by DMA, and keeps it alive."""
        address = find_address(array)
        lib.gg_source_register_memory(self._c, address, array.nbytes)
        self._c.registered[address] = array

    def unregister(self, array: NDArray[np.generic]) -> None:
        address = find_address(array)
        lib.gg_source_unregister_memory(self._c, address)
        del self._c.registered[address]

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.address if self._reference else 'closed'}>"


class Replay(Source):
    """A recording as a source. Each start of a stream plays `frames` from their first."""

    def __init__(
        self,
        folder: AnyPath,
        *,
        paced: bool = True,
        loop: bool = False,
        frames: slice = slice(None),
    ) -> None:
        super().__init__(lib.gg_source_open(f"replay:{folder}"))
        positions = range(self.frame_count)[frames]
        if positions.step != 1:
            raise errors.InvalidError("A replay's frames take no step")
        lib.gg_replay_set_range(self._replay, positions.start, positions.stop)
        lib.gg_replay_set_paced(self._replay, paced)
        lib.gg_replay_set_loop(self._replay, loop)

    @property
    def _replay(self) -> int:
        return int(lib.gg_source_get_replay(self._c))

    @property
    def frame_count(self) -> int:
        return int(lib.gg_replay_get_frame_count(self._replay))

    def seek(self, position: int) -> None:
        """Goes on there: after the frames that are on their way, or at the next start."""
        lib.gg_replay_seek(self._replay, position)

    @property
    def damaged(self) -> list[int]:
        """The damaged frames met so far, by their place in the recording."""
        count = lib.gg_replay_get_damaged_count(self._replay)
        return [lib.gg_replay_get_damaged_position(self._replay, i) for i in range(count)]
