"""The public names of the package."""

from ._manager import ToolCallSignatureManager
from ._native import Guard, Ruling, ToolCall, compute_signature, deduplicate_tool_calls
from ._types import CallLike

__all__ = [
    "CallLike",
    "Guard",
    "Ruling",
    "ToolCall",
    "ToolCallSignatureManager",
    "compute_signature",
    "deduplicate_tool_calls",
]
