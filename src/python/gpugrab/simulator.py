"""A simulated camera whose faults a test controls."""

from ._native import AnyPath, Closable, Reference, lib
from .camera import Value, to_text


class Simulator(Closable):
    """A GigE Vision camera on loopback. Its items are its features, seen from the inside."""

    def __init__(self, ipv4: str | None = None, *, image: AnyPath | None = None) -> None:
        self._reference = Reference(lib.gg_simulator_new(ipv4, image), lib.gg_simulator_free)

    @property
    def address(self) -> str:
        return str(lib.gg_simulator_get_address(self._c))

    def __getitem__(self, name: str) -> str:
        return str(lib.gg_simulator_get(self._c, name))

    def __setitem__(self, name: str, value: Value) -> None:
        lib.gg_simulator_set(self._c, name, to_text(value))

    def execute(self, command: str) -> None:
        lib.gg_simulator_execute(self._c, command)
