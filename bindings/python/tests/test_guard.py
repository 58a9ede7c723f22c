"""The guard, one call at a time."""

import asyncio
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pytest

from libsig import Guard, Part, Registry, ToolResult, guard_rules


def play(guard, times, arguments=lambda _: {"command": "ls"}, output=lambda _: "README.md", call=None, **result):
    """A mark for each call: `.` for nothing, `w` for a warning, `B` for a block and `S` for a stop."""
    marks = ""
    for number in range(times):
        if ruling := guard.check("shell", arguments(number), **(call or {})):
            marks += ruling.verdict[0].upper()
        else:
            marks += "w" if guard.observe("shell", arguments(number), output(number), **(call or {}), **result) else "."
    return marks


def test_a_loop_is_warned_blocked_and_stopped_until_the_user_speaks():
    guard = Guard()
    assert play(guard, 4) == "..wB"
    block, stop = guard.check("shell", {"command": "ls"}), guard.check("shell", {"command": "ls"})
    assert (block.verdict, block.rule, block.count, block.message_for_user) == ("block", "repeat", 3, None)
    assert '`shell {"command":"ls"}`' in block.message
    assert (stop.verdict, stop.message_for_user[:21]) == ("stop", "The agent was stopped")
    guard.note_user_message()
    assert play(guard, 4) == "..wB"
    guard.note_compaction()
    assert play(guard, 1) == "."


def test_a_dict_and_its_text_are_one_call_and_text_need_not_be_json():
    forms = [{"a": 1, "b": "\ud83d"}, '{"b": "\ud83d", "a": 1.0}', rb'{"a":1,"b":"\ud83d"}']
    assert play(Guard(), 4, arguments=lambda number: forms[number % 3]) == "..wB"
    assert play(Guard(), 4, arguments=lambda _: "*** Begin Patch", output=lambda _: b"\xff") == "..wB"


def test_calls_of_one_response_are_a_round_and_a_replay_counts_once():
    guard = Guard()

    def run(call):
        assert guard.check("shell", {}, id=f"c{call % 10}", response="r1") is None
        return guard.observe("shell", {}, "README.md", id=f"c{call % 10}", response="r1")

    with ThreadPoolExecutor(4) as threads:
        assert set(threads.map(run, range(40))) == {None}
    assert play(guard, 3, arguments=lambda _: {}) == ".wB"


def test_what_a_host_knows_of_a_call_reaches_the_guard():
    assert play(Guard(), 3, output=str, call={"effect": "external"}) == ".wB"
    assert play(Guard(), 3, output=str, call={"effect": "external"}, status="refused") == "..."
    assert play(Guard(), 4, output=lambda _: "", status="outcome_unknown") == "..wB"
    assert play(Guard(), 4, arguments=lambda n: {"n": n}, is_error=True) == "...w"
    assert play(Guard(), 4, arguments=lambda n: {"why": n}, call={"ignored_arguments": ["/why"]}) == "..wB"
    guard = Guard()
    assert not any(guard.observe("click", {}, "ok", state=f"page {number}") for number in range(5))


def test_times_are_in_seconds():
    guard = Guard(thresholds={"long_wait": {"warn": 120}})
    notices = [guard.observe("status", {}, "queued", effect="poll", time=1, duration=60 * n) for n in range(3)]
    assert notices[:2] == [None, None] and "2 minutes" in notices[2]


