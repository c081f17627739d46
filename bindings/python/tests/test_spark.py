"""The Spark example, in local mode."""

import runpy
import sys
from pathlib import Path

import pytest
from pyspark.sql import SparkSession

import houserules

BINDING = Path(__file__).resolve().parents[1]
RULES = BINDING.parents[1] / "rules"


def test_a_data_frame_is_scored(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    score = runpy.run_path(str(BINDING / "examples/spark_scores.py"))["score"]
    builder = SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false")
    with builder.getOrCreate() as spark:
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
