"""Compiles an expression to a closure that takes the frame and gives the value."""

from __future__ import annotations

import sys

from harness.eml.interpreter import constants, refusals
from harness.eml.interpreter.functions import packed
from harness.eml.interpreter.operators import BETWEEN_CLOSURES, WITH_CONSTANT
from harness.eml.syntax import tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from harness.eml.interpreter.closure_types import Code, Frame
    from harness.eml.interpreter.scope import Scope

_NEED_THE_FRAME = frozenset({"super", "locals", "vars", "dir"})


def expression(node: tree.Expr, scope: Scope) -> Code:
    return _COMPILERS[type(node)](node, scope)


def condition(node: tree.Expr, scope: Scope) -> Code:
    """For where only the truth matters. It asks each operand for its truth once, as CPython does."""
    if isinstance(node, tree.Logical):
        left, right = condition(node.parts[0], scope), condition(node.parts[1], scope)
        if node.text == "and":
            return lambda f: right(f) if left(f) else False
        return lambda f: True if left(f) else right(f)
    return expression(node, scope)


def iterable(node: tree.Expr, scope: Scope) -> Code:
    """For what a loop runs over."""
    if isinstance(node, tree.Set) and (items := constants.frozen(node, scope.unit)) is not None:
        return _constant(items)
    return expression(node, scope)


def as_call(node: tree.Expr) -> tree.Expr:
    """A range or matrix form as the call that it stands for. The callee is looked up like any other name."""
    if isinstance(node, tree.Range):
        first, last = node.parts
        return tree.Call(node.pos, "", (tree.Name(node.pos, "range"), first, _one_past(last)))
    method = "array" if isinstance(node, tree.Matrix) else "transpose"
    return tree.Call(node.pos, "", (tree.Attribute(node.pos, method, (tree.Name(node.pos, "np"),)), *node.parts))


def _one_past(last: tree.Expr) -> tree.Expr:
    if isinstance(last, tree.Number):
        last = tree.Number(last.pos, last.text.partition(".")[0])
    elif isinstance(last, tree.Binary) and last.text == "-":
        minuend, subtrahend = last.parts
        if isinstance(subtrahend, tree.Number) and subtrahend.whole == 1:
            return minuend
    return tree.Binary(last.pos, "+", (last, tree.Number(last.pos, "1")))


def _constant(value: object) -> Code:
    return lambda f: value


def _name(node: tree.Expr, scope: Scope) -> Code:
    if node.text in constants.NAMED:
        return _constant(constants.NAMED[node.text])
    if node.text in refusals.BUILTINS and scope.is_builtin(node.text):
        scope.unit.refuse(node.pos, f'the builtin "{node.text}"')
    return scope.loader(node.text)


def _binary(node: tree.Expr, scope: Scope) -> Code:
    if node.text == "%" and (split := constants.format_pieces(node)):
        return _formatted(*split, node.parts[1].parts, scope)
    left, right = expression(node.parts[0], scope), node.parts[1]
    if type(right) is tree.String:
        return WITH_CONSTANT[node.text](left, right.text)
    if type(right) is tree.Number:
        return WITH_CONSTANT[node.text](left, right.value)
    return BETWEEN_CLOSURES[node.text](left, expression(right, scope))


def _formatted(pieces: list[str], tail: str, parts: Sequence[tree.Expr], scope: Scope) -> Code:
    steps = [(piece, expression(part, scope)) for piece, part in zip(pieces, parts, strict=True)]

    def build(f: Frame) -> str:
        text = ""
        for piece, item in steps:
            text += piece % (item(f),)
        return text + tail

    return build


def _logical(node: tree.Expr, scope: Scope) -> Code:
    first, second = node.parts
    if isinstance(first, tree.Logical) and first.text == node.text:
        # Grouped to the right, a chain asks each operand for its truth once.
        rest = tree.Logical(node.pos, node.text, (first.parts[1], second))
        return _logical(tree.Logical(node.pos, node.text, (first.parts[0], rest)), scope)
    left, right = expression(first, scope), expression(second, scope)
    if node.text == "and":
        return lambda f: left(f) and right(f)
    return lambda f: left(f) or right(f)


