"""A wrong solution to rules/bandage.rules: a long streak earns only one bonus.

houserules diff rules/bandage.rules --against-function examples/bandage_streak.py
"""


def solution(bandage: list[int], health: int, attacks: list[list[int]]) -> int:
    cast, heal, bonus = bandage
    hp, previous = health, 0
    for time, damage in attacks:
        streak = time - previous - 1
        # The mistake: a long streak should earn streak // cast bonuses.
        bonuses = 1 if streak >= cast else 0
        hp = min(health, hp + streak * heal + bonuses * bonus) - damage
        if hp <= 0:
            return -1
        previous = time
    return hp
