"""boto3 has `bytes` where Bedrock's JSON has base64. Given base64, it would encode that a second time."""

from base64 import b64decode, b64encode
from typing import Any

from ._json import dump_model, to_json


def as_wire_json(value: object) -> object:
    """Text as it is, or else the JSON of boto3's data."""
    return value if isinstance(value, str | bytes | bytearray | memoryview) else to_json(value, _encoded)


def as_boto_data(messages: list[Any]) -> list[Any]:
    """Decodes the media in messages of results, in place."""
    results = (block["toolResult"] for message in messages for block in message["content"] if "toolResult" in block)
    for block in (block for result in results for block in result["content"]):
        for kind in block.keys() & {"image", "document", "video"}:
            source = block[kind].get("source", {})
            if "bytes" in source:
                source["bytes"] = b64decode(source["bytes"])
    return messages


def _encoded(value: object) -> object:
    return b64encode(value).decode() if isinstance(value, bytes | bytearray) else dump_model(value)
