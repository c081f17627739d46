"""Writes the seeded inputs of the benchmark, one case a line.

    dart     1S2D*3T
    bandage  cast heal bonus health, then each attack's time and damage
    cards    coin, then the deck
    league   season home away home-goals away-goals, for each match
    elo      the same

The `full` set is timed. The `check` set is not: it reaches what the timed one avoids, such as a
death, or running out of coins.
"""

import itertools
import random
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

import bench

THROWS = [f"{n}{r}{o}" for n in range(11) for r in "SDT" for o in ("", "*", "#")]
TEAMS = [
    f"{town}{name}"
    for town in ("Ash", "Bel", "Cor", "Dun")
    for name in ("by", "ford", "ham", "ton", "wick")
]


def line(words: Iterable[object]) -> str:
    return " ".join(map(str, words))


def cases(count: int, make: Callable[[], str], keep: Callable[[str], bool] = bool) -> list[str]:
    return list(itertools.islice(filter(keep, iter(make, "")), count))


def write(folder: Path) -> None:
    rng = random.Random(1)
    darts = ["".join(game) for game in itertools.product(THROWS, repeat=3)]
    rng.shuffle(darts)  # Their own order would flatter the branch predictor.

    def fight(count: int, end: int) -> str:
        times = [*sorted(rng.sample(range(1, end), count - 1)), end]
        head = [rng.randint(1, high) for high in (50, 100, 100, 1000)]
        return line(head + [word for time in times for word in (time, rng.randint(1, 100))])

    def deal(size: int, coin: int) -> str:
        return line([coin, *rng.sample(range(1, size + 1), size)])

    def games(seasons: int, teams: int, most: int) -> str:
        pairs = list(itertools.permutations(TEAMS[:teams], 2))
        rng.shuffle(pairs)
        return line(
            line([i * seasons // len(pairs), *pair, rng.randint(0, most), rng.randint(0, most)])
            for i, pair in enumerate(pairs)
        )

    sets = {
        "check": {
            "dart": darts[:2000],
            "bandage": cases(2000, lambda: fight(rng.randint(1, 30), rng.randint(31, 60))),
            "cards": cases(2000, lambda: deal(rng.choice([6, 12, 18]), rng.randint(0, 18))),
            "league": cases(200, lambda: games(1, 3, 1)),
            "elo": cases(200, lambda: games(3, 4, 2)),
        },
        "full": {
            "dart": darts,
            "bandage": cases(
                5000, lambda: fight(100, 1000), lambda c: bench.bandage(bench.parse_bandage(c)) > 0
            ),
            "cards": cases(
                2000, lambda: deal(996, 996), lambda c: bench.cards(bench.parse_cards(c)) == 333
            ),
            "league": cases(1000, lambda: games(1, 20, 4)),
            "elo": cases(500, lambda: games(3, 20, 40)),
        },
    }
    for name, workloads in sets.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        for workload, lines in workloads.items():
            (folder / name / f"{workload}.txt").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    write(Path(sys.argv[1]))
