"""The seeded cases of `benches/run speed`.

Each workload has cases that are timed, and cases that are only checked. Those reach what the timed
ones avoid, such as a death, or running out of coins.
"""

import itertools
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

Cases = Iterator[object]

TEAMS = [
    town + name
    for town in ("Ash", "Bel", "Cor", "Dun")
    for name in ("by", "ford", "ham", "ton", "wick")
]


def dart(rng: Random, is_timed: bool) -> Cases:
    throws = [f"{n}{ring}{prize}" for n in range(11) for ring in "SDT" for prize in ("", "*", "#")]
    while True:
        yield "".join(rng.choices(throws, k=3))


def bandage(rng: Random, is_timed: bool) -> Cases:
    """A timed fight is survived, so that every second is played."""
    while True:
        count, end = (100, 1000) if is_timed else (rng.randint(1, 30), rng.randint(31, 60))
        cast, heal, bonus, health = (rng.randint(1, most) for most in (50, 100, 100, 1000))
        hp, least, last, attacks = health, health, 0, []
        for time in [*sorted(rng.sample(range(1, end), count - 1)), end]:
            damage, gap, last = rng.randint(1, 100), time - last - 1, time
            hp = min(health, hp + gap * heal + gap // cast * bonus) - damage
            least = min(least, hp)
            attacks.append({"time": time, "damage": damage})
        if least > 0 or not is_timed:
            kit = {"cast": cast, "heal": heal, "bonus": bonus}
            yield {"bandage": kit, "health": health, "attacks": attacks}


def has_a_pair_each_round(deck: list[int]) -> bool:
    size, hand = len(deck), len(deck) // 3
    place = {card: index for index, card in enumerate(deck)}
    completed = sorted(max(place[card], place[size + 1 - card]) for card in range(1, size // 2 + 1))
    return all(completed[turn] < hand + 2 * (turn + 1) for turn in range(hand))


def cards(rng: Random, is_timed: bool) -> Cases:
    while True:
        size, coin = (996, 996) if is_timed else (rng.choice([6, 12, 18]), rng.randint(0, 18))
        deck = rng.sample(range(1, size + 1), size)
        if not is_timed or has_a_pair_each_round(deck):
            yield {"coin": coin, "cards": deck}


def fixtures(rng: Random, teams: int) -> list[tuple[str, ...]]:
    return rng.sample(list(itertools.permutations(TEAMS[:teams], 2)), teams * (teams - 1))


def league(rng: Random, is_timed: bool) -> Cases:
    teams, most = (20, 4) if is_timed else (3, 1)
    while True:
        yield [
            {
                "home": home,
                "home_goals": rng.randint(0, most),
                "away_goals": rng.randint(0, most),
                "away": away,
            }
            for home, away in fixtures(rng, teams)
        ]


def elo(rng: Random, is_timed: bool) -> Cases:
    teams, most = (20, 40) if is_timed else (4, 2)
    while True:
        pairs = fixtures(rng, teams)
        games = [
            {
                "season": 3 * index // len(pairs),
                "home": home,
                "away": away,
                "home_score": rng.randint(0, most),
                "away_score": rng.randint(0, most),
            }
            for index, (home, away) in enumerate(pairs)
        ]
        yield {"games": games}


def duel(rng: Random, is_timed: bool) -> Cases:
    """No draw can change a checked duel, so that every generator gives the same result."""

    def fighter() -> object:
        return {
            "hp": rng.randint(30, 80),
            "armor": rng.randint(10, 16) if is_timed else 0,
            "bonus": rng.randint(2, 6),
            "dice": rng.randint(1, 4),
            "sides": rng.choice([4, 6, 8]) if is_timed else 1,
        }

    while True:
        crit, fights = (rng.randint(5, 25), 100) if is_timed else (rng.choice([0, 100]), 2)
        yield {"hero": fighter(), "ogre": fighter(), "crit_percent": crit, "fights": fights}


def crafting(rng: Random, is_timed: bool) -> Cases:
    names = [
        f"{grade} {metal} {thing} of the {place}"
        for grade in ("masterwork", "enchanted", "weathered")
        for metal in ("iron", "silver", "bronze", "obsidian", "mithril")
        for thing in ("ingot", "blade", "buckle", "rivet", "plate")
        for place in ("northern reach", "northern waste", "sunken coast", "high pass")
    ]
    kinds, days = (len(names), 30) if is_timed else (8, 5)

    def stacks(items: list[str], count: int, most: int) -> object:
        return [{"item": item, "count": rng.randint(1, most)} for item in rng.sample(items, count)]

    while True:
        items = rng.sample(names, kinds)
        recipes = [
            {"makes": item, "needs": stacks(items, rng.randint(1, 3), 3)}
            for item in items[: kinds // 2]
        ]
        deliveries = stacks(items[kinds // 2 :], kinds // 2, 4)
        yield {"deliveries": deliveries, "recipes": recipes, "days": days}


def damage(rng: Random, is_timed: bool) -> Cases:
    while True:
        yield [
            {
                "level": rng.randint(1, 99),
                "attack": rng.randint(10, 400) if is_timed else rng.randint(0, 8),
                "armor": rng.randint(0, 200),
                "crit": rng.randint(0, 10) / 20,
                "resistance": rng.randint(0, 15) / 20,
            }
            for _ in range(50 if is_timed else 4)
        ]


def islands(rng: Random, is_timed: bool) -> Cases:
    while True:
        rows, columns = (48, 48) if is_timed else (rng.randint(1, 6), rng.randint(1, 6))
        yield [rng.choices(range(10), k=columns) for _ in range(rows)]


def skirmish(rng: Random, is_timed: bool) -> Cases:
    count, field, most_hp = (60, 30, 300) if is_timed else (6, 6, 30)
    while True:
        units = [
            {
                "team": rng.randint(1, 3),
                "x": rng.randint(0, field),
                "y": rng.randint(0, field),
                "reach": rng.randint(3, 15),
                "attack": rng.randint(5, 20),
                "max_hp": rng.randint(most_hp // 3, most_hp),
            }
            for _ in range(count)
        ]
        yield {"units": units, "turns": 10}


def tiles(rng: Random, is_timed: bool) -> Cases:
    while True:
        yield rng.choices([True, False], k=200 if is_timed else rng.randint(1, 400))


def chart(rng: Random, is_timed: bool) -> Cases:
    elements = ["Fire", "Water", "Wood", "Stone", "Wind", "Frost", "Spark", "Metal"]
    elements += ["Venom", "Light", "Shadow", "Sand", "Beast", "Spirit", "Sound", "Star"]
    while True:
        yield [
            {part: rng.choice(elements) for part in ("attack", "body", "shell")}
            | {"experience": rng.randint(0, 13_000)}
            for _ in range(50 if is_timed else 4)
        ]


# With how many cases are timed: too many for a branch predictor to learn, and few enough for the
# slowest contender to pass over in about a tenth of a second.
WORKLOADS: dict[str, tuple[Callable[[Random, bool], Cases], int]] = {
    make.__name__: (make, count)
    for make, count in [
        (dart, 50_000),
        (bandage, 1000),
        (cards, 400),
        (league, 200),
        (elo, 120),
        (duel, 100),
        (crafting, 30),
        (damage, 60),
        (islands, 80),
        (skirmish, 30),
        (tiles, 50),
        (chart, 60),
    ]
}
CHECKED_CASES = 200


def as_lua(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}={as_lua(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "{" + ",".join(map(as_lua, value)) + "}"
    return str(value) if type(value) is int else json.dumps(value)


def write(folder: Path, workload: str, is_timed: bool) -> Path:
    """Writes the cases as a JSON array, and as a Lua value a line. The path has no suffix."""
    make, count = WORKLOADS[workload]
    made = make(Random(workload), is_timed)
    cases = list(itertools.islice(made, count if is_timed else CHECKED_CASES))
    path = folder / f"{workload}-{'timed' if is_timed else 'checked'}"
    path.with_suffix(".json").write_text(json.dumps(cases))
    path.with_suffix(".lua").write_text("".join(as_lua(case) + "\n" for case in cases))
    return path