def test_options_are_keywords():
    assert play(Guard(thresholds={"repeat": {"warn": 2, "block": 2}}, stop_after=1), 4) == ".wBS"
    assert play(Guard(warn_only=True), 5) == "..www"
    assert play(Guard(exempt=("sh*",)), 5) == "....."
    assert play(Guard(masks=[r"#\d+"]), 4, output=lambda number: f"build #{number}") == "..wB"


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda: Guard(warnonly=True), "warnonly"),
        (lambda: Guard(thresholds={"repeats": {}}), "its rules are repeat"),
        (lambda: Guard(thresholds={"repeat": 3}), "`warn`, `block` or both"),
        (lambda: Guard(exempt=["ls"], max_rounds=None), "invalid max_rounds"),
        (lambda: Guard(masks=["(open"]), "unclosed group"),
        (lambda: Guard().check("t", {}, effect="send"), "external"),
        (lambda: Guard().check("t", {}, time=-1), "invalid time"),
        (lambda: Guard().check("t", {"a": {1}}), r"arguments\['a'\]"),
        (lambda: Guard().observe("t", {}, "", status="timeout"), "outcome_unknown"),
        (lambda: Guard.restore("{"), "snapshot"),
    ],
)
def test_a_mistake_is_named(mistake, cause):
    with pytest.raises(ValueError, match=cause):
        mistake()


@dataclass
class Row:
    word: str


@pytest.mark.parametrize("wrap", [lambda word: {"path": Path(word)}, lambda word: [word], Row, OSError])
def test_a_result_may_be_data_or_an_exception(wrap):
    assert play(Guard(), 4, output=lambda _: wrap("apple")) == "..wB"
    assert play(Guard(), 4, output=lambda number: wrap(["apple", "birch", "cedar", "daisy"][number])) == "...."


def test_an_exception_is_a_failure_and_none_is_an_empty_result():
    assert play(Guard(), 4, arguments=lambda n: {"n": n}, output=lambda _: Warning("no")) == "...w"
    assert play(Guard(), 4, output=lambda _: None) == "..wB"


def test_a_result_that_does_not_show_its_content_is_refused():
    with closing(asyncio.sleep(0)) as coroutine, pytest.raises(TypeError, match="await it first"):
        Guard().observe("t", {}, coroutine)
    for result in (iter(["row"]), object()):
        with pytest.raises(TypeError, match="give the text that the model gets"):
            Guard().observe("t", {}, result=result)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: Guard().check("t", {}, ignored_arguments="/why"),
        lambda: Registry().view(deny="/why"),
        lambda: Registry().tool(lambda: "", name="t", ignored_arguments="/why"),
    ],
)
def test_one_string_is_not_taken_for_a_list(mistake):
    with pytest.raises(TypeError, match=r"a list such as \['/why'\]"):
        mistake()


def test_a_guard_goes_on_after_a_snapshot_or_pickling():
    guard = Guard(stop_after=1)
    play(guard, 3)
    for copy in (Guard.restore(guard.snapshot()), pickle.loads(pickle.dumps(guard))):
        assert play(copy, 2) == "BS"


def test_a_snapshot_from_rust_opens():
    guard = Guard.restore((Path(__file__).parents[3] / "tests/data/guard-snapshot-v1.json").read_bytes())
    assert guard.check("send", {"text": "Done."}, id="c1", response="r3", effect="external").rule == "resend"


def test_a_result_with_an_image_is_judged_by_the_image():
    def is_warned(picture_at):
        guard = Guard()
        results = [ToolResult(["The page:", Part(picture_at(turn), "image/png")]) for turn in range(3)]
        return any(guard.observe("screenshot", {}, result) for result in results)

    assert is_warned(lambda _: b"same") and not is_warned(lambda turn: bytes([turn]))


def test_a_result_counts_as_its_keywords_do():
    by_keywords, by_result = Guard(), Guard()
    for turn in range(4):
        state = f"page {turn // 2}"
        by_keywords.observe("click", {}, "No such button.", is_error=True, state=state, time=1)
        by_result.observe("click", {}, ToolResult("No such button.", "error", state=state), time=1)
    assert by_keywords.snapshot() == by_result.snapshot()


def test_the_rules_are_those_of_the_manual():
    manual = (Path(__file__).parents[3] / "docs/guard.md").read_text(encoding="utf-8")
    assert "repeat" in guard_rules() and all(f"| `{rule}` |" in manual for rule in guard_rules())


def test_a_cache_can_hold_guards_weakly():
    guards = weakref.WeakValueDictionary(chat=(guard := Guard()))
    assert guards["chat"] is guard
    del guard
    assert not guards
