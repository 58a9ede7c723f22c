"""Bedrock as botocore knows it: a strict check against its service model, and a real client with a scripted server."""

import json
import os
import re
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any
from unittest import mock

from botocore.config import Config
from botocore.loaders import Loader
from botocore.session import Session

SHAPES = Loader().load_service_model("bedrock-runtime", "service-2")["shapes"]
# With nothing else in the environment, botocore finds no real key and asks no other host for one.
ENVIRONMENT = {
    "AWS_ACCESS_KEY_ID": "invented",
    "AWS_SECRET_ACCESS_KEY": "invented",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
}


def conforms(value: Any, name: str) -> bool:
    """Whether wire JSON has a shape. botocore's own validator does not look at enums, patterns or maximums."""
    shape = SHAPES[name]
    match shape["type"], value:
        case "structure", _ if shape.get("document"):
            return True
        case "structure", dict():
            members = shape["members"]
            has_keys = set(shape.get("required", ())) <= value.keys() <= members.keys()
            is_whole = has_keys and (len(value) == 1 or not shape.get("union"))
            return is_whole and all(conforms(value[key], members[key]["shape"]) for key in value)
        case "list", list():
            return _has_length(value, shape) and all(conforms(item, shape["member"]["shape"]) for item in value)
        case "string" | "blob", str():
            is_listed = value in shape.get("enum", [value])
            return is_listed and _has_length(value, shape) and bool(re.fullmatch(shape.get("pattern", "(?s).*"), value))
        case ("boolean", bool()) | ("integer" | "long", int()):
            return True
    return False


def _has_length(value: str | list[object], shape: dict[str, int]) -> bool:
    return shape.get("min", 0) <= len(value) <= shape.get("max", len(value))


@contextmanager
def scripted_client(response: object) -> Iterator[tuple[Any, list[Any]]]:
    """A client whose every request gets `response` from a server on loopback, and the list of those requests."""
    requests: list[Any] = []

    class Model(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response_only(200)
            self.end_headers()
            self.wfile.write(json.dumps(response).encode())

    with HTTPServer(("127.0.0.1", 0), Model) as server, mock.patch.dict(os.environ, ENVIRONMENT, clear=True):
        threading.Thread(target=server.serve_forever).start()
        try:
            url, config = f"http://127.0.0.1:{server.server_port}", Config(retries={"total_max_attempts": 1})
            with closing(
                Session().create_client("bedrock-runtime", "us-east-1", endpoint_url=url, config=config)
            ) as client:
                yield client, requests
        finally:
            server.shutdown()
