"""The `sig` command that the package installs, which must behave as the native one does."""

import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import libsig

SCRIPT = str(Path(sysconfig.get_path("scripts")) / "sig")
CALL = b'{"tool": "shell", "args": {"command": "make"}, "result": "Nothing to be done."}\n'


@pytest.fixture(params=[[SCRIPT], [sys.executable, "-m", "libsig"]], ids=["script", "module"])
def sig(request):
    return request.param


def run(*command, log=b""):
    return subprocess.run(command, input=log, capture_output=True, timeout=60, check=False)


def test_hash_prints_the_signature(sig):
    done = run(*sig, "hash", "read", '{"path": "é"}')
    assert (done.returncode, int(done.stdout, 16)) == (0, libsig.compute_signature("read", {"path": "é"}))


@pytest.mark.parametrize(("calls", "status"), [(1, 0), (12, 1)])
def test_the_status_says_whether_a_call_on_standard_input_was_refused(sig, calls, status):
    done = run(*sig, "audit", "--json", log=CALL * calls)
    assert (done.returncode, json.loads(done.stdout)["calls"], done.stderr) == (status, calls, b"")


@pytest.mark.parametrize("arguments", [[], ["audit", "--no-such-flag"], ["audit", "missing.jsonl"]])
def test_an_error_has_status_2_and_no_traceback(sig, arguments):
    done = run(*sig, *arguments)
    assert (done.returncode, done.stdout) == (2, b"")
    assert done.stderr and b"Traceback" not in done.stderr


def test_the_help_and_the_version_name_sig(sig):
    help_, version = run(*sig, "audit", "--help"), run(*sig, "--version")
    assert help_.returncode == 0 and b"Usage: sig audit" in help_.stdout
    assert version.returncode == 0 and version.stdout.startswith(b"sig ")


def test_the_page_is_written(sig, tmp_path):
    assert run(*sig, "audit", "--html", tmp_path / "page.html", log=CALL * 12).returncode == 1
    assert b"Nothing to be done." in (tmp_path / "page.html").read_bytes()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_path_need_not_be_utf_8(sig, tmp_path):
    path = tmp_path / os.fsdecode(b"caf\xe9.jsonl")
    path.write_bytes(CALL)
    assert json.loads(run(*sig, "audit", "--json", path).stdout)["file"].endswith("caf\ufffd.jsonl")


def test_a_closed_pipe_is_no_error(sig):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as closed:
        done = subprocess.run([*sig, "audit"], input=CALL, stdout=closed, stderr=subprocess.PIPE, check=False)
    assert (done.returncode, done.stderr) == (0, b"")


def test_with_standard_output_closed_the_report_does_not_land_in_the_page(sig, tmp_path):
    page = tmp_path / "page.html"
    assert run(shutil.which("sh"), "-c", '"$@" >&-', "sh", *sig, "audit", "--html", page, log=CALL).returncode == 0
    assert page.read_bytes().startswith(b"<!DOCTYPE html>")


@pytest.mark.parametrize(("inherited", "status"), [(signal.SIG_DFL, -signal.SIGINT), (signal.SIG_IGN, 1)])
def test_ctrl_c_ends_it_at_once_unless_the_caller_ignores_it(sig, inherited, status):
    with subprocess.Popen(
        [*sig, "audit"],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, inherited),  # noqa: PLW1509
    ) as process:
        # This is more than a pipe holds, so the command is reading by the time that it is written.
        process.stdin.write(CALL * 12 + b"\n" * (2 << 20))
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        if inherited == signal.SIG_IGN:
            process.stdin.close()
        assert (process.wait(timeout=60), process.stderr.read()) == (status, b"")


def test_it_starts_without_the_rest_of_the_package():
    code = "import atexit, sys; old = set(sys.modules); import libsig.__main__; print(*sorted(set(sys.modules) - old))"
    assert run(sys.executable, "-c", code).stdout.split() == [b"libsig", b"libsig.__main__", b"libsig._native"]


@pytest.mark.parametrize(
    "code",
    [
        "from libsig import *; Guard()",
        "import libsig; assert 'Guard' in dir(libsig)",
        "import libsig; assert not hasattr(libsig, 'missing') and libsig.Guard()",
    ],
)
def test_the_rest_is_there_on_first_use(code):
    assert run(sys.executable, "-c", code).returncode == 0


def test_the_package_has_the_commands_version():
    printed = subprocess.run([sys.executable, "-m", "libsig", "--version"], capture_output=True, text=True, check=True)
    assert printed.stdout.split() == ["sig", libsig.__version__]
