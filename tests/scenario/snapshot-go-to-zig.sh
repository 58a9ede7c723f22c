#!/bin/sh
# Go saves a context and a guard in the middle of a loop, and a round with a held call. Zig restores them, and each must
# go on where it left off.
# It needs `go` and `zig` on PATH, and libsig on PKG_CONFIG_PATH and LD_LIBRARY_PATH. Arguments go to `zig build`.
set -eu

bindings=$(cd "$(dirname "$0")/../../bindings" && pwd)
snapshot=$(mktemp)
trap 'rm -f "$snapshot"' EXIT

cd "$bindings/go"
go run ./internal/savesnapshot >"$snapshot"
cd "$bindings/zig/tests"
zig build go_snapshot -Dsnapshot="$snapshot" --summary all "$@"
