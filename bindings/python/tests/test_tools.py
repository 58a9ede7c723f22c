"""Functions as tools, the registry and its views."""

import array
import asyncio
import contextvars
import dataclasses
import datetime
import enum
import functools
import gc
import importlib
import logging
import math
import pickle
import sys
import threading
import types
import weakref
from typing import Annotated, Literal, NewType, TypedDict

import pytest
import typing_extensions
from typing_extensions import NotRequired

import libsig
from libsig import Declaration, Job, Part, ToolCall, ToolResult


class Seat(TypedDict):
    row: int
    window: bool


class Passenger(typing_extensions.TypedDict):
    name: Annotated[str, "As in the passport."]
    age: "NotRequired[int]"
    meal: "Annotated[NotRequired[str], types.SimpleNamespace(description='A code.')]"


@dataclasses.dataclass
class Ticket:
    day: datetime.date


def add(a: int, b: int = 1) -> int:
    """Adds two numbers."""
    return a + b


def serve(jobs):
    for job in jobs:
        job.complete(f"{job.tool} served")


def test_a_function_gives_its_name_description_and_schema(registry):
    @registry.tool(effect="external", timeout=30)
    def book(
        port: Annotated[str, "Where the ferry leaves."],
        seats: "list[Seat]",
        job: "Job",
        deck: Literal["upper", "lower"] = "upper",
        price: float | None = None,
        extras: dict[str, int] = {},  # noqa: B006
        note=None,
    ) -> "NotDefined":  # noqa: F821
        """Books seats.

        It charges the card.
        """

    seat = {
        "type": "object",
        "properties": {"row": {"type": "integer"}, "window": {"type": "boolean"}},
        "required": ["row", "window"],
    }
    properties = {
        "port": {"type": "string", "description": "Where the ferry leaves."},
        "seats": {"type": "array", "items": seat},
        "deck": {"type": "string", "enum": ["upper", "lower"], "default": "upper"},
        "price": {"anyOf": [{"type": "number"}, {"type": "null"}]},
        "extras": {"type": "object", "additionalProperties": {"type": "integer"}},
        "note": {},
    }
    schema = {"type": "object", "properties": properties, "required": ["port", "seats"], "additionalProperties": False}
    description = "Books seats.\n\nIt charges the card."
    assert registry.get("book").declaration == Declaration("book", description, schema, "external", timeout=30)


def test_a_schema_follows_aliases_and_the_marks_of_fields(registry):
    passengers, port = typing_extensions.TypeAliasType("passengers", list[Passenger]), NewType("port", str)

    @registry.tool
    def book(who: passengers, to: port, budget: float = math.inf, job: Job | None = None): ...

    fields = {
        "name": {"type": "string", "description": "As in the passport."},
        "age": {"type": "integer"},
        "meal": {"type": "string", "description": "A code."},
    }
    assert registry.get("book").declaration.schema["properties"] == {
        "who": {"type": "array", "items": {"type": "object", "properties": fields, "required": ["name"]}},
        "to": {"type": "string"},
        "budget": {"type": "number"},
    }


def test_a_type_that_only_a_type_checker_knows_is_needed_only_for_a_schema(registry, context):
    # From Python 3.14 on, such a name needs no quotes.
    quote = "" if sys.version_info >= (3, 14) else '"'
    module = {}
    exec("def look(page: 'Page', job: 'Job') -> 'Page': return job.tool".replace("'", quote), module)  # noqa: S102
    with pytest.raises(TypeError, match=r"parameter 'page'.*'Page' is not defined"):
        registry.tool(module["look"])
    registry.tool(module["look"], schema={"type": "object"})
    assert context.dispatch(registry.all(), [ToolCall("look", {"page": 1})]).results[0].text == "look"


