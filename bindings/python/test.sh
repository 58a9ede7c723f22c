#!/usr/bin/env bash
# Installs the package in a fresh environment outside the checkout, and runs its tests and stubtest there.
set -euo pipefail
source "$(dirname "$0")/../../scripts/tools.sh"

package=$PWD/bindings/python
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

python3 -m venv environment
# The tests need no speed, and an optimised build takes minutes longer.
MATURIN_PEP517_ARGS=--profile=dev environment/bin/pip install --quiet --disable-pip-version-check \
    "$package" pytest==9.2.0 "mypy==$MYPY_VERSION"
environment/bin/python -B -m pytest --quiet -p no:cacheprovider "$package/tests"
environment/bin/python -m mypy.stubtest libsig
