"""The binding, as a Python programmer meets it."""

import _thread
import enum
import pickle
import threading
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import numpy
import pandas
import pytest

import houserules

RULES = Path(__file__).resolve().parents[3] / "rules"
ENDLESS = "state n = 0\nrepeat { rule flip { n = 1 - n } }\nresult n"


def echo(type_name: str, declarations: str = "") -> houserules.Rules:
    return houserules.compile(f"{declarations}\ninput x: {type_name}\nresult x")


def test_inputs_come_by_position_or_name() -> None:
    rules = houserules.compile("input a: Int\ninput b: Int = 10\nresult a - b")
    assert [rules.run(1, 2), rules.run(1), rules.run(b=1, a=2), rules.run(5, b=1)] == [-1, -9, 1, 4]
    for values, named in [((), {}), ((1, 2, 3), {}), ((1,), {"a": 1}), ((1,), {"c": 1})]:
        with pytest.raises(houserules.UsageError):
            rules.run(*values, **named)
    assert [(declared.name, declared.required) for declared in rules.inputs] == [
        ("a", True),
        ("b", False),
    ]


def test_an_input_called_seed_is_not_taken_for_the_option() -> None:
    rules = houserules.compile("input seed: Int = 1\nresult seed")
    assert rules.run(5, seed=9) == 5
    with pytest.raises(houserules.UsageError, match="by position"):
        rules.run(seed=9)


def test_records_go_by_name_from_any_class() -> None:
    class Kind(enum.IntEnum):
        Fire = 7

    class Backwards(NamedTuple):
        kind: Kind
        damage: int

    @dataclass
    class Hit:
        damage: int
        kind: str

    hits = echo("[Hit]", "enum Kind { Ice, Fire }\nrecord Hit { damage: Int, kind: Kind }")
    expected = [{"damage": 3, "kind": "Fire"}]
    frame = pandas.DataFrame({"kind": ["Fire"], "damage": [3]})
    for given in (
        [Backwards(Kind.Fire, 3)],
        (Hit(3, "Fire"),),
        frame,
        [frame.iloc[0]],
        iter([(3, "Fire")]),
    ):
        assert hits.run(given) == expected
    assert (
        echo("[Int]").run(numpy.arange(3))
        == echo("[Int]").run(pandas.Series([0, 1, 2]))
        == [0, 1, 2]
    )
    assert echo("Map<Int, Bool?>").run({2: None, 1: numpy.True_}) == {1: True, 2: None}


def test_numbers_keep_their_digits() -> None:
    assert echo("Int").run(2**63 - 1) == 2**63 - 1
    exact = houserules.compile("input x: Number\nresult x * 1e18 % 10")
    assert exact.run(Decimal("0.123456789012345678")) == 8


def test_what_has_no_meaning_is_refused() -> None:
    cycle: list[object] = []
    cycle.append(cycle)
    for value in (2**63, float("nan"), Decimal("NaN"), object(), b"1", "\ud800", cycle, ...):
        with pytest.raises(houserules.RefusedError):
            echo("Int?").run(value)


def test_errors_have_a_kind_a_code_and_a_place() -> None:
    with pytest.raises(houserules.ScriptError) as raised:
        houserules.compile("let 체력 = nope\nresult 1", path="a.rules")
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.code, error.place) == ("unknown-name", houserules.Place("a.rules", 1, 10, 1, 14))
    assert str(error).startswith("a.rules:1:10: ")
    with pytest.raises(houserules.RefusedError) as refused:
        houserules.load(RULES / "bandage.rules").run([1, 1, 1], 5, [[1, -2]])
    assert refused.value.path == "attacks[0].damage"
    with pytest.raises(houserules.FailedError):
        houserules.compile("input n: Int\nresult 1 // n").run(0)
    with pytest.raises(houserules.LimitError):
        houserules.compile(ENDLESS).run(max_steps=1000)
    with pytest.raises(houserules.UsageError, match="cannot read"):
        houserules.load(RULES / "missing.rules")


def test_a_misspelt_key_warns() -> None:
    with pytest.warns(houserules.InputWarning, match="armour") as caught:
        echo("R", "record R { armor: Int = 0 }").run({"armour": 1})
    assert caught[0].filename == __file__


def test_compile_reads_only_what_it_is_given() -> None:
    source = f'use "{RULES}/shared/groups.rules"\nresult 1'
    with pytest.raises(houserules.ScriptError, match="not among"):
        houserules.compile(source)
    assert (
        houserules.compile('use "a.rules"\nresult n', files={"a.rules": "param n = 4"}).run() == 4
    )


