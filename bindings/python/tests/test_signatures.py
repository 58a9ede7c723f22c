"""Signatures and comparisons, in the compiled module and in the pure one."""

import collections
import enum
import gc
import inspect
import json
import pickle
import random
import struct
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from libsig import ToolCall, ToolCallSignatureManager, compute_signature, deduplicate_tool_calls

VECTORS = [json.loads(line) for line in (Path(__file__).parents[3] / "tests/data/signatures.jsonl").open("rb")]
FAILED = "^Failed to serialize arguments: "


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: vector["name"])
def test_the_vectors_of_format_1(manager, vector):
    tool, text = vector["tool"], vector["args"]
    if "signature" not in vector:
        with pytest.raises(ValueError, match=FAILED):
            manager.compute_signature(tool, text)
        return
    forms = [text, text.encode()]
    if text.strip()[:1] in ("{", "["):
        forms.append(json.loads(text))
    assert {manager.compute_signature(tool, form) for form in forms} == {int(vector["signature"], 16)}


class Text(str):
    __hash__ = object.__hash__

    def encode(self, *_):
        raise AssertionError("the value counts, and not what its methods say")


class Colour(str, enum.Enum):
    RED = "red"


class Level(enum.IntEnum):
    HIGH = 3


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ({"a": (1, (2,))}, '{"a":[1,[2]]}'),
        (collections.OrderedDict(b=1, a=2), '{"a":2,"b":1}'),
        ({"p": collections.namedtuple("Point", "x y")(1, 2)}, '{"p":[1,2]}'),
        ({Colour.RED: Colour.RED, "a": Level.HIGH}, '{"a":3,"red":"red"}'),
        ({Text("k"): 1, Text("k"): Text("\ud83d")}, r'{"k":"\ud83d"}'),
        ({"a": [True, False, None, 1, 1.0, -0.0]}, '{"a":[true,false,null,1,1,0]}'),
        ({"id": 2**64 + 1, "low": -(10**30)}, '{"id":18446744073709551617,"low":-1' + "0" * 30 + "}"),
        ({"\ud83d": "\udc00", "pair": "\ud83d\ude00"}, r'{"\ud83d":"\udc00","pair":"😀"}'),
        ({"\uff00": 1, "😀": 2}, '{"😀":2,"\uff00":1}'),
        ('{"a": "\ud83d"}', r'{"a":"\ud83d"}'),
        (None, "null"),
    ],
    ids=lambda value: ascii(value)[:30] if isinstance(value, str) else "",
)
def test_a_python_value_counts_as_its_json(manager, value, text):
    assert manager.compute_signature("t", value) == compute_signature("t", text)


def holding_itself():
    inner = {"name": "loop"}
    inner["items"] = [1, inner]
    return {"a": inner}


def nested(depth):
    return {"a": nested(depth - 1)} if depth > 1 else {}


