"""The loop guard for pydantic-ai."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ._adapter import Call, Conversations, Result, Round, Settings, as_text, needs_extra

with needs_extra("pydantic-ai"):
    from pydantic_ai import CallToolsNode, RunContext
    from pydantic_ai.capabilities import (
        AbstractCapability,
        AgentNode,
        NodeResult,
        RawToolArgs,
        WrapNodeRunHandler,
        WrapOutputProcessHandler,
        WrapOutputValidateHandler,
    )
    from pydantic_ai.exceptions import SkipModelRequest, ToolFailed
    from pydantic_ai.messages import (
        CompactionPart,
        ModelMessage,
        ModelRequest,
        ModelRequestPart,
        ModelResponse,
        RetryPromptPart,
        TextPart,
        ToolCallPart,
        ToolReturnPart,
        UserPromptPart,
    )
    from pydantic_ai.output import OutputContext
    from pydantic_ai.result import FinalResult
    from pydantic_ai.tools import ToolDefinition
    from pydantic_graph import End

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._types import AdapterOptions

__all__ = ["LoopGuard"]

# Keys in the metadata of messages: the notices that were added to a request, and the mark of a stop's response.
_NOTICES = "libsig_notices"
_STOP = "libsig_stop"


class LoopGuard(AbstractCapability[Any]):
    """Warns, blocks and stops an agent that loops: `Agent(model, capabilities=[LoopGuard()])`.

    `effects` and `ignored_arguments` go by the tool's name. The other keywords are those of `libsig.Guard`.
    """

    def __init__(self, **options: Unpack[AdapterOptions]) -> None:
        self._conversations = Conversations(Settings(**options))

    async def before_tool_validate(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: ToolDefinition, args: RawToolArgs
    ) -> RawToolArgs:
        if ruling := self._conversations.ruling(_rounds(ctx.messages, ctx.run_id), _call(call), _summary(ctx.messages)):
            # `ModelRetry` would use up the tool's retries, and end the run with an error.
            raise ToolFailed(ruling.message)
        return args

    async def process_history(self, ctx: RunContext[Any], messages: list[ModelMessage]) -> list[ModelMessage]:
        outcome = self._conversations.outcome(_rounds(messages, ctx.run_id), _summary(messages))
        if outcome.message_for_user:
            raise SkipModelRequest(ModelResponse([TextPart(outcome.message_for_user)], metadata={_STOP: True}))
        request = messages[-1]
        if not outcome.notices or not isinstance(request, ModelRequest) or _NOTICES in (request.metadata or {}):
            return messages
        # A part of its own leaves the results as the tools gave them, whatever their type.
        notices = "\n\n".join(outcome.notices.values())
        metadata = {**(request.metadata or {}), _NOTICES: notices}
        return [*messages[:-1], replace(request, parts=[*request.parts, UserPromptPart(notices)], metadata=metadata)]

    async def wrap_node_run(
        self, ctx: RunContext[Any], *, node: AgentNode[Any], handler: WrapNodeRunHandler[Any]
    ) -> NodeResult[Any]:
        if isinstance(node, CallToolsNode) and _STOP in (node.model_response.metadata or {}):
            # An output type or a validator would reject the text, and ask the model again.
            return End(FinalResult(node.model_response.text))
        return await handler(node)

    # `run_stream` validates the text itself, and runs no node for it.

    async def wrap_output_validate(
        self, ctx: RunContext[Any], *, output_context: OutputContext, output: Any, handler: WrapOutputValidateHandler
    ) -> Any:
        return output if self._is_last_words(ctx, output) else await handler(output)

    async def wrap_output_process(
        self, ctx: RunContext[Any], *, output_context: OutputContext, output: Any, handler: WrapOutputProcessHandler
    ) -> Any:
        return output if self._is_last_words(ctx, output) else await handler(output)

    def _is_last_words(self, ctx: RunContext[Any], output: object) -> bool:
        if not isinstance(output, str):
            return False
        return output == self._conversations.outcome(_rounds(ctx.messages, ctx.run_id)).message_for_user


def _summary(messages: Sequence[ModelMessage]) -> CompactionPart | None:
    parts = (part for message in reversed(messages) for part in message.parts)
    return next((part for part in parts if isinstance(part, CompactionPart)), None)


def _rounds(messages: Sequence[ModelMessage], run_id: str | None) -> Iterator[Round]:
    """The rounds since the user spoke, newest first."""
    parts: list[ModelRequestPart] = []
    for message in reversed(messages):
        if isinstance(message, ModelRequest):
            own = [part for part in message.parts if not _is_notice(part, message)]
            if _prompts(own) and not _answers(own):
                return
            parts[:0] = own
            continue
        # Within a run, a prompt beside results is content that a tool gave, such as a screenshot.
        if _prompts(parts) and message.run_id != run_id:
            return
        if message.tool_calls:
            results = [_result(answer, _prompts(parts)) for answer in _answers(parts)]
            yield Round(message, [_call(call) for call in message.tool_calls], results, message.timestamp.timestamp())
        parts, run_id = [], message.run_id


def _is_notice(part: ModelRequestPart, request: ModelRequest) -> bool:
    return isinstance(part, UserPromptPart) and part.content == (request.metadata or {}).get(_NOTICES)


def _prompts(parts: Sequence[ModelRequestPart]) -> list[object]:
    return [part.content for part in parts if isinstance(part, UserPromptPart)]


def _answers(parts: Sequence[ModelRequestPart]) -> list[ToolReturnPart | RetryPromptPart]:
    return [part for part in parts if isinstance(part, ToolReturnPart | RetryPromptPart) and part.tool_name]


def _call(call: ToolCallPart) -> Call:
    return Call(call.tool_call_id, call.tool_name, call.args or {})


def _result(part: ToolReturnPart | RetryPromptPart, content: list[object]) -> Result:
    if isinstance(part, RetryPromptPart):
        return Result(part.tool_call_id, as_text(part.content), "error")
    text, media = part.model_response_str(wrap_if_error=False), [*part.files, *content]
    match part.outcome:
        case "success":
            return Result(part.tool_call_id, text, "ok", media)
        case "denied":
            return Result(part.tool_call_id, text, "refused")
        case "interrupted" | "skipped":
            return Result(part.tool_call_id, text, "cancelled")
    return Result(part.tool_call_id, text, "error", media)
