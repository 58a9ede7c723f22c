"""A strict check of JSON against the TypedDicts in which OpenAI's and Anthropic's SDKs declare requests.

The SDKs do not check these at run time. Pydantic does, but it lets unknown keys through and checks an `Iterable` only
when it is consumed, so it accepts almost anything.
"""

from collections.abc import Iterable, Mapping
from types import UnionType
from typing import Annotated, Any, Literal, NotRequired, Required, Union, get_args, get_origin, get_type_hints

from typing_extensions import is_typeddict


def conforms(value: object, kind: Any) -> bool:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Required, NotRequired, Annotated):
        return conforms(value, arguments[0])
    if origin in (Union, UnionType):
        return any(conforms(value, alternative) for alternative in arguments)
    if origin is Literal:
        return value in arguments
    if is_typeddict(kind):
        return isinstance(value, dict) and _has_fields(value, get_type_hints(kind, include_extras=True))
    if origin in (dict, Mapping):
        return isinstance(value, dict) and all(conforms(member, arguments[1]) for member in value.values())
    if origin in (list, Iterable) or getattr(origin, "__name__", "") in ("Sequence", "SequenceNotStr"):
        return isinstance(value, list) and all(conforms(item, arguments[0]) for item in value)
    return isinstance(value, origin or kind)


def _has_fields(value: dict[str, object], fields: dict[str, Any]) -> bool:
    required = {name for name, kind in fields.items() if get_origin(kind) is Required}
    return required <= value.keys() <= fields.keys() and all(conforms(value[name], fields[name]) for name in value)
