import asyncio
import operator
import time
from typing import Annotated, TypedDict

import pydantic
import pytest
from host_langchain import LangChain, LangGraph, Model, OwnToolNode, tools_of
from langchain.agents import create_agent
from langchain.agents.middleware import SummarizationMiddleware, wrap_tool_call
from langchain.tools import ToolRuntime, tool
from langchain_core.language_models import FakeListChatModel, GenericFakeChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langgraph.graph import END, START, MessagesState, StateGraph, add_messages
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.runtime import Runtime
from langgraph.types import Command, Send
from world import (
    BLOCK,
    DEPLOY,
    LAST_WORDS,
    LS,
    WARNING,
    Call,
    Report,
    World,
    assert_each_call_is_answered_once,
    forever,
)

from libsig.langchain import LoopGuard

both = pytest.mark.parametrize("Host", [LangChain, LangGraph])


@pytest.mark.parametrize("Host", [LangChain, LangGraph, OwnToolNode])
def test_a_replay_from_any_checkpoint_ends_as_the_run_did(Host):
    class ByPosition(World):
        def respond(self, seen):
            return [LS._replace(id=f"call_{len(seen)}")]

    host = Host(ByPosition({}), mode="sync")
    host.say("loop")
    last, *earlier = host.agent.get_state_history({"configurable": {"thread_id": "chat"}})
    assert len(earlier) > 12
    for checkpoint in earlier:
        messages = host.agent.invoke(None, checkpoint.config)["messages"]
        assert [message.text for message in messages] == [message.text for message in last.values["messages"]]
    assert messages[-1].text == LAST_WORDS


@both
def test_a_tool_may_answer_with_a_command(Host):
    @tool
    def note(runtime: ToolRuntime) -> Command:
        """Takes a note."""
        return Command(update={"messages": [ToolMessage("No room.", tool_call_id=runtime.tool_call_id)]})

    world = World({"loop": forever(Call("note", {}))})
    assert Host(world, tools=[note]).say("loop") == LAST_WORDS
    assert world.news("loop")[3].startswith("No room.\n\nWarning: `note")


def test_a_slow_poll_is_not_held_against_a_restored_run():
    @tool
    def status() -> str:
        """Asks how a job is doing."""
        world.ran.append("status")
        time.sleep(1.05)
        return "status: pending"

    poll = [Call("status", {})]
    world = World({"go": [*[poll] * 4, [DEPLOY], "Done."]})
    assert LangChain(world, tools=[status]).say("go") == "Done."
    assert world.ran == ["status"] * 4 + ["deploy"]


def test_a_loop_is_stopped_though_a_reviewer_edits_each_call():
    class Editing(LangChain):
        def resume(self):
            super().resume()
            edited = {"name": "deploy", "args": {"target": "test"}}
            return Command(resume={"decisions": [{"type": "edit", "edited_action": edited}]})

    world = World({"ship": forever(DEPLOY)})
    assert (Editing(world).say("ship"), len(world.ran)) == (LAST_WORDS, 3)


def test_other_middleware_still_runs_and_the_guard_reads_its_results():
    @wrap_tool_call
    def redact(request, handler):
        return handler(request).model_copy(update={"content": "hidden"})

    world = World({"loop": forever(LS)})
    assert LangChain(world, mode="sync", middleware=[redact]).say("loop") == LAST_WORDS
    assert world.news("loop")[3] == f"hidden\n\n{WARNING}"


def test_a_summary_is_no_user_message():
    summarize = SummarizationMiddleware(
        FakeListChatModel(responses=["So far, so good."]), trigger=("messages", 8), keep=("messages", 2)
    )

    class Looping(World):
        def respond(self, seen):
            self.requests["all"].append(seen)
            return [LS._replace(id=f"call_{next(self.ids)}")] if len(self.requests["all"]) < 40 else "I gave up."

    world = Looping({})
    assert LangChain(world, middleware=[summarize]).say("loop") == LAST_WORDS
    assert "So far, so good." in world.requests["all"][-1][0].text
    # The model no longer had the result, so it could read it again.
    assert len(world.ran) > 3


def test_a_stop_leaves_no_structured_response():
    agent = LangChain(World({"loop": forever(LS)}), response_format=Report).agent
    state = agent.invoke({"messages": [("user", "loop")]}, {"configurable": {"thread_id": "chat"}})
    assert (state["messages"][-1].text, state["structured_response"]) == (LAST_WORDS, None)


def test_a_stop_at_a_tool_that_returns_directly_speaks_to_the_user():
    @tool(return_direct=True)
    def answer() -> str:
        """Answers."""
        return "42"

    world = World({"go": [[LS], [Call("answer", {})]]})
    assert LangChain(world, {"max_rounds": 1}, tools=[answer]).say("go").startswith("The agent was stopped")


def test_an_agent_in_a_tool_may_share_the_guard():
    world, guard = World({"ask": [[Call("helper", {})], "Done."], "loop": forever(LS)}), LoopGuard()
    inner = create_agent(Model(world=world), tools_of(world), middleware=[guard])

    @tool
    def helper() -> str:
        """Asks another agent."""
        return inner.invoke({"messages": [("user", "loop")]})["messages"][-1].text

    outer = create_agent(Model(world=world), [helper], middleware=[guard])
    assert outer.invoke({"messages": [("user", "ask")]})["messages"][-1].text == "Done."
    assert world.news("ask")[1] == LAST_WORDS


class Appending(TypedDict):
    messages: Annotated[list, operator.add]


class Renamed(pydantic.BaseModel):
    chat: Annotated[list, add_messages]


