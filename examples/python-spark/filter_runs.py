"""Drops the conversations that loop from a Parquet file, on Spark.

Usage: filter_runs.py SOURCE DESTINATION

SOURCE has a column `messages`: JSON text, or a list of structs. The totals are printed as JSON.
"""

import json
import sys

import libsig
from pyspark.sql import DataFrame, SparkSession, functions

COUNTS = ("calls", "results", "rounds", "duplicates", "loops", "warned", "refused")


def count(messages: object) -> dict[str, int | str]:
    try:
        found = libsig.audit(messages)
    except ValueError as error:
        # One damaged row must not end the job.
        return {"error": str(error)}
    return {name: getattr(found, name) for name in COUNTS}


def with_audit(conversations: DataFrame) -> DataFrame:
    """Adds the column `audit`, which has each conversation's counts, or an error."""
    schema = ", ".join(f"{name} long" for name in COUNTS) + ", error string"
    return conversations.withColumn("audit", functions.udf(count, schema)("messages"))


def totals(audited: DataFrame) -> dict[str, int]:
    sums = [functions.sum(f"audit.{name}").alias(name) for name in COUNTS]
    [row] = audited.agg(*sums, functions.count("audit.error").alias("errors")).collect()
    return dict(row.asDict())


def main(source: str, destination: str) -> None:
    spark = SparkSession.builder.appName("filter_runs").getOrCreate()
    audited = with_audit(spark.read.parquet(source)).cache()
    audited.where("audit.refused = 0").drop("audit").write.parquet(destination)
    print(json.dumps(totals(audited)))


if __name__ == "__main__":
    main(*sys.argv[1:])
