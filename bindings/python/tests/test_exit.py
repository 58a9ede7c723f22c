"""A program ends cleanly, whatever libsig is doing at the time."""

import subprocess
import sys

import pytest

PRELUDE = """
import atexit, multiprocessing, os, sys, threading, time
at_exit = []
atexit.register(lambda: [handler() for handler in at_exit])

import libsig
registry, calls = libsig.Registry(), [libsig.ToolCall("look", {})]
registry.tool(lambda: "seen", name="look")

def dispatch(**options):
    return libsig.Context().dispatch(registry.all(), calls, **options).results[0].text
"""

# Python drops `lingers` while it ends, which gives each thread the time to ask for the GIL.
BUSY_THREADS = """
class Lingers:
    def __del__(self, sleep=time.sleep):
        sleep(0.1)
sys.modules["lingers"] = Lingers()

def work():
    while True:
        {work}
        has_worked.release()

has_worked = threading.Semaphore(0)
sys.setswitchinterval(1e-5)
for _ in range(8):
    threading.Thread(target=work, daemon=True).start()
for _ in range(50):
    has_worked.acquire()
"""


def run(program):
    command = [sys.executable, "-c", PRELUDE + program]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize(
    "work",
    [
        "dispatch()",
        "dispatch(observer=lambda _: time.sleep(0))",
        "libsig.audit([{'tool': 'look', 'args': {}, 'result': b'seen'}] * 9)",
    ],
)
def test_daemon_threads_may_be_at_work(work):
    assert run(BUSY_THREADS.format(work=work)) == ""


def test_a_gate_may_be_waiting_for_good():
    program = """
is_asking = threading.Event()
gate = lambda _: is_asking.set() or threading.Event().wait()
threading.Thread(target=lambda: dispatch(gate=gate), daemon=True).start()
is_asking.wait()
"""
    assert run(program) == ""


def test_an_exit_handler_may_wait_for_a_thread_that_dispatches():
    program = """
go = threading.Event()
worker = threading.Thread(target=lambda: go.wait() and print(dispatch()), daemon=True)
worker.start()
at_exit += [go.set, worker.join]
"""
    assert run(program) == "seen\n"


def test_a_forked_child_may_run_tools_on_threads():
    program = """
child = multiprocessing.get_context("fork").Process(target=lambda: print(dispatch(timeout=30)))
child.start()
child.join()
"""
    assert run(program) == "seen\n"


def test_a_round_may_be_left_open():
    assert run("round = libsig.Context().plan(registry.all(), calls, observer=lambda _: None)") == ""
