"""Three games, solved as a Python user would. Usage: games.py NAME.

Prints the game's value and the seconds that solving took, without starting or importing.
"""

import sys
import time
from collections.abc import Callable
from fractions import Fraction
from functools import cache

import numpy as np
import pyspiel
from open_spiel.python.algorithms.value_iteration import value_iteration


def tictactoe() -> float:
    game = pyspiel.load_game("tic_tac_toe")
    return float(value_iteration(game, -1, 1e-9)[str(game.new_initial_state())])


def pig(target: int = 100) -> float:
    """`wins[mine, theirs, pot]` is the chance that the player to move wins."""
    mine, _, pot = np.indices((target, target, target + 6))
    is_won = mine + pot >= target
    banked = np.minimum(mine + pot, target - 1)[:, :, :target]
    theirs = np.arange(target)[None, :, None]
    wins = is_won.astype(float)
    while True:
        passed = 1 - wins[:, :, 0].T
        roll = (passed[:, :, None] + sum(wins[:, :, die : die + target] for die in range(2, 7))) / 6
        hold = passed[banked, theirs]
        hold[:, :, 0] = 0
        best = np.where(is_won[:, :, :target], 1, np.maximum(roll, hold))
        change = np.abs(best - wins[:, :, :target]).max()
        wins[:, :, :target] = best
        if change < 1e-10:
            return float(wins[0, 0, 0])


# How many Strikes, Defends and Bashes.
Cards = tuple[int, ...]
STRIKE, DEFEND, BASH = range(3)
DECK, COSTS = (4, 3, 1), (1, 1, 2)


def changed(cards: Cards, card: int, by: int) -> Cards:
    return (*cards[:card], cards[card] + by, *cards[card + 1 :])


@cache
def draw(turns: int, hp: int, foe: int, vulnerable: int, pile: Cards, hand: Cards) -> Fraction:
    if sum(hand) == 4:
        return play(turns, hp, foe, vulnerable, pile, hand, 0, 3)
    odds = Fraction(0)
    for card, count in enumerate(pile):
        if count:
            drawn = changed(pile, card, -1), changed(hand, card, 1)
            odds += Fraction(count, sum(pile)) * draw(turns, hp, foe, vulnerable, *drawn)
    return odds


@cache
def play(
    turns: int,
    hp: int,
    foe: int,
    vulnerable: int,
    pile: Cards,
    hand: Cards,
    block: int,
    energy: int,
) -> Fraction:
    moves = []
    for card, cost in enumerate(COSTS):
        if hand[card] and cost <= energy:
            damage = (6, 0, 8)[card] * (3 if vulnerable else 2) // 2
            effects = foe - damage, vulnerable + 2 * (card == BASH), pile, changed(hand, card, -1)
            moves.append(play(turns, hp, *effects, block + 5 * (card == DEFEND), energy - cost))
    if moves:
        return max(moves)
    if foe <= 0:
        return Fraction(1)
    hp -= max(0, 11 - block)
    if hp <= 0 or turns == 1:
        return Fraction(0)
    return draw(turns - 1, hp, foe, max(0, vulnerable - 1), pile if any(pile) else DECK, (0, 0, 0))


def fight() -> float:
    return float(draw(6, 12, 40, 0, DECK, (0, 0, 0)))


GAMES: list[Callable[[], float]] = [tictactoe, pig, fight]

if __name__ == "__main__":
    solve = next(it for it in GAMES if it.__name__ == sys.argv[1])
    start = time.perf_counter()
    print(solve(), time.perf_counter() - start)
