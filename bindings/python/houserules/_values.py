"""The values that the engine does not take as they are."""

import dataclasses
from collections.abc import Iterable, Mapping
from decimal import Decimal
from enum import Enum
from typing import Any


def plain(value: Any) -> object:
    """One step nearer to built-in types. A `Decimal` comes back itself, to keep its digits."""
    if isinstance(value, Decimal):
        return value if value.is_finite() else float(value)
    if isinstance(value, Enum):
        return value.value if isinstance(value.value, str) else value.name
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, tuple):
        # A named tuple or a Spark row goes by name, whatever its order.
        names = getattr(value, "_fields", None) or getattr(value, "__fields__", None)
        return dict(zip(names, value, strict=True)) if names else list(value)
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "columns") and hasattr(value, "to_dict"):
        return value.to_dict("records")
    if hasattr(value, "to_dict") and any(
        isinstance(key, str) for key in getattr(value, "index", ())
    ):
        # One row of a data frame.
        return value.to_dict()
    if hasattr(value, "tolist"):
        return value.tolist()
    for built_in in (str, int, float):
        if isinstance(value, built_in):
            return built_in(value)
    if isinstance(value, Iterable) and not isinstance(value, bytes | bytearray):
        return list(value)
    raise TypeError(f"a `{type(value).__name__}` is not a value that a script can use")
