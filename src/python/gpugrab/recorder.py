"""Writing recordings."""

import math
from dataclasses import dataclass

from . import errors
from ._native import AnyPath, Closable, Reference, lib, require, take_error
from .frame import Frame
from .rig import Rig
from .source import Source


@dataclass(frozen=True)
class RecorderCounters:
    written: int
    lost: int
    bytes: int


def _to_us(name: str, seconds: float) -> int:
    if not 0 <= seconds < 1e9:
        raise errors.InvalidError(f"{name} is 0 or more seconds, not {seconds}")
    return math.ceil(seconds * 1e6)


class Recorder(Closable):
    """Writes the raw frames of a source or a rig to a new folder while it runs. Make it beforehand.

    With `before` or `after`, it saves only those seconds around each `save_event()`. It begins new
    files after `segment_seconds` or `segment_bytes`, and removes its oldest to keep to `cap_bytes`.
    """

    def __init__(
        self,
        source: Source | Rig,
        folder: AnyPath,
        *,
        frame_limit: int = 0,
        buffer_count: int = 0,
        compress: bool = False,
        before: float = 0,
        after: float = 0,
        memory_bytes: int = 0,
        segment_seconds: float = 0,
        segment_bytes: int = 0,
        cap_bytes: int = 0,
    ) -> None:
        options = Reference(lib.gg_recorder_options_new(), lib.gg_recorder_options_free)
        lib.gg_recorder_options_set_compression(options, compress)
        window = _to_us("before", before), _to_us("after", after)
        lib.gg_recorder_options_set_events(options, *window, memory_bytes)
        segment_us = _to_us("segment_seconds", segment_seconds)
        lib.gg_recorder_options_set_segments(options, segment_us, segment_bytes, cap_bytes)

        # The sources keep the program's arrays, which the recorder may still be reading.
        kept: list[Reference]
        if isinstance(source, Rig):
            kept = [stream._c for stream in source.streams]
            pointer = lib.gg_recorder_new_for_rig(source._c, folder, options)
        else:
            kept = [require(source, Source)._c]
            pointer = lib.gg_recorder_new_with_options(kept[0], folder, options)
        free = lib.gg_recorder_free
        self._reference = Reference(pointer, lambda c: (free(c), kept))
        lib.gg_recorder_set_frame_limit(self._c, frame_limit)
        lib.gg_recorder_set_buffer_count(self._c, buffer_count)

    def save_event(self) -> None:
        """Marks the newest frame, and saves the time around it. Events may overlap."""
        lib.gg_recorder_save_event(self._c)

    def mark(self, frame: Frame) -> None:
        lib.gg_recorder_mark_frame(self._c, require(frame, Frame)._c)

    def add_note(self, frame: Frame, text: str) -> None:
        encoded = text.encode(errors="surrogatepass")
        lib.gg_recorder_add_note(self._c, require(frame, Frame)._c, encoded)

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
    def stored_bytes(self) -> int:
        """The counters' `bytes`, as compressed."""
        return int(lib.gg_recorder_get_counter(self._c, 3))

    @property
    def stored_plain(self) -> int:
        """How many frames there was no time to compress."""
        return int(lib.gg_recorder_get_counter(self._c, 4))

    @property
    def error(self) -> errors.Error | None:
        pointer = lib.gg_recorder_dup_error(self._c)
        return take_error(pointer) if pointer else None
