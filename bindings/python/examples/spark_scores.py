"""Scores a Spark DataFrame with a script. A bad row gets an error, and stops no other.

From the repository's root, with `houserules` and `pyspark` installed:

    python bindings/python/examples/spark_scores.py

On a cluster each worker needs `houserules` too. The rules travel to it inside the function.
"""

from typing import Any

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql

import houserules


def score(frame: DataFrame, rules: houserules.Rules, result_type: str = "long") -> DataFrame:
    """Adds `result` and `error` columns. The inputs come from the columns of their names.

    For a script with chance, a `seed` column gives each row its own draws, wherever it runs.
    """
    names = [declared.name for declared in rules.inputs if declared.name in frame.columns]

    def run(seed: int, *values: object) -> tuple[Any, str | None]:
        inputs: dict[str, Any] = dict(zip(names, values, strict=True))
        try:
            return rules.run(**inputs, seed=seed), None
        except houserules.Error as error:
            return None, f"{error.code}: {error.message}"

    scorer = sql.udf(run, f"struct<result: {result_type}, error: string>")
    seed = sql.col("seed") if "seed" in frame.columns else sql.lit(0)
    return (
        frame.withColumn("outcome", scorer(seed, *names)).select("*", "outcome.*").drop("outcome")
    )


def main() -> None:
    spark = SparkSession.builder.getOrCreate()
    games = [("Ara", "1D2S#10S"), ("Bo", "1S*2T*3S"), ("Cy", "11S2D3T")]
    frame = spark.createDataFrame(games, ["player", "throws"])
    score(frame, houserules.load("rules/dart.rules")).show(truncate=False)
    spark.stop()


if __name__ == "__main__":
    main()
