"""A wrong solution to rules/bandage.rules: healing goes past the maximum.

houserules diff rules/bandage.rules --against 'python3 examples/bandage_overheal.py'
"""

import json
import sys


def solve(bandage: dict[str, int], health: int, attacks: list[dict[str, int]]) -> int:
    hp, previous = health, 0
    for attack in sorted(attacks, key=lambda attack: attack["time"]):
        streak = attack["time"] - previous - 1
        bonuses = streak // bandage["cast"]
        # The mistake: hp should stop at health.
        hp += streak * bandage["heal"] + bonuses * bandage["bonus"]
        hp -= attack["damage"]
        if hp <= 0:
            return -1
        previous = attack["time"]
    return hp


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(solve(**json.loads(line))))
