from bisect import bisect_right

n = int(input())
talks = []
for _ in range(n):
    start, length, worth = map(int, input().split())
    talks.append((start + length, start, worth))
talks.sort()

ends = [end for end, _, _ in talks]
best = [0] * (n + 1)
for index, (_, start, worth) in enumerate(talks):
    earlier = bisect_right(ends, start, 0, index)
    best[index + 1] = max(best[index], best[earlier] + worth)

print(best[n])
