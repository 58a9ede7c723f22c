"""What a call comes back with."""

import inspect
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from enum import Enum
from typing import Any, Literal

from . import _native
from ._json import dump_model
from ._types import Status


@dataclass(frozen=True, slots=True)
class Part:
    """One piece of a result, such as `Part(png, "image/png")`."""

    data: bytes
    media_type: str = "text/plain"

    @property
    def is_text(self) -> bool:
        """Whether a model reads it as text: `text/*`, JSON and XML."""
        return _native.is_text(self.media_type)


@dataclass(frozen=True, slots=True)
class Metadata:
    """What a tool says about the worth of its own result. Scores run from 0 to 1."""

    confidence: float | None = None
    relevance: float | None = None
    false_positive: float | None = None
    completeness: Literal["complete", "partial", "truncated", "empty"] | None = None
    result_count: int | None = None
    finding: str | None = None


@dataclass(frozen=True, slots=True, init=False)
class ToolResult:
    """The result of one call: `ToolResult("No such file.", "error")`, or `ToolResult(["The page:", screenshot])`."""

    parts: tuple[Part, ...]
    status: Status
    metadata: Metadata | None
    state: str | bytes | None
    """A digest of outside state, such as a page. When it changes, a constant result is still progress."""
    duration: float | None
    """In seconds. A round measures it when it is not given."""
    from_cache: bool
    """The tool did not run: the result came from a cache, or from an equal call of the round."""

    def __init__(
        self,
        parts: str | bytes | Part | Mapping[str, Any] | Iterable[str | bytes | Part | Mapping[str, Any]] = "",
        status: Status = "ok",
        metadata: Metadata | None = None,
        state: str | bytes | None = None,
        duration: float | None = None,
        from_cache: bool = False,
    ) -> None:
        is_one = isinstance(parts, str | bytes | bytearray | Mapping) or hasattr(parts, "model_dump")
        pieces = parts if isinstance(parts, Iterable) and not is_one else [parts]
        values = (tuple(map(_as_part, pieces)), status, metadata, state, duration, from_cache)
        for name, value in zip(self.__dataclass_fields__, values, strict=True):
            object.__setattr__(self, name, value)

    @property
    def text(self) -> str:
        """The text parts, a line apart, with invalid UTF-8 replaced."""
        return "\n".join(part.data.decode(errors="replace") for part in self.parts if part.is_text)

    def with_text(self, text: str) -> "ToolResult":
        """The same result with `text` in the place of all its text parts. Media stays."""
        place = next((index for index, part in enumerate(self.parts) if part.is_text), 0)
        media = [part for part in self.parts if not part.is_text]
        return replace(self, parts=(*media[:place], _as_part(text), *media[place:]))


def _as_part(piece: object) -> Part:
    if isinstance(piece, Part):
        return piece
    if isinstance(piece, bytes | bytearray):
        return Part(bytes(piece))
    return Part((piece if isinstance(piece, str) else _as_text(piece)).encode(errors="backslashreplace"))


def as_result(answer: object, status: Status = "ok") -> ToolResult:
    """What a tool returned, as a result. The tool has run, so no value is an error."""
    if isinstance(answer, ToolResult):
        return answer
    if isinstance(answer, list | tuple) and any(isinstance(piece, Part) for piece in answer):
        return ToolResult(answer, status)
    return ToolResult(_as_part("" if answer is None else answer), status)


def as_observed(value: object) -> ToolResult:
    """What a host tells a guard that its tool returned."""
    if isinstance(value, BaseException):
        return ToolResult(describe(value), "error")
    if inspect.isawaitable(value):
        raise TypeError(f"the result is a {type(value).__name__}: await it first")
    is_data = isinstance(value, ToolResult | Part | Mapping | list | tuple | set | bytearray | int | float | None)
    if not (is_data or is_dataclass(value) or hasattr(value, "model_dump")):
        # Its `str` may be the same whatever it holds, and so different results would look like a loop.
        raise TypeError(f"the result is a {type(value).__name__}, which is not data: give the text that the model gets")
    return as_result(value)


def describe(error: BaseException) -> str:
    # A task group's own message says only how many of its tasks failed. Python 3.10 has no such class built in.
    if any(kind.__name__ == "BaseExceptionGroup" for kind in type(error).__mro__):
        group: Any = error
        return "\n".join(map(describe, group.exceptions))
    try:
        return f"{type(error).__name__}: {error}".removesuffix(": ")
    except Exception:  # noqa: BLE001
        return type(error).__name__


def _as_text(value: object) -> str:
    try:
        return json.dumps(value, ensure_ascii=False, default=_as_data)
    except (TypeError, ValueError):
        # It holds itself, or has keys such as tuples.
        return str(value)


def _as_data(value: Any) -> object:
    if isinstance(value, type):
        return str(value)
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, set | frozenset):
        # A set's order differs between processes, and the guard would take that for news.
        return sorted(value, key=repr)
    if hasattr(value, "model_dump"):
        return dump_model(value)
    # NumPy's own text leaves out the middle of a long array.
    return value.tolist() if hasattr(value, "tolist") else str(value)
