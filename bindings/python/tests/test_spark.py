"""The Spark example, in local mode."""

import runpy
import sys
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

import pytest
from pyspark.sql import SparkSession

import houserules

BINDING = Path(__file__).resolve().parents[1]
RULES = BINDING.parents[1] / "rules"
score = runpy.run_path(str(BINDING / "examples/spark_scores.py"))["score"]


@pytest.fixture(scope="module")
def spark() -> Iterator[SparkSession]:
    builder = SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        with builder.getOrCreate() as session:
            yield session


def test_a_data_frame_is_scored(spark: SparkSession) -> None:
    games = spark.createDataFrame([("1D2S#10S",), ("11S2D3T",), (None,)], ["throws"])
    good, bad, missing = score(games, houserules.load(RULES / "dart.rules")).collect()
    assert (good.result, good.error) == (9, None)
    assert bad.result is None and "0..10" in bad.error
    assert missing.result is None and missing.error

    duel = houserules.load(RULES / "duel.rules")
    fighters = [(6, "Ara", 400), (6, "Bo", 400)]
    schema = "seed long, fighters array<struct<attack: long, name: string, max_hp: long>>"
    fights = spark.createDataFrame([(seed, fighters) for seed in range(6)], schema)
    for row in score(fights, duel, "struct<winner: string, ticks: long>").collect():
        expected = duel.run([("Ara", 400, 6), ("Bo", 400, 6)], seed=row.seed)
        assert row.result.asDict() == expected


def test_every_row_has_a_result_or_an_error(spark: SparkSession) -> None:
    half = houserules.compile("input n: Int = 0\nresult n / 2")
    columns = ["N", "outcome", "result", "seed", "a.b"]
    frame = spark.createDataFrame([(3, "win", 1, 1, 0), (4, "loss", 0, -5, 0)], columns)
    assert [row.asDict() for row in score(frame, half, "double").drop("a.b", "seed").collect()] == [
        {"N": 3, "outcome": "win", "input_result": 1, "result": 1.5, "error": None},
        {"N": 4, "outcome": "loss", "input_result": 0, "result": 2.0, "error": None},
    ]
    fraction, whole = score(frame, half).collect()
    assert (fraction.error, whole.result) == ("result-type: 1.5 does not fit `bigint`", 2)
    seeded = houserules.compile("input bonus: Int = 1\ninput seed: Int\nresult seed + bonus")
    assert [row.result for row in score(frame, seeded).collect()] == [2, -4]


@pytest.mark.parametrize(
    ("result_type", "fits", "stored", "too_large"),
    [
        ("decimal(2,1)", 9.85, Decimal("9.9"), 9.95),
        ("decimal(2,1)", -0.25, Decimal("-0.3"), -9.95),
        ("decimal(38,2)", 1e35, Decimal("1e35"), 1e300),
        ("float", 3.4028235e38, 3.4028234663852886e38, 1e39),
    ],
)
def test_a_number_too_large_for_its_column_is_an_error(
    spark: SparkSession, result_type: str, fits: float, stored: object, too_large: float
) -> None:
    same = houserules.compile("input x: Number\nresult x")
    frame = spark.createDataFrame([(fits,), (too_large,)], ["x"])
    good, bad = score(frame, same, result_type).collect()
    assert (good.result, good.error) == (stored, None)
    assert bad.result is None and bad.error.endswith(f"does not fit `{result_type}`")
