"""Signature format 1 in plain Python. It is written for clarity, and the tests hold the compiled module against it."""

import json
import math
import re
from decimal import Decimal

from ._types import AnyCall

_MAX_BYTES = 16 << 20
_MAX_DEPTH = 128
_WORD = (1 << 64) - 1


def compute_signature(tool_name: str, arguments: object) -> int:
    return _seahash(str.encode(tool_name) + b":" + _canonical(arguments))


def compute_signatures(tool_names: list[str], arguments_list: list[object]) -> list[int]:
    calls = enumerate(zip(tool_names, arguments_list, strict=True))
    return [_seahash(str.encode(name) + b":" + _canonical_in(index, arguments)) for index, (name, arguments) in calls]


def first_equals(calls: list[AnyCall]) -> list[int]:
    firsts: dict[tuple[bytes, bytes], int] = {}
    keys = ((str.encode(call.name), _canonical_in(index, call.arguments)) for index, call in enumerate(calls))
    return [firsts.setdefault(key, index) for index, key in enumerate(keys)]


def _canonical_in(index: int, arguments: object) -> bytes:
    try:
        return _canonical(arguments)
    except ValueError as error:
        raise ValueError(f"{error}, in call {index}") from None


def _canonical(arguments: object) -> bytes:
    try:
        writer = _Writer()
        writer.value(_parse(arguments) if isinstance(arguments, str | bytes) else arguments, "arguments", ())
    except (ValueError, RecursionError) as cause:
        raise ValueError(f"Failed to serialize arguments: {cause}") from None
    return bytes(writer.text)


class _Digits(str):
    """An integer from a text. It is never converted, since Python limits the digits of that."""


def _parse(text: str | bytes) -> object:
    def refuse(name: str) -> None:
        raise ValueError(f"{name} is not JSON")

    def read_integer(digits: str) -> _Digits:
        return _Digits("0" if digits == "-0" else digits)

    data = text if isinstance(text, bytes) else str.encode(text, errors="backslashreplace")
    if len(data) > _MAX_BYTES:
        raise ValueError(f"the limit of {_MAX_BYTES} bytes is passed")
    return json.loads(data.decode(), parse_int=read_integer, parse_constant=refuse) if data.strip(b" \t\r\n") else {}


class _Writer:
    def __init__(self) -> None:
        self.text = bytearray()

    def value(self, value: object, path: str, containers: tuple[int, ...]) -> None:
        if isinstance(value, dict | list | tuple):
            if id(value) in containers:
                raise ValueError(f"a container holds itself at {path}")
            if len(containers) == _MAX_DEPTH:
                raise ValueError(f"the limit of {_MAX_DEPTH} levels of nesting is passed at {path}")
            containers = (*containers, id(value))
            if isinstance(value, dict):
                self.members(value, path, containers)
            else:
                self.items(value, path, containers)
        else:
            self.text += _scalar(value, path)
        if len(self.text) > _MAX_BYTES:
            raise ValueError(f"the limit of {_MAX_BYTES} bytes is passed at {path}")

    def items(self, items: list[object] | tuple[object, ...], path: str, containers: tuple[int, ...]) -> None:
        self.text += b"["
        for index, item in enumerate(items):
            self.text += b"," if index else b""
            self.value(item, f"{path}[{index}]", containers)
        self.text += b"]"

    def members(self, members: dict[object, object], path: str, containers: tuple[int, ...]) -> None:
        by_units = {}
        for key, value in dict.items(members):
            if not isinstance(key, str):
                raise ValueError(f"a key of type {type(key).__name__} is not JSON at {path}")  # noqa: TRY004
            by_units[_utf16(key)] = key, value
        self.text += b"{"
        for index, units in enumerate(sorted(by_units)):
            key, value = by_units[units]
            self.text += (b"," if index else b"") + _string(key) + b":"
            self.value(value, f"{path}[{str.__repr__(key)}]", containers)
        self.text += b"}"


def _scalar(value: object, path: str) -> bytes:
    if value is None or isinstance(value, bool):
        return json.dumps(value).encode()
    if isinstance(value, str):
        return value.encode() if isinstance(value, _Digits) else _string(value)
    if isinstance(value, int):
        try:
            return int.__repr__(value).encode()
        except ValueError:
            raise ValueError(f"an integer has more digits than Python will print at {path}") from None
    if not isinstance(value, float):
        raise ValueError(f"a value of type {type(value).__name__} is not JSON at {path}")  # noqa: TRY004
    if not math.isfinite(value):
        raise ValueError(f"NaN and infinity are not JSON at {path}")
    return _float(value).encode()


def _utf16(text: str) -> bytes:
    return str.encode(text, "utf-16-be", "surrogatepass")


def _string(text: str) -> bytes:
    # The way through UTF-16 joins two surrogates that belong together. A lone one is written as its escape.
    joined = _utf16(text).decode("utf-16-be", "surrogatepass")
    return json.dumps(joined, ensure_ascii=False).encode(errors="backslashreplace")


def _float(value: float) -> str:
    """As ECMAScript writes it: with an exponent only from 1e21 up, and below 1e-6."""
    shortest = float.__repr__(value)
    if value == 0:
        return "0"
    if 1e-6 <= abs(value) < 1e21:
        return format(Decimal(shortest), "f").removesuffix(".0")
    return re.sub(r"e-0", "e-", shortest)


def _seahash(data: bytes) -> int:
    def diffuse(word: int) -> int:
        word = word * 0x6EED0E9DA4D94A4F & _WORD
        return (word ^ word >> 32 >> (word >> 60)) * 0x6EED0E9DA4D94A4F & _WORD

    lanes = [0x16F11FE89B0D677C, 0xB480A793D8E6C86C, 0x6FE2E5AAF078EBC9, 0x14F994A4C5259381]
    for index, start in enumerate(range(0, len(data), 8)):
        lanes[index % 4] = diffuse(lanes[index % 4] ^ int.from_bytes(data[start : start + 8], "little"))
    return diffuse(lanes[0] ^ lanes[1] ^ lanes[2] ^ lanes[3] ^ len(data))
