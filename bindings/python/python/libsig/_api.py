"""The public names of the package."""

from ._audit import Audit, AuditRun, AuditVerdict, audit
from ._context import Context
from ._declarations import Declaration
from ._errors import (
    AnsweredError,
    BusyError,
    DuplicateError,
    Error,
    FormatError,
    InvalidArgumentError,
    InvalidJsonError,
    LimitError,
    NotFoundError,
    OwnedBySourceError,
    UnsupportedError,
)
from ._formats import Format, RenderedTools
from ._history import Effectiveness, Invocation, Pattern, Record
from ._job import Job
from ._manager import ToolCallSignatureManager
from ._native import (
    Guard,
    McpTools,
    ToolCall,
    canonical,
    compute_signature,
    deduplicate_tool_calls,
    equivalent,
    guard_rules,
    parse_mcp_result,
    similarity,
)
from ._plans import Batch, Event, GateAnswer, Outcome, PlannedCall, Ruling, Step
from ._registry import Entry, Registry, View
from ._results import Metadata, Part, ToolResult
from ._round import Round
from ._round_options import RoundOptions
from ._types import Effect, GuardOptions, Status

__all__ = [
    "AnsweredError",
    "Audit",
    "AuditRun",
    "AuditVerdict",
    "Batch",
    "BusyError",
    "Context",
    "Declaration",
    "DuplicateError",
    "Effect",
    "Effectiveness",
    "Entry",
    "Error",
    "Event",
    "Format",
    "FormatError",
    "GateAnswer",
    "Guard",
    "GuardOptions",
    "InvalidArgumentError",
    "InvalidJsonError",
    "Invocation",
    "Job",
    "LimitError",
    "McpTools",
    "Metadata",
    "NotFoundError",
    "Outcome",
    "OwnedBySourceError",
    "Part",
    "Pattern",
    "PlannedCall",
    "Record",
    "Registry",
    "RenderedTools",
    "Round",
    "RoundOptions",
    "Ruling",
    "Status",
    "Step",
    "ToolCall",
    "ToolCallSignatureManager",
    "ToolResult",
    "UnsupportedError",
    "View",
    "audit",
    "canonical",
    "compute_signature",
    "deduplicate_tool_calls",
    "equivalent",
    "guard_rules",
    "parse_mcp_result",
    "similarity",
]
