# shellcheck shell=bash
# What the scripts share. Sourcing it moves to the project's root, and gives `need`, which gets the tools that are missing:
# Debian's through apt, and the rest into .tools/.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

readonly GO_VERSION=1.26.8 ZIG_VERSION=0.16.0 STATICCHECK_VERSION=v0.8.2
readonly MYPY_VERSION=2.5.0 PYCPARSER_VERSION=3.12 RUFF_VERSION=0.17.5
readonly MATURIN_VERSION=1.17.1 ZIGBUILD_VERSION=0.24.1
readonly TOOLS=$PWD/.tools

export PATH=$TOOLS/bin:$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}
# Zig compiles its C translator on first use. Optimising the translator takes a minute, and would save a second.
export ZIG_DEBUG_CMD=1

say() {
    printf '\n== %s\n' "$*" >&2
}

fail() {
    printf 'error: %s\n' "$*" >&2
    exit 1
}

# step NAME COMMAND... runs a command under a heading, and says how long it took. .ci/run collects these lines.
step() {
    say "$1"
    local TIMEFORMAT="%0R %0U %0S" times wall user system
    times=$(mktemp)
    # The subshell keeps the CPU time of background jobs out of the figures.
    ({ time "${@:2}" 2>&3 3>&-; } 3>&2 2>"$times")
    read -r wall user system <"$times"
    rm "$times"
    printf '%4d s, %4d s of CPU: %s\n' "$wall" $((user + system)) "$1" | tee --append "${LIBSIG_STEP_TIMES:-/dev/null}" >&2
}

on_path() {
    command -v "$1" >/dev/null
}

# need TOOL...
need() {
    on_path cargo || fail "Rust is needed, and cargo is not on PATH."
    on_path cc || fail "a C compiler is needed, and cc is not on PATH."

    local tool packages=() others=()
    for tool; do
        if have "$tool"; then
            continue
        elif [[ -v DEBIAN_PACKAGES[$tool] ]]; then
            packages+=("${DEBIAN_PACKAGES[$tool]}")
        else
            others+=("$tool")
        fi
    done
    if ((${#packages[@]})); then
        apt_install "${packages[@]}"
    fi
    for tool in "${others[@]}"; do
        mkdir -p "$TOOLS"
        # Another script may be getting the same tool.
        (
            flock 9
            have "$tool" || "get_$tool"
        ) 9>"$TOOLS/$tool.lock"
    done
    hash -r
    for tool; do
        have "$tool" || fail "$tool was installed, but does not work."
    done
}

declare -rA DEBIAN_PACKAGES=(
    [c++]=g++ [cjson]=libcjson-dev [cmake]=cmake [git]=git [libclang]=libclang-dev [make]=make [pkg-config]=pkg-config
    [shellcheck]=shellcheck [valgrind]=valgrind [venv]=python3-venv [xz]=xz-utils [chromium]=chromium [zip]=zip
    [llvm-objdump]=llvm [unzip]=unzip [mingw]=gcc-mingw-w64-x86-64 [wine]=wine [qemu-aarch64]=qemu-user
    [aarch64-linux-gnu-ld]=binutils-aarch64-linux-gnu [aarch64-linux-gnu-gcc]=gcc-aarch64-linux-gnu
    [aarch64-libc]=libc6-dev-arm64-cross [patchelf]=patchelf
)

have() {
    case $1 in
    aarch64-libc) [[ -e /usr/aarch64-linux-gnu/lib/libc.so ]] ;;
    cargo-fuzz) cargo fuzz --version ;;
    cargo-zigbuild) [[ $(cargo-zigbuild --version) == "cargo-zigbuild $ZIGBUILD_VERSION" ]] ;;
    cjson) cc -E -include cjson/cJSON.h - </dev/null ;;
    clippy) cargo clippy --version ;;
    go) printf 'go%s\n' "${GO_VERSION%.*}" "$(GOTOOLCHAIN=local go env GOVERSION | sed s/^go//)" | sort --version-sort --check ;;
    js-tools) cmp bindings/js/{,node_modules/installed-}package-lock.json ;;
    libclang) [[ -d ${LIBCLANG_PATH:-} ]] || compgen -G '/usr/lib/llvm-*/lib/libclang.so' || compgen -G '/usr/lib*/libclang.so' ;;
    maturin) [[ $(maturin --version) == "maturin $MATURIN_VERSION" ]] ;;
    mingw) on_path x86_64-w64-mingw32-gcc ;;
    mypy) [[ $("$TOOLS/bin/mypy" --version) == "mypy $MYPY_VERSION "* ]] ;;
    node) on_path npm && node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' ;;
    pycparser) [[ $("$TOOLS/python/bin/pip" freeze) == *"pycparser==$PYCPARSER_VERSION"* ]] ;;
    ruff) [[ $("$TOOLS/bin/ruff" --version) == "ruff $RUFF_VERSION" ]] ;;
    rust-src) [[ -d $(rustc --print sysroot)/lib/rustlib/src/rust/library ]] ;;
    rustfmt) cargo fmt --version ;;
    staticcheck) [[ $(staticcheck -version) == *"${STATICCHECK_VERSION#v})" ]] ;;
    venv) python3 -c 'import ensurepip, venv' ;;
    zig) [[ $(zig version) == "$ZIG_VERSION" ]] ;;
    *) on_path "$1" ;;
    esac &>/dev/null
}

