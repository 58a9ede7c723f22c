"""The loop guard for the OpenAI Agents SDK."""

from __future__ import annotations

import inspect
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakKeyDictionary

from ._adapter import Call, Conversation, Result, Round, Settings, as_text, needs_extra

with needs_extra("openai-agents"):
    from agents import (
        Agent,
        AgentHookContext,
        AgentHooks,
        FunctionToolResult,
        Handoff,
        MaxTurnsExceeded,
        ModelResponse,
        RunContextWrapper,
        Tool,
        ToolApprovalItem,
        ToolsToFinalOutputResult,
        TResponseInputItem,
    )

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._types import AdapterOptions

__all__ = ["LoopGuard"]

_Agent = TypeVar("_Agent", bound="Agent[Any]")

# The calls that the SDK can be told to refuse. Each is answered by an item of its type with "_output" at the end.
_CALL_TYPES = ("function_call", "custom_tool_call", "shell_call", "apply_patch_call")


@dataclass
class _Run:
    """The agents of a run take turns at one conversation, so they share a guard."""

    conversation: Conversation
    input: list[TResponseInputItem]
    # Those of the newest response.
    calls: Sequence[Call]
    # By the call's id. The SDK does not keep them, so they are added to each request.
    notices: dict[str | None, str] = field(default_factory=dict)
    has_just_handed_off: bool = False

    def results(self, items: Sequence[Any]) -> list[Result]:
        ids = {call.id for call in self.calls}
        # An earlier turn may have used the same ids, so the last result for each is taken.
        newest = {item["call_id"]: item for item in items if _is_output(item) and item.get("call_id") in ids}
        return [_result(item) for item in newest.values()]


class LoopGuard:
    """Warns, blocks and stops an agent that loops: `LoopGuard().attach(agent)`.

    `effects` and `ignored_arguments` go by the tool's name. The other keywords are those of `libsig.Guard`.
    """

    def __init__(self, **options: Unpack[AdapterOptions]) -> None:
        self._settings = Settings(**options)
        self._runs: WeakKeyDictionary[RunContextWrapper[Any], _Run] = WeakKeyDictionary()

    def attach(self, agent: _Agent) -> _Agent:
        """Guards the agent, those that it hands off to and those that it has as tools, and returns the agent.

        It changes them in place. An agent that has a guard already keeps it.
        """
        if not isinstance(agent, Agent):
            raise TypeError(f"attach takes an Agent, and got a {type(agent).__name__}")
        if not isinstance(agent.hooks, _Hooks):
            agent.hooks = _Hooks(self, agent.hooks or AgentHooks())
            self._stop_through(agent)
            for other in _reached_from(agent):
                self.attach(other)
        return agent

    def _stop_through(self, agent: Agent[Any]) -> None:
        if not isinstance(agent.tool_use_behavior, _ToolUse):
            agent.tool_use_behavior = _ToolUse(self, agent.tool_use_behavior)

    def _run_of(self, context: RunContextWrapper[Any], items: list[TResponseInputItem]) -> _Run:
        run = self._runs.get(context)
        # A caller may give one context to run after run. Within a run, only a handoff's filter changes the input.
        if run and (run.has_just_handed_off or (run.input == context.turn_input and run.results(items))):
            run.input, run.has_just_handed_off = context.turn_input, False
            return run
        *past, newest = _rounds(items) or [Round(None, [])]
        run = self._runs[context] = _Run(Conversation(self._settings, past), context.turn_input, newest.calls)
        run.conversation.begin(newest)
        return run

    def _before_model(self, context: RunContextWrapper[Any], items: list[TResponseInputItem]) -> None:
        run = self._run_of(context, items)
        results = run.results(items)
        outcome = run.conversation.end(Round(None, run.calls, results))
        if outcome.message_for_user:
            # Only a function tool's result can end a run quietly, and the stopped round had none, or had a handoff.
            raise MaxTurnsExceeded(outcome.message_for_user)
        run.notices |= {results[position].call_id: notice for position, notice in outcome.notices.items()}
        for position, item in enumerate(items):
            if _is_output(item) and (notice := run.notices.get(str(item.get("call_id")))):
                items[position] = _with_notice(item, notice)

    def _after_model(self, context: RunContextWrapper[Any], agent: Agent[Any], response: ModelResponse) -> None:
        run = self._runs.get(context)
        if run is None:  # The run was restored with a response that it had already got.
            return
        items: list[Any] = response.to_input_items()
        if any(item.get("type") == "compaction" for item in items):
            run.conversation.note_summary(object())
        items = [item for item in items if item.get("type") in _CALL_TYPES]
        run.calls = [_call(item) for item in items]
        run.conversation.begin(Round(None, run.calls))
        handoffs = {it.tool_name if isinstance(it, Handoff) else Handoff.default_tool_name(it) for it in agent.handoffs}
        for item, call in zip(items, run.calls, strict=True):
            # The SDK has no way to refuse a handoff.
            if (ruling := run.conversation.ruling(call)) and call.tool not in handoffs:
                # A rejection works for every tool, also an MCP server's. It asks nobody, and is saved with the run.
                request = ToolApprovalItem(agent, item, tool_name=item.get("name") or _built_in_name(agent, call))
                context.reject_tool(request, rejection_message=ruling.message)


