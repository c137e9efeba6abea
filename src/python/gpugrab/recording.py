"""Reading recordings without a stream."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta
from enum import IntEnum
from functools import partial
from itertools import count, takewhile
from pathlib import Path
from typing import Any, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import errors
from ._metadata import EPOCH, name_format, read_chunks, to_datetime
from ._native import AnyPath, Closable, Reference, lib, read_strings

_MOST = 2**64 - 1

# GgRecordedValue and GgRecordingTotal.
_Value = IntEnum(
    "_Value",
    "ID TIMESTAMP_NS HOST_TIME_NS UTC_NS TRIGGER_NUMBER FORMAT X Y WIDTH HEIGHT PAYLOAD_BYTES "
    "STORED_BYTES ELAPSED_NS SET_NUMBER MISSING_BEFORE FOLLOWS_PAUSE IS_DAMAGED IS_MARKED "
    "NOTE_COUNT CHANNEL_COUNT SAMPLE_BYTES",
    start=0,
)
_FRAMES, _PERIOD_NS, _VERSION = 0, 2, 12


def _list_texts(get: Callable[[int], str]) -> list[str]:
    return list(takewhile(lambda text: text is not None, map(get, count())))


class RecordedFrame:
    """It has a Frame's metadata. Its pixels are read and checked when NumPy asks for them."""

    def __init__(self, recording: Reference, position: int) -> None:
        pointer = lib.gg_recording_read_frame(recording, position)
        self._c = Reference(pointer, lib.gg_recorded_frame_free)
        self._recording = recording
        self.position = position
        """Its place in the whole recording."""

        self.id = self._get(_Value.ID)
        self.timestamp_ns = self._get(_Value.TIMESTAMP_NS)
        self.host_time_ns = self._get(_Value.HOST_TIME_NS)
        self.utc_ns = self._get(_Value.UTC_NS)
        self.trigger_number = self._get(_Value.TRIGGER_NUMBER)

    def _get(self, value: _Value) -> int:
        return int(lib.gg_recorded_frame_get_value(self._c, value))

    @property
    def time(self) -> datetime | None:
        return to_datetime(self.utc_ns)

    @property
    def seconds(self) -> float:
        """Since the recording's first frame."""
        return self._get(_Value.ELAPSED_NS) / 1e9

    @property
    def set_number(self) -> int:
        """In a rig, from 1; or 0."""
        return self._get(_Value.SET_NUMBER)

    @property
    def format(self) -> str:
        return name_format(self._get(_Value.FORMAT))

    @property
    def region(self) -> tuple[int, ...]:
        """x, y, width and height on the sensor."""
        return tuple(map(self._get, (_Value.X, _Value.Y, _Value.WIDTH, _Value.HEIGHT)))

    @property
    def chunks(self) -> dict[str, int | float]:
        return read_chunks(
            _list_texts(partial(lib.gg_recorded_frame_get_chunk_name, self._c)),
            partial(lib.gg_recorded_frame_get_chunk_integer, self._c),
            partial(lib.gg_recorded_frame_get_chunk_float, self._c),
        )

    @property
    def exposure_us(self) -> float | None:
        """From its chunk, or else the camera's setting when the recording began."""
        return float(lib.gg_recorded_frame_get_exposure_us(self._c)) or None

    @property
    def marked(self) -> bool:
        return bool(self._get(_Value.IS_MARKED))

    @property
    def notes(self) -> list[str]:
        return _list_texts(partial(lib.gg_recorded_frame_get_note, self._c))

    @property
    def shape(self) -> tuple[int, ...]:
        size = self._get(_Value.HEIGHT), self._get(_Value.WIDTH)
        return (*size, 3) if self._get(_Value.CHANNEL_COUNT) == 3 else size

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype({2: "u2", 4: "f4"}.get(self._get(_Value.SAMPLE_BYTES), "u1"))

    def _read(
        self, read: Callable[..., int], shape: Sequence[int], dtype: DTypeLike
    ) -> NDArray[Any]:
        # The size of a damaged frame may be anything, and its read fails without room.
        array = np.empty(0 if self._get(_Value.IS_DAMAGED) else shape, dtype)
        read(self._recording, self.position, array.ctypes.data, array.nbytes)
        return array

    def numpy(self) -> NDArray[Any]:
        """Unscaled samples; a mosaic stays a mosaic. Raises FileError if the frame is damaged."""
        return self._read(lib.gg_recording_read_samples, self.shape, self.dtype)

    def payload(self) -> NDArray[np.uint8]:
        """The bytes as they were sent."""
        return self._read(lib.gg_recording_read_payload, [self._get(_Value.PAYLOAD_BYTES)], "u1")

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.numpy(), dtype)

    def __repr__(self) -> str:
        return f"<RecordedFrame {self.position}: id {self.id}, {self.format} {self.shape}>"


