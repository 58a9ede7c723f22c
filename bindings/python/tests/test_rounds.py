"""Rounds under both drivers. No test depends on how long anything takes: `LONG` only ends one that has gone wrong."""

import asyncio
import pickle
import threading
import time

import pytest

import libsig
from libsig import Declaration, GateAnswer, Job, ToolCall, ToolResult

LONG = 60


def statuses(outcome):
    return [result.status for result in outcome.results]


def until_cancelled(job):
    while not job.is_cancelled:
        time.sleep(0.001)


def hold_all(call):
    return "hold"


def pay(cents: int):
    return f"paid {cents}"


def test_reads_run_side_by_side_and_a_write_after_them(registry, dispatch):
    together, ended = threading.Barrier(3, timeout=LONG), []

    @registry.tool(effect="read")
    def plain(n: int):
        together.wait()
        ended.append(n)

    @registry.tool(effect="read")
    async def coroutine():
        await asyncio.to_thread(plain, 3)

    registry.tool(lambda: sorted(ended), name="write")
    calls = ToolCall("plain", {"n": 1}), ToolCall("coroutine", {}), ToolCall("plain", {"n": 2}), ToolCall("write", {})
    assert dispatch(*calls, max_parallel=3).results[3].text == "[1, 2, 3]"


def test_tools_that_end_promptly_after_a_timeout_keep_their_partial_output(registry, dispatch):
    @registry.tool(effect="read")
    def plain(job: Job):
        until_cancelled(job)
        return "the first lines"

    @registry.tool(effect="read")
    async def coroutine():
        try:
            await asyncio.Event().wait()
        except asyncio.CancelledError:
            return "the first lines"

    for result in dispatch(ToolCall("plain", {}), ToolCall("coroutine", {}), timeout=0.2, grace=LONG).results:
        assert result.status == "cancelled" and "timed out" in result.text and result.text.endswith("the first lines")


@pytest.mark.parametrize("tool", ["hangs", "is_dropped"])
def test_a_write_that_may_still_run_keeps_later_writes_from_starting(registry, dispatch, tool):
    release = threading.Event()
    registry.tool(lambda: release.wait(LONG), name="hangs", timeout=0.01)
    registry.register(Declaration("is_dropped", timeout=0.01), lambda job: asyncio.sleep(LONG))
    registry.tool(pay)
    outcome = dispatch(ToolCall(tool, {}), ToolCall("pay", {"cents": 1}), grace=0.05)
    release.set()
    assert statuses(outcome) == ["outcome_unknown", "cancelled"]


def test_a_source_that_fails_keeps_the_results_that_it_gave(registry, dispatch):
    async def serve(jobs):
        assert all(job.is_ordered for job in jobs)
        assert jobs[0].retry("try again").attempt == 2
        jobs[0].complete({"n": jobs[0].arguments["n"]})
        raise ConnectionError("the line went dead")

    registry.register_source("remote", [Declaration("send")], serve)
    first, second = dispatch(ToolCall("send", {"n": 1}), ToolCall("send", {"n": 2})).results
    assert (first.text, second.status) == ('{"n": 1}', "outcome_unknown")
    assert "ConnectionError: the line went dead" in second.text


def test_child_calls_are_recorded_under_their_parent(registry, context, dispatch):
    registry.tool(pay)

    @registry.tool
    def plain(job: Job):
        return job.dispatch_children([ToolCall("pay", {"cents": 1})]).results[0]

    @registry.tool
    async def coroutine(job: Job):
        return (await job.adispatch_children([ToolCall("plain", {})])).results[0]

    outcome = dispatch(ToolCall("coroutine", {}))
    grandchild, child, parent = (record.invocation for record in context.history())
    assert outcome.results[0].text == "paid 1" and context.last_outcome is outcome
    assert (grandchild.parent, child.parent, parent.id) == (child.id, parent.id, outcome.invocations[0].id)


def test_child_calls_stop_with_their_parent(registry, context, dispatch):
    registry.register(Declaration("waits", effect="read"), lambda job: asyncio.sleep(LONG * 10))

    @registry.tool
    def parent(job: Job):
        return job.dispatch_children([ToolCall("waits", {})]).results[0].status

    outcome = dispatch(ToolCall("parent", {}), total_timeout=0.5, grace=LONG)
    assert outcome.results[0].text.endswith("\ncancelled")


def test_a_child_write_that_a_tool_leaves_running_keeps_later_writes_from_starting(registry, dispatch):
    has_started, release = threading.Event(), threading.Event()
    registry.tool(lambda: (has_started.set(), release.wait(LONG)), name="slow")
    registry.tool(pay)

    @registry.tool
    def careless(job: Job):
        threading.Thread(target=job.dispatch_children, args=([ToolCall("slow", {})],)).start()
        has_started.wait(LONG)

    outcome = dispatch(ToolCall("careless", {}), ToolCall("pay", {"cents": 1}))
    release.set()
    assert statuses(outcome) == ["ok", "cancelled"]


