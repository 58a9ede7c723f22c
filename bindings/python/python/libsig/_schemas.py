"""The JSON Schema of a function's parameters, from their annotations."""

import inspect
import types
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

Schema = dict[str, Any]

_PLAIN_TYPES: dict[object, str] = {str: "string", int: "integer", float: "number", bool: "boolean", type(None): "null"}


def schema_of_parameters(parameters: Sequence[inspect.Parameter]) -> Schema:
    properties, required, takes_others = {}, [], False
    for parameter in parameters:
        if parameter.kind is parameter.VAR_KEYWORD:
            takes_others = True
            continue
        try:
            properties[parameter.name] = _schema_of(parameter.annotation, ())
        except TypeError as error:
            raise TypeError(f"parameter {parameter.name!r}: {error}") from None
        if parameter.default is parameter.empty:
            required.append(parameter.name)
        elif type(parameter.default) in (str, int, float, bool):
            properties[parameter.name]["default"] = parameter.default
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": takes_others}


def _schema_of(annotation: object, inside: tuple[object, ...]) -> Schema:
    """Arguments reach the function as plain JSON data, so only the types of such data have a schema."""
    origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
    if annotation in (Any, object, inspect.Parameter.empty):
        return {}
    if origin is Annotated:
        descriptions = [{"description": note} for note in arguments[1:] if isinstance(note, str)]
        return _schema_of(arguments[0], inside) | (descriptions[-1] if descriptions else {})
    if origin in _PLAIN_TYPES:
        return {"type": _PLAIN_TYPES[origin]}
    if origin is Literal and all(type(choice) in _PLAIN_TYPES for choice in arguments):
        kinds = {type(choice) for choice in arguments}
        return (_schema_of(kinds.pop(), inside) if len(kinds) == 1 else {}) | {"enum": list(arguments)}
    if origin in (Union, types.UnionType):
        return {"anyOf": [_schema_of(choice, inside) for choice in arguments]}
    if origin in (list, Sequence):
        return {"type": "array", "items": _schema_of(arguments[0], inside) if arguments else {}}
    if origin in (dict, Mapping):
        return {"type": "object"} | ({"additionalProperties": _schema_of(arguments[1], inside)} if arguments else {})
    if is_typeddict(annotation) and annotation not in inside:
        fields = {name: _schema_of(kind, (*inside, annotation)) for name, kind in get_type_hints(annotation).items()}
        required = [name for name in fields if name in vars(annotation)["__required_keys__"]]
        return {"type": "object", "properties": fields, "required": required}
    raise TypeError(f"libsig cannot write a schema for {annotation!r}. Use JSON's types, or give the tool a schema")
