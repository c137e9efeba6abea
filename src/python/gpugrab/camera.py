"""Cameras and their features."""

import ctypes
import ipaddress
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal
from weakref import WeakValueDictionary

from . import errors
from ._native import AnyPath, Reference, choose, lib, read_outputs, read_strings
from .source import Source

Value = bool | int | float | str

KINDS = ("integer", "float", "boolean", "enumeration", "string", "command", "bytes")
RECEIVERS = ("aravis", "direct", "gentl")
BUFFERS = ("announced", "producer", "copied")

# By address. A closed Camera stays here while something that was made from it is open.
_controlled: WeakValueDictionary[str, Reference] = WeakValueDictionary()


def to_text(value: Value) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def from_text(kind: str, text: str) -> Value:
    if kind == "boolean":
        return text == "true"
    if kind == "integer" and "." in text:
        return int(ipaddress.IPv4Address(text))
    if kind == "integer":
        return int(text.replace(":", ""), 16) if ":" in text else int(text, 0)
    return float(text) if kind == "float" else text


@dataclass(frozen=True)
class CameraInfo:
    id: str
    address: str
    vendor: str
    model: str
    serial: str
    interface: str = ""
    mac: str = ""
    user_name: str = ""
    reachable: bool = True
    holder: str = "unknown"
    """Who controls it: "nobody", an IPv4 address, "somebody" or "unknown"."""


def list_cameras() -> list[CameraInfo]:
    """Finds the cameras that answer. Broadcasts on every interface, and takes a second."""
    found = Reference(lib.gg_camera_list_new(), lib.gg_camera_list_free)
    cameras = []
    for index in range(lib.gg_camera_list_get_count(found)):
        infos = [lib.gg_camera_list_get_info(found, index, info) for info in range(10)]
        infos[8] = infos[8] == "yes"
        cameras.append(CameraInfo(*infos))
    return cameras


def change_camera_address(
    name: str, target: str, *, persistent: bool = False, force: bool = False
) -> None:
    """Moves a GigE camera to an address such as "192.168.1.20/24". Broadcasts."""
    lib.gg_change_camera_address(name, target, persistent | force << 1)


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

    def __init__(
        self,
        address: str,
        *,
        reconnect: bool = True,
        receiver: Literal["aravis", "direct", "gentl"] | None = None,
        packet_merging: bool = True,
        packet_ring: bool = False,
        read_only: bool = False,
    ) -> None:
        """With `read_only`, it also opens a camera that another program controls."""
        open_source = lib.gg_source_open_read_only if read_only else lib.gg_source_open
        try:
            super().__init__(open_source(address))
        except errors.BusyError:
            if address not in _controlled:
                raise
            raise errors.BusyError(
                f"{address} is still open in this program; close its Camera, and each Stream, Rig "
                "and Recorder that was made from it"
            ) from None
        if not read_only:
            _controlled[address] = _controlled[self.address] = self._c
        pointer = lib.gg_source_get_camera(self._c)
        if pointer is None:
            raise errors.InvalidError(f"{address} is no camera; use gpugrab.Replay")
        self._pointer: int = pointer
        lib.gg_camera_set_reconnect(pointer, reconnect)
        lib.gg_camera_set_packet_ring(pointer, packet_ring)
        lib.gg_camera_set_packet_merging(pointer, packet_merging)
        if receiver is not None:
            lib.gg_camera_set_receiver(pointer, choose("receiver", receiver, RECEIVERS))

    @property
    def _camera(self) -> Reference:
        source = self._c
        return Reference(self._pointer, lambda _: source)

    @property
    def buffers(self) -> str:
        """Where frames land: "announced", or a GenTL producer's own, "producer" or "copied"."""
        return BUFFERS[int(lib.gg_camera_get_buffers(self._camera))]

    @property
    def receiver(self) -> str:
        return RECEIVERS[int(lib.gg_camera_get_receiver(self._camera))]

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
        try:
            self.describe(name)
        except errors.NotFoundError:
            return False
        return True

    def set(self, **values: Value) -> None:
        """Sets features in the order given."""
        for name, value in values.items():
            self[name] = value

    def execute(self, command: str) -> None:
        lib.gg_camera_execute(self._camera, command)

    def list_features(self) -> list[str]:
        names = Reference(lib.gg_camera_list_features(self._camera), lib.gg_free_strings)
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

    def save_twin(self, path: AnyPath) -> None:
        """Saves the camera for `Simulator(twin=path)`, and writes nothing to it."""
        lib.gg_camera_save_twin(self._camera, path)

    def set_trigger_source(
        self,
        source: str | None,
        *,
        activation: str | None = None,
        delay: float | None = None,
        burst: int = 1,
    ) -> None:
        """Makes `burst` frames wait for "Software", "Line0" and so on. None runs freely.

        The delay is in seconds. It and the activation stay as they are unless given.
        """
        if burst < 1 or (delay is not None and delay < 0):
            raise errors.InvalidError("A burst is at least 1, and a delay at least 0")
        delay_us = -1.0 if delay is None else delay * 1e6
        lib.gg_camera_set_trigger(self._camera, source, activation, delay_us, burst)

    @property
    def trigger_source(self) -> str | None:
        """What frames wait for, judging by all triggers; None if the camera runs freely."""
        return str(lib.gg_camera_dup_trigger_source(self._camera)) or None

    def trigger(self) -> int:
        """Fires a software trigger, and returns the `trigger_number` that its frame will have."""
        return int(lib.gg_camera_trigger(self._camera))

    def set_ptp(self, enabled: bool) -> None:
        lib.gg_camera_set_ptp(self._camera, enabled)

    @property
    def ptp_state(self) -> str:
        return str(lib.gg_camera_dup_ptp_state(self._camera))
