"""Streams."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, wraps
from typing import Any, Literal

from . import _platform, errors
from ._native import AnyPath, Reference, T, choose, lib, read_outputs, require, take_error
from ._outlet import POLICIES, Outlet
from .camera import Camera
from .frame import Frame
from .source import Replay, Source

_BACKENDS = ("auto", "cuda", "cpu")
_UPLOADS = ("auto", "dma", "mapped")
_MEMORIES = ("pageable", "registered", "allocated")
_EXPOSURE_STATES = ("off", "adjusting", "settled", "too dark", "too bright", "refused")


def open_source(address: str) -> Camera | Replay:
    """Opens `sim`, `gige:IPV4`, `usb:ID`, `gentl:FILE.cti`, `replay:FOLDER` or a camera's id."""
    kind, _, folder = address.partition(":")
    return Replay(folder) if kind.lower() == "replay" else Camera(address)


def _parse(text: str) -> Reference:
    return Reference(lib.gg_pipeline_parse(text), lib.gg_pipeline_unref)


_STATUS: dict[str, Callable[["Stream"], object]] = {}


def _status(read: Callable[["Stream"], T]) -> Callable[["Stream"], T]:
    """Makes a reading outlast the stream, as it is wanted most after the `with`."""
    _STATUS[read.__name__] = read

    @wraps(read)
    def recall(stream: "Stream") -> T:
        return read(stream) if stream._reference else stream._final[read.__name__]

    return recall


@dataclass(frozen=True)
class Counters:
    """Frames since the last start. After a stop, each is in exactly one of the first six."""

    delivered: int
    incomplete: int
    starved: int
    missed: int
    dropped: int
    cancelled: int
    reconnects: int


