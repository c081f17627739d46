"""What went wrong, and where."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from ._steps import Step, StepFields, step

ProblemFields: TypeAlias = tuple[
    str, str, tuple[str, int, int, int, int] | None, list[str], str | None
]


@dataclass(frozen=True)
class Place:
    """Lines and columns count from 1. The end is just past the last character."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int


@dataclass(frozen=True)
class Problem:
    """One error or warning. Its `code` is stable across releases."""

    code: str
    message: str
    place: Place | None = None
    notes: tuple[str, ...] = ()
    help: str | None = None


class Error(Exception):
    """Why a script did not compile, or a run gave no result.

    `code`, `message` and `place` are those of the first of `problems`. `path` is the part of the
    input that was refused, like `attacks[2].damage`. From `explain`, `steps` are those before the
    run ended, without the last if `truncated`.
    """

    def __init__(self, text: str, problems: Sequence[Problem], path: str | None = None) -> None:
        super().__init__(text)
        self.problems = tuple(problems)
        self.code = problems[0].code
        self.message = problems[0].message
        self.place = problems[0].place
        self.path = path
        self.steps: list[Step] = []
        self.truncated = False

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.problems, self.path), self.__dict__


class UsageError(Error):
    """The call is wrong: a missing input, an unknown param, a file that cannot be read."""


class ScriptError(Error):
    """The script does not compile."""


class RefusedError(Error):
    """The input does not fit its type, or the script refused it."""


class FailedError(Error):
    """The run failed, as by overflow or a missing item."""


class LimitError(Error):
    """The run reached a limit, so it is undecided."""


class InputWarning(UserWarning):
    """An input was read but is doubtful, as when a key looks misspelt."""


_BY_KIND: dict[str, type[Error]] = {
    "usage": UsageError,
    "script": ScriptError,
    "refused": RefusedError,
    "limit": LimitError,
}


def problem(fields: ProblemFields) -> Problem:
    code, message, place, notes, advice = fields
    return Problem(code, message, Place(*place) if place else None, tuple(notes), advice)


def from_engine(
    kind: str,
    text: str,
    problems: list[ProblemFields],
    path: str | None,
    steps: list[StepFields],
    truncated: bool,
) -> Error:
    error = _BY_KIND.get(kind, FailedError)(text, [problem(fields) for fields in problems], path)
    error.steps, error.truncated = [step(fields) for fields in steps], truncated
    return error


def usage(code: str, message: str) -> UsageError:
    return UsageError(message, [Problem(code, message)])


def warn(text: str, depth: int = 3) -> None:
    warnings.warn(text, InputWarning, stacklevel=depth)
