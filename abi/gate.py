"""Fails when a header would break a program that was built with the baseline's header. Additions pass."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

import facts
from facts import Facts

PREAMBLE = """\
# The ABI that every later release must serve, on 64-bit Linux. `scripts/abi update` writes this file.
# A struct's number is its size, and a field's is its offset.
"""


def breaks(old: Facts, new: Facts) -> Iterator[str]:
    for subject, was in old.items():
        if subject not in new:
            yield f"{subject} was removed"
        elif new[subject] != was and not may_become(subject, was, new[subject]):
            yield f"{subject} changed from `{was}` to `{new[subject]}`"

    for subject in new:
        kind, _, name = subject.partition(" ")
        struct = old.get(f"struct {name.partition('.')[0]}")
        if kind == "field" and struct and subject not in old:
            if struct.endswith("frozen"):
                yield f"{subject} was added to a struct without struct_size"
            elif number(new[subject]) < number(struct):
                yield f"{subject} lies within the old struct, where old programs leave anything"


def may_become(subject: str, was: str, now: str) -> bool:
    may_rise = subject == "constant LIBSIG_ABI_VERSION" or (was.endswith(": growing") and now.endswith(": growing"))
    return may_rise and number(now) > number(was)


def number(value: str) -> int:
    return int(value.partition(":")[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["check", "record"])
    parser.add_argument("header", type=Path)
    parser.add_argument("baseline", type=Path)
    options = parser.parse_args()

    new = facts.read(options.header)
    if options.action == "record":
        options.baseline.write_text(PREAMBLE + "".join(f"{subject} = {value}\n" for subject, value in new.items()))
        print(f"Wrote {len(new)} facts to {options.baseline}.")
        return

    old = facts.parse(options.baseline.read_text())
    if not old:
        sys.exit(f"{options.baseline} holds no facts.")
    if found := list(breaks(old, new)):
        sys.exit("\n  ".join([f"{options.header} breaks the ABI of {options.baseline}:", *found]))
    print(f"The ABI holds: {len(old)} facts kept, {len(new) - len(old)} added.")


if __name__ == "__main__":
    main()