def doubled(times):
    value = ["x" * 1000]
    for _ in range(times):
        value = [value, value]
    return value


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ({"a": [1, {2}]}, "a value of type set is not JSON at arguments['a'][1]"),
        ({"a": b"text"}, "a value of type bytes is not JSON at arguments['a']"),
        ({"a": {1: 2}}, "a key of type int is not JSON at arguments['a']"),
        ({"x": float("nan")}, "NaN and infinity are not JSON at arguments['x']"),
        ([float("-inf")], "NaN and infinity are not JSON at arguments[0]"),
        (holding_itself(), "a container holds itself at arguments['a']['items'][1]"),
        (nested(129), "the limit of 128 levels of nesting is passed at arguments['a']['a']"),
        (doubled(60), "the limit of 16777216 bytes is passed at arguments[0][0]"),
        ([10 ** sys.get_int_max_str_digits()], "an integer has more digits than Python will print at arguments[0]"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_json_is_named_with_its_place(manager, value, cause):
    with pytest.raises(ValueError, match=FAILED) as raised:
        manager.compute_signature("t", value)
    assert cause in str(raised.value)


def test_the_deepest_nesting_is_that_of_text(manager):
    assert manager.compute_signature("t", nested(128)) == compute_signature("t", json.dumps(nested(128)))


@pytest.mark.parametrize("text", ['{"a":}', "[NaN]", "[1e400]", b'["\xff"]', "\ufeff{}", "[" * 5000])
def test_text_that_is_not_json_is_refused(manager, text):
    with pytest.raises(ValueError, match=FAILED):
        manager.compute_signature("t", text)


def random_value(rng, depth=0):
    def text():
        pieces = ["a", "b", "x" * 61, '"', "\\", "\n", "\x00", "\x7f", "é", "\uff00", "😀", "\ud83d", "\ude00"]
        return "".join(rng.choices(pieces[: rng.choice([3, 9, 13])], k=rng.randrange(8)))

    def any_float():
        value = struct.unpack("d", rng.randbytes(8))[0]
        return value if value - value == 0 else 0.5

    makers = [
        lambda: {text(): random_value(rng, depth + 1) for _ in range(rng.randrange(12))},
        lambda: [random_value(rng, depth + 1) for _ in range(rng.randrange(4))],
        text,
        any_float,
        lambda: rng.randrange(1, 1000) * 10.0 ** rng.randrange(-10, 24),
        lambda: rng.randrange(-(2**70), 2**70) >> rng.randrange(70),
        lambda: rng.choice([None, True, False]),
    ]
    return (makers[0] if depth == 0 else rng.choice(makers[2 if depth > 2 else 0 :]))()


def test_values_and_text_give_one_signature_in_both_implementations():
    rng = random.Random(7)
    values = [random_value(rng) for _ in range(1000)]
    names = [f"tool_{index % 3}" for index in range(len(values))]
    expected = [compute_signature(name, json.dumps(value)) for name, value in zip(names, values, strict=True)]
    for use_rust in (True, False):
        manager = ToolCallSignatureManager(use_rust=use_rust)
        assert manager.compute_batch_signatures(names, values) == expected
        assert manager.compute_batch_signatures(iter(names), map(json.dumps, values)) == expected


@pytest.mark.parametrize("special", ["", '"', "\\", "\n", "\r", "\t", "\x00", "\x1f", " ", "\x7f", "é"], ids=ascii)
def test_short_and_long_strings_are_escaped_in_every_place(special):
    for length in [*range(19), 31, 32, 63, 64, 127, 128, 192]:
        filler = "".join(chr(ord("a") + index % 26) for index in range(length))
        strings = [filler[:place] + special + filler[place:] for place in range(length + 1)] + [special * length]
        assert compute_signature("t", strings) == compute_signature("t", json.dumps(strings))


def test_keys_sort_by_their_utf_16_units():
    pieces = ["", "\x00", "\n", '"', "a", "\x7f", "é", "\ud7ff", "\ue000", "\uffff", "\U00010000", "\U0010ffff"]
    value = dict.fromkeys(first + second for first in reversed(pieces) for second in pieces)
    assert compute_signature("t", value) == compute_signature("t", json.dumps(value))


def test_a_dict_that_a_collection_empties_counts_as_it_was_or_as_it_is():
    # The error for a lone surrogate is a new object, which before Python 3.12 can start a collection at once.
    text = json.dumps({"a": "\ud83d", "b": ["x" * 600] * 9, "c": {"d": "y" * 600}})
    allowed = {compute_signature("t", text), compute_signature("t", {})}
    value, thresholds = {}, gc.get_threshold()
    gc.callbacks.append(lambda *_: value.clear())
    try:
        for threshold in range(1, 20):
            members = json.loads(text)
            gc.collect(0)
            value |= members
            members.clear()
            gc.set_threshold(threshold)
            assert compute_signature("t", value) in allowed
            gc.set_threshold(*thresholds)
    finally:
        gc.set_threshold(*thresholds)
        gc.callbacks.pop()


def test_compute_signature_is_an_ordinary_function():
    expected = compute_signature("t", {"a": 1})
    assert compute_signature(arguments={"a": 1}, tool_name="t") == compute_signature(Text("t"), {"a": 1}) == expected
    assert pickle.loads(pickle.dumps(compute_signature)) is compute_signature
    assert str(inspect.signature(compute_signature)) == "(tool_name, arguments)"
    assert compute_signature.__doc__.startswith("A 64-bit hash")
    for wrong in [(), ("t",), ("t", {}, {}), (b"t", {})]:
        with pytest.raises(TypeError):
            compute_signature(*wrong)
    with pytest.raises(TypeError):
        compute_signature("t", {}, tool_name="u")


def test_a_batch_says_what_is_wrong_with_it(manager):
    with pytest.raises(ValueError, match="^tool_names and arguments_list must have same length$"):
        manager.compute_batch_signatures(["a", "b"], [{}])
    with pytest.raises(ValueError, match=FAILED + ".*, in call 1$"):
        manager.compute_batch_signatures(["a", "b"], [{}, {"x": object()}])
    with pytest.raises(ValueError, match=FAILED + ".*, in call 1$"):
        manager.deduplicate_tool_calls([ToolCall("a", {}), ToolCall("a", "{")])


def test_deduplication_keeps_the_first_of_each_as_the_same_object(manager):
    calls = [
        ToolCall(name="read", arguments={"path": "a", "limit": 1}),
        SimpleNamespace(name="read", arguments='{"limit": 1.0, "path": "a"}'),
        SimpleNamespace(name="write", arguments={"path": "a", "limit": 1}),
        ToolCall("read", {"path": "a", "limit": True}),
        ToolCall("write", b'{"path":"a","limit":1}'),
    ]
    for deduplicate in (deduplicate_tool_calls, manager.deduplicate_tool_calls):
        assert list(map(id, deduplicate(iter(calls)))) == [id(calls[index]) for index in (0, 2, 3)]


def test_calls_with_one_signature_are_not_merged(manager):
    paths = ["logs/aaaaaaaa/archive/2026/december/xbbbbbbbb", "logs/hrfqFXZb/archive/2026/december/xMCdzsjOk"]
    calls = [ToolCall("read_file", {"path": path}) for path in paths]
    assert len({manager.compute_signature(call.name, call.arguments) for call in calls}) == 1
    assert manager.deduplicate_tool_calls(calls) == deduplicate_tool_calls(calls) == calls
    assert manager.detect_loops(calls, threshold=2) == []


def test_loops_are_named_in_the_order_they_reach_the_threshold(manager):
    calls = [ToolCall(name, {"n": n}) for name, n in zip("abbabbacc", [1, 1, 1, 1, 1, 1, 1, 1, 2], strict=True)]
    assert manager.detect_loops(calls) == manager.detect_loops(calls, 0) == ["b", "a"]
    assert manager.detect_loops(calls, threshold=4) == ["b"]
    with pytest.raises(ValueError, match="negative"):
        manager.detect_loops(calls, -1)


def test_a_tool_call_is_a_plain_value():
    call = ToolCall("read", {"path": "a"})
    assert pickle.loads(pickle.dumps(call)) == call != ToolCall("read", {})
    assert repr(call) == "ToolCall(name='read', arguments={'path': 'a'})"
