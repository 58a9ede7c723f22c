"""Work on many calls at once."""

from collections import Counter
from collections.abc import Iterable
from typing import TypeVar

from . import _native, _pure
from ._types import AnyCall, CallLike

_DEFAULT_THRESHOLD = 3
_Item = TypeVar("_Item")


def _as_list(items: Iterable[_Item]) -> list[_Item]:
    return items if isinstance(items, list) else list(items)


class ToolCallSignatureManager:
    """Signs and compares calls. With `use_rust=False` it gives the same answers in plain Python, and slowly."""

    def __init__(self, use_rust: bool = True) -> None:
        self.use_rust = use_rust

    def compute_signature(self, tool_name: str, arguments: object) -> int:
        """A 64-bit hash of a tool call that ignores how its arguments were spelt."""
        return (_native.compute_signature if self.use_rust else _pure.compute_signature)(tool_name, arguments)

    def compute_batch_signatures(self, tool_names: Iterable[str], arguments_list: Iterable[object]) -> list[int]:
        """The signature of each call, in order."""
        names, arguments = _as_list(tool_names), _as_list(arguments_list)
        if len(names) != len(arguments):
            raise ValueError("tool_names and arguments_list must have same length")
        return (_native.compute_signatures if self.use_rust else _pure.compute_signatures)(names, arguments)

    def deduplicate_tool_calls(self, calls: Iterable[AnyCall]) -> list[AnyCall]:
        """The first of each set of equal calls, in order."""
        calls = _as_list(calls)
        return [calls[index] for index, first in enumerate(self._first_equals(calls)) if first == index]

    def detect_loops(self, calls: Iterable[CallLike], threshold: int = _DEFAULT_THRESHOLD) -> list[str]:
        """The tools with one call made at least `threshold` times, in the order they got there. 0 means 3."""
        if threshold < 0:
            raise ValueError(f"threshold is {threshold}, and must not be negative")
        calls = _as_list(calls)
        counts: Counter[int] = Counter()
        tools: dict[str, None] = {}
        for first in self._first_equals(calls):
            counts[first] += 1
            if counts[first] == (threshold or _DEFAULT_THRESHOLD):
                tools[calls[first].name] = None
        return list(tools)

    def _first_equals(self, calls: list[AnyCall]) -> list[int]:
        return _native.first_equals(calls) if self.use_rust else _pure.first_equals(calls)
