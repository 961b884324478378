"""For each operator, what joins the closures of its operands. Written out, these save a call on every operation."""

from __future__ import annotations

import operator

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from harness.eml.interpreter.closure_types import Code

BETWEEN_CLOSURES: dict[str, Callable[[Code, Code], Code]] = {
    "+": lambda a, b: lambda f: a(f) + b(f),
    "-": lambda a, b: lambda f: a(f) - b(f),
    "*": lambda a, b: lambda f: a(f) * b(f),
    "/": lambda a, b: lambda f: a(f) / b(f),
    "%": lambda a, b: lambda f: a(f) % b(f),
    "**": lambda a, b: lambda f: a(f) ** b(f),
    "<": lambda a, b: lambda f: a(f) < b(f),
    "<=": lambda a, b: lambda f: a(f) <= b(f),
    ">": lambda a, b: lambda f: a(f) > b(f),
    ">=": lambda a, b: lambda f: a(f) >= b(f),
    "==": lambda a, b: lambda f: a(f) == b(f),
    "!=": lambda a, b: lambda f: a(f) != b(f),
    "in": lambda a, b: lambda f: a(f) in b(f),
}

WITH_CONSTANT: dict[str, Callable[[Code, Any], Code]] = {
    "+": lambda a, b: lambda f: a(f) + b,
    "-": lambda a, b: lambda f: a(f) - b,
    "*": lambda a, b: lambda f: a(f) * b,
    "/": lambda a, b: lambda f: a(f) / b,
    "%": lambda a, b: lambda f: a(f) % b,
    "**": lambda a, b: lambda f: a(f) ** b,
    "<": lambda a, b: lambda f: a(f) < b,
    "<=": lambda a, b: lambda f: a(f) <= b,
    ">": lambda a, b: lambda f: a(f) > b,
    ">=": lambda a, b: lambda f: a(f) >= b,
    "==": lambda a, b: lambda f: a(f) == b,
    "!=": lambda a, b: lambda f: a(f) != b,
    "in": lambda a, b: lambda f: a(f) in b,
}

IN_PLACE: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.iadd,
    "-": operator.isub,
    "*": operator.imul,
    "/": operator.itruediv,
    "%": operator.imod,
}
