"""A model on loopback that asks for one call for ever, in the wire formats of OpenAI and Gemini."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer

from world import LS


def chat_completion(number):
    function = {"name": LS.tool, "arguments": json.dumps(LS.arguments)}
    message = {"role": "assistant", "tool_calls": [{"id": f"call_{number}", "type": "function", "function": function}]}
    choice = {"index": 0, "finish_reason": "tool_calls", "message": message}
    return {"id": f"chat_{number}", "object": "chat.completion", "created": number, "model": "m", "choices": [choice]}


def response(number):
    call = {"type": "function_call", "id": f"fc_{number}", "call_id": f"call_{number}", "name": LS.tool}
    output = [{**call, "arguments": json.dumps(LS.arguments), "status": "completed"}]
    return {"id": f"resp_{number}", "object": "response", "created_at": number, "model": "m", "output": output}


def gemini_content(number):
    content = {"role": "model", "parts": [{"functionCall": {"name": LS.tool, "args": LS.arguments}}]}
    return {"candidates": [{"content": content, "finishReason": "STOP"}]}


def chat_chunks(whole):
    [choice] = whole["choices"]
    delta = {"role": "assistant", "tool_calls": [{**choice["message"]["tool_calls"][0], "index": 0}]}
    choices = [{"index": 0, "delta": delta}, {"index": 0, "delta": {}, "finish_reason": "tool_calls"}]
    return [{**whole, "object": "chat.completion.chunk", "choices": [choice]} for choice in choices]


def response_events(whole):
    [item] = whole["output"]
    events = [
        {"type": "response.created", "response": {**whole, "output": []}},
        {"type": "response.output_item.added", "output_index": 0, "item": {**item, "arguments": ""}},
        {
            "type": "response.function_call_arguments.delta",
            "output_index": 0,
            "item_id": item["id"],
            "delta": item["arguments"],
        },
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": {**whole, "status": "completed"}},
    ]
    return [{**event, "sequence_number": number} for number, event in enumerate(events)]


# By a part of the path: what makes the reply, and what cuts it into the events of a stream.
FORMATS = {
    "/chat/completions": (chat_completion, chat_chunks),
    "/responses": (response, response_events),
    "/models/gemini": (gemini_content, lambda whole: [whole]),
}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        requests = self.server.requests
        requests.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
        # A guard that misses the loop fails the test, and does not hang it.
        if len(requests) > 20:
            return self.send_error(400)
        [(reply, events)] = (format for part, format in FORMATS.items() if part in self.path)
        whole = reply(len(requests))
        if "alt=sse" in self.path or json.loads(requests[-1]).get("stream"):
            kind, body = "text/event-stream", "".join(f"data: {json.dumps(event)}\n\n" for event in events(whole))
        else:
            kind, body = "application/json", json.dumps(whole)
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass


class ModelServer(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
