import base64
import json

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, ToolRetryMiddleware
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, ToolMessage
from langchain_core.messages.content import create_image_block
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.tools import BaseTool, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Command, interrupt
from world import Host, Seen

from libsig.langchain import LoopGuard


def read(messages):
    for message in messages:
        if isinstance(message, ToolMessage):
            yield Seen("result", message.text, message.tool_call_id)
        elif isinstance(message, AIMessage) and message.tool_calls:
            yield from (Seen("call", call["name"], call["id"]) for call in message.tool_calls)
        else:
            yield Seen("user" if message.type == "human" else "assistant", message.text)


class Model(BaseChatModel):
    world: object
    _llm_type = "scripted"

    def bind_tools(self, tools, **keywords):
        return self

    def _generate(self, messages, stop=None, run_manager=None):
        step = self.world.respond(list(read(messages)))
        if isinstance(step, str):
            return ChatResult(generations=[ChatGeneration(message=AIMessage(step))])
        calls = [{"name": call.tool, "args": call.arguments, "id": call.id} for call in step]
        return ChatResult(generations=[ChatGeneration(message=AIMessage("", tool_calls=calls))])

    def _stream(self, messages, stop=None, run_manager=None):
        message = self._generate(messages).generations[0].message
        for letter in message.text:
            yield ChatGenerationChunk(message=AIMessageChunk(letter))
        for index, call in enumerate(message.tool_calls):
            chunk = {"name": call["name"], "args": json.dumps(call["args"]), "id": call["id"], "index": index}
            yield ChatGenerationChunk(message=AIMessageChunk("", tool_call_chunks=[chunk]))


def tools_of(world):
    return world.tools(lambda data: [create_image_block(base64=base64.b64encode(data).decode(), mime_type="image/png")])


class LangChain(Host):
    LoopGuard = LoopGuard

    def open(self):
        # It keeps each checkpoint as bytes.
        self.saver = InMemorySaver()

    def build(self):
        keywords = dict(self.agent_keywords)
        middleware = [
            *self.new_guards(),
            HumanInTheLoopMiddleware({"deploy": True}),
            ToolRetryMiddleware(max_retries=0, tools=["broken"]),
            *keywords.pop("middleware", []),
        ]
        tools = [*tools_of(self.world), *keywords.pop("tools", [])]
        model = Model(world=self.world)
        self.agent = create_agent(model, tools, middleware=middleware, checkpointer=self.saver, **keywords)

    def resume(self):
        self.approvals += 1
        self.build()
        return Command(resume={"decisions": [{"type": "approve" if self.approves else "reject"}]})

    def say_sync(self, prompt, chat):
        config = {"configurable": {"thread_id": chat}}
        state = self.agent.invoke({"messages": [("user", prompt)]}, config)
        while "__interrupt__" in state:
            command = self.resume()
            state = self.agent.invoke(command, config)
        return state["messages"][-1].text

    async def say_async(self, prompt, chat):
        config, start = {"configurable": {"thread_id": chat}}, {"messages": [("user", prompt)]}
        while True:
            if self.mode == "stream":
                async for message, _ in self.agent.astream(start, config, stream_mode="messages"):
                    self.streamed.append(message.text)
            else:
                await self.agent.ainvoke(start, config)
            state = await self.agent.aget_state(config)
            if not state.interrupts:
                return state.values["messages"][-1].text
            start = self.resume()


class LangGraph(LangChain):
    named_nodes = ()

    def tool_node(self, tools):
        return ToolNode(tools, handle_tool_errors=True)

    def build(self):
        functions = {function.__name__: function for function in tools_of(self.world)}

        @tool
        def deploy(target: str) -> str:
            """Needs approval."""
            is_approved = interrupt(target)["decisions"][0]["type"] == "approve"
            return functions["deploy"](target) if is_approved else "The user said no."

        tools = [*{**functions, "deploy": deploy}.values(), *self.agent_keywords.get("tools", [])]
        model = Model(world=self.world)
        graph = StateGraph(MessagesState)
        graph.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
        graph.add_node("tools", self.tool_node(tools))
        graph.add_edge(START, "model")
        graph.add_conditional_edges("model", tools_condition)
        graph.add_edge("tools", "model")
        for guard in self.new_guards():
            guard.attach(graph, *self.named_nodes)
        self.agent = graph.compile(checkpointer=self.saver)


class OwnToolNode(LangGraph):
    """A graph whose tools are run by a plain function."""

    named_nodes = ("tools",)

    def tool_node(self, tools):
        by_name = {it.name: it for it in (each if isinstance(each, BaseTool) else tool(each) for each in tools)}

        def answer(call):
            try:
                return by_name[call["name"]].invoke(call)
            except (KeyError, OSError, ValueError) as error:
                return ToolMessage(repr(error), tool_call_id=call["id"], status="error")

        return lambda state: {"messages": [answer(call) for call in state["messages"][-1].tool_calls]}
