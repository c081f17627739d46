"""The questions that take many runs."""

import pickle
from fractions import Fraction

import pytest

import houserules

HIT = houserules.compile("""
param armor = 1
input sides: 1..6
state hp = 5
rule hit { hp -= random(1..sides) - armor }
result hp
ensure result > 0
test "one": 1 => 5
""")

GAME = houserules.compile("""
state total = 0
each _ in 1..2 { rule roll choose sides in [2, 4] { total += random(1..sides) } }
maximize expected total == 4
result (total: total, won: total == 4)
""")


def test_odds_are_fractions_a_frame_and_a_chart() -> None:
    odds = HIT.odds(sides=6)
    assert (odds.exact, odds.exact_mean, odds.percentiles[50]) == (True, Fraction(5, 2), 2)
    assert odds.outcomes[0] == houserules.Outcome(0, None, Fraction(1, 6), None)
    assert list(odds.to_frame()["result"]) == [0, 1, 2, 3, 4, 5]
    assert odds._repr_svg_().startswith("<svg")
    assert pickle.loads(pickle.dumps(odds)) == odds
    assert HIT.odds(6, of="result > 3").exact_mean == Fraction(1, 3)
    sampled = HIT.odds(sampled=True, runs=2e2, seed=3)
    assert (sampled.runs, sampled.exact_mean) == (200, None)
    assert list(sampled.to_frame().columns) == ["result", "probability", "low", "high"]
    assert GAME.odds().fields["won"].exact_mean == Fraction(3, 8)
    assert "result.won" in GAME.odds().to_frame().columns


def test_a_fraction_may_have_any_number_of_digits() -> None:
    rare = houserules.compile(
        "state up = false\nrule flip each _ in 1..1500 { if chance(0.0001) { up = not up } }\n"
        "result up"
    )
    assert rare.odds().outcomes[1].probability == (1 - Fraction(4999, 5000) ** 1500) / 2


def test_a_game_is_solved() -> None:
    solved = GAME.solve()
    assert (solved.exact, solved.moves[0].move) == (Fraction(3, 8), {"sides": 2})
    assert list(solved.to_frame()["value"]) == [0.375, 0.3125]
    assert GAME.solve(moves=[{"sides": 4}]).exact == Fraction(5, 16)
    assert GAME.solve(estimate=50).playouts == 50


def test_a_script_is_tested_verified_compared_and_tuned() -> None:
    assert [test.status for test in HIT.test().tests] == ["passed"]
    found = HIT.verify()
    assert (found.verdict, found.input) == ("failed", {"sides": 6})
    assert HIT.diff(HIT.with_params(armor=2)).mean_shift == 1
    tuned = HIT.tune("armor", range(5), 3.5, sides=6)
    assert (tuned.value, tuned.exact_mean, len(tuned.to_frame())) == (2, Fraction(7, 2), 5)


def test_a_listener_hears_progress_and_can_end_the_work() -> None:
    def enough(stage: str, done: int, total: int | None) -> None:
        raise LookupError(stage, total)

    with pytest.raises(LookupError, match="sampling"):
        houserules.compile("input n: 0..1e15\nresult n").verify(runs=1e12, progress=enough)


def test_doubts_are_warnings_and_wrong_calls_are_named() -> None:
    with pytest.warns(houserules.InputWarning, match="arbitrary") as caught:
        houserules.compile("input n: Int\nresult sign(n)").odds(runs=50)
    assert caught[0].filename == __file__
    innings = houserules.compile("input runs: 0..9\nresult runs")
    assert innings.odds(4, runs=10).mean == 4
    for call, code in [
        (lambda: innings.odds(runs=4), "ambiguous-input"),
        (lambda: HIT.verify(of="result"), "unknown-option"),
        (lambda: HIT.odds(side=3), "unknown-input"),
        (lambda: HIT.odds(sampled="yes"), "bad-option"),
        (lambda: HIT.tune("armor", "0..4", 1), "bad-option"),
        (lambda: HIT.solve(1), "missing-goal"),
    ]:
        with pytest.raises(houserules.UsageError) as raised:
            call()
        assert raised.value.code == code
