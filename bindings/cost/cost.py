"""Python's row of the table that `run` prints."""

import timeit
from collections.abc import Callable
from pathlib import Path

import houserules

ROUNDS = 5
CALLS = 100_000
GAME = "1D2S#10S"


def cost(calls: int, call: Callable[[], object]) -> float:
    """The best round's microseconds for one call."""
    return min(timeit.repeat(call, number=calls, repeat=ROUNDS)) * 1e6 / calls


source = Path("rules/dart.rules").read_text(encoding="utf-8")
dart = houserules.compile(source)
bandage = houserules.load("rules/bandage.rules")
fight = ([5, 1, 5], 100, [[10 * nth, 20] for nth in range(1, 11)])
games = [GAME] * CALLS
assert (dart.run(GAME), bandage.run(*fight)) == (9, 26)

print(
    f"| Python | {cost(100, lambda: houserules.compile(source)):.0f} µs",
    f"| {cost(CALLS, lambda: dart.run(GAME)):.2f} µs",
    f"| {cost(CALLS, lambda: bandage.run(*fight)):.2f} µs",
    f"| {cost(1, lambda: dart.run_many(games)) / CALLS:.2f} µs |",
)
