"""The JSON in which the providers' APIs speak of tools."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from typing import Any

from . import _native
from ._boto import as_boto_data, as_wire_json
from ._native import ToolCall
from ._plans import Outcome
from ._registry import View, native_view
from ._results import Part, ToolResult


@dataclass(frozen=True, slots=True)
class RenderedTools:
    """A view's tools in a provider's format."""

    tools: Any
    """The value of a request's `tools`. For MCP, a `tools/list` result."""
    omitted: dict[str, str]
    """The tools that the provider would have rejected, each with the reason."""


class Format(Enum):
    """A provider's wire format. It takes JSON text, Python data or an SDK's objects, and gives Python data."""

    OPENAI_CHAT = "openai_chat"
    OPENAI_RESPONSES = "openai_responses"
    ANTHROPIC = "anthropic"
    GEMINI = "gemini"
    MCP = "mcp"
    BEDROCK_CONVERSE = "bedrock_converse"
    """Its data is that of boto3, which holds media as `bytes`. Its list of tools is `toolConfig["tools"]`."""

    def render_tools(
        self, view: View, *, max_tools: int | None = None, max_name_length: int | None = None
    ) -> RenderedTools:
        """A view's tools, sorted by name. The keywords take the place of the provider's own limits."""
        text, omitted = _native.render_tools(self.value, native_view(view), max_tools, max_name_length)
        return RenderedTools(json.loads(text), dict(omitted))

    def parse_calls(self, response: object) -> list[ToolCall]:
        """The calls of one model response. A malformed call is among them, so that the round answers it."""
        return list(_native.parse_calls(self.value, self._given(response)))

    def render_results(
        self, outcome: Outcome, *, notice_in_result: bool = False, max_image_bytes: int | None = None
    ) -> list[Any]:
        """The messages or items to append after the model's own turn: one result for each call, and the notice.

        `notice_in_result` puts the notice inside the last result, for a server that refuses a user's message after a
        tool's. `max_image_bytes` takes the place of the provider's own limit.
        """
        calls = [
            ToolCall(it.tool, it.invocation.arguments_text, id=it.id, custom=it.custom, envelope=it.envelope)
            for it in outcome.calls
        ]
        return self.render_results_of(
            calls, outcome.results, outcome.notice, notice_in_result=notice_in_result, max_image_bytes=max_image_bytes
        )

    def render_results_of(
        self,
        calls: Iterable[ToolCall],
        results: Iterable[ToolResult],
        notice: str | None = None,
        *,
        notice_in_result: bool = False,
        max_image_bytes: int | None = None,
    ) -> list[Any]:
        """Like `render_results`, for results that the host has stored, shortened or redacted."""
        text = _native.render_results(self.value, calls, results, notice, notice_in_result, max_image_bytes)
        messages = list(json.loads(text))
        return as_boto_data(messages) if self is Format.BEDROCK_CONVERSE else messages

    def block(self, block: object) -> Part:
        """A part that this format sends as it is: one of the provider's own blocks, or a list of them.

        A block `{"result_fields": {...}}` is no content, and sets those fields on the result itself.
        """
        return Part(*_native.block(self.value, self._given(block)))

    def _given(self, value: object) -> object:
        return as_wire_json(value) if self is Format.BEDROCK_CONVERSE else value
