"""A context's options and memory, the providers' formats, and comparing calls."""

import copy
import inspect
import json
import pickle
import traceback
from pathlib import Path

import pytest

import libsig
from libsig import Context, Format, Invocation, Metadata, ToolCall, ToolResult

DATA = Path(__file__).parents[3] / "tests/data"


def test_a_record_comes_back_as_it_was_given():
    context = Context("s1", "Find a ferry.", tuning={"history_size": 2})
    first = Invocation("search", '{"q":"ferry"}', "s1", created=1_800_000_000.123)
    retry, metadata = first.retry(), Metadata(0.9, 0.9, completeness="partial", result_count=2, finding="late")
    context.record(first.child("fetch", "{}"), "page")
    context.record(first, ToolResult("busy", "transient_error", duration=1.5), effect="read")
    context.record(retry, ToolResult("09:40", metadata=metadata), effect="read")

    context = copy.deepcopy(context)
    failure, success = context.history()
    assert (context.session_id, context.task) == ("s1", "Find a ferry.")
    assert (failure.invocation, failure.time, failure.quality) == (first, 1_800_000_001.623, 0.26)
    assert (success.invocation.retry_of, success.metadata, success.excerpt) == (first.id, metadata, "09:40")
    assert context.high_performing_tools(5) == ["search"] and context.effectiveness("search").success_rate == 0.5

    later = Context()
    later.set_effectiveness_table(context.effectiveness_table())
    assert later.effectiveness_table() == context.effectiveness_table()


class Conversation(Context):
    def __init__(self, customer):
        super().__init__("s1")
        self.customer = customer


def test_a_pickle_keeps_the_last_outcome_and_a_subclasss_attributes(registry):
    conversation = Conversation("ada")
    outcome = conversation.dispatch(registry.all(), [ToolCall("look", {})])
    again = pickle.loads(pickle.dumps(conversation))
    assert (type(again), again.customer, again.last_outcome) == (Conversation, "ada", outcome)


def test_an_error_says_at_which_byte_also_in_another_process():
    with pytest.raises(libsig.InvalidJsonError) as raised:
        libsig.canonical('{"a": x}')
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.offset, error.index, str(error)) == (6, None, str(raised.value))


def test_the_guards_options_can_be_read_and_set_again():
    context = Context(guard={"exempt": ["poll_*"], "max_rounds": 40})
    context.set_guard_options(**context.guard_options | {"warn_only": True})
    assert [context.guard_options[name] for name in ("exempt", "max_rounds", "warn_only")] == [["poll_*"], 40, True]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"tuning": {"history": 5}}, "`history`"),
        ({"tuning": {"history_size": 0}}, "at least 1"),
        ({"guard": {"mask": []}}, "`mask`"),
    ],
)
def test_a_bad_option_is_named(options, cause):
    with pytest.raises(libsig.InvalidArgumentError, match=cause):
        Context(**options)


def test_stored_snapshots_open_also_with_a_byte_order_mark():
    stored = (DATA / "snapshot-v1.json").read_bytes()
    records = len(json.loads(stored)["history"])
    assert (
        len(Context.restore(stored).history()) == len(Context.restore("\ufeff" + stored.decode()).history()) == records
    )

    stored = (DATA / "round-snapshot-v1.json").read_bytes()
    with libsig.Round.restore(stored, None) as round:
        assert [call.invocation.id for call in round.calls] == [call["id"] for call in json.loads(stored)["calls"]]
    with pytest.raises(libsig.FormatError):
        Context.restore(stored)


def test_a_response_is_read_from_text_data_or_a_model():
    block = {"type": "tool_use", "id": "t1", "name": "search", "input": {"q": "Tromsø", "n": 1.0}}

    class Model:
        def model_dump(self, **_):
            return block

    expected = [ToolCall("search", '{"q":"Tromsø","n":1.0}', id="t1")]
    text = json.dumps([block], ensure_ascii=False, separators=(",", ":"))
    for response in (text, text.encode(), {"role": "assistant", "content": [block]}, Model(), [Model()]):
        assert Format.ANTHROPIC.parse_calls(response) == expected
    assert pickle.loads(pickle.dumps(expected)) == expected
    with pytest.raises(libsig.FormatError, match="Anthropic"):
        Format.GEMINI.parse_calls(text)


def test_stored_results_are_rendered_one_for_each_call():
    calls = [ToolCall("patch", "*** begin", id="c1", custom=True)]
    [item] = Format.OPENAI_RESPONSES.render_results_of(calls, [ToolResult("done")])
    assert item == {"type": "custom_tool_call_output", "call_id": "c1", "output": "done"}
    with pytest.raises(ValueError, match="0 results for 1 calls"):
        Format.OPENAI_RESPONSES.render_results_of(calls, [])


def test_an_mcp_server_is_a_source(registry, context):
    tools = libsig.McpTools(prefix="gh_", trust_annotations=True)
    page = {"tools": [{"name": "repo.get", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}}]}
    assert tools.add_page(page | {"nextCursor": ""}) == ""

    def serve(jobs):
        for job in jobs:
            image = {"type": "image", "data": "AAE=", "mimeType": "image/png"}
            job.complete(
                libsig.parse_mcp_result({"content": [{"type": "text", "text": tools.original_name(job.tool)}, image]})
            )

    registry.register_source("github", tools.declarations, serve)
    view = registry.view(mode="read_only")
    [result] = context.dispatch(view, [ToolCall(name, {}) for name in view]).results
    assert result.parts == (libsig.Part(b"repo.get"), libsig.Part(b"\0\1", "image/png"))
    assert not registry.view(mode="full", deny=["repo.get"])
    assert Format.ANTHROPIC.render_tools(view, max_name_length=3).omitted.keys() == view.keys()


def test_calls_are_compared_whatever_their_spelling():
    assert libsig.canonical({"b": 1.0, "a": "é"}) == '{"a":"é","b":1}'
    assert libsig.equivalent({"a": 1}, '{ "a": 1.0 }') and not libsig.equivalent("{", "{ ")
    near, far = (ToolCall("search", {"q": text}) for text in ("ferries to Oslo", "weather"))
    assert 1 > libsig.similarity(ToolCall("search", {"q": "ferry to Oslo"}), near) > libsig.similarity(near, far)


@pytest.mark.parametrize("arguments", [{1: 0}, {"a": float("nan")}])
def test_what_has_no_signature_is_not_compared_either(arguments):
    for compare in (
        lambda: libsig.canonical(arguments),
        lambda: libsig.equivalent({"1": 0}, arguments),
        lambda: libsig.similarity(ToolCall("t", {"1": 0}), ToolCall("t", arguments)),
    ):
        with pytest.raises(ValueError, match="^Failed to serialize arguments: "):
            compare()


def test_only_public_names_are_shown():
    assert traceback.format_exception_only(libsig.LimitError("too long")) == ["libsig.LimitError: too long\n"]
    shown = [name for name in dir(libsig) if name[0] != "_" and not inspect.ismodule(getattr(libsig, name))]
    assert shown == sorted(libsig.__all__)
