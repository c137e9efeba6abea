"""Cameras and their features."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from . import errors
from ._native import AnyPath, Reference, lib, read_outputs, read_strings
from .source import Source

Value = bool | int | float | str

KINDS = ("integer", "float", "boolean", "enumeration", "string", "command", "bytes")


def to_text(value: Value) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def from_text(kind: str, text: str) -> Value:
    if kind == "boolean":
        return text == "true"
    return int(text, 0) if kind == "integer" else float(text) if kind == "float" else text


@dataclass(frozen=True)
class CameraInfo:
    id: str
    address: str
    vendor: str
    model: str
    serial: str


def list_cameras() -> list[CameraInfo]:
    """Finds the cameras that answer. Broadcasts on every interface, and takes a second."""
    found = Reference(lib.gg_camera_list_new(), lib.gg_camera_list_free)
    return [
        CameraInfo(*(lib.gg_camera_list_get_info(found, index, info) for info in range(5)))
        for index in range(lib.gg_camera_list_get_count(found))
    ]


@dataclass(frozen=True)
class Feature:
    """What a camera said of one feature at one moment."""

    name: str
    kind: str
    value: Value | None
    writable: bool
    range: tuple[float, float, float] | None
    """Minimum, maximum and increment."""
    choices: list[str]
    unit: str
    category: str
    description: str


class Camera(Source):
    """A camera, whose features are its items: `camera["ExposureTime"] = 2000`."""

    def __init__(self, address: str, *, reconnect: bool = True, packet_ring: bool = False) -> None:
        super().__init__(lib.gg_source_open(address))
        pointer = lib.gg_source_get_camera(self._c)
        if pointer is None:
            raise errors.InvalidError(f"{address} is no camera; use gpugrab.Replay")
        self._pointer: int = pointer
        lib.gg_camera_set_reconnect(pointer, reconnect)
        lib.gg_camera_set_packet_ring(pointer, packet_ring)

    @property
    def _camera(self) -> Reference:
        source = self._c
        return Reference(self._pointer, lambda _: source)

    def __getitem__(self, name: str) -> Any:
        """The value, as a bool, int, float or str."""
        feature = self.describe(name)
        # Asking again raises the reason why there is no value.
        return lib.gg_camera_get(self._camera, name) if feature.value is None else feature.value

    def __setitem__(self, name: str, value: Value) -> None:
        lib.gg_camera_set(self._camera, name, to_text(value))

    def __iter__(self) -> Iterator[str]:
        return iter(self.list_features())

    def __contains__(self, name: str) -> bool:
        return name.lower() in map(str.lower, self.list_features())

    def set(self, **values: Value) -> None:
        """Sets features in the order given."""
        for name, value in values.items():
            self[name] = value

    def execute(self, command: str) -> None:
        lib.gg_camera_execute(self._camera, command)

    def list_features(self) -> list[str]:
        names = Reference(lib.gg_camera_list_features(self._camera), lib.g_strfreev)
        return read_strings(names._as_parameter_)

    def describe(self, name: str) -> Feature:
        feature = Reference(lib.gg_camera_describe_feature(self._camera, name), lib.gg_feature_free)
        kind = KINDS[lib.gg_feature_get_kind(feature)]
        text = lib.gg_feature_get_value(feature)
        get_range = partial(lib.gg_feature_get_range, feature)
        has_range, limits = read_outputs(get_range, *3 * [ctypes.c_double])
        return Feature(
            name=lib.gg_feature_get_name(feature),
            kind=kind,
            value=None if text is None else from_text(kind, text),
            writable=bool(lib.gg_feature_is_writable(feature)),
            range=limits if has_range else None,
            choices=read_strings(lib.gg_feature_get_choices(feature)),
            unit=lib.gg_feature_get_unit(feature),
            category=lib.gg_feature_get_category(feature),
            description=lib.gg_feature_get_description(feature),
        )

    def load_features(self, path: AnyPath, *, skip_unknown: bool = False) -> None:
        lib.gg_camera_load_features(self._camera, path, skip_unknown)

    def save_features(self, path: AnyPath) -> None:
        lib.gg_camera_save_features(self._camera, path)

    def set_trigger_source(self, source: str | None) -> None:
        """Makes each frame wait for "Software", "Line0" and so on. None runs freely."""
        lib.gg_camera_set_trigger_source(self._camera, source)

    def trigger(self) -> int:
        """Fires a software trigger, and returns the `trigger_number` that its frame will have."""
        return int(lib.gg_camera_trigger(self._camera))

    def set_ptp(self, enabled: bool) -> None:
        lib.gg_camera_set_ptp(self._camera, enabled)

    @property
    def ptp_state(self) -> str:
        return str(lib.gg_camera_dup_ptp_state(self._camera))
