"""Recording."""

from dataclasses import dataclass

from . import errors
from ._native import AnyPath, Closable, Reference, lib, require, take_error
from .source import Source


@dataclass(frozen=True)
class RecorderCounters:
    written: int
    lost: int
    bytes: int


class Recorder(Closable):
    """Writes a source's raw frames to a new folder while a stream runs. Make it beforehand."""

    def __init__(
        self, source: Source, folder: AnyPath, *, frame_limit: int = 0, buffer_count: int = 0
    ) -> None:
        kept, free = require(source, Source)._c, lib.gg_recorder_free
        self._reference = Reference(lib.gg_recorder_new(kept, folder), lambda c: (free(c), kept))
        lib.gg_recorder_set_frame_limit(self._c, frame_limit)
        lib.gg_recorder_set_buffer_count(self._c, buffer_count)

    def finish(self) -> None:
        """Stops, and waits until all is on the disk. Raises what stopped it early, if anything."""
        lib.gg_recorder_finish(self._c)

    def __exit__(self, *exception: object) -> None:
        """Finishes. The counters can still be read."""
        self.finish()

    @property
    def counters(self) -> RecorderCounters:
        return RecorderCounters(*(lib.gg_recorder_get_counter(self._c, i) for i in range(3)))

    @property
    def error(self) -> errors.Error | None:
        pointer = lib.gg_recorder_dup_error(self._c)
        return take_error(pointer) if pointer else None
