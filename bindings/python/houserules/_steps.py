"""What a run did, firing by firing, and what a move is worth."""

from dataclasses import dataclass, field
from typing import Any, NoReturn, TypeAlias

ChangeFields: TypeAlias = tuple[str, Any, Any, bool, str | None]
StepFields: TypeAlias = tuple[
    list[str], int | None, int | None, list[ChangeFields], tuple[Any, int] | None
]


@dataclass(frozen=True)
class Change:
    """One write. `before` is `None` for a new key, and `after` for something removed.

    If `partial`, the place is a collection too large to show whole: `before` lists only the items
    that went, or `after` only those that came. `action` made it, if the rule did not itself.
    """

    place: str
    before: Any
    after: Any
    partial: bool = False
    action: str | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Cause:
    """The event that set an `on` rule off, and the index of the step that emitted it."""

    event: Any
    step: int


@dataclass(frozen=True)
class Step:
    """One rule's firing or, with `until`, a stretch of ticks that was jumped over and its rules."""

    rules: list[str]
    tick: int | None
    until: int | None
    changes: list[Change]
    cause: Cause | None = None


@dataclass(frozen=True)
class Advice:
    """A legal move, and the goal under best play from there on, with a `Bool` as 0 or 1.

    The value is `None` if the script refuses the move, or if it rests on play that never ends.
    """

    move: dict[str, Any]
    value: Any


def step(fields: StepFields) -> Step:
    rules, tick, until, changes, cause = fields
    writes = [Change(*change) for change in changes]
    return Step(rules, tick, until, writes, None if cause is None else Cause(*cause))


class Move(dict[str, Any]):
    """The names of a legal move. Games share it, so it cannot be changed; `dict(move)` can.

    It can be a key or a member of a set, unless it holds a list or a dict.
    """

    __slots__ = ()

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("a listed move cannot be changed: make a copy with `dict(move)`")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[type["Move"], tuple[dict[str, Any]]]:
        return Move, (dict(self),)
