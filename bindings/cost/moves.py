"""Python's and OpenSpiel's rows of the table that `moves` prints. They take turns."""

import random
import statistics
import time
from collections.abc import Callable

import pyspiel

import houserules

ROUNDS = 300
GAMES = 50

rules = houserules.load("rules/tictactoe.rules")
first = rules.start()
spiel = pyspiel.load_game("tic_tac_toe")
first_state = spiel.new_initial_state()


def our_playout() -> int:
    game, count = first.copy(), 0
    while not game.over:
        game.play(random.choice(game.moves))
        count += 1
    return count


def their_playout() -> int:
    state, count = first_state.clone(), 0
    while not state.is_terminal():
        state.apply_action(random.choice(state.legal_actions()))
        count += 1
    return count


def resume() -> int:
    rules.resume(first.save())
    return 1


def cost(call: Callable[[], int]) -> float:
    """Microseconds for each of the things that a call counts."""
    start = time.perf_counter()
    count = sum(call() for _ in range(GAMES))
    return (time.perf_counter() - start) * 1e6 / count


rounds = [[cost(call) for call in (our_playout, their_playout, resume)] for _ in range(ROUNDS)]
ours, theirs, resuming = map(min, zip(*rounds, strict=True))
print(f"| Python | {ours:.2f} µs | {resuming:.1f} µs |")
print(f"| OpenSpiel, from Python | {theirs:.2f} µs | |")
# Within a round both meet the same load, so this is steadier than the ratio of the best rounds.
ratio = statistics.median(our / their for our, their, _ in rounds)
print(f"| Python ÷ OpenSpiel, in the median round | {ratio:.2f} | |")