def test_the_model_can_neither_see_nor_change_what_a_partial_has_bound(registry, dispatch):
    def orders(database: dict, year: int, user: str, since: datetime.date, **filters):
        """Lists orders."""
        return database[user]

    mine = functools.partial(orders, {"ada": "a book", "bob": "a ring"}, user="ada", since=datetime.date.min)
    registry.tool(mine)
    declaration = registry.get("orders").declaration
    assert (declaration.description, list(declaration.schema["properties"])) == ("Lists orders.", ["year"])
    own, other = dispatch(ToolCall("orders", {"year": 1}), ToolCall("orders", {"year": 1, "user": "bob"})).results
    assert (own.text, other.status) == ("a book", "error") and "unexpected keyword argument 'user'" in other.text


def test_a_function_that_cannot_be_a_tool_is_refused_with_the_cause(registry):
    def on(day: datetime.date): ...
    def listed(*names): ...
    def streams():
        yield

    for function, cause in [(on, "'day'.*datetime.date"), (listed, "'names' takes no keyword"), (streams, "generator")]:
        with pytest.raises(TypeError, match=cause):
            registry.tool(function)
    assert len(registry) == 0
    registry.tool(on, schema={"type": "object"})
    assert list(registry.all()) == ["on"]


def test_plain_and_async_code_of_every_shape_runs(registry, dispatch):
    async def twice(n: int):
        await asyncio.sleep(0)
        return n * 2

    class Counter:
        async def __call__(self, n: int, job: "Job", seat: "Seat | None" = None):
            return n + job.invocation.attempt

        def half(self, n: int):
            return n / 2

    registry.tool(add)
    registry.tool(twice)
    registry.tool(Counter(), name="next")
    registry.tool(Counter().half)
    registry.tool(functools.partial(add, b=10), name="add_ten")
    registry.register(Declaration("later"), lambda job: twice(**job.arguments))
    calls = [ToolCall("add", {"a": 1, "b": 2}), ToolCall("add_ten", '{"a": 1}')]
    outcome = dispatch(*calls, *(ToolCall(name, {"n": 3}) for name in ("twice", "next", "half", "later")))
    assert [result.text for result in outcome.results] == ["3", "11", "6", "4", "1.5", "6"]


def holds_itself():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (None, ""),
        (False, "false"),
        (b"caf\xe9", "caf\ufffd"),
        ("a\udce9", "a\\udce9"),
        ({"city": "Tromsø"}, '{"city": "Tromsø"}'),
        ([Ticket(datetime.date(2027, 1, 2))], '[{"day": "2027-01-02"}]'),
        (bytearray(b"read"), "read"),
        (types.MappingProxyType({"tags": {"b", "c", "a"}}), '{"tags": ["a", "b", "c"]}'),
        ([enum.Enum("Sky", {"SNOW": "snow"}).SNOW, array.array("b", [1, 2])], '["snow", [1, 2]]'),
        (ToolResult({"code": 7}), '{"code": 7}'),
        (ToolResult(["Found:", {"code": 7}]), 'Found:\n{"code": 7}'),
        (["The page:", Part(b"\x89PNG", "image/png")], "The page:"),
        ({(1, 2): 3}, "{(1, 2): 3}"),
        (holds_itself(), "[[...]]"),
    ],
)
def test_whatever_a_tool_returns_is_a_success(registry, context, value, text):
    registry.tool(lambda: value, name="give")
    [result] = context.dispatch(registry.all(), [ToolCall("give", {})]).results
    assert (result.status, result.text) == ("ok", text)


def test_an_exception_or_a_wrong_argument_is_an_error_that_the_model_can_read(registry, dispatch):
    @registry.tool
    async def read(path: str):
        raise FileNotFoundError(path)

    registry.tool(add)
    calls = [
        ToolCall("read", {"path": "a\udce9"}),
        ToolCall("add", {"c": 1}),
        ToolCall("add", [1]),
        ToolCall("add", {"a": 1}),
    ]
    results = dispatch(*calls).results
    assert [result.status for result in results] == ["error", "error", "error", "ok"]
    assert results[0].text == "FileNotFoundError: a\\udce9"
    assert "unexpected keyword argument 'c'" in results[1].text and "must be a JSON object" in results[2].text


