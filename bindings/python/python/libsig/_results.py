"""What a call comes back with."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, is_dataclass, replace
from typing import Literal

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
        parts: str | bytes | Part | Iterable[str | bytes | Part] = "",
        status: Status = "ok",
        metadata: Metadata | None = None,
        state: str | bytes | None = None,
        duration: float | None = None,
        from_cache: bool = False,
    ) -> None:
        pieces = [parts] if isinstance(parts, str | bytes | Part) else parts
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


def _as_part(piece: str | bytes | Part) -> Part:
    if isinstance(piece, str):
        return Part(piece.encode(errors="backslashreplace"))
    return piece if isinstance(piece, Part) else Part(piece)


def as_result(answer: object, status: Status = "ok") -> ToolResult:
    """What a tool returned, as a result. The tool has run, so no value is an error."""
    if isinstance(answer, ToolResult):
        return answer
    if answer is None or isinstance(answer, str | bytes | Part):
        return ToolResult(answer or "", status)
    try:
        return ToolResult(json.dumps(answer, ensure_ascii=False, default=_as_data), status)
    except (TypeError, ValueError):
        # It holds itself, or has keys such as tuples.
        return ToolResult(str(answer), status)


def _as_data(value: object) -> object:
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    return dump_model(value) if hasattr(value, "model_dump") else str(value)
