"""Python data as the JSON text that the library reads."""

import json
from collections.abc import Callable

from ._errors import InvalidJsonError


def dump_model(value: object) -> object:
    """The providers' SDKs give pydantic models."""
    if not hasattr(value, "model_dump"):
        raise TypeError(f"a value of type {type(value).__name__} is not JSON")
    return value.model_dump(mode="json", by_alias=True)


def to_json(value: object, default: Callable[[object], object] = dump_model) -> str:
    try:
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=default)
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidJsonError(f"Failed to serialize: {error}") from error
