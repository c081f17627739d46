"""The scripts of `benches/run events`, in pairs that give the same result."""

import re

# By engine: enough that compiling 1,000 rules is a small part of the whole.
TURNS = {"jit": 100_000_000, "vm": 20_000_000}

# No two turns are alike, so no time could be skipped.
FIGHT = """
enum Event { Hurt(foe: Int), Killed(foe: Int), Looted(amount: Int) }
input turns: 0..
state foes = [9, 14, 23, 31]
state luck = 1
state hp = 0
state gold = 0
state queue: [Event] = []
action damage(i: Int, amount: Int) {
  foes[i] -= amount
  if foes[i] <= 0 {
    foes[i] = 9 + luck % 23
    emit Killed(i)
  }
}
each _ in 1..turns {
  rule strike {
    luck = (luck * 1103 + 12345) % 1000003
    damage(luck % 4, 1 + luck % 7)
    hp -= 2
    emit Hurt(luck % 3)
  }
  ANSWERS
}
result [hp, gold, sum(foes)]
"""

HANDLERS = """
  rule thorns on Hurt(i) { damage(i, 1) }
  rule bounty on Killed(i) {
    emit Looted(foes[i])
  }
  rule feast on Killed(_) { hp += 5 }
  rule purse on Looted(amount) { gold += amount }
"""

HAND_MADE_QUEUE = """
  repeat {
    rule answer when len(queue) > 0 {
      let event = first(queue)
      remove first(queue)
      match event {
        Hurt(i) => damage(i, 1)
        Killed(i) => {
          emit Looted(foes[i])
          hp += 5
        }
        Looted(amount) => gold += amount
      }
    }
  }
"""


def relics(count: int) -> str:
    """A rule for each of 1,000 variants, or for the first few. The input decides that only those
    few are emitted, so the compiler can leave none out."""
    variants = ", ".join(f"V{n}(amount: Int)" for n in range(1000))
    rules = "\n".join(
        f"rule relic{n} on V{n}(amount) {{ gold = (gold + amount * {n + 2}) % 1000003 }}"
        for n in range(count)
    )
    return f"""
enum Event {{ {variants} }}
input turns: 0..
let events = [V0(turns), V1(2), V2(3), V3(4), V4(5), V5(6), V6(7), V7(8)]
state gold = 1
each turn in 1..turns {{
  rule play {{ emit events[turn % 8] }}
}}
{rules}
result gold
"""


PAIRS = {
    "events, and a hand-made queue": (
        FIGHT.replace("ANSWERS", HANDLERS),
        re.sub(r"emit (.*)", r"queue += [\1]", FIGHT.replace("ANSWERS", HAND_MADE_QUEUE)),
    ),
    "1,000 `on` rules, and only the 8 that fire": (relics(1000), relics(8)),
}
