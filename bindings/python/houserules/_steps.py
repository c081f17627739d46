"""What a run did, firing by firing."""

from dataclasses import dataclass
from typing import Any, TypeAlias

StepFields: TypeAlias = tuple[list[str], int | None, int | None, list[tuple[str, Any, Any, bool]]]


@dataclass(frozen=True)
class Change:
    """One write. `before` is `None` for a new key, and `after` for something removed.

    If `partial`, the place is a collection too large to show whole: `before` lists only the items
    that went, or `after` only those that came.
    """

    place: str
    before: Any
    after: Any
    partial: bool = False


@dataclass(frozen=True)
class Step:
    """One rule's firing or, with `until`, a stretch of ticks that was jumped over and its rules."""

    rules: list[str]
    tick: int | None
    until: int | None
    changes: list[Change]


def step(fields: StepFields) -> Step:
    rules, tick, until, changes = fields
    return Step(rules, tick, until, [Change(*change) for change in changes])
