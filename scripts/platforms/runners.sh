# shellcheck shell=bash
# How scripts/test-release runs a platform's programs. Each set_up function reads $platform and $prefix, sets $exe to the
# ending of a program's name, and defines `run PROGRAM ARGUMENT...` and `python ARGUMENT...`.
# shellcheck disable=SC2034,SC2154,SC2317 # That script sets and reads the variables, and calls the functions.

# conda_environment CONDA_PLATFORM PACKAGE... installs conda-forge's packages into .tools/, at $environment.
conda_environment() {
    environment=$TOOLS/conda-$1
    [[ -d $environment ]] ||
        micromamba create --quiet --yes --prefix "$environment" --platform "$1" --override-channels -c conda-forge "${@:2}"
}

set_up_linux() {
    exe=""
    if [[ $platform == *x86_64 ]]; then
        conda_environment linux-64 python=3.10 "sysroot_linux-64=$OLDEST_GLIBC"
        emulator=()
    else
        need qemu-aarch64
        conda_environment linux-aarch64 python "sysroot_linux-aarch64=$OLDEST_GLIBC"
        emulator=(qemu-aarch64)
    fi
    old_glibc=$environment/${platform#*-}-conda-linux-gnu/sysroot/lib64

    run() {
        local loader=("${emulator[@]}" "$old_glibc/ld-$OLDEST_GLIBC.so" --library-path "$old_glibc:$prefix/lib")
        # A program that is all static has no use for a loader.
        [[ $(readelf --program-headers "$1") == *INTERP* ]] || loader=("${emulator[@]}")
        "${loader[@]}" "$@"
    }
    if [[ $platform == *x86_64 ]]; then
        # This Python crashes if it is given to the old loader as an argument, so a copy names that loader itself.
        need patchelf
        patchelf --set-interpreter "$old_glibc/ld-$OLDEST_GLIBC.so" --output "$environment/bin/"{python-on-old-glibc,python}
        python() {
            LD_LIBRARY_PATH=$old_glibc "$environment/bin/python-on-old-glibc" "$@"
        }
    else
        python() {
            run "$environment/bin/python" "$@"
        }
    fi
}

set_up_windows() {
    exe=.exe
    conda_environment win-64 python
    export WINEPATH=$prefix/bin\;$environment/Library/bin

    # Python cannot start on some kinds of Unix file, so its output goes through a pipe.
    run() {
        wine "$@" 2>&1 | cat
    }
    python() {
        run "$environment/python.exe" "$@" </dev/null
    }
}