def test_the_model_reads_what_failed_in_a_task_group_and_the_host_can_log_where(registry, dispatch, caplog):
    # On Python 3.10, pytest brings the backport that anyio uses.
    group = importlib.import_module("builtins" if sys.version_info >= (3, 11) else "exceptiongroup").ExceptionGroup

    @registry.tool
    async def fetch():
        raise group("2 tasks failed", [ConnectionError("no route"), group("1 task failed", [TimeoutError()])])

    with caplog.at_level(logging.INFO, "libsig"):
        [result] = dispatch(ToolCall("fetch", {})).results
    assert (result.status, result.text) == ("error", "ConnectionError: no route\nTimeoutError")
    assert "fetch raised" in caplog.text and "in fetch" in caplog.text


def test_an_exception_that_cannot_be_printed_is_an_error_like_any_other(registry, dispatch):
    class Mute(Exception):
        def __str__(self):
            return self.reason

    def fail(_):
        raise Mute

    registry.register(Declaration("single"), fail)
    registry.register_source("remote", [Declaration("batched")], fail)
    single, batched = dispatch(ToolCall("single", {}), ToolCall("batched", {})).results
    assert (single.status, single.text) == ("error", "Mute") and "Mute" in batched.text


@pytest.mark.parametrize(
    "detail", [{"metadata": libsig.Metadata(confidence=2)}, {"metadata": "high"}, {"duration": -1}]
)
def test_a_bad_detail_does_not_cost_a_call_its_result(registry, dispatch, detail):
    registry.tool(lambda: ToolResult("paid", **detail), name="pay")
    [result] = dispatch(ToolCall("pay", {})).results
    assert (result.status, result.text, result.metadata) == ("ok", "paid", None)


def test_a_result_that_cannot_be_read_leaves_the_outcome_unknown(registry, dispatch):
    registry.tool(lambda: ToolResult("paid", "fine"), name="pay")
    [result] = dispatch(ToolCall("pay", {})).results
    assert result.status == "outcome_unknown" and '"fine" is none of ok, error' in result.text


def test_a_tool_gets_its_job_and_the_callers_context_variables(registry, dispatch):
    request = contextvars.ContextVar("request")
    request.set("r1")

    @registry.tool(timeout=60)
    def plain(job: Job):
        return [request.get(), job.user, job.index]

    @registry.tool
    async def coroutine(job: Job):
        return [request.get(), job.user, job.index]

    outcome = dispatch(ToolCall("plain", {"job": "forged"}), ToolCall("coroutine", {}), user="ada")
    assert [result.text for result in outcome.results] == ['["r1", "ada", 0]', '["r1", "ada", 1]']


def test_a_plain_tool_stays_on_the_callers_thread_and_an_async_one_on_its_loop(registry, context):
    registry.tool(lambda: threading.get_ident(), name="thread")

    @registry.tool
    async def loop():
        return id(asyncio.get_running_loop())

    async def main():
        outcome = await context.adispatch(registry.all(), [ToolCall("loop", {}), ToolCall("thread", {})])
        assert outcome.results[0].text == str(id(asyncio.get_running_loop()))
        assert outcome.results[1].text != str(threading.get_ident())
        # As in a notebook, where a loop is running already.
        outcome = context.dispatch(registry.all(), [ToolCall("loop", {}), ToolCall("thread", {})])
        assert outcome.results[0].status == "ok" and outcome.results[1].text == str(threading.get_ident())

    asyncio.run(main())


def test_tools_without_code_are_refused_and_freeform_ones_get_text(registry, dispatch):
    registry.register(Declaration("manual"))
    registry.register(Declaration("patch", freeform=True), lambda job: job.invocation.arguments_text.upper())
    manual, patch = dispatch(ToolCall("manual", {}), ToolCall("patch", "*** begin")).results
    assert (manual.status, patch.text) == ("refused", "*** BEGIN")


