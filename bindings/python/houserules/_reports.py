"""What `test`, `verify`, `diff`, `odds`, `solve` and `tune` find.

Attributes are named as the keys that the command prints with `--json`. One that it would leave out
is `None`, `False` or empty. A script's own values are as they are in JSON.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from decimal import Decimal
from fractions import Fraction
from importlib import import_module
from typing import Any, TypeVar

Report = TypeVar("Report")


def build(kind: type[Report], members: Mapping[str, Any]) -> Report:
    """Converts each member as its field says."""
    converters = {it.name: it.metadata.get("convert") for it in fields(kind)}  # type: ignore[arg-type]
    known = ((name, members.get(name), convert) for name, convert in converters.items())
    return kind(
        **{name: convert(it) if convert else it for name, it, convert in known if it is not None}
    )


def _fraction(value: str | float) -> Fraction | float:
    """Python's own `int` refuses a text of more than 4,300 digits."""
    if not isinstance(value, str):
        return value
    return Fraction(*(int(Decimal(part)) for part in value.split("/")))


def _as(convert: Callable[[Any], Any], default: Callable[[], Any] = lambda: None) -> Any:
    return field(default_factory=default, metadata={"convert": convert})


def _each(kind: type) -> Any:
    return _as(lambda items: tuple(build(kind, it) for it in items), tuple)


def _frame(rows: list[dict[str, Any]]) -> Any:
    return import_module("pandas").json_normalize(rows)


@dataclass(frozen=True)
class Outcome:
    """A result, or the `error` with which some runs ended. An exact probability is a `Fraction`."""

    result: Any = None
    error: dict[str, str] | None = None
    probability: Fraction | float = _as(_fraction)
    interval: tuple[float, float] | None = _as(tuple)


@dataclass(frozen=True)
class _Mean:
    mean: float | None = None
    exact_mean: Fraction | None = _as(_fraction)
    mean_interval: tuple[float, float] | None = _as(tuple)
    none: Fraction | float | None = _as(_fraction)


@dataclass(frozen=True)
class Distribution(_Mean):
    """The outcomes of a result, or of one field of it."""

    percentiles: dict[int, Any] = _as(lambda all: {int(key): it for key, it in all.items()}, dict)
    outcomes: tuple[Outcome, ...] = _each(Outcome)

    def to_frame(self) -> Any:
        """A pandas data frame, with a row for each outcome."""
        return _frame(
            [
                {"result": it.result, "probability": float(it.probability)}
                | ({"low": it.interval[0], "high": it.interval[1]} if it.interval else {})
                | ({"error": it.error["message"]} if it.error else {})
                for it in self.outcomes
            ]
        )


@dataclass(frozen=True)
class Odds(Distribution):
    """How likely each result is. A notebook shows it as a histogram."""

    exact: bool = False
    unexplored: Fraction | float | None = _as(_fraction)
    runs: int | None = None
    why_sampled: str | None = None
    help: str | None = None
    fields: dict[str, Distribution] = _as(
        lambda all: {name: build(Distribution, it) for name, it in all.items()}, dict
    )
    svg: str = field(default="", repr=False)

    def _repr_svg_(self) -> str:
        return self.svg


@dataclass(frozen=True)
class MoveValue:
    """What a move is worth, or `why` it has no value."""

    move: Any = None
    value: Any = None
    exact: Fraction | None = _as(_fraction)
    playouts: int | None = None
    why: str | None = None


@dataclass(frozen=True)
class Solution:
    """The value of a game under best play, to within `error`, and its first moves, best first."""

    value: Any = None
    exact: Fraction | None = _as(_fraction)
    error: float | None = None
    estimate: bool = False
    playouts: int | None = None
    states: int = 0
    rule: str | None = None
    player: Any = None
    moves: tuple[MoveValue, ...] = _each(MoveValue)

    def to_frame(self) -> Any:
        """A pandas data frame, with a row for each move."""
        return _frame([{"move": it.move, "value": it.value, "why": it.why} for it in self.moves])


@dataclass(frozen=True)
class Verification:
    """The `verdict` is `proved`, `held`, `failed` or `undecided`."""

    verdict: str = ""
    cases: int = 0
    refused: int = 0
    input: dict[str, Any] | None = None
    seed: int | None = None
    draws: list[int] | None = None
    moves: list[Any] | None = None
    states: int | None = None
    error: dict[str, Any] | None = None
    exhaustive: bool = False
    undecided: int = 0
    never_fired: tuple[str, ...] = _as(tuple, tuple)
    help: str | None = None


@dataclass(frozen=True)
class Comparison:
    """The `verdict` is `same`, `none found` or `different`."""

    verdict: str = ""
    cases: int = 0
    different: int = 0
    input: dict[str, Any] | None = None
    left: Any = None
    right: Any = None
    seed: int | None = None
    rule: str | None = None
    exhaustive: bool = False
    refused: int = 0
    undecided: int = 0
    failed: int = 0
    mean_shift: float | None = None
    greatest_shift: float | None = None
    parts: tuple[dict[str, Any], ...] = _as(tuple, tuple)


@dataclass(frozen=True)
class Trial(_Mean):
    """One value of what was varied, and its mean."""

    value: Any = None
    exact: bool = False
    no_result: float | None = None


@dataclass(frozen=True)
class Tuning(Trial):
    """The value whose mean is nearest the target. A notebook shows it as a plot."""

    near: bool = False
    exhaustive: bool = False
    ties: tuple[Any, ...] = _as(tuple, tuple)
    tried: tuple[Trial, ...] = _each(Trial)
    svg: str = field(default="", repr=False)

    def to_frame(self) -> Any:
        """A pandas data frame, with a row for each value."""
        names = ("value", "mean", "exact", "no_result")
        return _frame([{name: getattr(it, name) for name in names} for it in self.tried])

    def _repr_svg_(self) -> str:
        return self.svg


@dataclass(frozen=True)
class Verdict:
    """What came of one `test` line. The `status` is `passed`, `failed` or `undecided`."""

    file: str = ""
    line: int = 0
    name: str | None = None
    status: str = ""
    message: str | None = None
    help: str | None = None
    result: Any = None


@dataclass(frozen=True)
class Tests:
    """What came of a script's `test` lines, and the rules and table rows that they reach."""

    passed: int = 0
    failed: int = 0
    undecided: int = 0
    tests: tuple[Verdict, ...] = _each(Verdict)
    coverage: dict[str, Any] = field(default_factory=dict)
