import json
from collections import defaultdict

from pydantic_ai import Agent, BinaryContent, DeferredToolRequests, DeferredToolResults, Tool
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.exceptions import ToolFailed
from pydantic_ai.messages import ModelMessagesTypeAdapter, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import DeltaToolCall, FunctionModel
from world import Host, Seen

from libsig.pydantic_ai import LoopGuard


def read(messages):
    for part in (part for message in messages for part in message.parts):
        match part.part_kind:
            case "tool-call":
                yield Seen("call", part.tool_name, part.tool_call_id)
            case "tool-return" | "retry-prompt":
                yield Seen("result", part.content if isinstance(part.content, str) else "data", part.tool_call_id)
            case kind:
                yield Seen("user" if kind == "user-prompt" else "assistant", str(part.content))


def model_of(world):
    async def respond(messages, info):
        step = world.respond(list(read(messages)))
        return ModelResponse([TextPart(step)] if isinstance(step, str) else [ToolCallPart(*call) for call in step])

    async def stream(messages, info):
        step = world.respond(list(read(messages)))
        for index, piece in enumerate(step):
            if isinstance(piece, str):
                yield piece
            else:
                arguments = json.dumps(piece.arguments, separators=(",", ":"))
                yield {index: DeltaToolCall(piece.tool, arguments, tool_call_id=piece.id)}

    return FunctionModel(respond, stream_function=stream)


class ReportErrors(AbstractCapability):
    async def on_tool_execute_error(self, ctx, *, error, **keywords):
        raise ToolFailed(str(error))


class PydanticAi(Host):
    LoopGuard = LoopGuard

    def open(self):
        self.saved = defaultdict(lambda: b"[]")

    def build(self):
        keywords = {"output_type": [str, DeferredToolRequests], "retries": 30, **self.agent_keywords}
        functions = self.world.tools(lambda data: BinaryContent(data, media_type="image/png"))
        tools = [Tool(function, requires_approval=function.__name__ == "deploy") for function in functions]
        tools += keywords.pop("tools", [])
        capabilities = [*self.new_guards(), ReportErrors(), *keywords.pop("capabilities", [])]
        self.agent = Agent(model_of(self.world), tools=tools, capabilities=capabilities, **keywords)

    def start(self, chat, **keywords):
        return {"message_history": ModelMessagesTypeAdapter.validate_json(self.saved[chat]), **keywords}

    def resume(self, chat, requests):
        self.approvals += 1
        self.build()
        approvals = {call.tool_call_id: self.approves for call in requests.approvals}
        return self.start(chat, deferred_tool_results=DeferredToolResults(approvals=approvals))

    def say_sync(self, prompt, chat):
        start = self.start(chat, user_prompt=prompt)
        while True:
            result = self.agent.run_sync(**start)
            self.saved[chat] = result.all_messages_json()
            if not isinstance(result.output, DeferredToolRequests):
                return result.output
            start = self.resume(chat, result.output)

    async def say_async(self, prompt, chat):
        start = self.start(chat, user_prompt=prompt)
        while True:
            if self.mode == "stream":
                async with self.agent.run_stream(**start) as result:
                    self.streamed += [str(output) async for output in result.stream_output(debounce_by=None)]
                    output = await result.get_output()
            else:
                result = await self.agent.run(**start)
                output = result.output
            self.saved[chat] = result.all_messages_json()
            if not isinstance(output, DeferredToolRequests):
                return output
            start = self.resume(chat, output)
