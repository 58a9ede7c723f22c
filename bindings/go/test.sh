#!/usr/bin/env bash
# Runs every Go test against an installed libsig: those of the binding, and of each module examples/go-*.
#
#   PKG_CONFIG_PATH=PREFIX/lib/pkgconfig LD_LIBRARY_PATH=PREFIX/lib LIBSIG_SCHEMA=OFF bindings/go/test.sh
set -euo pipefail
: "${LIBSIG_SCHEMA:?say whether the library validates arguments: ON or OFF}"

binding=$(cd "$(dirname "$0")" && pwd)
root=$binding/../..
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

source "$binding/cgo-cache-key.sh"
examples=("$root"/examples/go-*/)

# fails_with TEXT COMMAND...
fails_with() {
    local output
    if output=$("${@:2}" 2>&1) || [[ $output != *"$1"* ]]; then
        printf 'expected a failure with "%s", and got:\n%s\n' "$1" "$output" >&2
        exit 1
    fi
}

echo "== the package, with the race detector and full pointer checks"
cd "$binding"
GOEXPERIMENT=cgocheck2 go test -count=1 -race -timeout=3m .

# This package has no validation, and comparing it with an unoptimised library is slow, so once is enough.
if [[ $LIBSIG_SCHEMA == OFF ]]; then
    echo "== the package guard: with the race detector, and beside the native library"
    # With the same experiment as above, the standard library is not compiled again.
    GOEXPERIMENT=cgocheck2 go test -count=1 -race -timeout=3m ./guard
    go test -count=1 -timeout=10m ./internal/parity
fi

echo "== the code of docs/go.md, as a module that vendors the package"
cd "$scratch"
awk '/^package main$/ { inside = 1 } /^```/ { inside = 0 } inside' "$root/docs/go.md" >main.go
printf 'module consumer\n\ngo 1.22\n' >go.mod
go mod edit -require=libsig.example/sig@v0.0.0 -replace="libsig.example/sig=$binding"
go mod vendor
go build -mod=vendor -o consumer .
./consumer | diff <(awk '/^```/ { inside = ($0 == "```json"); next } inside' "$root/docs/go.md") -

echo "== a build without cgo says what it needs"
fails_with "set CGO_ENABLED=1" env CGO_ENABLED=0 go build .

echo "== a library that is older than the header is refused"
echo 'unsigned sig_abi_version(void) { return 0; }' | "$(go env CC)" -shared -fPIC -x c -o old.so -
fails_with "has ABI version 0" env LD_PRELOAD="$scratch/old.so" ./consumer

for example in "${examples[@]}"; do
    echo "== the example $(basename "$example")"
    (cd "$example" && go test -count=1 -timeout=3m ./...)
done

# The linters read the same source whichever library is installed, so once is enough.
if [[ $LIBSIG_SCHEMA == OFF ]]; then
    echo "== go vet and staticcheck"
    for module in "$binding" "${examples[@]}"; do
        cd "$module"
        packages=$(go list -buildvcs=false ./...)
        mapfile -t written < <(grep --invert-match /guard/internal/core <<<"$packages")
        go vet "${written[@]}"
        staticcheck "${written[@]}"
    done
fi