def test_a_graph_may_keep_its_messages_raw_and_get_one_object_again_and_again():
    world, response = World({}), AIMessage("", tool_calls=[{"name": "ls", "args": LS.arguments, "id": "0"}])
    graph = StateGraph(Appending)
    graph.add_node("model", lambda state: {"messages": [response]})
    graph.add_node("tools", ToolNode(tools_of(world)))
    graph.add_edge(START, "model").add_edge("model", "tools").add_edge("tools", "model")
    agent, messages = LoopGuard().attach(graph).compile(), []
    for turns, prompt in enumerate([("user", "go"), {"role": "user", "content": "go"}], 1):
        messages = agent.invoke({"messages": [*messages, prompt]}, {"recursion_limit": 30})["messages"]
        assert (messages[-1].text, len(world.ran)) == (LAST_WORDS, 3 * turns)


@pytest.mark.parametrize("ends", [None, {"model": "model", END: END}])
def test_a_graph_may_have_its_own_state_and_an_async_route_after_its_tools(ends):
    async def route(state):
        return "model"

    world = World({"loop": forever(LS)})
    graph = StateGraph(Renamed)
    graph.add_node("model", lambda state: {"chat": [Model(world=world).invoke(state.chat)]})
    graph.add_node("act", ToolNode(tools_of(world), messages_key="chat"))
    graph.add_edge(START, "model").add_edge("model", "act").add_conditional_edges("act", route, ends)
    state = asyncio.run(LoopGuard().attach(graph).compile().ainvoke({"chat": [("user", "loop")]}))
    assert state["chat"][-1].text == LAST_WORDS
    assert world.news("loop")[3:5] == [f"main.py\n\n{WARNING}", BLOCK.message]


def test_a_graph_may_send_each_call_by_itself():
    world = World({"loop": forever(LS, LS)})
    graph = StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": [Model(world=world).invoke(state["messages"])]})
    graph.add_node("tools", ToolNode(tools_of(world)))
    graph.add_edge(START, "model").add_edge("tools", "model")
    graph.add_conditional_edges("model", lambda state: [Send("tools", [it]) for it in state["messages"][-1].tool_calls])
    messages = LoopGuard().attach(graph).compile().invoke({"messages": [("user", "loop")]})["messages"]
    assert [message.text for message in messages].count(LAST_WORDS) == 1 and messages[-1].text == LAST_WORDS
    assert (len(world.ran), len(world.requests["loop"])) == (6, 6)


def test_an_error_that_a_tool_node_does_not_handle_still_ends_the_run():
    world = World({})
    model = GenericFakeChatModel(messages=iter([AIMessage("", tool_calls=[{"name": "broken", "args": {}, "id": "0"}])]))
    graph = StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    graph.add_node("tools", ToolNode(tools_of(world), handle_tool_errors=KeyError))
    graph.add_edge(START, "model").add_conditional_edges("model", tools_condition)
    with pytest.raises(OSError, match="the disk is full"):
        LoopGuard().attach(graph).compile().invoke({"messages": [("user", "go")]})


@pytest.mark.parametrize("form", ["dicts", "command", "fallbacks"])
def test_a_named_node_may_have_any_form(form):
    async def act(state: Renamed, runtime: Runtime):
        calls = state.chat[-1].tool_calls
        world.ran += [(runtime.context, call["name"]) for call in calls]
        if form == "dicts":
            return {"chat": [{"role": "tool", "content": "main.py", "tool_call_id": call["id"]} for call in calls]}
        return Command(update={"chat": [ToolMessage("main.py", tool_call_id=call["id"]) for call in calls]})

    world = World({"loop": [[LS]] * 3 + [[LS, Call("as_dict", {})], *forever(LS)]})
    node = ToolNode(tools_of(world), messages_key="chat").with_fallbacks([ToolNode([])]) if form == "fallbacks" else act
    graph = StateGraph(Renamed)
    graph.add_node("model", lambda state: {"chat": [Model(world=world).invoke(state.chat)]}).add_node("act", node)
    graph.add_edge(START, "model").add_edge("model", "act").add_edge("act", "model")
    agent = LoopGuard().attach(graph, "act", messages_key="chat").compile()
    assert asyncio.run(agent.ainvoke({"chat": [("user", "loop")]}, context="mine"))["chat"][-1].text == LAST_WORDS
    expected = ["ls", "ls", "ls", "as_dict"]
    assert world.ran[:4] == (expected if form == "fallbacks" else [("mine", name) for name in expected])
    assert WARNING in world.news("loop")[3] and BLOCK.message in world.news("loop")[4]
    assert_each_call_is_answered_once(world.requests["loop"][-1])


def test_a_named_node_that_is_not_given_the_conversation_says_so():
    graph = StateGraph(MessagesState).add_node("act", lambda call: {})
    graph.add_conditional_edges(START, lambda state: [Send("act", {"name": "ls"})])
    with pytest.raises(ValueError, match="needs LangChain's messages under 'messages'"):
        LoopGuard().attach(graph, "act").compile().invoke({"messages": [("user", "go")]})


def test_a_graph_that_cannot_be_guarded_is_refused():
    graph = StateGraph(Renamed).add_node("act", lambda state: {}).add_edge(START, "act")
    for nodes, cause in [((), "no ToolNode"), (["tools"], "no node 'tools', only .'act'"), (["act"], "messages_key")]:
        with pytest.raises(ValueError, match=cause):
            LoopGuard().attach(graph, *nodes)
    with pytest.raises(TypeError, match="before it is compiled"):
        LoopGuard().attach(graph.compile())
