"""What one event costs `sig hook run`, as a whole process, beside `cat` and an empty Python hook.

Usage: python3 benches/hook.py SIG, where SIG is an optimised build. The state lies in the folder for temporary files.
"""

import json
import os
import random
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

EARLIER_CALLS = 1000
MEASURED_CALLS = 300
LINES_IN_RESULT = 40


def events() -> Iterator[tuple[str, str]]:
    """Codex's events for calls that each show new lines, which is the run that fills the guard's memory soonest."""
    chance = random.Random(1)
    words = ["".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=chance.randint(2, 9))) for _ in range(5000)]
    for number in range(EARLIER_CALLS + MEASURED_CALLS):
        command = f"cat src/{'/'.join(chance.choices(words, k=2))}.rs"
        text = "\n".join(" ".join(chance.choices(words, k=8)) for _ in range(LINES_IN_RESULT))
        call = {"session_id": "bench", "tool_name": "Bash", "tool_input": {"command": command}}
        call["tool_use_id"] = f"call_{number}"
        yield "before a call", json.dumps({"hook_event_name": "PreToolUse", **call})
        yield "after a call", json.dumps({"hook_event_name": "PostToolUse", **call, "tool_response": text})


def seconds_to_run(command: list[str], event: str, environment: dict[str, str]) -> float:
    reading, writing = os.pipe()
    os.write(writing, event.encode())
    os.close(writing)
    streams = [(os.POSIX_SPAWN_DUP2, reading, 0), (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawn(command[0], command, environment, file_actions=streams), 0)
    seconds = time.perf_counter() - start
    os.close(reading)
    assert status == 0, command
    return seconds


def main(sig: str, state: str) -> None:
    commands = {
        "cat": [shutil.which("cat") or "cat"],
        "sig hook run": [sig, "hook", "run", "codex"],
        "empty Python hook": [sys.executable, "-I", "-c", "pass"],
    }
    environment = {"LIBSIG_STATE_DIR": state}
    times: dict[str, dict[str, list[float]]] = {}
    for number, (kind, event) in enumerate(events()):
        if number < 2 * EARLIER_CALLS:
            seconds_to_run(commands["sig hook run"], event, environment)
            continue
        # A process starts more slowly after a large one, so the order changes each time.
        for name, command in random.Random(number).sample(list(commands.items()), len(commands)):
            times.setdefault(kind, {}).setdefault(name, []).append(seconds_to_run(command, event, environment))

    # A hook that fails is quick, and would leave a journal.
    assert not list(Path(state).rglob("journal*")), "the hook failed, or saw a loop"
    print(f"State: {sum(file.stat().st_size for file in Path(state).rglob('*') if file.is_file()) / 1000:.0f} kB")
    for kind, by_name in times.items():
        for name in commands:
            median, of_cat = statistics.median(by_name[name]), statistics.median(by_name["cat"])
            print(f"{kind:14} {name:18} {median * 1000:6.2f} ms  {median / of_cat:5.2f} times cat")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(os.path.abspath(sys.argv[1]), folder)
