"""A small typed language in which a game's rules are data.

>>> import houserules
>>> houserules.compile("input dice: [1..6]; result sum(dice)").run([3, 4])
7
"""

from ._errors import (
    Error,
    FailedError,
    InputWarning,
    LimitError,
    Place,
    Problem,
    RefusedError,
    ScriptError,
    UsageError,
)
from ._native import Game, Steps
from ._reports import (
    Comparison,
    Distribution,
    MoveValue,
    Odds,
    Outcome,
    Solution,
    Tests,
    Trial,
    Tuning,
    Verdict,
    Verification,
)
from ._rules import Declaration, Explanation, Rules, compile, load
from ._steps import Advice, Cause, Change, Move, Step

__all__ = [
    "Advice",
    "Cause",
    "Change",
    "Comparison",
    "Declaration",
    "Distribution",
    "Error",
    "Explanation",
    "FailedError",
    "Game",
    "InputWarning",
    "LimitError",
    "Move",
    "MoveValue",
    "Odds",
    "Outcome",
    "Place",
    "Problem",
    "RefusedError",
    "Rules",
    "ScriptError",
    "Solution",
    "Step",
    "Steps",
    "Tests",
    "Trial",
    "Tuning",
    "UsageError",
    "Verdict",
    "Verification",
    "compile",
    "load",
]

# Tracebacks and stored pickles then name nothing private.
for _name in __all__:
    globals()[_name].__module__ = __name__
