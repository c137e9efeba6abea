"""What differs between Linux and Windows."""

import ctypes
import os
import sys
from collections.abc import Callable
from pathlib import Path

from . import errors

if sys.platform == "win32":
    # Python does not look for DLLs on the PATH. In the zip they are in bin, beside python.
    for _folder in (Path(__file__).parents[2] / "bin", Path(__file__).parents[2]):
        if (_folder / "gpugrab.dll").exists():
            os.add_dll_directory(str(_folder))

    def find_library(extension: str) -> ctypes.CDLL:
        """The one that the extension module at that path has loaded."""
        return ctypes.CDLL("gpugrab.dll")

    def call_in_forked_child(function: Callable[[], object]) -> None:
        """Windows has no fork."""

else:

    def find_library(extension: str) -> ctypes.CDLL:
        """The extension module is linked to libgpugrab, whose symbols are found through it."""
        return ctypes.CDLL(extension)

    def call_in_forked_child(function: Callable[[], object]) -> None:
        os.register_at_fork(after_in_child=function)


def require_fd(fd: int) -> int:
    if fd < 0:
        raise errors.UnsupportedError("A descriptor is for Linux alone; use wait_handle")
    return fd
