"""What the host can say about one round."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypedDict

from ._functions import is_async
from ._plans import Event, GateAnswer, PlannedCall
from ._results import ToolResult
from ._types import GateAction

Gate = Callable[[PlannedCall], GateAnswer | GateAction]
Rewriter = Callable[[PlannedCall, ToolResult], ToolResult | str]
Observer = Callable[[Event], object]


class RoundOptions(TypedDict, total=False):
    """The keywords of a round. Its child calls inherit them. Durations are in seconds."""

    max_parallel: int
    """How many batches of a wave run at once. The default is 1."""
    timeout: float | None
    """The time that each call has, unless its tool declares its own."""
    total_timeout: float | None
    """The time that the whole round has."""
    grace: float | None
    """How long a call that was told to stop may take to give its partial output."""
    max_result_bytes: int | None
    """A result with more text is cut to its head and tail."""
    gate: Gate | None
    """It is asked about each call before it starts."""
    rewriter: Rewriter | None
    """It sees each result before anything keeps it, and returns a result or a new text."""
    observer: Observer | None
    """It hears of each event."""
    user: object
    """For the round's tools, which get it as `job.user`."""
    time: float | None
    """The round's time, as from `time.time()`. Give it only in a replay."""


@dataclass(frozen=True)
class Settings:
    """`RoundOptions` with their defaults, as the compiled round reads them."""

    max_parallel: int = 1
    timeout: float | None = None
    total_timeout: float | None = None
    grace: float | None = None
    max_result_bytes: int | None = None
    gate: Gate | None = None
    rewriter: Rewriter | None = None
    observer: Observer | None = None
    user: object = None
    time: float | None = None

    @classmethod
    def of(cls, options: RoundOptions) -> "Settings":
        if unknown := sorted(options.keys() - cls.__dataclass_fields__):
            raise TypeError(f"a round has no option {unknown[0]!r}. It has {', '.join(cls.__dataclass_fields__)}")
        for name in ("gate", "rewriter", "observer"):
            hook: Any = options.get(name)
            is_usable = hook is None or (callable(hook) and not is_async(hook))
            if not is_usable:
                raise TypeError(
                    f"the {name} must be a plain function. To wait for something, hold the call at the gate"
                )
        return cls(**options)
