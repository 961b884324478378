"""Joins the passes: read, normalise, tokenise, parse and resolve."""

from __future__ import annotations

from harness.eml.syntax.diagnostics import Diagnostic, EmlError, render
from harness.eml.syntax.lexer import tokenise
from harness.eml.syntax.limits import Headroom
from harness.eml.syntax.parser import parse
from harness.eml.syntax.resolver import resolve
from harness.eml.syntax.source import Source
from harness.eml.syntax.tree import Module


def read(path: str) -> Source:
    try:
        with open(path, "rb") as file:
            content = file.read()
    except OSError as error:
        raise EmlError(f"{path}: cannot read the file: {error.strerror}") from None
    try:
        return Source(content.decode(), path)
    except UnicodeDecodeError as error:
        pos = len(Source(content[: error.start].decode(), path).text)
        message = f"byte 0x{content[error.start]:02x} is not UTF-8; save the file as UTF-8"
        raise EmlError(Diagnostic(Source(content.decode(errors="replace"), path), pos, "E_LEX", message)) from None


def analyse(source: Source) -> Module:
    """The tree with its diagnostics. A pass runs only if those before it found no error."""
    module = Module(source, [], [])
    with Headroom():
        tokens = tokenise(source, module.diagnostics)
        if not errors(module):
            module.body = parse(source, tokens, module.diagnostics)
        if not errors(module):
            resolve(module)
    return module


def errors(module: Module) -> list[Diagnostic]:
    return [found for found in module.diagnostics if found.is_error]


def accepted(source: Source, tolerated: str = "") -> Module:
    """The tree, or an `EmlError` if there is any error other than the `tolerated` code."""
    module = analyse(source)
    if any(found.code != tolerated for found in errors(module)):
        raise EmlError(render(errors(module)))
    return module
