n = int(input())
talks = [list(map(int, input().split())) for _ in range(n)]

free_at = total = 0
for start, length, worth in sorted(talks, key=lambda talk: talk[0] + talk[1]):
    if start >= free_at:
        free_at = start + length
        total += worth
print(total)