class Stream(Outlet[Frame]):
    """Takes a source's frames through pipelines. `with` starts and stops it; `for` takes frames."""

    _final: dict[str, Any]

    def __init__(
        self,
        source: Source | str,
        pipeline: str = "",
        *,
        backend: Literal["auto", "cuda", "cpu"] = "auto",
        gpu: int | None = None,
        policy: Literal["ordered", "latest"] = "ordered",
        host_copy: bool = False,
        buffer_count: int = 0,
        slot_count: int = 0,
        upload: Literal["auto", "dma", "mapped"] = "auto",
        priority: Literal["high", "normal"] = "high",
        busy_wait: bool = False,
        timing: bool = True,
        stage_limit: float | None = 10,
    ) -> None:
        parsed = _parse(pipeline)
        self._source = open_source(source) if isinstance(source, str) else require(source, Source)
        # The source's arrays must outlast the stream, even if the source is closed first.
        kept, unref = self.source._c, lib.gg_stream_unref
        self._reference = Reference(lib.gg_stream_new(kept, parsed), lambda c: (unref(c), kept))
        self._owns_source = isinstance(source, str)

        lib.gg_stream_set_backend(self._c, choose("backend", backend, _BACKENDS))
        lib.gg_stream_set_policy(self._c, choose("policy", policy, POLICIES))
        lib.gg_stream_set_upload(self._c, choose("upload", upload, _UPLOADS))
        lib.gg_stream_set_priority(self._c, choose("priority", priority, ("high", "normal")))
        if gpu is not None:
            lib.gg_stream_set_gpu(self._c, gpu)
        lib.gg_stream_set_host_copy(self._c, host_copy)
        lib.gg_stream_set_buffer_count(self._c, buffer_count)
        lib.gg_stream_set_slot_count(self._c, slot_count)
        lib.gg_stream_set_busy_wait(self._c, busy_wait)
        lib.gg_stream_set_timing(self._c, timing)
        limit_us = -1 if stage_limit is None else int(min(stage_limit, 1e9) * 1e6)
        lib.gg_stream_set_stage_limit_us(self._c, limit_us)

    @classmethod
    def from_setup(cls, path: AnyPath, camera: str | None = None, **options: Any) -> "Stream":
        """Opens a camera of a set-up file, with its features and pipelines.

        `camera` is its name, unless the file has only one. `options` are the constructor's.
        """
        setup = Reference(lib.gg_setup_load(path), lib.gg_setup_free)
        (index,) = read_outputs(partial(lib.gg_setup_find_camera, setup, camera), ctypes.c_uint)[1]
        stream = cls(lib.gg_setup_get_address(setup, index), "", **options)
        try:
            lib.gg_setup_apply(setup, index, stream._c)
        except errors.Error:
            stream.close()
            raise
        return stream

    @property
    def source(self) -> Source:
        return self._source

    @property
    def camera(self) -> Camera:
        if not isinstance(self.source, Camera):
            raise errors.UnsupportedError(f"{self.source.address} is no camera")
        return self.source

    def _start(self) -> None:
        lib.gg_stream_start(self._c)

    def _pop(self, timeout_us: int) -> Frame:
        return Frame(lib.gg_stream_pop_frame(self._c, timeout_us))

    def _is_held_up(self) -> bool:
        return not lib.gg_stream_get_spare_slot_count(self._c)

    def stop(self) -> None:
        lib.gg_stream_stop(self._c)

    def close(self) -> None:
        if self._reference is not None:
            self.stop()
            self._final = {name: read(self) for name, read in _STATUS.items()}
        super().close()
        if self._owns_source:
            self.source.close()

    def __exit__(self, *exception: object) -> None:
        """Stops; and closes, if the stream opened its source. Its status can still be read."""
        if self._owns_source:
            self.close()
        super().__exit__()

    def fileno(self) -> int:
        """For select and asyncio: readable when `pop(0)` has a frame or the end to report."""
        return _platform.require_fd(lib.gg_stream_get_fd(self._c))

    @property
    def wait_handle(self) -> int | None:
        """On Windows, an event that is signalled at those times."""
        return lib.gg_stream_get_wait_handle(self._c) or None

    def set_pipeline(self, text: str | None, *, name: str = "main") -> None:
        """Adds, replaces or, with None, removes a pipeline; also between two frames."""
        lib.gg_stream_set_pipeline(self._c, name, None if text is None else _parse(text))

    def set_stage_enabled(self, name: str, enabled: bool) -> None:
        lib.gg_stream_set_stage_enabled(self._c, name, enabled)

    def set_auto_exposure(self, text: str | None = "on") -> None:
        """Such as "target=0.3 exposure=20,10000 gain=0,12"; None switches it off."""
        lib.gg_stream_set_auto_exposure(self._c, text)

    @property
    @_status
    def exposure_state(self) -> str:
        """One of off, adjusting, settled, too dark, too bright and refused."""
        return _EXPOSURE_STATES[int(lib.gg_stream_get_exposure_state(self._c))]

    @property
    @_status
    def counters(self) -> Counters:
        counts = [lib.gg_stream_get_counter(self._c, counter) for counter in range(6)]
        counts.append(lib.gg_stream_get_reconnect_count(self._c))
        return Counters(*counts)

    @property
    @_status
    def state(self) -> str:
        return str(lib.gg_state_get_name(lib.gg_stream_get_state(self._c)))

    @property
    @_status
    def error(self) -> errors.Error | None:
        """Why the stream has failed or is reconnecting."""
        pointer = lib.gg_stream_dup_error(self._c)
        return take_error(pointer) if pointer else None

    @property
    @_status
    def backend(self) -> str:
        return _BACKENDS[int(lib.gg_stream_get_backend(self._c))]

    @property
    @_status
    def memory(self) -> str:
        return _MEMORIES[int(lib.gg_stream_get_memory(self._c))]

    @property
    @_status
    def upload(self) -> str:
        return _UPLOADS[int(lib.gg_stream_get_upload(self._c))]

    @property
    @_status
    def device_description(self) -> str | None:
        """The GPU's name, or why the CPU is used."""
        return lib.gg_stream_dup_device_description(self._c) or None

    @property
    @_status
    def incomplete_reason(self) -> str | None:
        return lib.gg_stream_dup_incomplete_reason(self._c) or None

    @property
    @_status
    def plain_copy_reason(self) -> str | None:
        return lib.gg_stream_dup_plain_copy_reason(self._c) or None

    @_status
    def diagnose(self) -> str | None:
        """Where frames were lost and what mends that, in one line; None if none were."""
        return lib.gg_stream_diagnose(self._c) or None
