"""NumPy's and pandas' values as built-in ones. Neither package is imported."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any


@dataclass(frozen=True)
class Repeated:
    """Stands for the values of a label that occurs twice, which matters only if it is read."""

    label: object


def is_frame(value: object) -> bool:
    return isinstance(value, getattr(sys.modules.get("pandas"), "DataFrame", ()))


def is_series(value: object) -> bool:
    return isinstance(value, getattr(sys.modules.get("pandas"), "Series", ()))


def is_numpy(value: object) -> bool:
    numpy = sys.modules.get("numpy")
    return numpy is not None and isinstance(value, numpy.ndarray | numpy.generic)


def is_absent(value: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and (value is pandas.NA or value is pandas.NaT)


def rows(frame: Any) -> list[dict[object, object]]:
    """A named index counts as a column."""
    index = frame.index
    levels = [name for name in index.names if name is not None and name not in frame.columns]
    columns = [cells(index.get_level_values(name)) for name in levels]
    columns += [cells(column) for _, column in frame.items()]
    # With other keys than strings, a row would be read by position.
    labels = [str(label) for label in (*levels, *frame.columns)]
    if not columns:
        return [{} for _ in index]
    return [_labelled(labels, row) for row in zip(*columns, strict=True)]


def cells(column: Any) -> list[object]:
    """The values of a series or index, with `None` for a missing one."""
    # `tolist` would give a short float the digits of a double.
    values = column.array if _is_short_float(column.dtype) else column.tolist()
    return [None if gone else value for value, gone in zip(values, column.isna(), strict=True)]


def from_series(series: Any) -> object:
    """With text labels it is a record or map, and otherwise a list."""
    if any(isinstance(label, str) for label in series.index):
        return _labelled(series.index, cells(series))
    return cells(series)


def from_numpy(value: Any) -> object:
    dtype = value.dtype
    if dtype.kind in "mM":
        raise TypeError(f"a `{dtype}` is not a value that a script can use")
    if value.ndim > 0:
        return list(value) if dtype.names or _is_short_float(dtype) else value.tolist()
    if value is sys.modules["numpy"].ma.masked:
        return None
    if dtype.names:
        return {name: None if _is_nan(value[name]) else value[name] for name in dtype.names}
    return Decimal(str(value)) if dtype.kind == "f" and dtype.itemsize != 8 else value.tolist()


def _labelled(labels: Iterable[object], values: Iterable[object]) -> dict[object, object]:
    members: dict[object, object] = {}
    for label, value in zip(labels, values, strict=True):
        members[label] = Repeated(label) if label in members else value
    return members


def _is_short_float(dtype: Any) -> bool:
    return bool(dtype.kind == "f" and getattr(dtype, "itemsize", 8) < 8)


def _is_nan(cell: Any) -> bool:
    return isinstance(cell, float | sys.modules["numpy"].generic) and bool(cell != cell)
