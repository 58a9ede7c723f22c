#!/usr/bin/env python3
"""Prints the licences of the crates that a package is built from, which must go with its binaries.

Usage: licenses.py MANIFEST RUST_TARGET
"""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

LICENSE_FILES = ("license", "licence", "copying", "copyright", "notice", "unlicense")


def main(manifest: str, target: str) -> None:
    def cargo(*arguments: str) -> str:
        return subprocess.check_output(["cargo", *arguments, "--locked", "--manifest-path", manifest], text=True)

    tree = cargo("tree", "--target", target, "--edges", "normal,no-proc-macro", "--prefix", "none")
    linked = {" ".join(line.split()[:2]) for line in tree.splitlines()}
    packages = json.loads(cargo("metadata", "--format-version", "1", "--filter-platform", target))["packages"]

    print("These binaries hold Rust's standard library (MIT OR Apache-2.0), and the crates below.\n")
    crates_by_text: dict[str, list[str]] = defaultdict(list)
    for package in packages:
        crate = f"{package['name']} v{package['version']}"
        if crate in linked and package["source"]:
            print(f"{crate}: {package['license']}")
            for file in sorted(Path(package["manifest_path"]).parent.iterdir()):
                if file.is_file() and file.name.lower().startswith(LICENSE_FILES):
                    crates_by_text[file.read_text(encoding="utf-8")].append(crate)
    for text, crates in crates_by_text.items():
        print(f"\n==== {', '.join(crates)}\n\n{text}")


if __name__ == "__main__":
    main(*sys.argv[1:])
