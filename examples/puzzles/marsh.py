import heapq

rows, columns = map(int, input().split())
mud = [[int(digit) for digit in input() if digit.isdigit()] for _ in range(rows)]

waiting = [(0, 0, 0)]
settled = set()
while waiting:
    effort, row, column = heapq.heappop(waiting)
    if (row, column) == (rows - 1, columns - 1):
        print(effort)
        break
    if (row, column) in settled:
        continue
    settled.add((row, column))
    for r, c in (row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1):
        if 0 <= r < rows and 0 <= c < columns:
            heapq.heappush(waiting, (effort + mud[r][c], r, c))
