"""Live games, as a Python programmer meets them."""

import copy
import json
import os
import pickle
import signal
import subprocess
import threading
from collections.abc import Sequence
from pathlib import Path

import pytest

import houserules
from houserules import Advice, Change, RefusedError, UsageError

ROOT = Path(__file__).parents[3]
tictactoe = houserules.load(ROOT / "rules/tictactoe.rules")


def test_a_game_is_played_to_its_end() -> None:
    game = tictactoe.start()
    assert (game.rule, game.player, game.over, game.result) == ("mark", "X", False, None)
    assert game.moves == [{"cell": cell} for cell in range(9)]
    steps = game.play({"cell": 4})
    assert isinstance(steps, Sequence) and steps == game.steps == list(steps) and len(steps) == 1
    assert steps[-1].changes[0] == Change("board[4]", None, "X")
    assert game.view() == ". . .\n. X .\n. . ."
    for cell in [1, 0, 2, 8]:
        game.play(cell)
    assert (game.rule, game.moves, game.over, game.result) == (None, [], True, 1)


def test_a_refused_move_changes_nothing() -> None:
    game = tictactoe.start()
    game.play(4)
    before = game.save()
    with pytest.raises(RefusedError, match=r"board\[cell\] == none"):
        game.play(4)
    for move in ["middle", {"square": 1}, None, object()]:
        with pytest.raises(RefusedError):
            game.play(move)
    assert game.save() == before


def test_a_listed_move_is_a_dict_that_cannot_be_changed() -> None:
    game = tictactoe.start()
    move = game.moves[4]
    with pytest.raises(TypeError, match="dict"):
        move["cell"] = 0
    assert {move: 1}[game.copy().moves[4]] == 1
    assert json.dumps(move) == '{"cell": 4}' and pickle.loads(pickle.dumps(move)) == move


def test_a_move_from_an_earlier_list_is_judged_by_its_value() -> None:
    game = tictactoe.start()
    game.moves.clear()
    first = game.moves
    game.play(first[0])
    assert len(game.moves) == 8
    with pytest.raises(RefusedError):
        game.play(first[0])
    game.play(first[5])
    assert game.view() == "X . .\n. . O\n. . ."


def test_more_moves_than_are_kept_are_listed_and_played() -> None:
    source = """
        state made: [(Int, Int)] = []
        each _ in 1..3 { rule go choose a in -60..60, b in 0..99 { made += [(a, b)] } }
        result made
    """
    game = houserules.compile(source).start()
    for index in (0, 7_777, 12_099):
        assert game.moves == [{"a": a, "b": b} for a in range(-60, 61) for b in range(100)]
        game.play(game.moves[index])
    assert game.result == [[-60, 0], [17, 77], [60, 99]]


def test_moves_of_two_rules_with_equal_values_keep_their_names() -> None:
    source = """
        state n = 0
        each _ in 1..3 {
          rule add choose step in 1..2 { n += step }
          rule scale choose factor in 1..2 { n *= factor }
        }
        result n
    """
    game = houserules.compile(source).start()
    for name in ["step", "factor"] * 3:
        assert game.moves == [{name: 1}, {name: 2}]
        game.play(game.moves[1])
    assert game.result == 28


def test_a_copy_goes_its_own_way() -> None:
    game = tictactoe.start()
    for other in [game.copy(), copy.copy(game), copy.deepcopy(game)]:
        other.play(0)
        assert (len(game.moves), len(other.moves)) == (9, 8)


def test_advice_has_the_best_move_first() -> None:
    game = tictactoe.start()
    for cell in [0, 3, 1, 4]:
        game.play(cell)
    assert game.advice()[0] == Advice({"cell": 2}, 1)


def test_an_ask_takes_any_value_of_its_type() -> None:
    game = houserules.load(ROOT / "rules/bandage_live.rules").start([5, 1, 5], 30, seconds=2)
    assert (game.rule, game.asks, game.moves) == ("listen", "0..", [])
    with pytest.raises(RefusedError):
        game.play(-1)
    game.play(damage := 12)
    assert game.view()["hp"] == 30 - damage
    with pytest.raises(UsageError):
        game.advice()


def test_limits_apply_to_each_move() -> None:
    rules = houserules.compile("""
        state n = 0
        repeat { rule add ask k: 0.. { n += sum(1 for i in 1..k where i * i % 7 == 1) } }
        result n
    """)
    limited = rules.resume(rules.start().save(), max_steps=100_000)
    for _ in range(1000):
        limited.play(100)
    with pytest.raises(houserules.LimitError):
        limited.play(10**9)
    assert limited.view()["n"] == 29_000


def test_a_save_goes_to_the_command_and_back(tmp_path: Path) -> None:
    path, saved = ROOT / "rules/pig.rules", tmp_path / "game.json"
    pig = houserules.load(path)
    game = pig.start(seed=7)
    for turn in range(12):
        saved.write_text(game.save())
        move = game.moves[turn % 3 // 2 % len(game.moves)]
        game.play(move)
        words = [
            os.environ["HOUSERULES"],
            "play",
            path,
            "--json",
            "--resume",
            saved,
            "--save",
            saved,
        ]
        subprocess.run(words, input=json.dumps(move), text=True, check=True, capture_output=True)
        assert pig.resume(saved.read_text()).save() == game.save()


@pytest.mark.parametrize("path", sorted((ROOT / "tests/saves").glob("*.json")), ids=str)
def test_a_frozen_save_ends_as_it_did(path: Path) -> None:
    *moves, result = map(json.loads, path.with_suffix(".rest").read_text().splitlines())
    game = houserules.load(path.with_suffix(".rules")).resume(path.read_bytes())
    for move in moves:
        game.play(move)
    assert game.result == result


def test_a_damaged_save_is_refused() -> None:
    save = tictactoe.start().save()
    for damaged in [save[:-9], save.replace('"X"', '"Z"'), b"\xff"]:
        with pytest.raises(RefusedError):
            tictactoe.resume(damaged)


def test_ctrl_c_ends_a_search_for_advice_and_the_game_goes_on() -> None:
    source = """
        state n = 0
        each turn in 1..60 { rule add choose k in 0..1 { n = 2 * n + k } }
        maximize n % 99999989 * 7919 % 1000003
        result n
    """
    game = houserules.compile(source).start()
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        game.advice()
    for _ in range(59):
        game.play(0)
    assert game.advice()[0] == Advice({"k": 1}, 7919)
