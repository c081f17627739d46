"""The Spark example, in local mode."""

import runpy
import sys
from collections.abc import Iterator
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