apt_install() {
    on_path apt-get || fail "these are missing, by their Debian names: $*. Install them, and run this again."
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    if ((EUID != 0)); then
        on_path sudo || fail "packages are missing, and there is no sudo. As root, run: apt-get install $*"
        apt=(sudo "${apt[@]}")
    fi
    say "Installing with apt: $*"
    # One unreachable source fails the update, though the packages may well come from another.
    "${apt[@]}" update || true
    "${apt[@]}" install -y --no-install-recommends "$@" >/dev/null ||
        fail "apt could not install them. As root, run: apt-get install $*"
}

pip_install() {
    if [[ ! -x $TOOLS/python/bin/pip ]]; then
        need venv
        python3 -m venv --clear "$TOOLS/python"
    fi
    say "Installing into .tools/ with pip: $*"
    "$TOOLS/python/bin/pip" install --quiet --no-compile --disable-pip-version-check "$@"
}

put_on_path() {
    mkdir -p "$TOOLS/bin"
    ln --symbolic --relative --force --target-directory "$TOOLS/bin" "$@"
    hash -r
}

# TypeScript, Biome, and the SDK that the JavaScript adapter is checked against.
get_js-tools() {
    need node
    say "Installing into bindings/js/node_modules/ with npm: the package's development tools"
    npm ci --prefix bindings/js --ignore-scripts --no-audit --no-fund --loglevel=error
    cp bindings/js/{,node_modules/installed-}package-lock.json
}

get_cargo-zigbuild() {
    pip_install --no-deps "cargo-zigbuild==$ZIGBUILD_VERSION"
    put_on_path "$TOOLS/python/bin/cargo-zigbuild"
}

get_maturin() {
    pip_install "maturin==$MATURIN_VERSION"
    put_on_path "$TOOLS/python/bin/maturin"
}

get_mypy() {
    pip_install "mypy==$MYPY_VERSION"
    put_on_path "$TOOLS/python/bin/mypy"
}

get_pycparser() {
    pip_install "pycparser==$PYCPARSER_VERSION"
}

get_ruff() {
    pip_install "ruff==$RUFF_VERSION"
    put_on_path "$TOOLS/python/bin/ruff"
}

get_zig() {
    pip_install "ziglang==$ZIG_VERSION"
    put_on_path "$TOOLS"/python/lib/python*/site-packages/ziglang/zig
}

# Go's releases are published as a Go module, so any older Go, such as Debian's, can fetch and verify one.
get_go() {
    on_path go || apt_install golang-go
    say "Installing into .tools/: Go $GO_VERSION"
    local module
    module=golang.org/toolchain@v0.0.1-go$GO_VERSION.$(go env GOHOSTOS)-$(go env GOHOSTARCH)
    GOMODCACHE=$TOOLS/download go mod download -modcacherw "$module"
    rm -rf "$TOOLS/go"
    mv "$TOOLS/download/$module" "$TOOLS/go"
    rm -rf "$TOOLS/download"
    # A module can hold no executable and no inner go.mod.
    chmod -R +x "$TOOLS/go/bin" "$TOOLS/go/pkg/tool"
    find "$TOOLS/go" -name _go.mod -execdir cp _go.mod go.mod ';'
    put_on_path "$TOOLS/go/bin/go" "$TOOLS/go/bin/gofmt"
}

get_node() {
    fail "Node 20 or later is needed, with npm. Debian 12's is too old."
}

get_staticcheck() {
    need go
    say "Installing into .tools/: staticcheck $STATICCHECK_VERSION"
    GOBIN=$TOOLS/bin go install "honnef.co/go/tools/cmd/staticcheck@$STATICCHECK_VERSION"
}

get_cargo-fuzz() {
    say "Installing into .tools/ with cargo: cargo-fuzz"
    cargo install --quiet --locked --debug --root "$TOOLS" cargo-fuzz
}

get_clippy() {
    rustup_install clippy
}

get_rust-src() {
    rustup_install rust-src
}

get_rustfmt() {
    rustup_install rustfmt
}

need_rust_target() {
    [[ -d $(rustc --print target-libdir --target "$1") ]] || rustup_install "rust-std-$1"
}

rustup_install() {
    on_path rustup || fail "this Rust has no $1, and no rustup to add it. Install it from where Rust came from."
    say "Installing with rustup: $1"
    rustup component add "$1"
}

# build_tree DIRECTORY CMAKE_OPTION... configures a CMake tree that shares cargo's directory with the other builds.
build_tree() {
    cmake -S . -B "$1" --log-level=WARNING -DCMAKE_TARGET_MESSAGES=OFF -DLIBSIG_CARGO_TARGET_DIR="$CARGO_TARGET_DIR" "${@:2}"
}
