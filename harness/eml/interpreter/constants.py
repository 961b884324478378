"""What CPython's compiler does with constants, where a program can tell: the order of a set, and of formatting."""

from __future__ import annotations

import sys

from harness.eml.interpreter.operators import WITH_CONSTANT
from harness.eml.syntax import tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from harness.eml.interpreter.scope import Unit

NAMED = {"True": True, "False": False, "None": None}
# CPython leaves a result larger than these to be computed at run time.
_MAX_BITS, _MAX_ITEMS, _MAX_CHARACTERS = 128, 256, 4096


def frozen(node: tree.Expr, unit: Unit) -> frozenset[object] | None:
    """The frozen set that CPython's compiler would store for this display, if it would store one."""
    try:
        items = frozenset([_fold(part) for part in node.parts])
    except (ArithmeticError, LookupError, TypeError, ValueError):
        return None
    # The compiler keeps one of each equal constant, and builds it again from its own order as it stores it.
    key = frozenset([repr(item) if isinstance(item, tuple) else (type(item), item) for item in items])
    if key not in unit.constant_sets:
        items = frozenset(tuple(items))
        if any(_is_interned_late(item) for item in items):
            items = frozenset(tuple(items))
        unit.constant_sets[key] = items
    return unit.constant_sets[key]


def format_pieces(node: tree.Expr) -> tuple[list[str], str] | None:
    """For `"%s, %r." % (a, b)`, one format for each item, and the text after the last.

    CPython compiles that like an f-string, so each item becomes text before the next is evaluated. It does so only if
    every conversion is `s`, `r` or `a`, with at most two digits of width and of precision.
    """
    if type(node) is not tree.Binary or node.text != "%" or type(node.parts[1]) is not tree.Tuple:
        return None
    try:
        text = _fold(node.parts[0])
    except (ArithmeticError, LookupError, TypeError, ValueError):
        return None
    if not isinstance(text, str):
        return None
    pieces = []
    start = end = 0
    while (sign := text.find("%", end)) >= 0:
        if text.startswith("%%", sign):
            end = sign + 2
            continue
        end = len(text) - len(text[sign + 1 :].lstrip("-+ #.0123456789")) + 1
        width, _, precision = text[sign + 1 : end - 1].lstrip("-+ #0").partition(".")
        if text[end - 1 : end] not in ("s", "r", "a"):
            return None
        if any(len(digits) > 2 or digits.strip("0123456789") for digits in (width, precision)):
            return None
        pieces.append(text[start:end])
        start = end
    return (pieces, text[start:] % ()) if len(pieces) == len(node.parts[1].parts) else None


def _is_interned_late(item: object) -> bool:
    """Whether CPython would swap this string for one that it has interned already, and so build the set once more."""
    if not isinstance(item, str) or not item.isascii() or not item.replace("_", "a").isalnum():
        return False
    copy = item.encode().decode()
    return sys.intern(copy) is not copy


def _fold(node: tree.Expr) -> Any:
    if isinstance(node, tree.Number):
        return node.value
    if isinstance(node, tree.String):
        return node.text
    if isinstance(node, tree.Name):
        return NAMED[node.text]
    values = [_fold(part) for part in node.parts]
    if isinstance(node, tree.Tuple):
        return tuple(values)
    if isinstance(node, tree.Not):
        return not values[0]
    if isinstance(node, tree.Index):
        return values[0][values[1]]
    if isinstance(node, tree.Binary) and _is_folded(node.text, *values):
        return WITH_CONSTANT[node.text](lambda f: values[0], values[1])([])
    raise ValueError("not a constant")


def _is_folded(operator: str, left: Any, right: Any) -> bool:
    integers = isinstance(left, int) and isinstance(right, int) and left and right
    if operator == "**":
        return not integers or right < 0 or left.bit_length() <= _MAX_BITS // right
    if operator == "*":
        for count, items in ((left, right), (right, left)):
            if isinstance(count, int) and isinstance(items, (str, tuple)) and items:
                return 0 <= count * len(items) <= (_MAX_CHARACTERS if isinstance(items, str) else _MAX_ITEMS)
        return not integers or left.bit_length() + right.bit_length() <= _MAX_BITS
    return operator in ("+", "-", "/") or (operator == "%" and not isinstance(left, str))