def test_a_pickle_holds_the_files_and_params(tmp_path: Path) -> None:
    (tmp_path / "a.rules").write_text('use "b.rules"\nresult n + m')
    (tmp_path / "b.rules").write_text("param n = 1\nparam m = 1")
    pickled = pickle.dumps(houserules.load(tmp_path / "a.rules", params={"n": 10}).with_params(m=5))
    for path in tmp_path.iterdir():
        path.unlink()
    assert pickle.loads(pickled).run() == 15


def test_explain() -> None:
    explanation = houserules.load(RULES / "dart.rules").explain("1D2S#10S")
    assert explanation.result == 9
    assert explanation.steps == [
        houserules.Step(["miss"], None, None, [houserules.Change("throws[1].score", 2, -2)])
    ]


def test_a_bad_row_loses_no_other() -> None:
    dart = houserules.load(RULES / "dart.rules")
    first, refused, unreadable, last = dart.run_many(["1D2S#10S", "11S", object(), "1S2D*3T"])
    assert (first, last) == (9, 37)
    assert type(refused) is type(unreadable) is houserules.RefusedError
    assert dart.run_many(pandas.DataFrame({"player": ["Ara"], "throws": ["1D2S#10S"]})) == [9]


@pytest.mark.parametrize("call", ["run", "explain", "run_many"])
def test_a_long_call_lets_other_threads_run_and_can_be_interrupted(call: str) -> None:
    rules = houserules.compile(ENDLESS)
    # The timer's thread needs the GIL, and nothing else would end these runs.
    threading.Timer(0.2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        getattr(rules, call)(*([[()] * 4] if call == "run_many" else []), max_steps=2**60)


def test_a_long_run_has_its_result_and_its_own_limit() -> None:
    source = "input n: Int\nstate s = 1\neach _ in 1..n { rule r { s = s * 3 % 1000003 } }"
    rules = houserules.compile(f"{source}\nresult s")
    assert rules.run(40_000_000) == pow(3, 40_000_000, 1000003)
    with pytest.raises(houserules.LimitError, match="(?s)after 35000000 steps.*`max_steps`"):
        rules.run(10**12, max_steps=3.5e7)


def test_an_argument_is_exactly_that_value() -> None:
    stock = echo("Map<Text, [Int]>")
    for value in ({"x": [], "shop": [1, 2]}, {"x": []}):
        assert stock.run(value) == stock.run(x=value) == stock.explain(value).result == value
    assert stock.run_many([{"x": [], "shop": [1]}]) == [{"x": [], "shop": [1]}]
    for value in ({"y": 1}, {"x": 1}):
        with pytest.raises(houserules.RefusedError):
            echo("Int = 4").run(x=value)


def test_an_int_enum_is_a_number_unless_it_names_a_variant() -> None:
    level, kind = enum.IntEnum("Level", {"HIGH": 5}), enum.IntEnum("Kind", {"FIRE": 7})
    types = 'enum Kind { Ice = "#", Fire # not high\n}\nrecord Hit { level: Int, kind: Kind }'
    assert echo("Hit", types).run((level.HIGH, kind.FIRE)) == {"level": 5, "kind": "Fire"}


def test_params_are_read_once_and_pickle_as_they_were() -> None:
    rules = houserules.compile("param w: [Number] = [1]\nresult sum(w) * 1e18 % 1000")
    digits = [Decimal("0.123456789012345678"), 1]
    for given in (map(Decimal, digits), (n for n in digits), dict(enumerate(digits)).values()):
        changed = rules.with_params(w=given)
        assert changed.run() == pickle.loads(pickle.dumps(changed)).run() == 678


def test_options_are_whole_numbers() -> None:
    rules = echo("Int")
    assert rules.run(1, seed=numpy.int64(3), max_steps=1e6, max_memory=1e6) == 1
    for options in ({"seed": -1}, {"seed": "1"}, {"max_steps": 0.5}, {"max_memory": 2**64}):
        for call, given in ((rules.run, 1), (rules.explain, 1), (rules.run_many, [1])):
            with pytest.raises(houserules.UsageError, match="whole number"):
                call(given, **options)


def test_keys_that_are_one_float_stay_apart() -> None:
    rules = houserules.compile("result [0.1: 1, 0.100000000000000001: 2]")
    assert rules.run() == [[0.1, 1], [0.1, 2]]


def test_a_file_is_found_however_its_path_is_spelt() -> None:
    for used, given in (("./a.rules", "./a.rules"), ("a.rules", "b/../a.rules")):
        assert (
            houserules.compile(f'use "{used}"\nresult n', files={given: "param n = 4"}).run() == 4
        )


def test_a_failed_explanation_keeps_its_steps() -> None:
    with pytest.raises(houserules.FailedError) as raised:
        houserules.compile("state a = 1\nrule clear { a = 0 }\nresult 1 // a").explain()
    assert pickle.loads(pickle.dumps(raised.value)).steps == [
        houserules.Step(["clear"], None, None, [houserules.Change("a", 1, 0)])
    ]
