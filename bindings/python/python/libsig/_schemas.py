"""The JSON Schema of a function's parameters, from their annotations."""

import inspect
import math
import types
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, Literal, NewType, Union, get_args, get_origin, get_type_hints

Schema = dict[str, Any]

_PLAIN_TYPES: dict[object, str] = {str: "string", int: "integer", float: "number", bool: "boolean", type(None): "null"}
_FIELD_MARKS = ("Required", "NotRequired", "ReadOnly")


def schema_of_parameters(parameters: Sequence[inspect.Parameter], resolve: Callable[[object], object]) -> Schema:
    """`resolve` evaluates an annotation that is a string."""
    properties, required, takes_others = {}, [], False
    for parameter in parameters:
        if parameter.kind is parameter.VAR_KEYWORD:
            takes_others = True
            continue
        try:
            properties[parameter.name] = _schema_of(resolve(parameter.annotation), ())
        except TypeError as error:
            raise TypeError(f"parameter {parameter.name!r}: {error}") from None
        except NameError as error:
            advice = "Define it at the top level of its module, or give the tool a schema"
            raise TypeError(f"parameter {parameter.name!r}: {error} at run time. {advice}") from None
        if parameter.default is parameter.empty:
            required.append(parameter.name)
        elif _is_json_scalar(parameter.default):
            properties[parameter.name]["default"] = parameter.default
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": takes_others}


def _is_json_scalar(value: Any) -> bool:
    return type(value) in (str, int, bool) or (type(value) is float and math.isfinite(value))


def _schema_of(annotation: Any, inside: tuple[object, ...]) -> Schema:
    """Arguments reach the function as plain JSON data, so only the types of such data have a schema."""
    origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
    if annotation in (Any, object, inspect.Parameter.empty):
        return {}
    if origin is Annotated:
        # pydantic's `Field` has its text in an attribute.
        notes = [getattr(note, "description", note) for note in arguments[1:]]
        descriptions = [{"description": note} for note in notes if isinstance(note, str)]
        return _schema_of(arguments[0], inside) | (descriptions[-1] if descriptions else {})
    if _form_of(annotation) in _FIELD_MARKS:
        return _schema_of(arguments[0], inside)
    if isinstance(annotation, NewType):
        return _schema_of(annotation.__supertype__, inside)
    if type(annotation).__name__ == "TypeAliasType" and annotation not in inside:
        return _schema_of(annotation.__value__, (*inside, annotation))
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
    # `typing.is_typeddict` does not know the class of typing_extensions, which pydantic asks for.
    if isinstance(annotation, type) and hasattr(annotation, "__required_keys__") and annotation not in inside:
        return _schema_of_typed_dict(annotation, (*inside, annotation))
    raise TypeError(f"libsig cannot write a schema for {annotation!r}. Use JSON's types, or give the tool a schema")


def _schema_of_typed_dict(typed_dict: Any, inside: tuple[object, ...]) -> Schema:
    fields = get_type_hints(typed_dict, include_extras=True)
    properties = {name: _schema_of(kind, inside) for name, kind in fields.items()}
    required = [name for name, kind in fields.items() if _is_required(kind, name in typed_dict.__required_keys__)]
    return {"type": "object", "properties": properties, "required": required}


def _is_required(annotation: object, otherwise: bool) -> bool:
    """`__required_keys__` misses the marks in annotations that are strings."""
    form = _form_of(annotation)
    if form in ("Annotated", "ReadOnly"):
        return _is_required(get_args(annotation)[0], otherwise)
    return form == "Required" or (otherwise and form != "NotRequired")


def _form_of(annotation: object) -> str:
    """The name before the brackets. Python 3.10 has some of these only in typing_extensions."""
    return getattr(get_origin(annotation), "__name__", "")
