"""What CPython's compiler does with constants, where a program can tell: the order of a set, and of formatting."""

from __future__ import annotations

import sys

from harness.eml.interpreter.operators import WITH_CONSTANT
from harness.eml.syntax import tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from harness.eml.interpreter.scope import Unit

NAMED = {"True": True, "False": False, "None": None, "__debug__": True}
# CPython leaves a result larger than these to be computed at run time.
_MAX_BITS, _MAX_ITEMS, _MAX_NESTED_ITEMS, _MAX_CHARACTERS = 128, 256, 1024, 4096
# CPython 3.14 folds constants in the bytecode, after it has rewritten formats. Earlier versions fold the tree first.
_FOLDS_BYTECODE = sys.version_info >= (3, 14)
# The lengths at which a set display is a copy of a frozen set. Any other adds its items one by one.
COPIED_SET_LENGTHS = range(3, 31 if _FOLDS_BYTECODE else sys.maxsize)


def frozen(node: tree.Expr, unit: Unit) -> frozenset[object] | None:
    """The frozen set that CPython's compiler would store for this display, if it would store one."""
    try:
        items = frozenset([_fold(part) for part in node.parts])
    except (ArithmeticError, LookupError, TypeError, ValueError):
        return None
    # The compiler keeps one of each equal constant.
    key = frozenset([repr(item) if isinstance(item, tuple) else (type(item), item) for item in items])
    if key not in unit.constant_sets:
        if not _FOLDS_BYTECODE:
            # A set that comes from the tree is built again, from its own order, as it is stored.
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
    if _FOLDS_BYTECODE and type(node.parts[0]) is not tree.String:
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
    if _FOLDS_BYTECODE and isinstance(node, tree.Slice):
        return _fold(node.parts[0])[_bound(node.parts[1]) : _bound(node.parts[2])]
    if _FOLDS_BYTECODE and (split := format_pieces(node)) and not split[0]:
        return split[1]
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


def _bound(node: tree.Expr) -> Any:
    """A slice is a constant only if its bounds are literals, and to Python a minus sign is an operator."""
    if node.parts or node.text.startswith("-") or node.text == "__debug__":
        raise ValueError("not a literal")
    return None if isinstance(node, tree.Omitted) else _fold(node)


def _nested_items(value: object) -> int:
    return len(value) + sum(map(_nested_items, value)) if isinstance(value, tuple) else 0


def _is_folded(operator: str, left: Any, right: Any) -> bool:
    integers = isinstance(left, int) and isinstance(right, int) and left and right
    if operator == "**":
        return not integers or right < 0 or left.bit_length() <= _MAX_BITS // right
    if operator == "*":
        for count, items in ((left, right), (right, left)):
            if isinstance(count, int) and isinstance(items, (str, tuple)) and items:
                longest = _MAX_CHARACTERS if isinstance(items, str) else _MAX_ITEMS
                return 0 <= count * len(items) <= longest and count * _nested_items(items) <= _MAX_NESTED_ITEMS
        return not integers or left.bit_length() + right.bit_length() <= _MAX_BITS
    return operator in ("+", "-", "/") or (operator == "%" and not isinstance(left, str))
