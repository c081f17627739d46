"""The values that the engine does not take as they are."""

import dataclasses
import re
from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from enum import Enum
from typing import Any

from . import _tables

_TEXT_OR_COMMENT = r'"(?:\\.|[^"\\\n])*"|#[^\r\n]*'
_ENUM = re.compile(rf'{_TEXT_OR_COMMENT}|\benum\s+\w+\s*\{{((?:{_TEXT_OR_COMMENT}|[^}}"#])*)\}}?')


def enum_words(sources: Iterable[str]) -> frozenset[str]:
    """The words in the scripts' enums, in lower case."""
    bodies = " ".join(body for source in sources for body in _ENUM.findall(source))
    code = re.sub(_TEXT_OR_COMMENT, lambda found: found[0] * found[0].startswith('"'), bodies)
    return frozenset(re.findall(r"\w+", code.lower()))


def plain(variants: frozenset[str], value: Any) -> object:
    """One step nearer to built-in types. A `Decimal` comes back itself, to keep its digits."""
    if isinstance(value, Decimal):
        return value if value.is_finite() else float(value)
    if isinstance(value, Enum):
        # An `IntEnum` is a number, unless the script has a variant of its name.
        if isinstance(value, int) and (value.name or "").lower() not in variants:
            return int(value)
        return value.value if isinstance(value.value, str) else value.name
    if isinstance(value, date) and not _tables.is_absent(value):
        return value.isoformat()
    if isinstance(value, _tables.Repeated):
        raise ValueError(f"the label `{value.label}` is given twice")
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, tuple):
        # A named tuple or a Spark row goes by name, whatever its order.
        names = getattr(value, "_fields", None) or getattr(value, "__fields__", None)
        return dict(zip(names, value, strict=True)) if names else list(value)
    if isinstance(value, Mapping):
        return dict(value)
    if _tables.is_numpy(value):
        return _tables.from_numpy(value)
    if _tables.is_frame(value):
        return _tables.rows(value)
    if _tables.is_series(value):
        return _tables.from_series(value)
    if _tables.is_absent(value):
        return None
    if hasattr(value, "tolist"):
        return value.tolist()
    for built_in in (str, int, float):
        if isinstance(value, built_in):
            return built_in(value)
    # Another library's table would give its columns, and not its rows.
    is_items = not isinstance(value, bytes | bytearray) and not hasattr(value, "columns")
    if isinstance(value, Iterable) and is_items:
        return list(value)
    raise TypeError(f"a `{type(value).__name__}` is not a value that a script can use")