def test_arguments_are_validated_on_request(context):
    registry = libsig.Registry(validate_arguments=True)
    registry.tool(add)
    outcome = context.dispatch(registry.all(), [ToolCall("add", {"a": "one"}), ToolCall("add", {"a": float("nan")})])
    assert [call.refusal for call in outcome.calls] == ["invalid_arguments"] * 2 and "/a" in outcome.results[0].text


def test_a_view_is_a_mapping_that_keeps_its_tools(registry, context):
    registry.tool(add, access="read")
    registry.register_source("remote", [Declaration("b"), Declaration("a", access="admin")], serve)
    view = registry.view(mode="read_only", agent_id="ada")
    registry.replace_source("remote", [Declaration("b")], lambda jobs: jobs[0].complete("new"))
    assert list(view) == ["add", "b"] and "a" not in view and view["b"].source == "remote"
    assert "a" not in registry and registry.cached_views == 0
    texts = [context.dispatch(it, [ToolCall("b", {})]).results[0].text for it in (view, registry.all())]
    assert texts == ["b served", "new"]
    registry.unregister_source("remote")
    assert len(registry) == 1 and list(registry.view(mode="full", effects=["read"])) == []


@pytest.mark.parametrize(
    ("act", "kinds", "cause"),
    [
        (lambda it: it.tool(add), (libsig.DuplicateError, ValueError), "already registered"),
        (lambda it: it.unregister("sum"), (libsig.NotFoundError, LookupError), "sum"),
        (lambda it: it.replace_source("remote", []), (libsig.NotFoundError,), "remote"),
        (
            lambda it: it.register(Declaration("x", effect="raed")),
            (libsig.InvalidArgumentError,),
            "none of unknown, read",
        ),
        (lambda it: it.register(Declaration("x", schema="{")), (libsig.InvalidJsonError,), "schema"),
        (lambda it: it.register(Declaration("x", timeout=-1)), (ValueError,), "timeout"),
        (lambda it: it.register(Declaration("x", aliases="y")), (TypeError,), "aliases"),
        (lambda it: it.register("x"), (TypeError,), "libsig.Declaration"),
        (lambda it: it.register(Declaration("x"), "code"), (TypeError,), "callable"),
        (lambda it: it.view(mode="all"), (ValueError,), "read_only"),
        (lambda it: libsig.Context().dispatch(it, []), (TypeError,), "registry.view"),
    ],
)
def test_a_mistake_names_its_cause_and_changes_nothing(registry, act, kinds, cause):
    registry.tool(add)
    with pytest.raises(kinds[0], match=cause) as raised:
        act(registry)
    assert isinstance(raised.value, kinds[-1]) and list(registry.all()) == ["add"] and len(registry) == 1


def test_a_registry_and_a_view_can_be_pickled(registry, context):
    registry.tool(add)
    registry.register_source("remote", [Declaration("a"), Declaration("b")], serve)
    registry.register_source("empty", [])
    copy, view = pickle.loads(pickle.dumps((registry, registry.view(deny=["b"]))))
    copy.unregister_source("empty")
    assert dict(copy.all()).keys() == {"a", "add", "b"} and list(view) == ["a", "add"]
    outcome = context.dispatch(view, [ToolCall("add", {"a": 1}), ToolCall("a", {})])
    assert [result.text for result in outcome.results] == ["2", "a served"]


def test_an_agent_whose_methods_are_its_tools_and_hooks_is_collected():
    class Agent:
        def __init__(self):
            self.registry, self.context = libsig.Registry(), libsig.Context()
            self.registry.tool(self.look)
            self.round = self.context.plan(self.registry.all(), [ToolCall("look", {})], observer=self.hear, user=self)
            self.round.run()

        def look(self): ...
        def hear(self, event): ...

    agent = weakref.ref(Agent())
    gc.collect()
    assert agent() is None


def test_a_new_text_takes_the_place_of_all_text_parts():
    image = Part(b"\x89PNG", "image/png")
    result = ToolResult([image, "a", Part(b"{}", "application/json")], "error")
    assert result.text == "a\n{}" and result.with_text("b") == ToolResult([image, "b"], "error")
