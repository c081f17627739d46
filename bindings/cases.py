#!/usr/bin/env python3
"""Prints the cases on which every binding must agree with the `houserules` command, one a line.

    cases.py BINARY

They are the language cases, the library's `test` lines, and its games of chance under many seeds.
A case is `{name, path, inputs, params, seed}`, with the command's `result` or its `kind` and `code`
of error. A number that a double would change is written `{"$digits": "…"}`.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path
from typing import Any

Case = dict[str, Any]

ROOT = Path(__file__).resolve().parent.parent
KINDS = {2: "usage", 3: "script", 4: "refused", 5: "failed", 6: "limit"}
SEEDS = [*range(1, 13), 2**64 - 1]
# Some cases never end. The command and the bindings all stop them here.
MAX_STEPS = 20_000_000


def number(text: str) -> object:
    if abs(Decimal(text)) < 2**53 and Decimal(repr(float(text))) == Decimal(text):
        return json.loads(text)
    return {"$digits": text}


DECODER = json.JSONDecoder(parse_int=number, parse_float=number)


def dump(value: object) -> str:
    return re.sub(r'\{"\$digits": "([^"]*)"\}', r"\1", json.dumps(value))


def case(name: str, path: Path, inputs: object, params: object, seed: object) -> Case:
    return {"name": name, "path": str(path), "inputs": inputs, "params": params, "seed": seed}


def language_cases() -> Iterator[Case]:
    for path in sorted(ROOT.glob("tests/language/**/*.expect")):
        lines = path.read_text(encoding="utf-8").split("\n")
        fields = {key: value for key, _, value in (line.partition(" ") for line in lines)}
        inputs = DECODER.decode(fields.get("input", "{}"))
        name = f"{path.parent.name}/{path.stem}"
        yield case(name, path.with_suffix(".rules"), inputs, {}, number(fields.get("seed", "0")))


def read_test(line: str) -> tuple[list[object], dict[str, object]]:
    """The inputs and settings of a `test` line, from after its name's colon. Its moves are left."""
    values: list[object] = []
    settings: dict[str, object] = {}
    while not (line := line.lstrip(", \n")).startswith(("=>", "playing")):
        setting = re.match(r"(?:with\s+)?(\w+)\s*=(?!>)\s*", line)
        line = line[setting.end() :] if setting else line
        digits = re.match(r"\d+(_\d+)+", line)
        value, end = (int(digits[0]), digits.end()) if digits else DECODER.raw_decode(line)
        if setting:
            settings[setting[1]] = value
        else:
            values.append(value)
        line = line[end:]
    return values, settings


def input_names(path: Path) -> list[str]:
    """A variant has its base's inputs, and then its own."""
    text = path.read_text(encoding="utf-8")
    base = re.search(r'^extends "(.*)"', text, re.MULTILINE)
    inherited = input_names(path.parent / base[1]) if base else []
    return inherited + re.findall(r"^input (\w+)", text, re.MULTILINE)


def library_cases() -> Iterator[Case]:
    for path in sorted(ROOT.glob("rules/*.rules")):
        text = path.read_text(encoding="utf-8")
        names = input_names(path)
        has_chance = re.search(r"\b(chance|random|shuffle)\(", text.split("\nsample")[0])
        # With its default params, a game may take minutes to solve.
        is_game = re.search(r"^(maximize|minimize) expected", text, re.MULTILINE)
        for test in re.finditer(r'^test "([^"]*)":?', text, re.MULTILINE):
            values, params = read_test(text[test.end() :])
            inputs = dict(zip(names, values, strict=False))
            name = f"{path.stem}: {test[1]}"
            seed = params.pop("seed", 0)
            yield case(name, path, inputs, params, seed)
            for seed in SEEDS if has_chance and not is_game else []:
                yield case(
                    f"{name}, default params, seed {seed}", path, inputs, {}, number(str(seed))
                )


def answered(binary: str, given: Case) -> Case:
    with tempfile.NamedTemporaryFile("w", suffix=".json") as inputs:
        inputs.write(dump(given["inputs"]))
        inputs.flush()
        command = [binary, "run", given["path"], "--json", "--input", inputs.name]
        command += ["--seed", dump(given["seed"]), "--max-steps", str(MAX_STEPS)]
        command += [f"--set={name}={dump(value)}" for name, value in given["params"].items()]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    given = given | {"max_steps": MAX_STEPS}
    if done.returncode == 0:
        return given | {"result": DECODER.decode(done.stdout)}
    reports = map(json.loads, done.stderr.strip().split("\n"))
    code = next(report["error"]["code"] for report in reports if "error" in report)
    return given | {"kind": KINDS[done.returncode], "code": code}


def main(binary: str) -> None:
    cases = [*language_cases(), *library_cases()]
    with ThreadPoolExecutor(max_workers=2) as pool:
        for found in pool.map(lambda given: answered(binary, given), cases):
            print(json.dumps(found))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
