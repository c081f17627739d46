"""Compiling and running a script."""

import copy
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ._errors import Problem, problem, usage
from ._native import Compiled
from ._values import plain

_OPTIONS = ("seed", "max_steps", "max_memory")


@dataclass(frozen=True)
class Declaration:
    """An `input` or a `param`, with its type as a script writes it and the comment above it."""

    name: str
    type: str
    required: bool
    doc: str | None


@dataclass(frozen=True)
class Change:
    """One write. `before` is `None` for a new key, and `after` for something removed."""

    place: str
    before: Any
    after: Any


@dataclass(frozen=True)
class Step:
    """One firing or, with `until`, a stretch of ticks that was jumped over and its rules."""

    rule: str
    tick: int | None
    until: int | None
    changes: list[Change]


@dataclass(frozen=True)
class Explanation:
    """A result and how it came about. If `truncated`, the last steps were too many to keep."""

    result: Any
    steps: list[Step]
    truncated: bool
    _text: str = field(repr=False)

    def __str__(self) -> str:
        return self._text


class Rules:
    """A compiled script, from `load` or `compile`. Threads can share it, and it pickles."""

    inputs: tuple[Declaration, ...]
    params: tuple[Declaration, ...]
    warnings: tuple[Problem, ...]

    def __init__(self, compiled: Compiled, overrides: dict[str, Any]) -> None:
        self._compiled = compiled
        self._overrides = overrides
        self.inputs = tuple(Declaration(*fields) for fields in compiled.inputs())
        self.params = tuple(Declaration(*fields) for fields in compiled.params())
        self.warnings = tuple(map(problem, compiled.warnings()))
        self._names = [declared.name for declared in self.inputs]
        self._shadowed = [name for name in _OPTIONS if name in self._names]

    def run(
        self,
        /,
        *values: object,
        seed: int | None = None,
        max_steps: int | None = None,
        max_memory: int | None = None,
        **named: object,
    ) -> Any:
        """Runs the script on its inputs, in order or by name, with seed 0 unless one is given.

        A string stands for anything that has a notation. `max_memory` is in bytes.
        """
        given = self._bind(values, named, (seed, max_steps, max_memory))
        return self._compiled.run(given, seed or 0, (max_steps, max_memory))

    def explain(
        self,
        /,
        *values: object,
        seed: int | None = None,
        max_steps: int | None = None,
        max_memory: int | None = None,
        **named: object,
    ) -> Explanation:
        """Runs the script as `run` does, and tells which rules fired and what they changed."""
        given = self._bind(values, named, (seed, max_steps, max_memory))
        result, fired, truncated, text = self._compiled.explain(
            given, seed or 0, (max_steps, max_memory)
        )
        steps = [
            Step(rule, tick, until, [Change(*change) for change in changes])
            for rule, tick, until, changes in fired
        ]
        return Explanation(result, steps, truncated, text)

    def run_many(
        self,
        inputs: Iterable[object],
        *,
        seed: int = 0,
        max_steps: int | None = None,
        max_memory: int | None = None,
    ) -> list[Any]:
        """Runs the script once for each of `inputs`, on all cores and without the GIL.

        Each is the script's one input, or else a tuple or dict of its inputs; a data frame gives
        its rows. The list has each result in order, or in its place the `Error` of that run.
        The draws of a run depend only on the seed and its position, as in `houserules batch`.
        """
        if isinstance(inputs, str | Mapping):
            raise usage("one-input", "`run_many` takes a list of inputs; for one, use `run`")
        rows: Any = plain(inputs) if hasattr(inputs, "columns") else inputs
        return self._compiled.run_many(rows, seed, (max_steps, max_memory))

    def with_params(self, /, **params: object) -> "Rules":
        """The same script with other values for some params."""
        return Rules(self._compiled.with_params(params), self._overrides | copy.deepcopy(params))

    def __repr__(self) -> str:
        return f"<Rules {self._compiled.files()[0][0]}({', '.join(self._names)})>"

    def __getstate__(self) -> dict[str, Any]:
        return {"format": 1, "files": self._compiled.files(), "params": self._overrides}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["format"] != 1:
            raise usage("newer-format", "these rules were pickled by a newer houserules")
        (path, source), *used = state["files"]
        self.__dict__ = compile(
            source, params=state["params"], path=path, files=dict(used)
        ).__dict__

    def _bind(
        self, values: tuple[object, ...], named: dict[str, object], options: tuple[int | None, ...]
    ) -> object:
        """The inputs as the engine takes them: the one value, a dict by name, or `...` for none."""
        names = self._names
        for name in self._shadowed:
            if options[_OPTIONS.index(name)] is not None and name not in names[: len(values)]:
                message = f"`{name}=` is an option of the run: give the input `{name}` by position"
                raise usage("ambiguous-input", message)
        if len(values) == 1 == len(names) and not named:
            return values[0]
        if len(values) > len(names):
            raise usage("extra-input", f"{len(values)} inputs were given to {self!r}")
        for name in named:
            if name not in names:
                raise usage("unknown-input", f"`{name}` is not an input of {self!r}")
            if name in names[: len(values)]:
                raise usage("repeated-input", f"`{name}` is given both by position and by name")
        given = dict(zip(names, values, strict=False)) | named
        if not given:
            return ...
        return given[names[0]] if len(names) == 1 else given


def compile(
    source: str,
    *,
    params: Mapping[str, object] | None = None,
    path: str = "script.rules",
    files: Mapping[str, str] | Callable[[str], str] | None = None,
) -> Rules:
    """Compiles a script, which can read nothing but the `files` that it may `use`, by path.

    `path` is what errors call it, and where its `use` paths start.
    """

    def read(wanted: str) -> str:
        if wanted == path:
            return source
        if callable(files):
            return files(wanted)
        if files is None or wanted not in files:
            raise LookupError("it is not among the `files`")
        return files[wanted]

    return _compile(path, read, params)


def load(path: str | os.PathLike[str], *, params: Mapping[str, object] | None = None) -> Rules:
    """Compiles a file, which may `use` any other on the disk. For a stranger's, use `compile`."""
    return _compile(os.fspath(path), lambda wanted: Path(wanted).read_bytes().decode(), params)


def _compile(path: str, read: Callable[[str], str], params: Mapping[str, object] | None) -> Rules:
    rules = Rules(Compiled(path, read), {})
    return rules.with_params(**params) if params else rules
