#!/usr/bin/env python3
"""Prints the tables of docs/guard-accuracy.md: each rule's margin on passed runs, and the figures on held-out sources.

Each corpus is a folder of traces with an index.tsv that gives their outcomes.
"""

import argparse
import csv
import json
import subprocess
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

# The rules that can act on traces without effects, times or compactions, with their lowest and their default block.
RULES: dict[str, tuple[int, int | None]] = {
    "repeat": (2, 3),
    "no_progress": (1, 6),
    "recurring": (2, 11),
    "unchanged_failure": (2, None),
    "same_answer": (2, 4),
    "similar_failure": (2, 20),
    "only_failures": (2, 7),
    "reread": (1, 10),
    "same_content": (1, 6),
    "counting": (1, 8),
    "echo": (1, 10),
    "empty_searches": (1, None),
    "busy_wait": (1, 200),
}
HIGHEST_TRIED = 20


class Run(NamedTuple):
    file: Path
    outcome: str

    @property
    def source(self) -> str:
        return self.file.parent.name


class Verdict(NamedTuple):
    action: str
    times: int


class Corpus:
    def __init__(self, sig: str, folders: list[Path]) -> None:
        self.sig = sig
        self.runs: list[Run] = []
        for folder in folders:
            with open(folder / "index.tsv", newline="") as index:
                rows = csv.DictReader(index, delimiter="\t")
                self.runs += [Run(folder / row["file"], row["outcome"]) for row in rows]
        self.runs = [run for run in self.runs if run.outcome in ("passed", "runaway")]

    def verdicts(self, flags: Iterable[str]) -> dict[Run, list[Verdict]]:
        by_file = {str(run.file): run for run in self.runs}
        done = subprocess.run([self.sig, "audit", "--json", *flags, *by_file], capture_output=True, check=False)
        if done.returncode > 1:
            raise SystemExit(done.stderr.decode())
        reports = map(json.loads, done.stdout.splitlines())
        return {by_file[it["file"]]: [Verdict(v["action"], v["count"]) for v in it["verdicts"]] for it in reports}

    def refused(self, flags: Iterable[str]) -> set[Run]:
        return {run for run, verdicts in self.verdicts(flags).items() if any(it.action != "warn" for it in verdicts)}


def off(rules: Iterable[str]) -> list[str]:
    return [flag for rule in rules for flag in (f"--warn={rule}=off", f"--block={rule}=off")]


def alone(rule: str) -> list[str]:
    return off(other for other in RULES if other != rule)


def count(runs: Iterable[Run], outcome: str, source: str | None = None) -> int:
    return sum(run.outcome == outcome and source in (None, run.source) for run in runs)


@cache
def harmed_by(corpus: Corpus, rule: str) -> dict[Run, int]:
    """For each passed run that the rule alone can harm, the highest threshold at which it does."""
    highest = {}
    for threshold in range(RULES[rule][0], HIGHEST_TRIED + 1):
        harmed = [
            run for run in corpus.refused([*alone(rule), f"--block={rule}={threshold}"]) if run.outcome == "passed"
        ]
        if not harmed:
            break
        highest.update(dict.fromkeys(harmed, threshold))
    return highest


def print_margins(corpus: Corpus, caught: int) -> None:
    print("| rule | catches alone | lost without it | blocks at | would harm at | highest count | passed runs warned |")
    for rule, (least, default) in RULES.items():
        by_itself = corpus.verdicts(alone(rule))
        refused = [run for run, verdicts in by_itself.items() if any(it.action != "warn" for it in verdicts)]
        counted = corpus.verdicts([*alone(rule), f"--warn={rule}={least}", f"--block={rule}=off"])
        counts = [it.times for run, verdicts in counted.items() if run.outcome == "passed" for it in verdicts]
        cells = [
            f"`{rule}`",
            count(refused, "runaway"),
            caught - count(corpus.refused(off([rule])), "runaway"),
            default or "off",
            max(harmed_by(corpus, rule).values(), default="never"),
            max(counts, default=f"under {least}"),
            count((run for run, verdicts in by_itself.items() if verdicts), "passed"),
        ]
        print("| " + " | ".join(map(str, cells)) + " |")


def print_held_out(corpus: Corpus, by_default: set[Run], tuned: list[str]) -> None:
    """Sets the `tuned` rules as tightly as the other sources allow, and tries that on the source that was left out."""
    print("| left out | thresholds from the others | harmed | caught | harmed by default | caught by default |")
    for source in sorted({run.source for run in corpus.runs}):
        thresholds = {}
        for rule in tuned:
            harmful = [threshold for run, threshold in harmed_by(corpus, rule).items() if run.source != source]
            thresholds[rule] = max(harmful, default=RULES[rule][0] - 1) + 1
        held_out = corpus.refused(f"--block={rule}={threshold}" for rule, threshold in thresholds.items())
        figures = [
            f"{count(refused, outcome, source)} of {count(corpus.runs, outcome, source)}"
            for refused in (held_out, by_default)
            for outcome in ("passed", "runaway")
        ]
        print("| " + " | ".join([source, ", ".join(map(str, thresholds.values())), *figures]) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sig", required=True, help="the sig executable")
    parser.add_argument("--tuned", nargs="+", default=["only_failures", "counting"], choices=list(RULES))
    parser.add_argument("corpora", nargs="+", type=Path)
    options = parser.parse_args()
    corpus = Corpus(options.sig, options.corpora)
    by_default = corpus.refused([])
    print_margins(corpus, count(by_default, "runaway"))
    print()
    print_held_out(corpus, by_default, options.tuned)


if __name__ == "__main__":
    main()
