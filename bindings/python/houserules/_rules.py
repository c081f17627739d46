"""Compiling and running a script."""

import os
import posixpath
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from . import _tables
from ._errors import Problem, problem, usage
from ._native import Compiled, Game, Steps
from ._options import whole
from ._steps import Step, step
from ._study import Questions
from ._values import enum_words, plain

_OPTIONS = ("seed", "max_steps", "max_memory")

Sequence.register(Steps)


@dataclass(frozen=True)
class Declaration:
    """An `input` or a `param`, with its type as a script writes it and the comment above it."""

    name: str
    type: str
    required: bool
    doc: str | None


@dataclass(frozen=True)
class Explanation:
    """A result and how it came about. If `truncated`, the last steps were too many to keep."""

    result: Any
    steps: list[Step]
    truncated: bool
    _text: str = field(repr=False)

    def __str__(self) -> str:
        return self._text


class Rules(Questions):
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
        self._plain = partial(plain, enum_words(text for _, text in compiled.files()))

    def run(
        self,
        /,
        *values: object,
        seed: int | None = None,
        max_steps: float | None = None,
        max_memory: float | None = None,
        **named: object,
    ) -> Any:
        """Runs the script on its inputs, in order or by name, with seed 0 unless one is given.

        A string stands for anything that has a notation. `max_memory` is in bytes.
        """
        given = self._bind(values, named, (seed, max_steps, max_memory))
        return self._compiled.run(given, self._plain, _seed(seed), _limits(max_steps, max_memory))

    def explain(
        self,
        /,
        *values: object,
        seed: int | None = None,
        max_steps: float | None = None,
        max_memory: float | None = None,
        **named: object,
    ) -> Explanation:
        """Runs the script as `run` does, and tells which rules fired and what they changed.

        If the run fails, the error has the `steps` until then.
        """
        given = self._bind(values, named, (seed, max_steps, max_memory))
        result, fired, truncated, text = self._compiled.explain(
            given, self._plain, _seed(seed), _limits(max_steps, max_memory)
        )
        return Explanation(result, [step(fields) for fields in fired], truncated, text)

    def run_many(
        self,
        inputs: Iterable[object],
        *,
        seed: int = 0,
        max_steps: float | None = None,
        max_memory: float | None = None,
    ) -> list[Any]:
        """Runs the script once for each of `inputs`, on all cores and without the GIL.

        Each is the script's one input, or else a tuple or dict of its inputs; a data frame gives
        its rows. The list has each result in order, or in its place the `Error` of that run.
        The draws of a run depend only on the seed and its position, as in `houserules batch`.
        """
        rows, are_exact = self._rows(inputs)
        limits = _limits(max_steps, max_memory)
        return self._compiled.run_many(rows, are_exact, self._plain, _seed(seed), limits)

    def start(
        self,
        /,
        *values: object,
        seed: int | None = None,
        max_steps: float | None = None,
        max_memory: float | None = None,
        **named: object,
    ) -> Game:
        """Starts a live game on inputs given as to `run`, and runs it to its first pause.

        The limits apply to each move.
        """
        given = self._bind(values, named, (seed, max_steps, max_memory))
        return self._compiled.start(given, self._plain, _seed(seed), _limits(max_steps, max_memory))

    def resume(
        self, save: str | bytes, *, max_steps: float | None = None, max_memory: float | None = None
    ) -> Game:
        """Goes on with a game from its `save()`, perhaps of an earlier version of the script."""
        if not isinstance(save, str | bytes):
            raise usage("save-not-text", "a save must be a `str`, as `save()` gives it")
        text = save if isinstance(save, str) else _decoded(save)
        return self._compiled.resume(text, self._plain, _limits(max_steps, max_memory))

    def with_params(self, /, **params: object) -> "Rules":
        """The same script with other values for some params."""
        compiled, copied = self._compiled.with_params(params, self._plain)
        return Rules(compiled, self._overrides | copied)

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

    def _rows(self, inputs: Iterable[object]) -> tuple[Iterable[object], bool]:
        """What to run on, and whether each is surely the value of the only input."""
        if _tables.is_series(inputs):
            return _tables.cells(inputs), False
        if _tables.is_frame(inputs):
            rows = _tables.rows(inputs)
            # Beside other columns, this one would be taken for an entry of the map.
            is_map = len(self.inputs) == 1 and self.inputs[0].type.startswith("Map<")
            if is_map and rows and self._names[0] in rows[0]:
                return [row[self._names[0]] for row in rows], True
            return rows, False
        is_one = isinstance(inputs, str | bytes | Mapping) or not isinstance(inputs, Iterable)
        if is_one or hasattr(inputs, "columns"):
            message = "`run_many` takes a list of inputs or a pandas data frame; for one, use `run`"
            raise usage("one-input", message)
        return inputs, False

    def _bind(
        self, values: tuple[object, ...], named: dict[str, object], options: tuple[object, ...]
    ) -> tuple[bool, object] | None:
        """`True` and the value of the only input, or `False` and the inputs by name."""
        names = self._names
        for name in self._shadowed:
            if options[_OPTIONS.index(name)] is not None:
                self._check_option(name, values)
        if len(values) == 1 == len(names) and not named:
            return True, values[0]
        if len(values) > len(names):
            raise usage("extra-input", f"{len(values)} inputs were given to {self!r}")
        for name in named:
            if name not in names:
                raise usage("unknown-input", f"`{name}` is not an input of {self!r}")
            if name in names[: len(values)]:
                raise usage("repeated-input", f"`{name}` is given both by position and by name")
        given = dict(zip(names, values, strict=False)) | named
        if not given:
            return None
        return (True, given[names[0]]) if len(names) == 1 else (False, given)


def _decoded(save: bytes) -> str:
    """What is not UTF-8 is no save, and the engine says so of an empty text."""
    try:
        return save.decode()
    except UnicodeDecodeError:
        return ""


def _seed(seed: object) -> int:
    return 0 if seed is None else whole("seed", seed)


def _limits(steps: object, memory: object) -> tuple[int | None, int | None]:
    return (
        None if steps is None else whole("max_steps", steps),
        None if memory is None else whole("max_memory", memory),
    )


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
    if not isinstance(source, str):
        raise usage("source-not-text", "the script must be a `str`")
    # The engine asks for a path with `.` and `..` worked out.
    names = {posixpath.normpath(name): name for name in files} if isinstance(files, Mapping) else {}

    def read(wanted: str) -> str:
        if wanted == path:
            return source
        if callable(files):
            return files(wanted)
        if files is None or wanted not in names:
            raise LookupError("it is not among the `files`")
        return files[wanted if wanted in files else names[wanted]]

    return _compile(path, read, params)


def load(path: str | os.PathLike[str], *, params: Mapping[str, object] | None = None) -> Rules:
    """Compiles a file, which may `use` any other on the disk. For a stranger's, use `compile`."""
    return _compile(os.fspath(path), lambda wanted: Path(wanted).read_bytes().decode(), params)


def _compile(path: str, read: Callable[[str], str], params: Mapping[str, object] | None) -> Rules:
    rules = Rules(Compiled(path, read), {})
    return rules.with_params(**params) if params else rules
