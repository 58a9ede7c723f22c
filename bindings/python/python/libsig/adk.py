"""The loop guard for Google's Agent Development Kit."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from ._adapter import Call, Conversations, Result, Round, Settings, as_text, needs_extra

with needs_extra("adk"):
    from google.adk.agents import InvocationContext
    from google.adk.agents.callback_context import CallbackContext
    from google.adk.events import Event
    from google.adk.models.llm_request import LlmRequest
    from google.adk.models.llm_response import LlmResponse
    from google.adk.plugins import BasePlugin
    from google.adk.tools.base_tool import BaseTool
    from google.adk.tools.tool_context import ToolContext
    from google.genai import types

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._types import AdapterOptions

__all__ = ["LoopGuard"]

# A result is a dict, and its notice goes under this key.
_NOTICE = "loop_guard"

# The error code of a stop that cannot be text.
_STOPPED = "LOOP_STOPPED"

# ADK asks the user through calls of its own, which no model made.
_REQUESTS_TO_USER = ("adk_request_confirmation", "adk_request_credential", "adk_request_input")


class LoopGuard(BasePlugin):
    """Warns, blocks and stops an agent that loops: `App(name=name, root_agent=agent, plugins=[LoopGuard()])`.

    `effects` and `ignored_arguments` go by the tool's name. The other keywords are those of `libsig.Guard`.
    """

    def __init__(self, **options: Unpack[AdapterOptions]) -> None:
        super().__init__(name="libsig_loop_guard")
        self._conversations = Conversations(Settings(**options))

    async def before_tool_callback(
        self, *, tool: BaseTool, tool_args: dict[str, Any], tool_context: ToolContext
    ) -> dict[str, Any] | None:
        rounds = _rounds(tool_context.session.events, tool_context)
        ruling = self._conversations.ruling(rounds, Call(tool_context.function_call_id, tool.name, tool_args))
        return {"error": ruling.message} if ruling else None

    async def on_event_callback(self, *, invocation_context: InvocationContext, event: Event) -> None:
        # The event has the results as the agent's own callbacks left them, and is not stored yet. It is changed in
        # place, because returning an event would keep it from the plugins that come later.
        if not (new_answers := _answers(event)):
            return
        events = [*invocation_context.session.events, event]
        for position, notice in self._conversations.outcome(_rounds(events, event)).notices.items():
            _, answers = next(_exchanges(events, event))
            if any(answers[position] is new for new in new_answers):
                answers[position].response = {**(answers[position].response or {}), _NOTICE: notice}

    async def before_model_callback(
        self, *, callback_context: CallbackContext, llm_request: LlmRequest
    ) -> LlmResponse | None:
        events = callback_context.session.events
        summary = next((event.id for event in reversed(events) if event.actions.compaction), None)
        last_words = self._conversations.outcome(_rounds(events, callback_context), summary).message_for_user
        if not last_words:
            return None
        # A LoopAgent would otherwise start the agent again.
        callback_context.actions.escalate = True
        if llm_request.config.response_schema or "set_model_response" in llm_request.tools_dict:
            # ADK would raise on text that does not fit the agent's output schema.
            return LlmResponse(error_code=_STOPPED, error_message=last_words)
        return LlmResponse(content=types.Content(role="model", parts=[types.Part(text=last_words)]))


def _exchanges(
    events: Sequence[Event], place: Event | CallbackContext
) -> Iterator[tuple[Event, list[types.FunctionResponse]]]:
    """Each response with calls since the agents at `place` got their task, and its answers, newest first.

    Agents that transfer to each other share a branch, and so a guard. Agents that run at once have a branch each.
    """
    answers: list[types.FunctionResponse] = []
    next_author = place.author if isinstance(place, Event) else place.agent_name
    for event in reversed(events):
        is_here = (event.branch, event.isolation_scope) == (place.branch, place.isolation_scope)
        has_words = (event.content and event.content.parts) or event.error_code == _STOPPED
        if not has_words or not (is_here or event.author == "user"):
            continue
        if calls := _calls(event):
            ids = {call.id for call in calls}
            yield event, [answer for answer in answers if answer.id in ids]
            answers = [answer for answer in answers if answer.id not in ids]
        elif event.get_function_responses():
            answers[:0] = _answers(event)
        elif event.author != next_author and not event.get_function_calls():
            # The user has spoken, or another agent has handed over its work.
            return
        if event.author != "user":
            next_author = event.author


def _rounds(events: Sequence[Event], place: Event | CallbackContext) -> Iterator[Round]:
    for event, answers in _exchanges(events, place):
        yield Round(event, _calls(event), [_result(answer) for answer in answers], event.timestamp)


def _calls(event: Event) -> list[Call]:
    calls = event.get_function_calls()
    return [Call(call.id, call.name or "", call.args or {}) for call in calls if call.name not in _REQUESTS_TO_USER]


def _answers(event: Event) -> list[types.FunctionResponse]:
    """The results in an event. A call that waits for the user has a stand-in there, which is none."""
    waiting = {*event.actions.requested_tool_confirmations, *event.actions.requested_auth_configs}
    answers = event.get_function_responses()
    return [answer for answer in answers if answer.id not in waiting and answer.name not in _REQUESTS_TO_USER]


def _result(answer: types.FunctionResponse) -> Result:
    fields = {key: value for key, value in (answer.response or {}).items() if key != _NOTICE}
    # ADK wraps a tool's text in a dict. The guard reads text by its lines, so it is taken out again.
    text = as_text(next(iter(fields.values())) if set(fields) in ({"result"}, {"error"}) else fields)
    has_failed = fields.get("error") or fields.get("isError") or fields.get("status") == "error"
    return Result(answer.id, text, "error" if has_failed else "ok", answer.parts or ())
