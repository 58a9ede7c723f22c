# shellcheck shell=bash
# Source this before building the binding against an installation that may have changed.
#
# Go's build cache sees neither the header nor what pkg-config says, but it does see compiler flags. This flag only
# affects relative imports, of which there are none. It is for this package alone, so that all others stay cached.
libsig_key=$({ pkg-config --cflags --libs sig && cat "$(pkg-config --variable=includedir sig)/sig.h"; } | cksum)
export GOFLAGS="${GOFLAGS:-} -gcflags=libsig.example/sig=-D=${libsig_key%% *}"
