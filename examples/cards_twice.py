"""A wrong solution to rules/cards.rules: a pair that is drawn in one round is counted twice.

houserules diff rules/cards.rules --against-function examples/cards_twice.py
"""


def solution(coin: int, cards: list[int]) -> int:
    n = len(cards)
    dealt = set(cards[: n // 3])
    seen = set(dealt)
    # How many unplayed pairs cost no coin, one coin and two coins.
    pairs = [sum(n + 1 - card in dealt for card in dealt) // 2, 0, 0]
    rounds = 1
    for start in range(n // 3, n, 2):
        draw = cards[start : start + 2]
        # The mistake: both cards are seen before either looks for its partner.
        seen.update(draw)
        for card in draw:
            partner = n + 1 - card
            if partner in seen:
                pairs[1 if partner in dealt else 2] += 1
        cost = next((cost for cost in range(3) if pairs[cost] and cost <= coin), None)
        if cost is None:
            break
        pairs[cost] -= 1
        coin -= cost
        rounds += 1
    return rounds
