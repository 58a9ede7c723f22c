# shellcheck shell=bash
# The platforms of a release, and how to compile for each of them on Linux. Source it after scripts/tools.sh.
# shellcheck disable=SC2034 # The scripts that source this file read its variables.

declare -rA RUST_TARGETS=(
    [linux-x86_64]=x86_64-unknown-linux-gnu
    [linux-aarch64]=aarch64-unknown-linux-gnu
    [macos-aarch64]=aarch64-apple-darwin
    [macos-x86_64]=x86_64-apple-darwin
    [windows-x86_64]=x86_64-pc-windows-gnu
)
declare -rA WHEEL_TAGS=(
    [linux-x86_64]=manylinux_2_17_x86_64
    [linux-aarch64]=manylinux_2_17_aarch64
    [macos-aarch64]=macosx_11_0_arm64
    [macos-x86_64]=macosx_11_0_x86_64
    [windows-x86_64]=win_amd64
)
readonly OLDEST_GLIBC=2.17 OLDEST_MACOS=11.0
VERSION=$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml)
readonly VERSION

# choose_platforms [PLATFORM...] sets `platforms` to those that are named, or else to all.
choose_platforms() {
    local all platform
    mapfile -t all < <(printf '%s\n' "${!RUST_TARGETS[@]}" | sort)
    for platform; do
        [[ -v RUST_TARGETS[$platform] ]] || fail "there is no platform '$platform'. The platforms are: ${all[*]}"
    done
    [[ $(uname -sm) == "Linux x86_64" ]] || fail "this script runs on Linux on x86-64, and compiles for the others there."
    (($#)) || set -- "${all[@]}"
    platforms=("$@")
}

# write_program FILE SHELL_COMMAND
write_program() {
    install -D /dev/stdin "$1" <<<$'#!/bin/sh\n'"$2"
}

# c_compiler PLATFORM prints the path of a C compiler, which Rust links with too. Zig brings an old glibc's symbols and
# stubs of macOS's libraries, so that no SDK is needed; cargo-zigbuild drops the options that Zig does not know.
c_compiler() {
    local architecture=${1#*-} zig_target wrapper=$TOOLS/compilers/$1-cc
    case $1 in
    windows-*)
        need mingw >&2
        command -v x86_64-w64-mingw32-gcc
        return
        ;;
    linux-*) zig_target=$architecture-linux-gnu.$OLDEST_GLIBC ;;
    macos-*) zig_target=$architecture-macos.$OLDEST_MACOS-none ;;
    esac
    need zig cargo-zigbuild >&2
    write_program "$wrapper" "exec cargo-zigbuild zig cc -- -target $zig_target \"\$@\""
    echo "$wrapper"
}

# cross_cmake PLATFORM OPTION... configures a CMake project for a platform.
cross_cmake() {
    local architecture=${1#*-} compiler options
    need cmake make
    compiler=$(c_compiler "$1")
    case $1 in
    linux-*)
        need "$architecture-linux-gnu-ld"
        # Zig links an unwinder only when it is asked to.
        options=(-DCMAKE_SYSTEM_NAME=Linux -DCMAKE_C_STANDARD_LIBRARIES=-lunwind -DLIBSIG_GNU_LD="$architecture-linux-gnu-ld"
            -DCMAKE_{NM="$architecture-linux-gnu-nm",OBJCOPY="$architecture-linux-gnu-objcopy"}
            -DCMAKE_STRIP="$architecture-linux-gnu-strip")
        ;;
    macos-*)
        options=(-DCMAKE_SYSTEM_NAME=Darwin -DCMAKE_OSX_DEPLOYMENT_TARGET="$OLDEST_MACOS")
        # CMake uses rpaths only if macOS's program sw_vers says that the system is new enough.
        write_program "$TOOLS/compilers/sw_vers" "echo $OLDEST_MACOS"
        local PATH=$TOOLS/compilers:$PATH
        ;;
    windows-*) options=(-DCMAKE_SYSTEM_NAME=Windows) ;;
    esac
    cmake --no-warn-unused-cli -DCMAKE_TARGET_MESSAGES=OFF -DCMAKE_C_COMPILER="$compiler" \
        -DCMAKE_SYSTEM_PROCESSOR="$architecture" "${options[@]}" "${@:2}"
}
