"""The `sig` command, also as `python -m libsig`."""

# `signal` is this module with enums added, and importing those takes longer than most runs of the command.
import _signal  # type: ignore[import-not-found, unused-ignore]
import os
import sys

from ._native import run_command


def main() -> int:
    """Sets the process up as a native program finds it, and runs the command."""
    # Python's handler would wait for the command to return. If the caller ignores Ctrl-C, that stays so.
    if _signal.getsignal(_signal.SIGINT) is _signal.default_int_handler:
        _signal.signal(_signal.SIGINT, _signal.SIG_DFL)
    # A standard stream that is closed would lend its number to the next file, and the report would be written there.
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if stream is None:
            os.open(os.devnull, os.O_RDWR)
    return run_command(["sig", *sys.argv[1:]], sys.argv[0])


if __name__ == "__main__":
    sys.exit(main())
