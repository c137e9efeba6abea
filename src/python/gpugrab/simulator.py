"""A simulated camera whose faults a test controls."""

import ctypes
from functools import partial
from typing import Any

from ._native import AnyPath, Closable, Reference, lib, read_outputs
from .camera import KINDS, Value, from_text, to_text


class Simulator(Closable):
    """A GigE Vision camera on loopback. Its items are its features, seen from the inside."""

    def __init__(
        self, ipv4: str | None = None, *, image: AnyPath | None = None, twin: AnyPath | None = None
    ) -> None:
        """`twin` is a vendor's GenICam XML, or a file from `Camera.save_twin`."""
        if twin is None:
            pointer = lib.gg_simulator_new(ipv4, image)
        else:
            pointer = lib.gg_simulator_new_twin(ipv4, twin, image)
        self._reference = Reference(pointer, lib.gg_simulator_free)

    @property
    def address(self) -> str:
        return str(lib.gg_simulator_get_address(self._c))

    def __getitem__(self, name: str) -> Any:
        """The value, as a bool, int, float or str."""
        _, (kind,) = read_outputs(partial(lib.gg_simulator_get_kind, self._c, name), ctypes.c_int)
        return from_text(KINDS[kind], lib.gg_simulator_get(self._c, name))

    def __setitem__(self, name: str, value: Value) -> None:
        lib.gg_simulator_set(self._c, name, to_text(value))

    def execute(self, command: str) -> None:
        lib.gg_simulator_execute(self._c, command)
