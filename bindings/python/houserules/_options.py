"""The numbers that a call takes beside its inputs."""

from numbers import Integral
from typing import Any

from ._errors import usage


def whole(name: str, value: Any) -> int:
    is_whole = isinstance(value, int | Integral) or isinstance(value, float) and value.is_integer()
    if is_whole and 0 <= int(value) < 2**64:
        return int(value)
    raise usage("bad-option", f"`{name}` must be a whole number from 0 to 2^64 - 1")
