#!/usr/bin/env bash
# Installs the package in a fresh environment outside the checkout, and runs its tests and stubtest there. Then it adds
# the agent frameworks, and checks the adapters against them.
set -euo pipefail
source "$(dirname "$0")/../../scripts/tools.sh"

# This package is a workspace of its own. In a shared folder it would overwrite the crate's libsig.rlib, and cargo would
# not notice, because that file's name has no hash.
export CARGO_TARGET_DIR=$CARGO_TARGET_DIR/python CARGO_PROFILE_DEV_DEBUG=false

package=$PWD/bindings/python
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

python3 -m venv environment
environment/bin/pip install --quiet --disable-pip-version-check --no-compile --constraint "$package/../../tests/sdk/requirements.txt" anthropic openai
# The tests need no speed, and an optimised build takes minutes longer.
MATURIN_PEP517_ARGS=--profile=dev environment/bin/pip install --quiet --disable-pip-version-check \
    "$package" pytest==9.2.0 "mypy==$MYPY_VERSION" uv==0.13.15
environment/bin/python -B -m pytest --quiet -p no:cacheprovider "$package/tests"
# The adapters have no stubs to compare, and cannot be imported yet.
printf '%s\n' 'libsig\.(adk|langchain|openai_agents|pydantic_ai).*' >adapters.txt
printf '%s\n' '[mypy]' 'ignore_missing_imports = True' >stubtest.ini
environment/bin/python -m mypy.stubtest --mypy-config-file stubtest.ini --allowlist adapters.txt libsig

# uv installs these hundred packages in seconds.
environment/bin/uv pip install --quiet --python environment --requirements "$package/tests/adapters/requirements.txt"
environment/bin/mypy --strict --package libsig >types.log &
types_job=$!
environment/bin/python -B -m pytest --quiet -p no:cacheprovider "$package/tests/adapters"
wait "$types_job" || fail "mypy, with the frameworks' types: $(<types.log)"
