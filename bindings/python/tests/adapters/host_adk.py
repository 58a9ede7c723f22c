import asyncio
import tempfile

from google.adk.agents import LlmAgent, RunConfig
from google.adk.agents.run_config import StreamingMode
from google.adk.apps import App
from google.adk.models import BaseLlm, LlmResponse
from google.adk.runners import Runner
from google.adk.sessions.sqlite_session_service import SqliteSessionService
from google.adk.tools import FunctionTool
from google.genai import types
from world import Host, Seen

from libsig.adk import LoopGuard


def read(contents):
    for content in contents:
        for part in content.parts:
            if call := part.function_call:
                yield Seen("call", call.name, call.id)
            elif answer := part.function_response:
                yield Seen("result", "\n".join(map(str, answer.response.values())), answer.id)
            else:
                yield Seen("user" if content.role == "user" else "assistant", part.text or "")


class Model(BaseLlm):
    model: str = "scripted"
    world: object

    async def generate_content_async(self, llm_request, stream=False):
        # Agents that run at once take turns here.
        await asyncio.sleep(0)
        step = self.world.respond(list(read(llm_request.contents)))
        if isinstance(step, str):
            parts = [types.Part(text=step)]
        else:
            parts = [types.Part(function_call=types.FunctionCall(name=c.tool, args=c.arguments, id=c.id)) for c in step]
        for part in parts if stream else []:
            yield LlmResponse(content=types.Content(role="model", parts=[part]), partial=True)
        yield LlmResponse(content=types.Content(role="model", parts=parts))


def agent_of(world, name="worker", tools=(), **keywords):
    functions = world.tools(lambda data: types.Part.from_bytes(data=data, mime_type="image/png"))
    own = [FunctionTool(function, require_confirmation=function.__name__ == "deploy") for function in functions]
    keywords.setdefault("on_tool_error_callback", lambda error, **_: {"error": str(error)})
    return LlmAgent(name=name, model=Model(world=world), tools=[*own, *tools], **keywords)


class Adk(Host):
    LoopGuard = LoopGuard

    def open(self):
        self.folder = tempfile.TemporaryDirectory()

    def build(self):
        keywords = dict(self.agent_keywords)
        plugins = [*self.new_guards(), *keywords.pop("plugins", [])]
        app = App(name="test", root_agent=keywords.get("root") or agent_of(self.world, **keywords), plugins=plugins)
        sessions = SqliteSessionService(f"{self.folder.name}/sessions.db")
        self.runner = Runner(app=app, session_service=sessions, auto_create_session=True)

    def start(self, chat, part):
        config = RunConfig(streaming_mode=StreamingMode.SSE if self.mode == "stream" else StreamingMode.NONE)
        message = types.Content(role="user", parts=[part])
        return {"user_id": "user", "session_id": chat, "new_message": message, "run_config": config}

    def resume(self, chat, events):
        self.streamed += [item.text for event in events if event.content for item in read([event.content])]
        for call in (call for event in events for call in event.get_function_calls()):
            if call.name == "adk_request_confirmation":
                self.approvals += 1
                self.build()
                answer = types.FunctionResponse(id=call.id, name=call.name, response={"confirmed": self.approves})
                return self.start(chat, types.Part(function_response=answer))
        return None

    def last_message(self, events):
        last = next(event for event in reversed(events) if event.content or event.error_message)
        return last.error_message or last.content.parts[0].text

    def say_sync(self, prompt, chat):
        start = self.start(chat, types.Part(text=prompt))
        while start:
            events = list(self.runner.run(**start))
            start = self.resume(chat, events)
        return self.last_message(events)

    async def say_async(self, prompt, chat):
        start = self.start(chat, types.Part(text=prompt))
        while start:
            events = [event async for event in self.runner.run_async(**start)]
            start = self.resume(chat, events)
        return self.last_message(events)
