rows, columns = map(int, input().split())
grains = [list(map(int, input().split())) for _ in range(rows)]

is_still = False
while not is_still:
    is_still = True
    for row in range(rows):
        for column in range(columns):
            if grains[row][column] < 4:
                continue
            is_still = False
            grains[row][column] -= 4
            for r, c in (row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1):
                if 0 <= r < rows and 0 <= c < columns:
                    grains[r][c] += 1

for line in grains:
    print(*line)
