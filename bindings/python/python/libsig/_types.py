"""The package's type names. Constants are strings, spelled as in the manual."""

from typing import Literal, Protocol, TypeAlias, TypedDict, TypeVar

# Each begins with its default. It stands apart because stubtest only accepts such an alias if it is a union.
# ruff: noqa: PYI030
Access: TypeAlias = Literal["open"] | Literal["read", "write", "admin"]
Effect: TypeAlias = Literal["unknown"] | Literal["read", "write", "external", "poll"]
GateAction: TypeAlias = Literal["allow"] | Literal["refuse", "hold", "override"]
Mode: TypeAlias = Literal["none"] | Literal["read_only", "full"]
Status: TypeAlias = Literal["ok"] | Literal["error", "transient_error", "cancelled", "outcome_unknown", "refused"]
Verdict: TypeAlias = Literal["proceed"] | Literal["warn", "block", "stop"]
Threshold: TypeAlias = int | Literal["off", "default"]


class Thresholds(TypedDict, total=False):
    warn: Threshold
    block: Threshold


class GuardOptions(TypedDict, total=False):
    """The guard's options, as in its config file."""

    thresholds: dict[str, Thresholds]
    stop_after: Threshold
    max_rounds: Threshold
    exempt: list[str] | tuple[str, ...]
    masks: list[str] | tuple[str, ...]
    warn_only: bool


class AdapterOptions(GuardOptions, total=False):
    """An adapter's options: the guard's, and two that go by a tool's name."""

    effects: dict[str, Effect]
    ignored_arguments: dict[str, list[str]]


class CallLike(Protocol):
    """Anything with a tool's name and its arguments, such as a call from a provider's SDK."""

    @property
    def name(self) -> str: ...

    @property
    def arguments(self) -> object: ...


AnyCall = TypeVar("AnyCall", bound=CallLike)
