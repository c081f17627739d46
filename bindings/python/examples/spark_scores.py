"""Scores a Spark DataFrame with a script. A bad row gets an error, and stops no other.

From the repository's root, with `houserules` and `pyspark` 4.0 or later installed:

    python bindings/python/examples/spark_scores.py

On a cluster each worker needs `houserules` too. The rules travel to it inside the function.
"""

import warnings
from decimal import MAX_PREC, ROUND_HALF_UP, Context, Decimal
from typing import Any

from pyspark.sql import DataFrame, SparkSession, types
from pyspark.sql import functions as sql

import houserules

ADDED = ("result", "error")
BITS = {"byte": 8, "short": 16, "integer": 32, "long": 64}
# From here on, the nearest 32-bit float is infinite.
FLOAT_OVERFLOW = 2.0**128 - 2.0**103
# Spark rounds a decimal's halves away from zero, and keeps more digits than Python does by default.
AS_SPARK = Context(prec=MAX_PREC, rounding=ROUND_HALF_UP)


def score(frame: DataFrame, rules: houserules.Rules, result_type: str = "long") -> DataFrame:
    """Adds `result` and `error` columns. The inputs come from the columns of their names.

    For a script with chance, a `seed` column gives each row its own draws, wherever it runs.
    A column that is already called `result` or `error` becomes `input_result` or `input_error`.
    """
    names = [declared.name for declared in rules.inputs]
    places = [place(name, frame.columns) for name in ("seed", *names)]
    if names and all(at is None for at in places[1:]):
        warnings.warn(f"no column names an input of {rules!r}", houserules.InputWarning, 2)
    wanted = types.DataType.fromDDL(result_type)

    def run(seed: Any, *values: object) -> tuple[Any, str | None]:
        if isinstance(seed, int):
            # Spark has no unsigned numbers, and half of its hashes are negative.
            seed %= 2**64
        elif "seed" in names:
            seed = None
        try:
            return fitted(rules.run(*values, seed=seed), wanted), None
        except houserules.Error as error:
            return None, f"{error.code}: {error.message}"
        except ValueError as misfit:
            return None, f"result-type: {misfit}"

    outcome = types.StructType().add("result", wanted).add("error", types.StringType())
    scorer = sql.udf(run, outcome, useArrow=False)
    # Under numbers, no name of the user's can clash with ours or need quoting.
    numbered = frame.toDF(*(f"_{at}" for at in range(len(frame.columns))))
    given = [sql.lit(None) if at is None else sql.col(f"_{at}") for at in places]
    kept = [
        sql.col(f"_{at}").alias(f"input_{name}" if name.lower() in ADDED else name)
        for at, name in enumerate(frame.columns)
    ]
    return numbered.withColumn("outcome", scorer(*given)).select(*kept, "outcome.*")


def place(name: str, columns: list[str]) -> int | None:
    """Which column has this name, in any letter case as Spark reads it."""
    found = [at for at, column in enumerate(columns) if column == name]
    found = found or [at for at, column in enumerate(columns) if column.lower() == name.lower()]
    if len(found) > 1:
        raise ValueError(f"more than one column is called `{name}`")
    return found[0] if found else None


def fitted(value: Any, wanted: types.DataType) -> Any:
    """The value as Spark needs it for a type. Spark would turn any other into null, silently."""
    match value, wanted:
        case (None, _) | (bool(), types.BooleanType()) | (str(), types.StringType()):
            return value
        case bool(), _:
            pass
        case int(), types.IntegralType():
            half = 2 ** (BITS[wanted.typeName()] - 1)
            if -half <= value < half:
                return value
        case int() | float(), types.DoubleType():
            return float(value)
        case int() | float(), types.FloatType() if abs(value) < FLOAT_OVERFLOW:
            return float(value)
        case int() | float(), types.DecimalType(precision=precision, scale=scale):
            rounded = AS_SPARK.quantize(Decimal(str(value)), Decimal(f"1e{-scale}"))
            if rounded.copy_abs() < 10 ** (precision - scale):
                return rounded
        case list(), types.ArrayType(elementType=item_type):
            return [fitted(item, item_type) for item in value]
        case dict(), types.MapType(keyType=key_type, valueType=item_type):
            return {fitted(key, key_type): fitted(item, item_type) for key, item in value.items()}
        case dict(), types.StructType(fields=fields) if all(one.name in value for one in fields):
            return tuple(fitted(value[one.name], one.dataType) for one in fields)
    raise ValueError(f"{value!r} does not fit `{wanted.simpleString()}`")


def main() -> None:
    spark = SparkSession.builder.getOrCreate()
    games = [("Ara", "1D2S#10S"), ("Bo", "1S*2T*3S"), ("Cy", "11S2D3T")]
    frame = spark.createDataFrame(games, ["player", "throws"])
    score(frame, houserules.load("rules/dart.rules")).show(truncate=False)
    spark.stop()


if __name__ == "__main__":
    main()
