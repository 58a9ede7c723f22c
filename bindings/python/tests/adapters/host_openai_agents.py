import asyncio
import base64
from collections import defaultdict

from agents import Agent, RunConfig, Runner, RunState, ToolOutputImage, function_tool
from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call
from world import Host, Seen

from libsig.openai_agents import LoopGuard

RUN = {"max_turns": 50, "run_config": RunConfig(tracing_disabled=True, tool_not_found_behavior="return_error_to_model")}


def text_of(content):
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


def read(items):
    for item in items:
        match item.get("type"):
            case "function_call":
                yield Seen("call", item["name"], item["call_id"])
            case "function_call_output":
                yield Seen("result", text_of(item["output"]), item["call_id"])
            case _:
                yield Seen(item["role"], text_of(item["content"]))


def model_of(world):
    def respond(request):
        step = world.respond(list(read(request.input)))
        if isinstance(step, str):
            return [assistant_message(step)]
        return [function_call(call.tool, call.arguments, call_id=call.id) for call in step]

    return ScriptedModel([ModelStep.respond(respond)] * 100)


def tools_of(world):
    def picture(data):
        return ToolOutputImage(image_url=f"data:image/png;base64,{base64.b64encode(data).decode()}")

    return [function_tool(tool, needs_approval=tool.__name__ == "deploy") for tool in world.tools(picture)]


class OpenAiAgents(Host):
    LoopGuard = LoopGuard

    def open(self):
        self.saved = defaultdict(list)

    def build(self):
        keywords = dict(self.agent_keywords)
        tools = [*tools_of(self.world), *keywords.pop("tools", [])]
        self.agent = Agent("worker", model=model_of(self.world), tools=tools, **keywords)
        for guard in self.new_guards():
            guard.attach(self.agent)

    async def resume(self, result):
        self.approvals += 1
        saved = result.to_state().to_string()
        self.build()
        state = await RunState.from_string(self.agent, saved)
        for request in state.get_interruptions():
            (state.approve if self.approves else state.reject)(request)
        return state

    def say_sync(self, prompt, chat):
        result = Runner.run_sync(self.agent, [*self.saved[chat], {"role": "user", "content": prompt}], **RUN)
        while result.interruptions:
            state = asyncio.run(self.resume(result))
            result = Runner.run_sync(self.agent, state, **RUN)
        self.saved[chat] = result.to_input_list()
        return result.final_output

    async def say_async(self, prompt, chat):
        start = [*self.saved[chat], {"role": "user", "content": prompt}]
        while True:
            if self.mode == "stream":
                result = Runner.run_streamed(self.agent, start, **RUN)
                async for event in result.stream_events():
                    self.streamed.append(event.data.type if event.type == "raw_response_event" else event.type)
            else:
                result = await Runner.run(self.agent, start, **RUN)
            if not result.interruptions:
                self.saved[chat] = result.to_input_list()
                return result.final_output
            start = await self.resume(result)
