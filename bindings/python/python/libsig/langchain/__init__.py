"""The loop guard for LangChain's agents and LangGraph's graphs."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, TypeVar

from .._adapter import Conversations, Settings, needs_extra

with needs_extra("langchain"):
    from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
    from langchain_core.messages import AIMessage, ToolMessage
    from langgraph.graph import StateGraph
    from langgraph.prebuilt.tool_node import ToolCallRequest
    from langgraph.types import Command

from ._graph import guard_graph
from ._messages import NOTICE, exchanges, is_summary, messages_in, observed, refusal, rounds, with_notice

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from .._types import AdapterOptions

__all__ = ["LoopGuard"]

_Graph = TypeVar("_Graph", bound="StateGraph[Any, Any, Any, Any]")


class LoopGuard(AgentMiddleware[Any, Any, Any]):
    """Warns, blocks and stops an agent that loops: `create_agent(model, tools, middleware=[LoopGuard()])`.

    `effects` and `ignored_arguments` go by the tool's name. The other keywords are those of `libsig.Guard`.
    """

    def __init__(self, **options: Unpack[AdapterOptions]) -> None:
        self._conversations = Conversations(Settings(**options))

    def attach(self, graph: _Graph, *nodes: str, messages_key: str = "messages") -> _Graph:
        """Guards a hand-built graph, and returns it. Call it just before `compile`.

        `nodes` names the nodes that run tools. Without it, they are the graph's `ToolNode`s.
        """
        guard_graph(self._conversations, graph, nodes, messages_key)
        return graph

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any] | AIMessage:
        step = self._before_model(request)
        return step if isinstance(step, AIMessage) else handler(step)

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> ModelResponse[Any] | AIMessage:
        step = self._before_model(request)
        return step if isinstance(step, AIMessage) else await handler(step)

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], ToolMessage | Command[Any]]
    ) -> ToolMessage | Command[Any]:
        return self._refusal(request) or self._observed(request, handler(request))

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[ToolMessage | Command[Any]]]
    ) -> ToolMessage | Command[Any]:
        return self._refusal(request) or self._observed(request, await handler(request))

    def _refusal(self, request: ToolCallRequest) -> ToolMessage | None:
        ends_run = bool(request.tool and request.tool.return_direct)
        return refusal(self._conversations, messages_in(request.state), request.tool_call, ends_run)

    def _observed(self, request: ToolCallRequest, output: ToolMessage | Command[Any]) -> ToolMessage | Command[Any]:
        return observed(self._conversations, messages_in(request.state), request.tool_call, output)

    def _before_model(self, request: ModelRequest[Any]) -> ModelRequest[Any] | AIMessage:
        messages = messages_in(request.state)
        summary = next((message.id for message in messages if is_summary(message)), None)
        outcome = self._conversations.outcome(rounds(messages), summary)
        if outcome.message_for_user:
            return AIMessage(outcome.message_for_user)
        if not outcome.notices:
            return request
        # An answer that no tool gave, such as a reviewer's rejection, does not have its notice yet.
        _, answers = next(exchanges(messages))
        notices = {answers[position].id: notice for position, notice in outcome.notices.items()}
        shown = [
            with_notice(message, notices[message.id])
            if isinstance(message, ToolMessage) and message.id in notices and NOTICE not in message.response_metadata
            else message
            for message in request.messages
        ]
        return request.override(messages=shown)
