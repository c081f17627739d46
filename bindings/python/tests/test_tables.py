"""NumPy's and pandas' values as inputs."""

import numpy
import pandas
import pytest

import houserules

pytestmark = pytest.mark.filterwarnings("error::houserules.InputWarning")
LESS = houserules.compile("input a: Int\ninput b: Int = 5\nresult a - b")


def echo(type_name: str) -> houserules.Rules:
    return houserules.compile(f"record R {{ a: Int, b: Int = 5 }}\ninput x: {type_name}\nresult x")


def test_a_structured_array_goes_by_name() -> None:
    records = pandas.DataFrame({"b": [1, None], "a": [100, 100]}).to_records()
    assert LESS.run_many(records) == [99, 95]
    assert echo("[R]").run(records) == [{"a": 100, "b": 1}, {"a": 100, "b": 5}]


@pytest.mark.parametrize("dtype", ["float64", "float32", "Float32", "Int64", "object"])
def test_an_empty_cell_is_missing(dtype: str) -> None:
    frame = pandas.DataFrame({"a": [7, 7], "b": pandas.Series([1, None], dtype=dtype)})
    assert LESS.run_many(frame) == [6, 2]
    assert echo("R").run(frame.iloc[1]) == {"a": 7, "b": 5}
    assert echo("Int?").run_many(frame["b"]) == echo("[Int?]").run(frame["b"]) == [1, None]


def test_only_a_column_that_is_read_must_be_readable() -> None:
    when = pandas.to_datetime(["2020-01-01", None])
    frame = pandas.DataFrame({"a": [7, 8], "when": when, "far": [numpy.inf, numpy.nan]})
    assert LESS.run_many(frame) == LESS.run_many(frame.to_records()) == [2, 3]
    assert echo("[R]").run(frame) == [{"a": 7, "b": 5}, {"a": 8, "b": 5}]
    refused, missing = LESS.run_many(frame.rename(columns={"when": "b"}))
    assert (type(refused), refused.path, missing) == (houserules.RefusedError, "b", 3)


def test_labels_are_never_dropped_in_silence() -> None:
    with pytest.raises(houserules.RefusedError):
        echo("[Int] = []").run(pandas.Series([1, 2], index=["a", "b"]))
    with pytest.raises(houserules.RefusedError, match="twice"):
        echo("Map<Text, Int>").run(pandas.Series([1, 2], index=["a", "a"]))
    (twice,) = LESS.run_many(pandas.DataFrame([[1, 2]], columns=["a", "a"]))
    assert "twice" in twice.message
    assert LESS.run_many(pandas.DataFrame({"a": [9], "b": [1]}).set_index("b")) == [8]
    assert echo("Map<Text, Int>").run_many(pandas.DataFrame({"id": [1], "x": [{"x": 2}]})) == [
        {"x": 2}
    ]


@pytest.mark.parametrize("label", ["other", 0])
def test_columns_that_name_no_input_warn(label: object) -> None:
    with pytest.warns(houserules.InputWarning, match="no key names an input"):
        assert echo("Int = 1").run_many(pandas.DataFrame({label: [5, 6]})) == [1, 1]


def test_a_float_of_any_width_means_its_shortest_decimal() -> None:
    tenths = numpy.array([0.1], dtype="float32")
    for given in (tenths, pandas.Series(tenths), [tenths[0]], [numpy.longdouble("0.1")]):
        assert echo("[Number]").run(given) == [0.1]


def test_a_time_is_no_number() -> None:
    for time in (numpy.datetime64("2020-01-01", "ns"), numpy.timedelta64(5, "ns")):
        with pytest.raises(houserules.RefusedError):
            echo("Int").run(time)
