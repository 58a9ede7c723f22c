"""Times libsig's signatures beside the usual ways, on the calls of a folder of traces. It needs orjson and xxhash."""

import argparse
import json
import math
import time
import tracemalloc
from collections.abc import Callable
from hashlib import md5
from pathlib import Path

from orjson import OPT_SORT_KEYS, dumps
from xxhash import xxh3_64_intdigest

from libsig import ToolCall, ToolCallSignatureManager, compute_signature, deduplicate_tool_calls

PASSES = 15


def read_calls(corpus: Path) -> list[tuple[str, str]]:
    """The tool and the argument text of each call whose arguments are a JSON object."""
    calls = []
    for trace in sorted(corpus.rglob("*.jsonl")):
        for line in map(json.loads, trace.read_bytes().splitlines()):
            try:
                is_object = isinstance(json.loads(line.get("args", "")), dict)
            except ValueError:
                is_object = False
            if is_object:
                calls.append((line["tool"], line["args"]))
    return calls


def race(ways: dict[str, Callable[[], object]], calls: int, rivals: int) -> None:
    """The ways take turns, and each counts at its best CPU time. The first few are the rivals to beat."""
    best = dict.fromkeys(ways, math.inf)
    for _ in range(PASSES):
        for name, way in ways.items():
            start = time.process_time()
            way()
            best[name] = min(best[name], time.process_time() - start)
    to_beat = list(best)[:rivals]
    print(f"{'':32}ns a call" + "".join(f"{'against ' + rival:>40}" for rival in to_beat))
    for name, seconds in best.items():
        ratios = "".join(f"{best[rival] / seconds:26.2f} times as fast" for rival in to_beat)
        print(f"{name:32}{seconds * 1e9 / calls:9.0f}{ratios}")
    print()


def usual_dedup(calls: list[ToolCall]) -> list[ToolCall]:
    firsts: dict[str, ToolCall] = {}
    for call in calls:
        text = f"{call.name}:{json.dumps(call.arguments, sort_keys=True)}"
        firsts.setdefault(md5(text.encode()).hexdigest(), call)
    return list(firsts.values())


def bytes_held(make: Callable[[], object]) -> int:
    tracemalloc.start()
    kept = make()
    size, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    del kept
    return size


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    texts = read_calls(parser.parse_args().corpus)
    dicts = [(name, json.loads(text)) for name, text in texts]
    names, arguments = [name for name, _ in dicts], [value for _, value in dicts]
    calls, manager = [ToolCall(name, value) for name, value in dicts], ToolCallSignatureManager()
    print(f"{len(calls)} calls\n")

    def usual() -> list[str]:
        return [md5(f"{name}:{json.dumps(value, sort_keys=True)}".encode()).hexdigest() for name, value in dicts]

    def fastest_other() -> list[int]:
        return [xxh3_64_intdigest(name.encode() + dumps(value, option=OPT_SORT_KEYS)) for name, value in dicts]

    def batch() -> list[int]:
        return manager.compute_batch_signatures(names, arguments)

    ways: dict[str, Callable[[], object]] = {
        "json.dumps and MD5": usual,
        "orjson and xxh3": fastest_other,
        "compute_signature, from dicts": lambda: [compute_signature(name, value) for name, value in dicts],
        "compute_signature, from text": lambda: [compute_signature(name, text) for name, text in texts],
        "compute_batch_signatures": batch,
    }
    race(ways, len(calls), rivals=2)
    ways = {
        "dedup with json.dumps and MD5": lambda: usual_dedup(calls),
        "deduplicate_tool_calls": lambda: deduplicate_tool_calls(calls),
    }
    race(ways, len(calls), rivals=1)
    for name, make in (("MD5 in hex", usual), ("libsig", batch)):
        print(f"{name:32}{bytes_held(make) / len(calls):9.0f} bytes a signature")


if __name__ == "__main__":
    main()
