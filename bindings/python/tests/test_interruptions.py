"""An exception, a cancelled task or Ctrl-C still leaves one result for each call."""

import asyncio
import itertools
import signal
import subprocess
import sys
import threading

import pytest

import libsig
from libsig import ToolCall

LONG = 60
CALLS = [ToolCall("first", {}), ToolCall("second", {}), ToolCall("third", {})]


def statuses(outcome):
    return [result.status for result in outcome.results]


@pytest.fixture
def registry(registry):
    """Each test adds the second tool."""
    registry.tool(lambda: "done", name="first")
    registry.tool(lambda: "done", name="third")
    return registry


@pytest.mark.parametrize("kind", [KeyboardInterrupt, SystemExit])
@pytest.mark.parametrize("timeout", [None, LONG], ids=["here", "on a thread"])
def test_an_exit_from_a_tool_reaches_the_caller(registry, context, dispatch, kind, timeout):
    @registry.tool
    def second():
        raise kind

    with pytest.raises(kind):
        dispatch(*CALLS, timeout=timeout)
    assert statuses(context.last_outcome) == ["ok", "outcome_unknown", "cancelled"]


def test_ctrl_c_at_the_gates_question_asks_no_further_and_runs_nothing(registry, context, dispatch):
    registry.tool(lambda: "done", name="second")
    asked = []

    def ask(call):
        asked.append(call.tool)
        if call.tool == "second":
            raise KeyboardInterrupt
        return "allow"

    with pytest.raises(KeyboardInterrupt):
        dispatch(*CALLS, gate=ask)
    assert asked == ["first", "second"] and statuses(context.last_outcome) == ["cancelled", "refused", "refused"]


def test_a_cancelled_task_lets_its_tool_give_partial_output(registry, context):
    async def main():
        has_started = asyncio.Event()

        @registry.tool
        async def second():
            has_started.set()
            try:
                await asyncio.Event().wait()
            except asyncio.CancelledError:
                await asyncio.sleep(0)
                return "half way"

        task = asyncio.create_task(context.adispatch(registry.all(), CALLS, grace=LONG))
        await has_started.wait()
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert asyncio.all_tasks() == {asyncio.current_task()}

    asyncio.run(main())
    assert statuses(context.last_outcome) == ["ok", "outcome_unknown", "cancelled"]
    assert context.last_outcome.results[1].text.endswith("half way")


def test_cancelling_again_does_not_wait_for_a_tool(registry, context):
    has_started, release = threading.Event(), threading.Event()
    registry.tool(lambda: (has_started.set(), release.wait(LONG)), name="second")

    async def main():
        task = asyncio.create_task(context.adispatch(registry.all(), CALLS, grace=LONG * 10))
        await asyncio.to_thread(has_started.wait, LONG)
        while task.cancel():
            await asyncio.sleep(0)

    asyncio.run(main())
    release.set()
    assert statuses(context.last_outcome) == ["ok", "outcome_unknown", "cancelled"]


def test_a_stream_that_breaks_off_stops_the_call_that_runs(registry, context):
    async def main():
        has_started, has_stopped = asyncio.Event(), asyncio.Event()

        @registry.tool
        async def second():
            has_started.set()
            try:
                await asyncio.Event().wait()
            finally:
                has_stopped.set()

        with pytest.raises(ConnectionError), context.open(registry.all()) as round:
            running = asyncio.create_task(round.arun())
            for call in CALLS:
                round.add(call)
            await has_started.wait()
            raise ConnectionError
        await asyncio.wait_for(asyncio.gather(running, has_stopped.wait()), LONG)
        return round.finish()

    assert statuses(asyncio.run(main())) == ["ok", "outcome_unknown", "cancelled"]


PROGRAM = """
import asyncio, time, libsig
registry, context = libsig.Registry(), libsig.Context()

@registry.tool
def plain():
    print("running", flush=True)
    while True:
        time.sleep(0.01)

@registry.tool
async def coroutine():
    print("running", flush=True)
    await asyncio.Event().wait()

view, calls = registry.all(), [libsig.ToolCall("{tool}", {{}}), libsig.ToolCall("{tool}", {{}})]
try:
    {dispatch}
except KeyboardInterrupt:
    print(*(result.status for result in context.last_outcome.results))
"""


@pytest.mark.parametrize("tool", ["plain", "coroutine"])
@pytest.mark.parametrize("dispatch", ["context.dispatch(view, calls)", "asyncio.run(context.adispatch(view, calls))"])
def test_a_real_ctrl_c(tool, dispatch):
    # A program that is started in the background inherits an ignored SIGINT.
    program = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)" + PROGRAM
    command = [sys.executable, "-c", program.format(tool=tool, dispatch=dispatch)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "running\n"
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=LONG)[0] == "outcome_unknown cancelled\n"


def test_a_rewriter_that_hangs_does_not_outlast_the_round(registry, context):
    registry.tool(lambda: "hunter2", name="second")
    release, returned = threading.Event(), []

    def rewriter(call, result):
        returned.append(release.wait(LONG))
        return result

    outcome = context.dispatch(registry.all(), CALLS[1:], rewriter=rewriter, total_timeout=0.2, grace=0.01)
    assert not returned
    release.set()
    assert ["the round timed out" in result.text for result in outcome.results] == [True, True]


def test_ctrl_c_at_any_point_of_a_dispatch(registry, unraisable):
    """Python raises it as a function begins, or as a built-in one returns. This tries each such point in turn."""
    ran = []
    registry.tool(lambda: ran.append(True), name="second")
    view, hooks = registry.all(), {"gate": lambda _: "allow", "rewriter": lambda _, it: it, "observer": lambda _: None}
    seen = set()
    for point in itertools.count():
        context, points = libsig.Context(), itertools.count()

        def press(frame, event, _, point=point, points=points):
            if event in ("call", "c_return") and next(points) == point:
                raise KeyboardInterrupt

        ran.clear()
        try:
            sys.setprofile(press)
            context.dispatch(view, CALLS, grace=0, **hooks)
            sys.setprofile(None)
        except KeyboardInterrupt:
            outcome = context.last_outcome
            assert len(context.history()) == (3 if outcome else 0) and context.snapshot()
            assert not ran or outcome.results[1].status in ("ok", "outcome_unknown")
            seen.add(outcome and outcome.results[1].status)
        else:
            # Python itself ignores Ctrl-C in a destructor.
            if not unraisable:
                assert next(points) <= point, "Ctrl-C was swallowed"
                break
            unraisable.clear()
    assert seen == {None, "refused", "cancelled", "outcome_unknown", "ok"}
