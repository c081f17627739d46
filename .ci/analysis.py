#!/usr/bin/env python3
"""Asks the library's scripts the questions that are too slow for an unoptimised build.

Usage: .ci/analysis.py BINARY
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from fractions import Fraction
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BINARY = Path(sys.argv[1]).resolve()


def ask(*words: str) -> Any:
    """Runs a command for its JSON, and prints how long it took."""
    start, before = time.monotonic(), os.times()
    done = subprocess.run([BINARY, *words, "--json"], cwd=ROOT, stdout=subprocess.PIPE, check=False)
    after = os.times()
    cpu = after.children_user + after.children_system
    cpu -= before.children_user + before.children_system
    print(f"{time.monotonic() - start:6.2f} s, {cpu:6.2f} s of CPU: {shlex.join(words)}")
    return json.loads(done.stdout)


def expect(report: Any, **wanted: object) -> None:
    for key, value in wanted.items():
        if report.get(key) != value:
            sys.exit(f"expected {key} to be {value!r}, but it is {report.get(key)!r}")


def expect_near(value: float, wanted: float) -> None:
    if abs(value - wanted) > 1e-9:
        sys.exit(f"expected {wanted}, but it is {value}")


def verify_dart(claim: str) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "dart.rules")
        rules = (ROOT / "rules" / "dart.rules").read_text(encoding="utf-8")
        script.write_text(f"{rules}\nensure {claim}\n", encoding="utf-8")
        return ask("verify", str(script))


def against(script: str, *flags: str) -> Any:
    report = ask("diff", f"rules/{script}.rules", *flags)
    expect(report, verdict="different", all_differ=None)
    # A crash would be a difference too.
    if not isinstance(report["right"], int):
        sys.exit(f"the solution gave no answer: {report['right']}")
    return report["input"]


def against_function(script: str, solution: str) -> Any:
    return against(script, "--against-function", f"examples/{solution}")


def against_c(script: str, solution: str) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        program = str(Path(folder, "solution"))
        subprocess.run(["cc", "-o", program, ROOT / "examples" / solution], check=True)
        return against(script, "--against-stdin", shlex.quote(program))


expect(verify_dart("result <= 10000"), verdict="proved", cases=970_299)
expect(verify_dart("result < 10000"), verdict="failed", input={"throws": ["10T*"] * 3})
expect(ask("odds", "rules/dart.rules"), exact_mean="770/3")

tuned = ask("tune", "rules/fight.rules", "--vary", "foe_health=30..50", "--target", "0.6")
expect(tuned, value=37, exact_mean="1483/2450")

exact = ask("odds", "rules/gacha.rules")
low, high = ask("odds", "rules/gacha.rules", "--sampled")["mean_interval"]
# One 95% interval in twenty misses the truth, so twice its width is allowed.
if "exact_mean" not in exact or abs(exact["mean"] - (low + high) / 2) > high - low:
    sys.exit(f"the gacha's mean, {exact['mean']}, is not exact or is far from {low}..{high}")


def dice(name: str) -> Any:
    return ask("odds", f"benches/solving/odds/{name}.rules")


# These are icepool's answers.
expect(dice("keep_three"), exact_mean="7106520979793309/406239826673664")
expect(dice("successes"), exact_mean="12/5")
expect(dice("lands")["outcomes"][0], result=0, probability="2108/97527")
expect(dice("top_card")["outcomes"][1], result=True, probability="1/13")
expect_near(float(Fraction(dice("risk")["outcomes"][1]["probability"])), 0.676113633)
expect_near(dice("hold_at_20")["mean"], 12.636769490)
expect_near(ask("solve", "rules/pig.rules")["value"], 0.530592725)

deck = [13, 21, 4, 9, 17, 2, 24, 7, 12, 19, 1, 16, 22, 5, 10, 14, 3, 20, 8, 23, 6, 18, 11, 15]
best, greedy = (ask("run", f"rules/{it}.rules", "24", str(deck)) for it in ("cards_best", "cards"))
if best != greedy:
    sys.exit(f"the search reaches round {best}, and the strategy {greedy}")

cards = ask("diff", "rules/cards.rules", "rules/cards_best.rules", "--runs", "100")
expect(cards, verdict="none found", cases=100)

sizes = {
    "streak": len(against_function("bandage", "bandage_streak.py")["attacks"]),
    "overheal": len(against_function("bandage", "bandage_overheal.js")["attacks"]),
    "early": len(against_c("bandage", "bandage_early.c")["attacks"]),
    "twice": len(against_function("cards", "cards_twice.py")["cards"]),
}
expect(sizes, streak=3, overheal=1, early=2, twice=18)
