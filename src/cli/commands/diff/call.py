"""Calls a function of a file on each line of JSON arguments, and prints what it returns as JSON."""

import json
import numbers
import os
import sys
import traceback
import types
from collections.abc import Iterable
from typing import Any, NoReturn

# houserules knows these codes, and takes the last line of standard error as the reason.
FAILED, CANNOT_LOAD = 70, 71

path, name = sys.argv[1:]
sys.argv = [path]
sys.path.insert(0, os.path.dirname(os.path.abspath(path)))

# The solution can neither read the cases nor print among the answers.
cases, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
sys.stdout = sys.stderr


def end(code: int, reason: str) -> NoReturn:
    print("\n" + reason, file=sys.stderr, flush=True)
    os._exit(code)


def blame(code: int, subject: str, error: BaseException) -> NoReturn:
    trace = error.__traceback__ and error.__traceback__.tb_next
    traceback.print_exception(type(error), error, trace)
    lines = [frame.lineno for frame in traceback.extract_tb(trace) if frame.filename == path]
    place = f", at {path}:{lines[-1]}" if lines else ""
    said = str(error).partition("\n")[0][:200]
    end(code, f"{subject} raised {type(error).__name__}{said and ': '}{said}{place}")


def plain(value: Any) -> Any:
    if isinstance(value, (set, frozenset)):
        return sorted(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Iterable):
        return list(value)
    if isinstance(value, numbers.Number):
        return float(value)  # type: ignore[arg-type]
    raise TypeError(f"it holds a {type(value).__name__}")


try:
    with open(path, "rb") as file:
        program = compile(file.read(), path, "exec")
except (OSError, SyntaxError, ValueError) as error:
    blame(CANNOT_LOAD, path, error)

for case in cases:
    # A judge starts afresh for each case, and solutions count on that for their globals.
    module = sys.modules["solution"] = types.ModuleType("solution")
    module.__file__ = path
    try:
        exec(program, module.__dict__)
    except BaseException as error:
        blame(CANNOT_LOAD, path, error)
    function = getattr(module, name, None)
    if not callable(function):
        end(CANNOT_LOAD, f"{path} has no function `{name}`")
    try:
        result = function(*json.loads(case))
    except BaseException as error:
        blame(FAILED, f"`{name}`", error)
    try:
        answer = json.dumps(result, default=plain, allow_nan=False, separators=(",", ":"))
    except Exception as error:
        end(FAILED, f"what `{name}` returned cannot be written as JSON: {error}")
    print(answer, file=answers, flush=True)
