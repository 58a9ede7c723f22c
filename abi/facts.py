"""Reads from a C header the facts that a compiled program depends on."""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from pycparser import CParser, c_ast
from pycparser.c_generator import CGenerator

Facts = dict[str, str]
"""From a subject, such as "field sig_str.len", to what holds of it, such as "8: size_t"."""

RELEASE_NUMBERS = re.compile(r"LIBSIG_VERSION(_MAJOR|_MINOR|_PATCH)?")
# The parser needs to know only that these are types. The compiler measures the real ones.
STANDARD_TYPES = ["bool", "size_t", "ptrdiff_t"] + [
    f"{sign}int{width}_t" for sign in ("", "u") for width in (8, 16, 32, 64, "ptr")
]


def read(header: Path) -> Facts:
    """The header's facts. The parser spells out the types, and the C compiler fills in the numbers."""
    source = re.sub(r"(?m)^#include .*", "", header.read_text(encoding="utf-8"))
    prelude = "".join(f"typedef int {name};" for name in STANDARD_TYPES)
    declarations = CParser().parse(prelude + compiler(source, "-E", "-P")).ext[len(STANDARD_TYPES) :]

    statements = [*constants(source), *(statement for node in declarations for statement in declared(node))]
    program = "#include <stdio.h>\nint main(void) {\n" + "\n".join(statements) + "\n}\n"
    with tempfile.TemporaryDirectory() as scratch:
        probe = f"{scratch}/probe"
        compiler(program, "-include", str(header), "-o", probe)
        return parse(subprocess.check_output([probe], text=True))


def parse(text: str) -> Facts:
    pairs = (line.partition(" = ") for line in text.splitlines() if line and not line.startswith("#"))
    return {subject: value for subject, _, value in pairs}


def compiler(source: str, *options: str) -> str:
    return subprocess.check_output(["cc", "-xc", "-", *options], input=source, text=True)


def constants(source: str) -> Iterator[str]:
    for name in sorted(re.findall(r"(?m)^#define (LIBSIG_\w+) +\S", compiler(source, "-E", "-dM"))):
        if not RELEASE_NUMBERS.fullmatch(name):
            yield f'printf("constant {name} = %.21Lg\\n", (long double){name});'


def declared(node: c_ast.Node) -> Iterator[str]:
    """C statements that print the facts of one declaration."""
    if isinstance(node, c_ast.Pragma):
        return
    if isinstance(node.type, c_ast.FuncDecl):
        yield f'puts("function {node.name} = {spelling(node.type)}");'
    elif not isinstance(node, c_ast.Typedef):
        raise SystemExit(f"the ABI gate knows only functions and typedefs, not: {CGenerator().visit(node)}")
    elif fields := getattr(node.type.type, "decls", None):
        kind = "growing" if fields[0].name == "struct_size" else "frozen"
        yield f'printf("struct {node.name} = %zu: {kind}\\n", sizeof({node.name}));'
        for field in fields:
            offset = f"offsetof({node.name}, {field.name})"
            yield f'printf("field {node.name}.{field.name} = %zu: {spelling(field.type)}\\n", {offset});'
    else:
        yield f'puts("type {node.name} = {spelling(node.type)}");'


def spelling(declarator: c_ast.Node) -> str:
    """A type as C writes it, without the names of its parameters: those are free to change."""
    forget_names(declarator)
    return str(CGenerator().visit(c_ast.Typename(None, [], None, declarator)))


def forget_names(node: c_ast.Node) -> None:
    if isinstance(node, c_ast.TypeDecl):
        node.declname = None
    for child in node:
        forget_names(child)