class Recording(Closable, Sequence[RecordedFrame]):
    """One camera's recorded frames. A slice is a Recording too, and NumPy stacks one."""

    def __init__(self, folder: AnyPath, *, camera: int | None = None) -> None:
        self._folder = Path(folder) if camera is None else self.cameras(folder)[camera]
        self._reference = Reference(lib.gg_recording_open(self._folder), lib.gg_recording_free)
        self._positions = range(lib.gg_recording_get_total(self._c, _FRAMES))

    @staticmethod
    def cameras(folder: AnyPath) -> list[Path]:
        """The folder of each camera, for a Recording or a Replay."""
        pointer = lib.gg_recording_list_cameras(folder)
        folders = read_strings(pointer)
        lib.gg_free_strings(pointer)
        return list(map(Path, folders))

    @property
    def folder(self) -> Path:
        return self._folder

    @property
    def source(self) -> str:
        return str(lib.gg_recording_get_source(self._c))

    @property
    def version(self) -> int:
        return int(lib.gg_recording_get_total(self._c, _VERSION))

    @property
    def frame_rate(self) -> float:
        """The mean of the whole recording, without the pauses between events."""
        period_ns: int = lib.gg_recording_get_total(self._c, _PERIOD_NS)
        return 1e9 / period_ns if period_ns else 0

    def __len__(self) -> int:
        return len(self._positions)

    @overload
    def __getitem__(self, index: int) -> RecordedFrame: ...
    @overload
    def __getitem__(self, index: slice) -> "Recording": ...
    def __getitem__(self, index: int | slice) -> "RecordedFrame | Recording":
        if isinstance(index, slice):
            part = object.__new__(type(self))
            vars(part).update(vars(self), _positions=self._positions[index])
            return part
        if not -len(self) <= index < len(self):
            raise IndexError(f"There is no frame {index} among {len(self)}")
        return RecordedFrame(self._c, self._positions[index])

    def _search(self, value: _Value, least: int, most: int = _MOST) -> Iterator[int]:
        """The indexes of the frames with such a value, in the order of their recording."""
        first, last = sorted((self._positions[0], self._positions[-1])) if self else (0, -1)
        while (first := lib.gg_recording_find(self._c, value, least, most, first)) <= last:
            if first in self._positions:
                yield self._positions.index(first)
            first += 1

    def find(
        self, *, id: int | None = None, seconds: float | None = None, time: datetime | None = None
    ) -> int:
        """The index of the frame with that id, or of the first at or after that time."""
        if [id, seconds, time].count(None) != 2:
            raise TypeError("find() takes one of id, seconds and time")
        if id is not None:
            found = self._search(_Value.ID, id, id)
        elif time is not None:
            utc_us = (time.astimezone() - EPOCH) // timedelta(microseconds=1)
            found = self._search(_Value.UTC_NS, 1000 * max(utc_us, 0))
        else:
            found = self._search(_Value.ELAPSED_NS, round(max(seconds or 0, 0) * 1e9))
        for index in found:
            return index
        raise errors.NotFoundError(f"{self._folder} has no such frame")

    @property
    def marked(self) -> list[int]:
        """The indexes of the frames with a mark, which every event leaves too."""
        return sorted(self._search(_Value.IS_MARKED, 1))

    @property
    def gaps(self) -> list[int]:
        """The indexes of the frames before which ids are missing."""
        return sorted(self._search(_Value.MISSING_BEFORE, 1))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if len({(frame.shape, frame.dtype) for frame in self}) > 1:
            raise errors.InvalidError("The frames differ in size or depth; take a slice")
        if not self:
            return np.empty(0, dtype)
        stack = np.empty((len(self), *self[0].shape), self[0].dtype if dtype is None else dtype)
        for index, frame in enumerate(self):
            stack[index] = frame.numpy()
        return stack

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process, such as a data loader's worker, opens the folder again."""
        return type(self), (self._folder.absolute(),), {"_positions": self._positions}

    def __repr__(self) -> str:
        return f"<Recording {self._folder}, {len(self)} frames>"
