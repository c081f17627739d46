"""The questions of `odds/`, asked of icepool. Usage: dice.py NAME [ARMIES]. Prints the mean."""

import sys
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import Any

import icepool
from icepool import Deck, d, d6


def hold_at_20() -> Fraction:
    @cache
    def gain(enough: int) -> Any:
        def roll(pot: int, die: int) -> int:
            return -1 if die == 1 else pot + die

        def step(pot: int) -> Any:
            return pot if pot < 0 or pot >= enough else d6.map(lambda die: roll(pot, die))

        return icepool.Die([0]).map(step, repeat="inf").clip(0, None)

    def turn(score: int) -> Any:
        return score if score >= 100 else (score + gain(min(20, 100 - score))).clip(None, 100)

    return Fraction(icepool.Die([0]).mean_time_to_absorb(turn))


def keep_three() -> Fraction:
    return Fraction(d6.highest(20, 3).mean())


def lands() -> Fraction:
    return Fraction(Deck({1: 24, 0: 36}).deal(7).sum().mean())


def risk(armies: int = 30) -> Fraction:
    @cache
    def losses(red: int, white: int) -> Any:
        def compare(reds: tuple[int, ...], whites: tuple[int, ...]) -> tuple[int, int]:
            wins = [a > b for a, b in zip(reversed(reds), reversed(whites), strict=False)]
            return wins.count(False), wins.count(True)

        return icepool.map(compare, d6.pool(red).expand(), d6.pool(white).expand(), star=False)

    def fight(attackers: int, defenders: int) -> Any:
        if attackers == 0 or defenders == 0:
            return attackers, defenders
        lost = losses(min(attackers, 3), min(defenders, 2))
        return lost.map(lambda red, white: (attackers - red, defenders - white))

    ends = icepool.Die([(armies, armies)]).map(fight, repeat=2 * armies)
    return Fraction(ends.marginals[1].probability(0))


def successes() -> Fraction:
    return Fraction((12 @ d(10).map(lambda die: int(die >= 8) - int(die == 1))).mean())


def top_card() -> Fraction:
    return Fraction((Deck(range(1, 53)).deal(1).sum() <= 4).probability(True))


QUESTIONS: list[Callable[..., Fraction]] = [
    hold_at_20,
    keep_three,
    lands,
    risk,
    successes,
    top_card,
]

if __name__ == "__main__":
    question = next(it for it in QUESTIONS if it.__name__ == sys.argv[1])
    print(question(*map(int, sys.argv[2:])))
