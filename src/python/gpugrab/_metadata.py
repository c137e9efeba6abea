"""What live and recorded frames tell in the same way."""

import ctypes
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta, timezone
from functools import partial

from ._native import lib, read_outputs

EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)


def to_datetime(utc_ns: int) -> datetime | None:
    return EPOCH + timedelta(microseconds=utc_ns // 1000) if utc_ns else None


def name_format(code: int) -> str:
    return lib.gg_format_get_name(code) or f"0x{code:08X}"


def read_chunks(
    names: Iterable[str], get_integer: Callable[..., int], get_float: Callable[..., int]
) -> dict[str, int | float]:
    found = {}
    for name in names:
        is_integer, value = read_outputs(partial(get_integer, name), ctypes.c_int64)
        if not is_integer:
            value = read_outputs(partial(get_float, name), ctypes.c_double)[1]
        found[name] = value[0]
    return found
