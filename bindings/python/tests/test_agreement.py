"""The binding gives the command's answers."""

import json
import os
import re
import subprocess
import sys
from decimal import Decimal
from pathlib import Path
from typing import Any

import pytest

import houserules

ROOT = Path(__file__).resolve().parents[3]
COMMAND = os.environ["HOUSERULES"]


def revive(members: dict[str, Any]) -> object:
    return Decimal(members["$digits"]) if "$digits" in members else members


def cases() -> list[dict[str, Any]]:
    lines = subprocess.check_output([sys.executable, ROOT / "bindings/cases.py", COMMAND])
    return [json.loads(line, object_hook=revive) for line in lines.splitlines()]


def same(ours: object, theirs: object) -> bool:
    if isinstance(ours, dict) and isinstance(theirs, dict):
        keys = [key if isinstance(key, str) else None for key in ours]
        keys_agree = len(ours) == len(theirs) and all(
            same(key, text if named is not None else Decimal(text))
            for key, named, text in zip(ours, keys, theirs, strict=True)
        )
        return keys_agree and same(list(ours.values()), list(theirs.values()))
    if isinstance(ours, list) and isinstance(theirs, list):
        return len(ours) == len(theirs) and all(map(same, ours, theirs))
    if isinstance(ours, float) and isinstance(theirs, Decimal):
        return ours == float(theirs)
    return isinstance(ours, bool) == isinstance(theirs, bool) and ours == theirs


@pytest.mark.filterwarnings("ignore::houserules.InputWarning")
@pytest.mark.parametrize("case", cases(), ids=lambda case: case["name"])
def test_case(case: dict[str, Any]) -> None:
    def run() -> object:
        rules = houserules.load(case["path"], params=case["params"])
        known = {declared.name for declared in rules.inputs}
        inputs = {name: value for name, value in case["inputs"].items() if name in known}
        return rules.run(**inputs, seed=int(case["seed"]), max_steps=case["max_steps"])

    if "result" in case:
        ours = run()
        assert same(ours, case["result"]), (ours, case["result"])
    else:
        with pytest.raises(getattr(houserules, f"{case['kind'].title()}Error")) as raised:
            run()
        assert raised.value.code == case["code"]


def test_many_runs_draw_as_a_batch_does() -> None:
    rows = [[["Ara", 400, 6], ["Bo", 400, 6]]] * 20
    command = [COMMAND, "batch", str(ROOT / "rules/duel.rules"), "-", "--from=jsonl", "--seed=5"]
    lines = subprocess.check_output(command, input="\n".join(map(json.dumps, rows)), text=True)
    results = houserules.load(ROOT / "rules/duel.rules").run_many(rows, seed=5)
    assert results == [json.loads(line)["result"] for line in lines.splitlines()]
    assert len({str(result) for result in results}) > 1


@pytest.mark.parametrize("name", ["embedding", "live", "questions"])
def test_the_manuals_example_runs(name: str) -> None:
    page = (ROOT / f"docs/{name}.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    subprocess.run([sys.executable, "-c", example], cwd=ROOT, check=True)