@dataclass(repr=False)
class _ToolUse:
    """Ends a run that was stopped. Otherwise it does what the agent's own `tool_use_behavior` says."""

    guard: LoopGuard
    own: Any

    async def __call__(
        self, context: RunContextWrapper[Any], results: list[FunctionToolResult]
    ) -> ToolsToFinalOutputResult:
        run = self.guard._runs.get(context)
        if run and run.conversation.message_for_user:
            return ToolsToFinalOutputResult(True, run.conversation.message_for_user)
        if callable(self.own):
            decision = self.own(context, results)
            final: ToolsToFinalOutputResult = await decision if inspect.isawaitable(decision) else decision
            return final
        names = set(self.own.get("stop_at_tool_names", ())) if isinstance(self.own, dict) else set()
        for result in results:
            if self.own == "stop_on_first_tool" or names & {result.tool.name, result.tool.qualified_name}:
                return ToolsToFinalOutputResult(True, result.output)
        return ToolsToFinalOutputResult(False)


class _Hooks(AgentHooks[Any]):
    """Tells the guard what happens, and passes everything on to the agent's own hooks."""

    def __init__(self, guard: LoopGuard, own: AgentHooks[Any]) -> None:
        self._guard = guard
        self._own = own

    async def on_start(self, context: AgentHookContext[Any], agent: Agent[Any]) -> None:
        # A clone keeps the hooks, and may have been given another `tool_use_behavior`.
        self._guard._stop_through(agent)
        await self._own.on_start(context, agent)

    async def on_end(self, context: AgentHookContext[Any], agent: Agent[Any], output: Any) -> None:
        await self._own.on_end(context, agent, output)

    async def on_handoff(self, context: RunContextWrapper[Any], agent: Agent[Any], source: Agent[Any]) -> None:
        # A handoff may choose its agent only now.
        self._guard.attach(agent)
        if run := self._guard._runs.get(context):
            run.has_just_handed_off = True
        await self._own.on_handoff(context, agent=agent, source=source)

    async def on_llm_start(
        self,
        context: RunContextWrapper[Any],
        agent: Agent[Any],
        system_prompt: str | None,
        input_items: list[TResponseInputItem],
    ) -> None:
        # This list is the one that the model gets, and is made for this request.
        self._guard._before_model(context, input_items)
        await self._own.on_llm_start(context, agent, system_prompt, input_items)

    async def on_llm_end(self, context: RunContextWrapper[Any], agent: Agent[Any], response: ModelResponse) -> None:
        self._guard._after_model(context, agent, response)
        await self._own.on_llm_end(context, agent, response)

    async def on_tool_start(self, context: RunContextWrapper[Any], agent: Agent[Any], tool: Tool) -> None:
        await self._own.on_tool_start(context, agent, tool)

    async def on_tool_end(self, context: RunContextWrapper[Any], agent: Agent[Any], tool: Tool, result: object) -> None:
        await self._own.on_tool_end(context, agent, tool, result)


def _built_in_name(agent: Agent[Any], call: Call) -> str:
    """A call to the shell or the patch tool has only a type, and the agent may have renamed the tool."""
    return next((tool.name for tool in agent.tools if getattr(tool, "type", None) == call.tool), call.tool)


def _reached_from(agent: Agent[Any]) -> list[Agent[Any]]:
    others: list[object] = [getattr(tool, "_agent_instance", None) for tool in agent.tools]
    for handoff in agent.handoffs:
        others.append(handoff if isinstance(handoff, Agent) else handoff._agent_ref and handoff._agent_ref())
    return [other for other in others if isinstance(other, Agent)]


def _rounds(items: Sequence[Any]) -> list[Round]:
    """The rounds since the user spoke, oldest first."""
    rounds: list[tuple[list[Call], list[Result]]] = []
    for item in items:
        if item.get("role") == "user":
            rounds.clear()
        elif item.get("type") in _CALL_TYPES:
            if not rounds or rounds[-1][1]:
                rounds.append(([], []))
            rounds[-1][0].append(_call(item))
        elif _is_output(item) and rounds:
            rounds[-1][1].append(_result(item))
    return [Round(None, calls, results) for calls, results in rounds]


def _is_output(item: Any) -> bool:
    return item.get("type") in {f"{call_type}_output" for call_type in _CALL_TYPES}


def _call(item: Any) -> Call:
    tool = item.get("name") or item["type"].removesuffix("_call")
    arguments = next((item[key] for key in ("arguments", "input", "action", "operation") if item.get(key)), "{}")
    return Call(item.get("call_id"), ".".join(filter(None, [item.get("namespace"), tool])), arguments)


def _result(item: Any) -> Result:
    output = item.get("output") or ""
    texts, media = [], []
    for part in output if isinstance(output, list) else [output]:
        if not isinstance(part, dict) or "stdout" in part:
            texts.append(as_text(part))
        elif "text" in part:
            texts.append(part["text"])
        else:
            media.append(part)
    return Result(item.get("call_id"), "\n".join(texts), "error" if item.get("status") == "failed" else "ok", media)


def _with_notice(item: Any, notice: str) -> Any:
    output = item.get("output") or ""
    if isinstance(output, str):
        return {**item, "output": f"{output}\n\n{notice}"}
    if item["type"] == "shell_call_output":
        return {**item, "output": [*output[:-1], {**output[-1], "stderr": f"{output[-1]['stderr']}\n\n{notice}"}]}
    return {**item, "output": [*output, {"type": "input_text", "text": notice}]}