def test_a_call_runs_while_the_response_is_still_arriving(registry, context):
    async def main():
        has_run = asyncio.Event()

        @registry.tool(effect="read")
        async def look(n: int):
            has_run.set()
            return n

        with context.open(registry.all()) as round:
            running = asyncio.create_task(round.arun())
            round.add(ToolCall("look", {"n": 1}))
            await asyncio.wait_for(has_run.wait(), LONG)
            with pytest.raises(libsig.BusyError, match="being run"):
                await round.arun()
            await asyncio.to_thread(round.add, ToolCall("look", {"n": 2}))
            round.seal()
            assert await running == ()
        return round.finish()

    assert [result.text for result in asyncio.run(main()).results] == ["1", "2"]


def test_a_round_that_waits_for_approval_goes_on_from_a_pickle(registry, context):
    registry.tool(pay)
    with context.plan(registry.all(), [ToolCall("pay", {"cents": 900}, id="c1")], gate=hold_all) as round:
        assert round.run() == (0,)
        saved = pickle.dumps(round)

    with pickle.loads(saved) as restored:
        restored.decide(0, GateAnswer(arguments={"cents": restored.call(0).arguments["cents"] // 2}))
        assert restored.run() == ()
    outcome = restored.finish()
    assert (outcome.results[0].text, outcome.invocations[0].id) == ("paid 450", round.call(0).invocation.id)
    assert restored.context.recent_tools(5) == ["pay"] and pickle.loads(pickle.dumps(outcome)) == outcome


def test_cancelling_keeps_the_result_of_the_call_that_runs(registry, context):
    registry.tool(lambda: round.cancel(), name="last")
    registry.tool(pay)
    with context.plan(registry.all(), [ToolCall("last", {}), ToolCall("pay", {"cents": 1})]) as round:
        round.run()
    assert statuses(round.finish()) == ["ok", "cancelled"]


def test_a_context_has_one_round_until_that_is_finished_or_dropped(registry, context):
    round = context.plan(None, [ToolCall("pay", {})])
    for act in (lambda: context.plan(None, []), context.snapshot):
        with pytest.raises(libsig.BusyError):
            act()
    del round
    assert statuses(context.last_outcome) == ["cancelled"] and context.dispatch(registry.all(), []).results == ()


def test_a_rewriter_keeps_a_secret_out_of_everything(registry, context, dispatch):
    @registry.tool
    def login(fails: bool):
        if fails:
            raise PermissionError("hunter2 is wrong")
        return ToolResult(["hunter2", libsig.Part(b"\x89PNG", "image/png")])

    events = []
    calls = ToolCall("login", {"fails": True}), ToolCall("login", {"fails": False})
    outcome = dispatch(*calls, rewriter=lambda _, result: result.text.replace("hunter2", "***"), observer=events.append)
    assert [len(result.parts) for result in outcome.results] == [1, 2] and len(events) == 6
    assert "hunter2" not in f"{outcome}{events}{context.snapshot()}"


def test_a_hook_that_forgets_to_answer_allows_and_shows_nothing(registry, dispatch, unraisable):
    registry.tool(pay)
    assert statuses(dispatch(ToolCall("pay", {"cents": 1}), gate=lambda call: None)) == ["refused"]
    [result] = dispatch(ToolCall("pay", {"cents": 2}), rewriter=lambda call, result: None).results
    assert result.status == "ok" and "paid" not in result.text
    assert len(unraisable) == 2 and all("not NoneType" in message for message in unraisable)


async def asks(call): ...


@pytest.mark.parametrize(
    ("calls", "options", "kind", "cause"),
    [
        ([], {"timeuot": 1}, TypeError, "no option 'timeuot'"),
        ([], {"timeout": -1}, ValueError, "timeout"),
        ([], {"grace": "1"}, TypeError, "grace"),
        ([], {"max_parallel": -1}, ValueError, "max_parallel"),
        ([], {"gate": asks}, TypeError, "hold the call"),
        ([{"name": "pay"}], {}, TypeError, "libsig.ToolCall, not dict"),
        ([ToolCall("pay", {"to": {1}})], {}, ValueError, "type set is not JSON"),
    ],
)
def test_a_mistake_names_its_cause_and_leaves_the_context_free(dispatch, calls, options, kind, cause):
    with pytest.raises(kind, match=cause):
        dispatch(*calls, **options)
    assert dispatch().verdict == "proceed"


def test_a_loop_is_stopped_with_words_for_the_user_also_across_pickles(registry, context):
    registry.tool(pay, effect="read")
    verdicts = []
    for _ in range(6):
        outcome = context.dispatch(registry.all(), [ToolCall("pay", {"cents": 1})])
        verdicts.append(outcome.verdict)
        context = pickle.loads(pickle.dumps(context))
    assert verdicts == ["proceed", "proceed", "warn", "block", "block", "stop"]
    assert outcome.message_for_user not in (None, outcome.notice)
