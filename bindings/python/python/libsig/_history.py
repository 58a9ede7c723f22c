"""What a context remembers. Times are seconds as from `time.time()`, and durations are seconds."""

import json
import time
from dataclasses import dataclass, field, replace
from typing import Any, Literal
from uuid import uuid4

from ._results import Metadata
from ._types import Effect, Status


def _new_id() -> str:
    return str(uuid4())


@dataclass(frozen=True, slots=True)
class Invocation:
    """One attempt at one call. Its id follows the call through the plan, the tool, the result and the history."""

    tool: str
    arguments_text: str
    session_id: str = ""
    id: str = field(default_factory=_new_id)
    attempt: int = 1
    parent: str | None = None
    retry_of: str | None = None
    created: float = field(default_factory=time.time)

    @property
    def arguments(self) -> Any:
        """The arguments as Python data. Those of a freeform tool or an invalid call may be no JSON."""
        return json.loads(self.arguments_text)

    def retry(self) -> "Invocation":
        """The next attempt at the same call."""
        return replace(self, id=_new_id(), attempt=self.attempt + 1, retry_of=self.id, created=time.time())

    def child(self, tool: str, arguments_text: str) -> "Invocation":
        """A call that this one makes, in the same session."""
        return Invocation(tool, arguments_text, self.session_id, parent=self.id)


@dataclass(frozen=True, slots=True)
class Record:
    """One call in a context's history."""

    invocation: Invocation
    effect: Effect
    status: Status
    digest: int
    excerpt: str
    time: float
    duration: float
    from_cache: bool
    metadata: Metadata | None
    quality: float | None


@dataclass(frozen=True, slots=True)
class Effectiveness:
    """One tool's statistics, over the calls that ran. The context works out the last four."""

    tool: str
    uses: int = 0
    successes: int = 0
    scored: int = 0
    total_duration: float = 0.0
    mean_quality: float = 0.5
    reliable: bool = False
    success_rate: float = 0.0
    mean_duration: float = 0.0
    score: float = 0.5


@dataclass(frozen=True, slots=True)
class Pattern:
    """A pattern in a context's calls."""

    kind: Literal["redundant_search", "low_quality_loop", "sequential_refinement", "convergent_diagnosis"]
    tools: tuple[str, ...]
    subject: str
    count: int
