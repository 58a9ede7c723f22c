from collections.abc import Iterable, Sequence
from typing import ClassVar, Literal, TypeAlias, TypedDict, final

from typing_extensions import Self, Unpack

from ._types import AnyCall

__all__ = [
    "Guard",
    "Ruling",
    "ToolCall",
    "compute_signature",
    "compute_signatures",
    "deduplicate_tool_calls",
    "first_equals",
    "run_command",
]

_Effect: TypeAlias = Literal["unknown", "read", "write", "external", "poll"]
_Status: TypeAlias = Literal["ok", "error", "transient_error", "cancelled", "outcome_unknown", "refused"]
_Threshold: TypeAlias = int | Literal["off", "default"]

class _Thresholds(TypedDict, total=False):
    warn: _Threshold
    block: _Threshold

class _GuardOptions(TypedDict, total=False):
    thresholds: dict[str, _Thresholds]
    stop_after: _Threshold
    max_rounds: _Threshold
    exempt: list[str] | tuple[str, ...]
    masks: list[str] | tuple[str, ...]
    warn_only: bool

@final
class ToolCall:
    __hash__: ClassVar[None]  # type: ignore[assignment]
    def __new__(cls, name: str, arguments: object) -> Self: ...
    def __eq__(self, other: object, /) -> bool: ...
    @property
    def name(self) -> str: ...
    @property
    def arguments(self) -> object: ...

def compute_signature(tool_name: str, arguments: object) -> int: ...
def compute_signatures(tool_names: list[str], arguments_list: list[object]) -> list[int]: ...
def deduplicate_tool_calls(calls: Iterable[AnyCall]) -> list[AnyCall]: ...
def first_equals(calls: list[AnyCall]) -> list[int]: ...
def run_command(arguments: list[str]) -> int: ...

@final
class Ruling:
    __hash__: ClassVar[None]  # type: ignore[assignment]
    def __eq__(self, other: object, /) -> bool: ...
    @property
    def verdict(self) -> Literal["block", "stop"]: ...
    @property
    def rule(self) -> str: ...
    @property
    def count(self) -> int: ...
    @property
    def message(self) -> str: ...
    @property
    def message_for_user(self) -> str | None: ...

@final
class Guard:
    def __new__(cls, **options: Unpack[_GuardOptions]) -> Self: ...
    def check(
        self,
        tool: str,
        arguments: object,
        *,
        id: str | None = None,
        response: str | None = None,
        effect: _Effect = "unknown",
        time: float | None = None,
        ignored_arguments: Sequence[str] = ...,
    ) -> Ruling | None: ...
    def observe(
        self,
        tool: str,
        arguments: object,
        output: str | bytes,
        *,
        is_error: bool = False,
        status: _Status | None = None,
        state: str | bytes | None = None,
        duration: float | None = None,
        id: str | None = None,
        response: str | None = None,
        effect: _Effect = "unknown",
        time: float | None = None,
        ignored_arguments: Sequence[str] = ...,
    ) -> str | None: ...
    def note_user_message(self) -> None: ...
    def note_compaction(self) -> None: ...
    def snapshot(self) -> str: ...
    @staticmethod
    def restore(snapshot: str | bytes) -> Guard: ...