def _not(node: tree.Expr, scope: Scope) -> Code:
    operand = condition(node.parts[0], scope)
    return lambda f: not operand(f)


def _conditional(node: tree.Expr, scope: Scope) -> Code:
    test, yes, no = condition(node.parts[0], scope), expression(node.parts[1], scope), expression(node.parts[2], scope)
    return lambda f: yes(f) if test(f) else no(f)


def _index(node: tree.Expr, scope: Scope) -> Code:
    container, written = expression(node.parts[0], scope), node.parts[1]
    if isinstance(written, tree.Number):
        number = written.value
        return lambda f: container(f)[number]
    key = expression(written, scope)
    return lambda f: container(f)[key(f)]


def _slice(node: tree.Expr, scope: Scope) -> Code:
    sequence, low, high = [expression(part, scope) for part in node.parts]
    return lambda f: sequence(f)[low(f) : high(f)]


def _attribute(node: tree.Expr, scope: Scope) -> Code:
    if node.text in refusals.ATTRIBUTES:
        scope.unit.refuse(node.pos, f'the attribute "{node.text}", which exposes Python frames or code')
    owner, name = expression(node.parts[0], scope), scope.mangle(node.text)
    return lambda f: getattr(owner(f), name)


def _values(parts: Sequence[tree.Expr], scope: Scope) -> Code:
    items = [expression(part, scope) for part in parts]

    def collect(f: Frame) -> list[Any]:
        # A comprehension here would be charged to the program's recursion depth.
        values = []
        for item in items:
            values.append(item(f))
        return values

    return collect


def _list(node: tree.Expr, scope: Scope) -> Code:
    if all(type(part) is tree.String for part in node.parts):
        texts = [part.text for part in node.parts]
        return lambda f: [*texts]
    return _values(node.parts, scope)


def _tuple(node: tree.Expr, scope: Scope) -> Code:
    values = _values(node.parts, scope)
    return lambda f: tuple(values(f))


def _set(node: tree.Expr, scope: Scope) -> Code:
    if len(node.parts) in constants.COPIED_SET_LENGTHS and (items := constants.frozen(node, scope.unit)) is not None:
        return lambda f: {*items}
    values = _values(node.parts, scope)
    return lambda f: {*values(f)}


def _dict(node: tree.Expr, scope: Scope) -> Code:
    values = _values(node.parts, scope)

    def build(f: Frame) -> dict[Any, Any]:
        flat = iter(values(f))
        return dict(zip(flat, flat, strict=True))

    return build


def enter_comprehension(node: tree.Expr, scope: Scope) -> int:
    """Give the variable a slot that hides any other of its name, until `scope.iterating.pop()`."""
    slot = scope.new_slot()
    has_frame = isinstance(node, tree.Sum) or sys.version_info < (3, 12)
    scope.iterating.append((scope.mangle(node.parts[1].text), slot, has_frame))
    return slot


def _comprehension(node: tree.Expr, scope: Scope) -> Code:
    source = iterable(node.parts[0], scope)
    slot = enter_comprehension(node, scope)
    value = expression(node.parts[2], scope)
    test = condition(node.parts[3], scope) if len(node.parts) > 3 else None
    scope.iterating.pop()

    def build(f: Frame) -> list[Any]:
        values = [value(f) for f[slot] in source(f) if test is None or test(f)]
        f[slot] = None
        return values

    return build


def _sum(node: tree.Expr, scope: Scope) -> Code:
    total, source = scope.loader("sum"), expression(node.parts[0], scope)
    slot = enter_comprehension(node, scope)
    term = expression(node.parts[2], scope)
    scope.iterating.pop()
    return lambda f: total(f)(term(f) for f[slot] in source(f))


