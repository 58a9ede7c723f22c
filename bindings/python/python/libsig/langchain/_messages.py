"""Reads LangChain's messages as rounds, and writes the guard's words into them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar, cast

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolCall, ToolMessage
from langgraph.types import Command

from .._adapter import Call, Conversations, Result, Round

_Output = TypeVar("_Output")

# The key in a tool message's metadata that has its notice, so that the result can be read without it.
NOTICE = "libsig_notice"


def refusal(
    conversations: Conversations, messages: Sequence[object], call: ToolCall, ends_run: bool = False
) -> ToolMessage | None:
    """The answer to a call that must not run. If it `ends_run`, the user reads it and not the model."""
    ruling = conversations.ruling(rounds(messages), as_call(call))
    if not ruling:
        return None
    text = (ends_run and ruling.message_for_user) or ruling.message
    return ToolMessage(text, name=call["name"], tool_call_id=call["id"] or "", status="error")


def observed(conversations: Conversations, messages: Sequence[object], call: ToolCall, output: _Output) -> _Output:
    """The output of a tool or a node, with the call's notice, if it has one, in the answer that is inside."""

    def visit(value: Any) -> Any:
        if isinstance(value, ToolMessage) and value.tool_call_id == call["id"]:
            notice = conversations.observe(rounds(messages), as_call(call), _as_result(value))
            return with_notice(value, notice) if notice else value
        if isinstance(value, Command):
            return replace(value, update=visit(value.update))
        if type(value) is dict:
            return {key: visit(item) if isinstance(item, list | ToolMessage) else item for key, item in value.items()}
        if type(value) is list and any(isinstance(item, ToolMessage | Command) for item in value):
            return [visit(item) for item in value]
        return value

    return cast(_Output, visit(output))


def messages_in(state: Any, key: str = "messages") -> Sequence[Any]:
    if isinstance(state, list):
        return state
    messages: Sequence[Any] = state.get(key, ()) if isinstance(state, Mapping) else getattr(state, key, ())
    return messages


def is_summary(message: object) -> bool:
    return isinstance(message, BaseMessage) and message.additional_kwargs.get("lc_source") == "summarization"


def _is_from_user(message: object) -> bool:
    # A graph whose reducer only appends keeps its input as it was given: a dict, a pair or a text.
    match message:
        case HumanMessage():
            return not is_summary(message)
        case {"role": "user" | "human"} | {"type": "human"} | ("user" | "human", _) | str():
            return True
    return False


def exchanges(messages: Sequence[object]) -> Iterator[tuple[AIMessage, list[ToolMessage]]]:
    """Each response with calls since the user spoke, and its answers, newest first."""
    answers: list[ToolMessage] = []
    for message in reversed(messages):
        if _is_from_user(message):
            return
        if isinstance(message, ToolMessage):
            answers.append(message)
        elif isinstance(message, AIMessage) and message.tool_calls:
            yield message, answers[::-1]
            answers = []


def rounds(messages: Sequence[object]) -> Iterator[Round]:
    for response, answers in exchanges(messages):
        yield Round(
            response, [as_call(call) for call in response.tool_calls], [_as_result(answer) for answer in answers]
        )


def as_call(call: ToolCall) -> Call:
    return Call(call["id"], call["name"], call["args"])


def _as_result(message: ToolMessage) -> Result:
    texts, media = [], []
    for block in [message.content] if isinstance(message.content, str) else message.content:
        if isinstance(block, str):
            texts.append(block)
        elif block.get("type") == "text":
            texts.append(str(block.get("text")))
        else:
            # LangChain gives each block a random id.
            media.append({key: value for key, value in block.items() if key != "id"})
    text = "\n\n".join(texts)
    if notice := message.response_metadata.get(NOTICE):
        text = text.removesuffix(notice).removesuffix("\n\n")
    if message.status == "error":
        # A reviewer's rejection quotes the call's id, which would make each one look new.
        return Result(message.tool_call_id, text.replace(f" id {message.tool_call_id}", ""), "error", media)
    return Result(message.tool_call_id, text, "ok", media)


def with_notice(message: ToolMessage, notice: str) -> ToolMessage:
    content = message.content
    content = f"{content}\n\n{notice}" if isinstance(content, str) else [*content, {"type": "text", "text": notice}]
    metadata = {**message.response_metadata, NOTICE: notice}
    return message.model_copy(update={"content": content, "response_metadata": metadata})
