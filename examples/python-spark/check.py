"""Checks that filter_runs.py agrees with `sig audit` on a folder of traces, and measures `libsig.audit`.

Usage: check.py CORPUS SCRATCH
"""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import filter_runs
import libsig
import psutil
import pyarrow
import pyarrow.parquet
from pyspark.sql import SparkSession

# Spark takes seconds to start a job, so the job that is timed reads the corpus this many times.
COPIES = 10


def expect(what: str, found: object, expected: object) -> None:
    if found != expected:
        sys.exit(f"error: {what}: expected {expected}, and found {found}")
    print(f"{what}: as `sig audit` says")


def sum_of(runs: Iterable[dict[str, Any]]) -> dict[str, int]:
    runs = list(runs)
    return {name: sum(run[name] for run in runs) for name in filter_runs.COUNTS}


def run_sig_audit(traces: list[Path]) -> list[dict[str, Any]]:
    done = subprocess.run(["sig", "audit", "--json", *traces], stdout=subprocess.PIPE, check=False)
    if done.returncode not in (0, 1):
        sys.exit("error: sig audit failed")
    return [json.loads(line) for line in done.stdout.splitlines()]


def report(way: str, calls: int, work: Callable[[], float], repeats: int) -> None:
    """`work` returns the CPU seconds that it took."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        times.append((work(), time.perf_counter() - start))
    cpu, wall = map(min, zip(*times))
    print(f"{way:<24} {calls / cpu:>9,.0f} calls a second of CPU, {calls / wall:>9,.0f} by the clock")


def time_python(conversations: Sequence[object]) -> float:
    start = time.process_time()
    for conversation in conversations:
        libsig.audit(conversation)
    return time.process_time() - start


def time_spark(spark: SparkSession, source: Path) -> float:
    """The CPU time of a whole job: that of the JVM and of its Python workers."""

    def used() -> float:
        return float(sum(sum(it.cpu_times()[:4]) for it in psutil.Process().children(recursive=True)))

    start = used()
    filter_runs.totals(filter_runs.with_audit(spark.read.parquet(*[str(source)] * COPIES)))
    return used() - start


def main(corpus: Path, scratch: Path) -> None:
    traces = sorted(corpus.rglob("*.jsonl"))
    if not traces:
        sys.exit(f"error: {corpus} holds no trace")
    runs = run_sig_audit(traces)
    expected = sum_of(runs)
    print(expected)

    names, texts = [str(path) for path in traces], [path.read_text(encoding="utf-8") for path in traces]
    data = [[json.loads(line) for line in text.split("\n") if line.strip()] for text in texts]
    columns = {"text": pyarrow.array(texts), "structs": pyarrow.array(data)}

    spark = SparkSession.builder.master("local[1]").getOrCreate()
    for form, column in columns.items():
        source, kept = scratch / f"{form}.parquet", scratch / f"{form}-kept"
        pyarrow.parquet.write_table(pyarrow.table({"file": names, "messages": column}), source)
        audited = filter_runs.with_audit(spark.read.parquet(str(source)))
        expect(f"Spark's totals, from {form}", filter_runs.totals(audited), expected | {"errors": 0})

    # This is the example as a user starts it.
    subprocess.run([sys.executable, filter_runs.__file__, source, kept], check=True)
    kept_names = pyarrow.parquet.read_table(kept, columns=["file"])["file"].to_pylist()
    expect("The runs that were kept", set(kept_names), {run["file"] for run in runs if not run["refused"]})

    frame = pyarrow.parquet.read_table(source).to_pandas()
    found = sum_of(vars(libsig.audit(messages)) for messages in frame["messages"])
    expect("The totals from pandas", found, expected)

    calls = expected["calls"]
    report("Python, from text", calls, lambda: time_python(texts), repeats=3)
    report("Python, from dicts", calls, lambda: time_python(data), repeats=3)
    report("Spark, from text", calls * COPIES, lambda: time_spark(spark, scratch / "text.parquet"), repeats=1)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
