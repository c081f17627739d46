from collections import deque

n = int(input())
customers = [tuple(map(int, input().split())) for _ in range(n)]

done = [-1] * n
queue: deque[int] = deque()
free_at = 0
for now in range(41):
    for index, (arrives, _, _) in enumerate(customers):
        if arrives == now:
            queue.append(index)
    while queue and now >= free_at:
        index = queue.popleft()
        arrives, needs, patience = customers[index]
        if now - arrives <= patience:
            free_at = now + needs
            done[index] = free_at

print(*done)
