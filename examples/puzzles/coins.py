from functools import cache

n = int(input())
coins = list(map(int, input().split()))


@cache
def best(left: int, right: int) -> int:
    if left > right:
        return 0
    is_first_player = (n - (right - left + 1)) % 2 == 0
    after_left = best(left + 1, right)
    after_right = best(left, right - 1)
    if is_first_player:
        return max(coins[left] + after_left, coins[right] + after_right)
    return min(after_left, after_right)


print(best(0, n - 1))
