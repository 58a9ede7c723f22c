"""Puts the guard into a hand-built graph, which has no middleware."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolCall, ToolMessage, convert_to_messages
from langchain_core.runnables import RunnableConfig, RunnableLambda
from langgraph.graph import END, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Command

from .._adapter import Conversations
from ._messages import exchanges, messages_in, observed, refusal, rounds


def guard_graph(
    conversations: Conversations, graph: StateGraph[Any, Any, Any, Any], names: Sequence[str], key: str
) -> None:
    if not isinstance(graph, StateGraph):
        raise TypeError(f"attach takes a StateGraph before it is compiled, and got a {type(graph).__name__}")
    names = names or [name for name, spec in graph.nodes.items() if isinstance(spec.runnable, ToolNode)]
    if not names:
        raise ValueError('the graph has no ToolNode: name the node that runs its tools, as in attach(graph, "tools")')
    for name in names:
        if name not in graph.nodes:
            raise ValueError(f"the graph has no node {name!r}, only {list(graph.nodes)}")
        node = graph.nodes[name].runnable
        own_key = node._messages_key if isinstance(node, ToolNode) else key
        if not {own_key, "__root__"} & graph.channels.keys():
            raise ValueError(f"the graph's state has no {own_key!r}: give the key of its messages as messages_key")
        _add_stop(conversations, graph, name, own_key)
        guard = _guard_tool_node if isinstance(node, ToolNode) else _guard_any_node
        graph.nodes[name] = replace(graph.nodes[name], runnable=guard(conversations, node, own_key))


def _guard_tool_node(conversations: Conversations, node: Any, key: str) -> Any:
    # A ToolNode takes wrappers only when it is made, and with one it handles errors differently.
    def run_one(call: ToolCall, input_type: Any, runtime: Any) -> Any:
        place = conversations, messages_in(runtime.state, key), call
        return refusal(*place) or observed(*place, node._run_one(call, input_type, runtime))

    async def arun_one(call: ToolCall, input_type: Any, runtime: Any) -> Any:
        place = conversations, messages_in(runtime.state, key), call
        return refusal(*place) or observed(*place, await node._arun_one(call, input_type, runtime))

    guarded = copy.copy(node)
    vars(guarded).update(func=guarded._func, afunc=guarded._afunc, _run_one=run_one, _arun_one=arun_one)
    return guarded


def _guard_any_node(conversations: Conversations, node: Any, key: str) -> Any:
    def run(state: Any, config: RunnableConfig) -> Any:
        visit = _Visit(conversations, state, key)
        return visit.update(node.invoke(visit.state, config) if visit.needs_node else None)

    async def arun(state: Any, config: RunnableConfig) -> Any:
        visit = _Visit(conversations, state, key)
        return visit.update(await node.ainvoke(visit.state, config) if visit.needs_node else None)

    return RunnableLambda(run, arun, name="LoopGuard")


class _Visit:
    """One run of a node that answers the newest response's calls. The node is shown only those that may run."""

    def __init__(self, conversations: Conversations, state: Any, key: str) -> None:
        self._conversations, self._key = conversations, key
        self._messages = messages_in(state, key)
        if not any(isinstance(message, BaseMessage) for message in self._messages):
            raise ValueError(f"a guarded node needs LangChain's messages under {key!r} in its input, and got none")
        response, answers = next(exchanges(self._messages), (AIMessage(""), []))
        answered = {answer.tool_call_id for answer in answers}
        self._allowed: list[ToolCall] = []
        self._refusals: list[ToolMessage] = []
        for call in response.tool_calls:
            if call["id"] not in answered and (answer := refusal(conversations, self._messages, call)):
                self._refusals.append(answer)
            else:
                self._allowed.append(call)
        self.needs_node = bool(self._allowed or not self._refusals)
        self.state = self._state_with_allowed_calls(state, response) if self._refusals else state

    def _state_with_allowed_calls(self, state: Any, response: AIMessage) -> Any:
        shown = response.model_copy(update={"tool_calls": self._allowed})
        messages = [shown if message is response else message for message in self._messages]
        if isinstance(state, list):
            return messages
        if isinstance(state, Mapping):
            return {**state, self._key: messages}
        state = copy.copy(state)
        object.__setattr__(state, self._key, messages)
        return state

    def update(self, output: Any) -> Any:
        """The node's output, with the notices and the refusals."""
        if isinstance(output, dict) and isinstance(output.get(self._key), list):
            # A node may write its answers as plain dicts.
            output = {**output, self._key: convert_to_messages(output[self._key])}
        for call in self._allowed:
            output = observed(self._conversations, self._messages, call, output)
        if not self._refusals:
            return output
        if isinstance(self.state, list):
            return [*(output or []), *self._refusals]
        updates = output if isinstance(output, list) else [] if output is None else [output]
        return [*updates, Command(update={self._key: self._refusals})]


def _add_stop(conversations: Conversations, graph: StateGraph[Any, Any, Any, Any], tools: str, key: str) -> None:
    """After a stop, leads every way out of the node `tools` to a new node, which ends the run."""
    stop = f"{tools}_stopped"

    def last_words(state: Any) -> str | None:
        return conversations.outcome(rounds(messages_in(state, key))).message_for_user

    def say_last_words(state: Any) -> Any:
        messages = [AIMessage(last_words(state) or "")]
        return messages if isinstance(state, list) else {key: messages}

    def unless_stopped(path: Any) -> RunnableLambda[Any, Any]:
        def route(state: Any, config: RunnableConfig) -> Any:
            # A runnable that is returned is then run, in the caller's way: sync or async.
            return stop if last_words(state) else path

        return RunnableLambda(route)

    graph.add_node(stop, say_last_words)
    graph.add_edge(stop, END)
    branches = graph.branches[tools]
    for name, branch in branches.items():
        ends = branch.ends and {**branch.ends, stop: stop}
        branches[name] = branch._replace(path=unless_stopped(branch.path), ends=ends)
    targets = sorted(end for start, end in graph.edges if start == tools)
    if targets or not branches:
        graph.edges -= {(tools, target) for target in targets}
        graph.add_conditional_edges(tools, unless_stopped(targets), [*targets, stop])
