import sys

heading, *blocks = sys.stdin.read().strip().split("\n\n")
calls = [int(word) for word in heading.replace(",", " ").split()]
cards = [[[int(word) for word in row.split()] for row in block.splitlines()] for block in blocks]


def calls_to_win(card: list[list[int]]) -> int:
    lines = card + [[row[column] for row in card] for column in range(3)]
    called = set()
    for count, number in enumerate(calls, start=1):
        called.add(number)
        if any(all(number in called for number in line) for line in lines):
            return count
    return -1


print(*[calls_to_win(card) for card in cards])
