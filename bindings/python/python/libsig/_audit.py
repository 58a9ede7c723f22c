"""What the loop guard would have done in a finished conversation."""

from __future__ import annotations

import datetime
import json
from collections import deque
from dataclasses import dataclass, fields
from decimal import Decimal
from typing import TYPE_CHECKING, Any, Literal

from ._errors import InvalidJsonError
from ._json import dump_model
from ._native import audit_as_json
from ._types import GuardOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True)
class AuditVerdict:
    """A warning, block or stop. `call` counts the calls of its run from 0."""

    call: int
    action: Literal["warn", "block", "stop"]
    rule: str
    message: str
    tool: str
    count: int


@dataclass(frozen=True)
class _Counts:
    calls: int
    results: int
    rounds: int
    duplicates: int
    loops: int
    warned: int
    refused: int


_COUNTS = [field.name for field in fields(_Counts)]


@dataclass(frozen=True)
class AuditRun(_Counts):
    """One agent's part of a conversation, as a line of `sig audit --json`. `agent` is `None` for the main agent."""

    run: int
    agent: str | None
    format: str
    verdicts: tuple[AuditVerdict, ...]


@dataclass(frozen=True)
class Audit(_Counts):
    """The totals of a conversation, with those of its sub-agents."""

    runs: tuple[AuditRun, ...]
    warnings: tuple[str, ...]

    @property
    def verdicts(self) -> tuple[AuditVerdict, ...]:
        """The verdicts of all runs, one run after another."""
        return tuple(verdict for run in self.runs for verdict in run.verdicts)


def audit(
    messages: object,
    *,
    format: str | None = None,
    at: str | None = None,
    tools: object = None,
    **options: Unpack[GuardOptions],
) -> Audit:
    """Replays a conversation through the loop guard, and releases the GIL meanwhile.

    `messages` is Python data or JSON text, in any format that `sig audit` reads. `format` and `at` mean what that
    command's flags do, and `tools` is an MCP `tools/list` result. The other keywords are those of `Guard`.

    What is no conversation raises a `libsig.Error` that is also a `ValueError`.
    """
    found, warnings = json.loads(audit_as_json(messages, format, at, tools, options, _as_data))
    for run in found:
        run["verdicts"] = tuple(AuditVerdict(**verdict) for verdict in run["verdicts"])
    totals = {name: sum([run[name] for run in found]) for name in _COUNTS}
    return Audit(**totals, runs=tuple(AuditRun(**run) for run in found), warnings=tuple(warnings))


def _as_data(value: Any) -> object:
    """Takes a value that JSON has no type for one step closer to it."""
    if isinstance(value, tuple):
        # A row of Spark, or a named tuple.
        return getattr(type(value), "asDict", list)(value)
    if isinstance(value, deque):
        return list(value)
    if isinstance(value, Decimal):
        return int(value) if value.is_finite() and value == int(value) else float(value)
    if isinstance(value, bytes | bytearray):
        return value.decode(errors="backslashreplace")
    if isinstance(value, datetime.date):
        # pandas' missing time is the one that differs from itself.
        return value.isoformat() if value == value else None  # noqa: PLR0124
    if hasattr(value, "model_dump"):  # pydantic, and so the providers' SDKs
        return dump_model(value)
    if hasattr(value, "as_py"):  # Arrow
        return value.as_py()
    if hasattr(value, "keys") and all(isinstance(key, str) for key in value.keys()):  # noqa: SIM118
        return dict(value)  # a mapping, or a row of pandas
    if hasattr(value, "tolist"):  # NumPy, and a column of pandas or Arrow
        return value.tolist()
    if type(value).__name__ == "NAType":  # pandas' missing value
        return None
    raise InvalidJsonError(f"a value of type {type(value).__name__} is not JSON")
