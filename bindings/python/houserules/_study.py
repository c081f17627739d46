"""The questions that take many runs."""

import json
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import Any

from ._errors import usage, warn
from ._native import Compiled, Question
from ._options import whole
from ._reports import Comparison, Odds, Report, Solution, Tests, Tuning, Verification, build

_COUNTS = ("seed", "max_steps", "max_memory", "jobs", "runs", "estimate")
_COMMON = ("seed", "max_steps", "max_memory", "jobs", "progress")
_SAMPLING = (*_COMMON, "runs", "sampled")
_MEASURING = (*_SAMPLING, "moves", "every_move", "of")


class Questions:
    """Each uses all cores, without the GIL, and Ctrl-C ends it.

    All take `seed`, `max_steps`, `max_memory`, `jobs` and `progress`, a function that is called now
    and then with a stage, how much of it is done, and its total or `None`. Those that may sample
    take `runs` and `sampled`.
    """

    _compiled: Compiled
    _names: list[str]
    _plain: Callable[[Any], object]

    def _bind(
        self, values: tuple[object, ...], named: dict[str, object], options: tuple[object, ...]
    ) -> tuple[bool, object] | None:
        raise NotImplementedError

    def _check_option(self, name: str, values: tuple[object, ...]) -> None:
        """An input that is named like an option must not be taken for it."""
        if name in self._names[len(values) :]:
            message = f"`{name}=` is an option of the run: give the input `{name}` by position"
            raise usage("ambiguous-input", message)

    def test(self, **options: object) -> Tests:
        """Runs the script's `test` lines. Snapshots are left to the command."""
        return self._ask(Question.Test(), Tests, _COMMON, options)

    def verify(self, **options: object) -> Verification:
        """Looks for an input or draw that breaks an `invariant` or `ensure`, or makes a run fail.

        `moves` are made first. With `every_move`, all moves are tried in place of the best.
        """
        allowed = (*_SAMPLING, "moves", "every_move")
        return self._ask(Question.Verify(), Verification, allowed, options)

    def diff(self, other: "Questions", /, **options: object) -> Comparison:
        """Finds the inputs on which another script differs. Numbers `within` so much are equal."""
        if not isinstance(other, Questions):
            raise usage("bad-option", "`diff` takes other `Rules`, as `with_params` gives them")
        question = Question.Diff(other._compiled)
        return self._ask(question, Comparison, (*_SAMPLING, "within"), options)

    def odds(self, /, *values: object, **named: object) -> Odds:
        """How likely each result is, over chance and over the inputs that are not given.

        `of` is an expression to measure, like `"result > 0"`. `moves` are made first. With
        `every_move`, each move is as likely as any other.
        """
        return self._ask(Question.Odds(), Odds, _MEASURING, named, values)

    def solve(self, /, *values: object, **named: object) -> Solution:
        """The goal's value under best play, and that of each move at the first open choice.

        `moves` are made first. `within` is the error that is allowed. `estimate` is a number of
        playouts, for a game that is too large to solve.
        """
        allowed = (*_COMMON, "moves", "within", "estimate")
        return self._ask(Question.Solve(), Solution, allowed, named, values)

    def tune(
        self, name: str, tried: Iterable[object], target: float, /, *values: object, **named: object
    ) -> Tuning:
        """Which of the `tried` values of a param or input has the mean nearest to the target.

        Inputs and options follow as for `odds`. `within` says how far off is still `near`.
        """
        if isinstance(tried, str):
            raise usage("bad-option", "the values to try are a list or range, like `range(30, 51)`")
        words = [it if isinstance(it, str) else self._json(it) for it in tried]
        question = Question.Tune(name, words, float(target))
        return self._ask(question, Tuning, (*_MEASURING, "within"), named, values)

    def _json(self, value: object) -> str:
        def plain(part: object) -> object:
            return float(part) if isinstance(part, Decimal) else self._plain(part)

        try:
            return json.dumps(value, default=plain, allow_nan=False)
        except (TypeError, ValueError) as why:
            raise usage("bad-option", str(why)) from None

    def _ask(
        self,
        question: Question,
        kind: type[Report],
        allowed: tuple[str, ...],
        named: dict[str, object],
        values: tuple[object, ...] | None = None,
    ) -> Report:
        """There are no `values` for a question that takes no inputs."""
        options = {name: named.pop(name) for name in allowed if name in named}
        if values is None and named:
            message = f"`{next(iter(named))}` is none of the options: {', '.join(allowed)}"
            raise usage("unknown-option", message)
        given = None
        if values is not None:
            for name in options:
                self._check_option(name, values)
            given = self._bind(values, named, (None, None, None))
        progress = options.pop("progress", None)
        settings = {
            name: whole(name, it) if name in _COUNTS else it
            for name, it in options.items()
            if it is not None
        }
        text, svg = self._compiled.ask(question, given, self._plain, self._json(settings), progress)
        report = json.loads(text)
        for warning in report.get("warnings", ()):
            warn("; ".join(warning[key] for key in ("message", "help") if key in warning), depth=4)
        return build(kind, report | {"svg": svg})
