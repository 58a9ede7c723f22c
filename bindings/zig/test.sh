#!/bin/sh
# Runs the Zig binding's tests: in Debug against libsig.so, and in ReleaseFast against libsig.a.
# It needs `zig` on PATH, libsig on PKG_CONFIG_PATH and LD_LIBRARY_PATH, and LIBSIG_SCHEMA. Arguments go to `zig build`.
set -eu

case ${LIBSIG_SCHEMA-} in
ON) schema=true ;;
OFF) schema=false ;;
*)
    echo "$0: set LIBSIG_SCHEMA to ON or OFF, as libsig was built" >&2
    exit 2
    ;;
esac

cd "$(dirname "$0")/tests"
zig build suite other_release -Dschema=$schema --summary all "$@"
zig build suite -Dschema=$schema -Doptimize=ReleaseFast -Dstatic --summary all "$@"