def _call(node: tree.Expr, scope: Scope) -> Code:
    written, *arguments = node.parts
    if (
        written.text in _NEED_THE_FRAME
        and not arguments
        and type(written) is tree.Name
        and scope.is_builtin(written.text)
    ):
        return _frame_call(written, scope)
    callee = expression(written, scope)
    if written.text in ("print", "write") and (len(arguments) == 1 or type(written) is tree.Name):
        return printing(callee, arguments, None, scope)
    if len(arguments) >= len(_CALLS):
        return scope.unit.adopt(_wide_call(callee, _values(arguments, scope)))
    return scope.unit.adopt(_CALLS[len(arguments)](callee, *[expression(argument, scope) for argument in arguments]))


def _wide_call(callee: Code, values: Code) -> Code:
    """Avoids `*` between EML functions, so that deep recursion cannot overflow the C stack."""
    pack = packed

    def call(f: Frame) -> Any:
        function, arguments = callee(f), values(f)
        together = pack(function, arguments)
        return function(*arguments) if together is None else function(together)

    return call


def printing(callee: Code, shown: Sequence[tree.Expr], end: tree.Expr | None, scope: Scope) -> Code:
    """A call that makes output, and so must meet the recursion limit exactly where the projection does."""
    stack, values = scope.unit.stack, _values(shown, scope)
    terminator = expression(end, scope) if end else None

    def call(f: Frame) -> Any:
        function, arguments = callee(f), values(f)
        keywords = {} if terminator is None else {"end": terminator(f)}
        if stack.near_limit:
            return stack.write(function, arguments, keywords)
        return function(arguments[0]) if len(arguments) == 1 and not keywords else function(*arguments, **keywords)

    return call


def _frame_call(callee: tree.Expr, scope: Scope) -> Code:
    """A builtin that, given no arguments, looks at its caller's variables."""
    namespace = scope.unit.namespace
    if callee.text == "super":
        return _super(callee, scope)
    if scope.owner or scope.iterating:
        scope.unit.refuse(callee.pos, f'"{callee.text}()" inside a function, class or comprehension')
    return (lambda f: sorted(namespace)) if callee.text == "dir" else _constant(namespace)


def _super(callee: tree.Expr, scope: Scope) -> Code:
    method = scope.owner
    if (
        not isinstance(method, tree.Function)
        or not method.parameters
        or scope.iterating
        or scope.is_builtin("__class__")
    ):
        scope.unit.refuse(callee.pos, '"super()" anywhere but directly in a method')
        return _constant(None)
    owner, instance = scope.loader("__class__"), scope.loader(method.parameters[0].text)
    return lambda f: super(owner(f), instance(f))


# A call with `*` would use up the C stack in CPython 3.11, so the common counts are written out.
_CALLS: list[Callable[..., Code]] = [
    lambda callee: lambda f: callee(f)(),
    lambda callee, a: lambda f: callee(f)(a(f)),
    lambda callee, a, b: lambda f: callee(f)(a(f), b(f)),
    lambda callee, a, b, c: lambda f: callee(f)(a(f), b(f), c(f)),
    lambda callee, a, b, c, d: lambda f: callee(f)(a(f), b(f), c(f), d(f)),
    lambda callee, a, b, c, d, e: lambda f: callee(f)(a(f), b(f), c(f), d(f), e(f)),
    lambda callee, a, b, c, d, e, g: lambda f: callee(f)(a(f), b(f), c(f), d(f), e(f), g(f)),
]

_COMPILERS: dict[type[tree.Expr], Callable[[Any, Scope], Code]] = {
    tree.Name: _name,
    tree.Number: lambda node, scope: _constant(node.value),
    tree.String: lambda node, scope: _constant(node.text),
    tree.Omitted: lambda node, scope: _constant(None),
    tree.Binary: _binary,
    tree.Logical: _logical,
    tree.Not: _not,
    tree.Conditional: _conditional,
    tree.Call: _call,
    tree.Index: _index,
    tree.Slice: _slice,
    tree.Attribute: _attribute,
    tree.List: _list,
    tree.Tuple: _tuple,
    tree.Set: _set,
    tree.Dict: _dict,
    tree.Comprehension: _comprehension,
    tree.Sum: _sum,
    **dict.fromkeys((tree.Range, tree.Matrix, tree.Transpose), lambda node, scope: _call(as_call(node), scope)),
}
