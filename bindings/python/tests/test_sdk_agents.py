"""Agents made of a provider's official SDK and a `Context`. Their model is a script on loopback."""

import asyncio
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import anthropic
import openai
import pytest

import libsig
from libsig import Format

QUESTION = {"role": "user", "content": "Is it snowing?"}
OSLO, SNOW = {"city": "Oslo"}, '{"city": "Oslo", "sky": "snow"}'
LONG = 60


class Model(HTTPServer):
    """`answer` takes the number of the request, and gives a JSON body, or the events of a stream."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests, self.answer = [], None
        self.client_options = {"base_url": f"http://127.0.0.1:{self.server_port}", "api_key": "none", "max_retries": 0}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        answer = self.server.answer(len(self.server.requests))
        is_stream = not isinstance(answer, dict)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if is_stream else "application/json")
        self.end_headers()
        for event in answer if is_stream else [answer]:
            text = f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" if is_stream else json.dumps(event)
            self.wfile.write(text.encode())


@pytest.fixture
def model(monkeypatch):
    for name in list(os.environ):
        monkeypatch.delenv(name)
    with Model() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def ran(registry):
    """The cities that the tool has been asked about."""
    cities = []

    @registry.tool(effect="read")
    def weather(city: str):
        """The weather in a city."""
        cities.append(city)
        return {"city": city, "sky": "snow"}

    return cities


def claude_says(*content):
    usage = {"input_tokens": 1, "output_tokens": 1}
    return {"id": "m", "type": "message", "role": "assistant", "model": "script", "content": content, "usage": usage}


def tool_use(id, input):
    return {"type": "tool_use", "id": id, "name": "weather", "input": input}


def run_until_stopped(context, view, format, ask):
    """`ask` sends the tools and the messages. It returns the SDK's response, and what to append for the model's turn."""
    messages = [QUESTION]
    for _ in range(10):
        response, turn = ask(format.render_tools(view).tools, messages)
        outcome = context.dispatch(view, format.parse_calls(response))
        messages += [*turn, *format.render_results(outcome)]
        if outcome.verdict == "stop":
            return messages
    pytest.fail("the guard did not stop the loop")


def assert_loop_was_stopped(context, ran, model, messages):
    assert (ran, len(model.requests)) == (["Oslo"] * 3, 6) and context.last_outcome.message_for_user
    assert "Warning" not in json.dumps(model.requests[2]) and "Warning" in json.dumps(model.requests[3])
    # The conversation holds the SDK's own objects.
    found = libsig.audit(messages)
    assert (found.calls, found.results, found.refused, found.warnings) == (6, 6, 3, ())


def test_anthropic_messages(registry, context, ran, model):
    model.answer = lambda turn: claude_says({"type": "text", "text": "Let me look."}, tool_use(f"c{turn}", OSLO))

    def ask(tools, messages):
        response = client.messages.create(model="script", max_tokens=100, tools=tools, messages=messages)
        return response, [{"role": "assistant", "content": response.content}]

    with anthropic.Anthropic(**model.client_options) as client:
        messages = run_until_stopped(context, registry.view(), Format.ANTHROPIC, ask)
    assert_loop_was_stopped(context, ran, model, messages)
    assert model.requests[0]["tools"][0]["input_schema"]["required"] == ["city"]
    result = {"type": "tool_result", "tool_use_id": "c1", "content": SNOW, "is_error": False}
    assert model.requests[1]["messages"][-1] == {"role": "user", "content": [result]}


def test_openai_chat(registry, context, ran, model):
    def answer(turn):
        call = {"id": f"c{turn}", "type": "function", "function": {"name": "weather", "arguments": json.dumps(OSLO)}}
        choice = {"index": 0, "finish_reason": "tool_calls", "message": {"role": "assistant", "tool_calls": [call]}}
        return {"id": "m", "object": "chat.completion", "created": 1, "model": "script", "choices": [choice]}

    def ask(tools, messages):
        response = client.chat.completions.create(model="script", tools=tools, messages=messages)
        return response, [response.choices[0].message]

    model.answer = answer
    with openai.OpenAI(**model.client_options) as client:
        messages = run_until_stopped(context, registry.view(), Format.OPENAI_CHAT, ask)
    assert_loop_was_stopped(context, ran, model, messages)
    assert model.requests[0]["tools"][0]["function"]["description"] == "The weather in a city."
    assert model.requests[1]["messages"][-1] == {"role": "tool", "tool_call_id": "c1", "content": SNOW}


def test_openai_responses(registry, context, ran, model):
    def answer(turn):
        call = {"type": "function_call", "call_id": f"c{turn}", "name": "weather", "arguments": json.dumps(OSLO)}
        output = [{"type": "reasoning", "id": f"r{turn}", "summary": []}, call]
        return {"id": "m", "object": "response", "created_at": 1, "model": "script", "output": output}

    def ask(tools, messages):
        response = client.responses.create(model="script", tools=tools, input=messages)
        return response, response.output

    model.answer = answer
    with openai.OpenAI(**model.client_options) as client:
        messages = run_until_stopped(context, registry.view(), Format.OPENAI_RESPONSES, ask)
    assert_loop_was_stopped(context, ran, model, messages)
    assert model.requests[1]["input"][-1] == {"type": "function_call_output", "call_id": "c1", "output": SNOW}


def test_a_call_runs_while_anthropics_stream_is_still_open(registry, context, ran, model):
    has_ended, ran_before_the_end = threading.Event(), []

    def events(_):
        yield {"type": "message_start", "message": claude_says()}
        for index, city in enumerate(["Oslo", "Tromsø"]):
            yield {"type": "content_block_start", "index": index, "content_block": tool_use(f"c{index}", {})}
            for piece in ('{"city": ', f'"{city}"}}'):
                delta = {"type": "input_json_delta", "partial_json": piece}
                yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
            ran_before_the_end.append(has_ended.wait(LONG))
        yield {"type": "message_stop"}

    async def main():
        with context.open(registry.view(), observer=lambda event: event.kind == "ended" and has_ended.set()) as round:
            running = asyncio.create_task(round.arun())
            async with (
                anthropic.AsyncAnthropic(**model.client_options) as client,
                client.messages.stream(model="script", max_tokens=100, messages=[QUESTION]) as stream,
            ):
                async for event in stream:
                    if event.type == "content_block_stop":
                        for call in Format.ANTHROPIC.parse_calls(event.content_block):
                            round.add(call)
            round.seal()
            await running
        return Format.ANTHROPIC.render_results(round.finish())

    model.answer = events
    [message] = asyncio.run(main())
    assert ran == ["Oslo", "Tromsø"] and ran_before_the_end == [True, True]
    assert [(it["tool_use_id"], it["is_error"]) for it in message["content"]] == [("c0", False), ("c1", False)]
