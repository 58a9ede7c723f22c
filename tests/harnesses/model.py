"""A scripted model on loopback, which speaks the streaming APIs of the four harnesses."""

import itertools
import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Call:
    tool: str
    # A string is the input of a freeform tool.
    arguments: dict | str
    namespace: str | None = None


class Model(ThreadingHTTPServer):
    """Plays a script for each task: a list of responses, each a list of calls. After the last one it says "done".

    A request belongs to the task whose name is the last of them in a user's message. So a sub-agent has its own script.
    """

    def __init__(self, scripts):
        super().__init__(("127.0.0.1", 0), Handler)
        self.scripts = {task: list(script) for task, script in scripts.items()}
        self.requests = {task: [] for task in scripts}
        self.numbers = itertools.count(1)
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def calls_for(self, request):
        history = request.get("messages") or request.get("input") or request.get("contents") or []
        said = " ".join(text for message in history if is_task(message) for text in texts(message))
        task = max(self.scripts, key=said.rfind)
        # A harness also asks for titles and summaries, and offers no tools then.
        has_tools = request.get("tools") or any(message.get("tools") for message in history)
        if task not in said or not has_tools:
            return []
        self.requests[task].append(history)
        return self.scripts[task].pop(0) if self.scripts[task] else []


def is_task(message):
    return message.get("role") == "user" or message.get("type") == "agent_message"


def texts(message):
    parts = message.get("content") or message.get("parts") or []
    return (
        [parts] if isinstance(parts, str) else [part.get("text") or part.get("encrypted_content", "") for part in parts]
    )


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        stream = next((stream for ending, stream in STREAMS.items() if path.endswith(ending)), None)
        if not stream:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in stream(self.server.calls_for(request), next(self.server.numbers), request):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def do_GET(self):
        self.send_error(404)

    def log_message(self, *_):
        pass


def anthropic(calls, number, request):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "content": [], "usage": usage}
    yield {"type": "message_start", "message": {**message, "model": request["model"]}}
    blocks = [
        (
            {"type": "tool_use", "id": f"toolu_{number}_{index}", "name": call.tool, "input": {}},
            {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)},
        )
        for index, call in enumerate(calls)
    ] or [({"type": "text", "text": ""}, {"type": "text_delta", "text": "done"})]
    for index, (block, delta) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if calls else "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


def responses(calls, number, _):
    yield {"type": "response.created", "response": {"id": f"resp_{number}"}}
    for index, call in enumerate(calls):
        item = {"call_id": f"call_{number}_{index}", "name": call.tool, "namespace": call.namespace}
        if isinstance(call.arguments, str):
            item |= {"type": "custom_tool_call", "input": call.arguments}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(call.arguments)}
        yield {"type": "response.output_item.done", "item": item}
    if not calls:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "done"}]}
        yield {"type": "response.output_item.done", "item": item}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    yield {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": usage}}


def gemini(calls, *_):
    parts = [{"functionCall": {"name": call.tool, "args": call.arguments}} for call in calls] or [{"text": "done"}]
    usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
    yield {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": usage,
    }


def chat(calls, number, _):
    tool_calls = [
        {
            "index": index,
            "id": f"call_{number}_{index}",
            "type": "function",
            "function": {"name": call.tool, "arguments": json.dumps(call.arguments)},
        }
        for index, call in enumerate(calls)
    ]
    delta = {"role": "assistant", **({"tool_calls": tool_calls} if calls else {"content": "done"})}
    choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if calls else "stop"}
    yield {"id": f"chat_{number}", "object": "chat.completion.chunk", "choices": [choice]}


STREAMS = {"/messages": anthropic, "/responses": responses, ":streamGenerateContent": gemini, "/completions": chat}
