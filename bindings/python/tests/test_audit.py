"""`libsig.audit`, held against `sig audit --json`."""

import collections
import dataclasses
import datetime
import decimal
import json
import pickle
import subprocess
import sys
import threading
import types
from pathlib import Path

import pytest

import libsig

CASES = sorted((Path(__file__).parents[3] / "tests/data/cases").glob("*.jsonl"))

# Two reads, and then a command that goes in circles. LOGS has this conversation in every format.
CALLS = [("read", {"path": "a"}, "alpha"), ("read", {"path": "b"}, "béta")]
CALLS += [("shell", {"command": "make"}, "Nothing to be done.")] * 9
USER = {"role": "user", "content": "Build it."}


def write(first, records_of):
    return [first, *(record for index, call in enumerate(CALLS) for record in records_of(f"c{index}", *call))]


def write_trace(id, tool, args, result):
    return [{"tool": tool, "args": args, "result": result}]


def write_chat(id, tool, args, result):
    call = {"id": id, "type": "function", "function": {"name": tool, "arguments": json.dumps(args)}}
    return [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": id, "content": result}]


def write_responses(id, tool, args, result):
    return [
        {"type": "function_call", "call_id": id, "name": tool, "arguments": json.dumps(args)},
        {"type": "function_call_output", "call_id": id, "output": result},
    ]


def write_anthropic(id, tool, args, result):
    return [
        {"role": "assistant", "content": [{"type": "tool_use", "id": id, "name": tool, "input": args}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": id, "content": result}]},
    ]


def write_gemini(id, tool, args, result):
    return [
        {"role": "model", "parts": [{"functionCall": {"name": tool, "args": args}}]},
        {"role": "user", "parts": [{"functionResponse": {"name": tool, "response": {"output": result}}}]},
        # The harness wrote this, so the guard must not start afresh.
        {"role": "user", "parts": [{"text": "<hook_context>Keep going.</hook_context>"}]},
    ]


def write_gemini_cli(id, tool, args, result):
    return [{"id": id, "type": "gemini", "toolCalls": [{"id": id, "name": tool, "args": args, "result": result}]}]


def write_atif(id, tool, args, result):
    call = {"tool_call_id": id, "function_name": tool, "arguments": args}
    return [{"source": "agent", "tool_calls": [call], "observation": {"results": [{"content": result}]}}]


ANTHROPIC = write({"role": "user", "content": [{"type": "text", "text": "Build it."}]}, write_anthropic)

LOGS = {
    "trace": write({"event": "user"}, write_trace),
    "openai-chat": write(USER, write_chat),
    "openai-responses": write(USER, write_responses),
    "codex-rollout": [{"type": "response_item", "payload": item} for item in write(USER, write_responses)],
    "anthropic": ANTHROPIC,
    "claude-code": [{"type": message["role"], "message": message} for message in ANTHROPIC],
    "gemini": write({"role": "user", "parts": [{"text": "Build it."}]}, write_gemini),
    "gemini-cli": write({"sessionId": "s", "projectHash": "p"}, write_gemini_cli),
    "atif": [{"schema_version": "ATIF-v1.7", "steps": write({"source": "user", "message": "Build it."}, write_atif)}],
}

TRACE, CHAT = LOGS["trace"], LOGS["openai-chat"]
TOOLS = {"tools": [{"name": "shell", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}}]}


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def command(*arguments, log=""):
    program = [sys.executable, "-m", "libsig", "audit", "--json", *arguments]
    done = subprocess.run(program, input=log, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode < 2, done.stderr
    return [{"agent": None, **json.loads(line), "file": None} for line in done.stdout.splitlines()]


def as_command_prints(found):
    return [{**json.loads(json.dumps(dataclasses.asdict(run))), "file": None} for run in found.runs]


@pytest.mark.parametrize("name", LOGS)
def test_each_format_gives_what_the_command_gives(name):
    log = LOGS[name]
    found = libsig.audit(log)
    assert as_command_prints(found) == command(log=lines(log))
    assert (found.runs[0].format, found.calls, found.warnings) == (name, len(CALLS), ())
    assert found.refused == libsig.audit(TRACE).refused > 0
    text = json.dumps(log, indent=2, ensure_ascii=False)
    for form in (
        tuple(log),
        collections.deque(log),
        {"messages": log},
        lines(log),
        text,
        "\ufeff" + text,
        text.encode(),
        text.encode("utf-16"),
    ):
        assert libsig.audit(form) == found
    assert libsig.audit(log, format=name) == found


def test_the_guards_cases_give_what_the_command_gives():
    expected = command(*CASES)
    assert len(expected) == len(CASES) > 20
    for path, run in zip(CASES, expected):
        text = path.read_bytes()
        assert as_command_prints(libsig.audit(text)) == [run], path.name
        assert as_command_prints(libsig.audit([json.loads(line) for line in text.splitlines()])) == [run], path.name


@pytest.mark.parametrize(
    ("keywords", "flags"),
    [
        ({"thresholds": {"repeat": {"warn": 5, "block": 6}}}, ["--warn=repeat=5", "--block=repeat=6"]),
        ({"warn_only": True}, ["--warn-only"]),
        ({"exempt": ["sh*"]}, ["--exempt=sh*"]),
        ({"max_rounds": 3}, ["--max-rounds=3"]),
    ],
)
def test_options_mean_what_the_flags_mean(keywords, flags):
    found = libsig.audit(TRACE, **keywords)
    assert as_command_prints(found) == command(*flags, log=lines(TRACE))
    assert found != libsig.audit(TRACE)


def test_each_call_gets_its_own_masks_however_many_there_have_been():
    for word in [f"w{letter}" for letter in "abcdefghijkl"] * 2:
        log = [{"tool": "make", "args": {}, "result": f"up to date {word}{'x' * index}"} for index in range(8)]
        assert libsig.audit(log, masks=[word + "x*"]).refused > libsig.audit(log, masks=["other"]).refused


def test_declared_tools_count_as_for_the_command(tmp_path):
    log = [{"turn": index // 2, "tool": "shell", "args": "{broken", "result": f"page {index}"} for index in range(20)]
    (tmp_path / "tools.json").write_text(json.dumps(TOOLS))
    found = libsig.audit(log, tools=TOOLS)
    assert as_command_prints(found) == command("--tools", tmp_path / "tools.json", log=lines(log))
    assert found == libsig.audit(log, tools=json.dumps(TOOLS)) != libsig.audit(log)


def test_at_says_where_the_messages_are():
    assert libsig.audit({"row": {"traj": CHAT}}, at="/row/traj") == libsig.audit(CHAT)


def test_a_sub_agents_loop_counts_in_the_totals():
    main = LOGS["claude-code"][:5]
    helper = [{**line, "isSidechain": True, "agentId": "helper"} for line in LOGS["claude-code"]]
    log = main[:2] + helper + main[2:]
    found = libsig.audit(log)
    assert as_command_prints(found) == command(log=lines(log))
    assert [(run.agent, run.calls, run.refused > 0) for run in found.runs] == [(None, 2, False), ("helper", 11, True)]
    assert (found.calls, found.refused, found.verdicts) == (13, found.runs[1].refused, found.runs[1].verdicts)


@pytest.mark.parametrize("messages", [[USER, {"role": "assistant", "content": "No."}], [], {"messages": []}, "[]", ""])
def test_a_conversation_without_calls_is_no_error(messages):
    found = libsig.audit(messages)
    assert (found.calls, found.refused, found.verdicts, len(found.warnings)) == (0, 0, (), 1)


def test_a_last_line_that_is_cut_off_is_a_warning():
    found = libsig.audit(lines(TRACE) + '{"tool": "sh')
    assert (found.calls, found.warnings) == (11, ("line 13: the last line is cut off, and was left out",))


def holding_itself():
    messages = []
    messages.append(messages)
    return messages


@pytest.mark.parametrize(
    ("messages", "keywords", "cause"),
    [
        (None, {}, "must be a list, a dict or JSON text, not NoneType"),
        (7, {}, "not int"),
        ("Hello there", {}, "line 1: not JSON"),
        ('{"messages": [{"role": "us', {}, "ends inside a value"),
        ({"traj": CHAT}, {}, "^unknown format.*with at=$"),
        (["Hello"], {}, r"^messages\[0\]: unknown format"),
        ([*CHAT[:3], {"content": "?"}], {}, r'^messages\[3\]: a message needs a "role"'),
        ([{**USER, "extra": object()}], {}, "type object is not JSON"),
        (holding_itself(), {}, "holds itself"),
        (CHAT, {"format": "gemini"}, "not in the format gemini"),
        (CHAT, {"format": "chat"}, "invalid format.*openai-chat"),
        (CHAT, {"at": "traj"}, "starts with a slash"),
        (CHAT, {"tools": {"tools": []}}, "invalid tools.*no tool"),
        (CHAT, {"masks": ["("]}, "not a regular expression"),
        (CHAT, {"stop": 3}, "unknown field `stop`"),
    ],
)
def test_what_is_wrong_is_named(messages, keywords, cause):
    with pytest.raises(ValueError, match=cause) as raised:
        libsig.audit(messages, **keywords)
    assert isinstance(raised.value, libsig.Error)


def test_half_a_surrogate_pair_and_a_long_id_stay_as_they_are():
    log = [{"tool": "get", "args": {"id": 2**70 + index % 2, "q": "\ud83d"}, "result": "\ud83d"} for index in range(9)]
    found = libsig.audit(log)
    assert found.duplicates == 7
    assert found == libsig.audit(json.dumps(log, ensure_ascii=False))
    assert as_command_prints(found) == command(log=lines(log))


def padded(value, absent):
    """As a table or an SDK gives it back, with every field that it knows."""
    if isinstance(value, list):
        return [padded(item, absent) for item in value]
    if not isinstance(value, dict):
        return value
    known = ["content", "tool_calls", "function_call", "functionCall", "text", "error", "event", "tool", "timestamp"]
    kept = ("args", "input", "arguments")
    return dict.fromkeys(known, absent) | {key: it if key in kept else padded(it, absent) for key, it in value.items()}


@pytest.mark.parametrize("absent", [None, float("nan")])
@pytest.mark.parametrize("name", LOGS)
def test_absent_fields_change_nothing(name, absent):
    assert libsig.audit(padded(LOGS[name], absent)) == libsig.audit(LOGS[name])


def test_mappings_and_bytes_are_read():
    log = [types.MappingProxyType({**line, "result": line["result"].encode()}) for line in TRACE[1:]]
    assert libsig.audit(log) == libsig.audit(bytearray(lines(TRACE).encode())) == libsig.audit(TRACE)


def test_a_decimal_counts_as_its_number():
    numbers = [2**70, 2**70 + 1, 0.5]
    log = [{"tool": "get", "args": {"id": id}, "result": "none"} for id in [*numbers, *map(decimal.Decimal, numbers)]]
    assert libsig.audit(log).duplicates == 3


def test_a_datetime_counts_as_its_text():
    def waiting(time_of):
        start = datetime.datetime(2026, 1, 1, tzinfo=datetime.timezone.utc)
        log = [message for index in range(12) for message in write_chat(f"c{index}", "job_status", {}, "running")]
        return [{**it, "timestamp": time_of(start + datetime.timedelta(minutes=5 * n))} for n, it in enumerate(log)]

    found = libsig.audit(waiting(lambda time: time))
    assert found == libsig.audit(waiting(datetime.datetime.isoformat)) != libsig.audit(waiting(lambda _: None))


def test_the_findings_survive_pickling():
    found = libsig.audit(CHAT)
    assert found.verdicts and pickle.loads(pickle.dumps(found)) == found


def test_another_thread_runs_during_an_audit():
    log, audit = lines(TRACE * 100), libsig.audit
    audit(log)
    go, ran = threading.Event(), []
    other = threading.Thread(target=lambda: ran.append(go.wait()))
    interval = sys.getswitchinterval()
    # Python now takes the GIL from no thread, so the other one runs only if this one lets go.
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        assert any(audit(log).calls and ran for _ in range(1000))
    finally:
        sys.setswitchinterval(interval)
        other.join()
