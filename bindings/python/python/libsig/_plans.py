"""What a round says of its calls, and what the host answers."""

from dataclasses import dataclass
from typing import Any, Literal

from ._history import Invocation
from ._results import ToolResult
from ._types import Effect, GateAction, Verdict


@dataclass(frozen=True, slots=True)
class PlannedCall:
    """A call with its place in the plan."""

    id: str
    """The provider's id, as it came."""
    custom: bool
    invocation: Invocation
    """The first attempt, with the arguments that the tool gets."""
    effect: Effect
    decision: Literal["run", "share", "refuse"]
    wave: int | None
    shared_with: int | None
    refusal: Literal["unknown_tool", "invalid_arguments", "loop", "host"] | None
    message: str | None
    """The result of a refused call."""
    warning: str | None
    """For the host: this repeats an external call of the same round, and will run all the same."""
    held: bool
    envelope: str
    """That of its `ToolCall`."""

    @property
    def tool(self) -> str:
        return self.invocation.tool

    @property
    def arguments(self) -> Any:
        """See `Invocation.arguments`."""
        return self.invocation.arguments


@dataclass(frozen=True, slots=True)
class Batch:
    """Calls that go to one tool or source together. Batches with the same wave may run at once."""

    calls: tuple[int, ...]
    wave: int
    ordered: bool
    source: str | None
    timeout: float | None


@dataclass(frozen=True, slots=True)
class Step:
    """What the driver of a round must do next."""

    kind: Literal["run", "stop", "wait", "held", "done"]
    batch: Batch | None = None
    """The batch to run or to stop."""
    timed_out: bool = False
    """The batch is to stop because its own time is up."""
    limit: float | None = None
    """The most seconds to wait."""
    held: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class Ruling:
    """The guard's verdict on one call, with its reason."""

    call: int
    """The call's position in its round. It is 0 from a `Guard`."""
    verdict: Verdict
    rule: str
    count: int
    message: str
    """For the model: what it repeated, and what to try."""
    message_for_user: str | None
    """For a stop, what to show the user."""


@dataclass(frozen=True, slots=True)
class Event:
    """What a round's observer hears."""

    kind: Literal["planned", "started", "ended", "ruling"]
    index: int
    call: PlannedCall
    result: ToolResult | None
    timed_out: bool
    ruling: Ruling | None


@dataclass(frozen=True, slots=True)
class Outcome:
    """A finished round. It has exactly one result for each call, in call order."""

    calls: tuple[PlannedCall, ...]
    results: tuple[ToolResult, ...]
    invocations: tuple[Invocation, ...]
    """The attempt that gave each result."""
    verdict: Verdict
    rulings: tuple[Ruling, ...]
    notice: str | None
    """What to tell the model after the results."""

    @property
    def message_for_user(self) -> str | None:
        """If the guard stopped the run, what to show the user."""
        return next((ruling.message_for_user for ruling in self.rulings if ruling.verdict == "stop"), None)


@dataclass(frozen=True, slots=True)
class GateAnswer:
    """The host's answer about a call. Where no more is needed, the action by itself will do."""

    action: GateAction = "allow"
    reason: str = ""
    """Why it is refused, for the model."""
    arguments: object = None
    """Arguments for the tool in place of the model's."""
