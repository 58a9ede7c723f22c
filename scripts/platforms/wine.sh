# shellcheck shell=bash
# Runs Windows programs on Linux. Source it after scripts/tools.sh.

# start_wine FOLDER makes a Windows in an empty folder, for `wine` to use until stop_wine.
start_wine() {
    need wine mingw
    # The overrides keep wine from offering to download .NET and a browser engine.
    export WINEPREFIX=$1 WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml=
    mkdir -p "$WINEPREFIX"
    wineserver --persistent
    wine wineboot --init &>/dev/null
    local library=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
    [[ -e $library ]] ||
        x86_64-w64-mingw32-gcc -Wall -Wextra -Werror -shared scripts/platforms/bcryptprimitives.c -o "$library"
}

stop_wine() {
    [[ ! -v WINEPREFIX ]] || { wineserver --kill && wineserver --wait; }
}
