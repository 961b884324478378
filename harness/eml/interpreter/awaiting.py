"""Compiles the parts of an async function that contain `await` to coroutine functions.

Operands are awaited into temporary variables, so that the operations themselves are the ordinary closures.
"""

from __future__ import annotations

from harness.eml.interpreter.constants import format_pieces
from harness.eml.interpreter.expressions import as_call, condition, enter_comprehension, expression, iterable
from harness.eml.interpreter.stack import FOLDER
from harness.eml.interpreter.statements import BREAK, CONTINUE, Catcher, block, optional_storer, statement
from harness.eml.syntax import tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import AsyncIterator, Callable, Sequence
    from types import TracebackType
    from typing import Any

    from harness.eml.interpreter.closure_types import Code, Frame
    from harness.eml.interpreter.scope import Scope
    from harness.eml.runtime.contract import Site

    # What to evaluate, and the slot that gets its value.
    Steps = list[tuple[Code, int]]


def _awaits(nodes: Sequence[tree.Expr]) -> bool:
    return any(isinstance(node, tree.Await) for node in tree.expressions_in(nodes))


def _lift(code: Code) -> Code:
    async def run(f: Frame) -> Any:
        return code(f)

    return run


def _placed(code: Code, site: Site) -> Code:
    async def run(f: Frame, at: Site = site) -> Any:
        return await code(f)

    return run


def _hoist(nodes: Sequence[tree.Expr], steps: Steps, scope: Scope) -> list[tree.Expr]:
    """Add steps that evaluate these in order, and give the variables that will hold them."""
    names: list[tree.Expr] = []
    for node in nodes:
        name, slot = scope.temporary(node.pos)
        steps.append((_value(node, scope), slot))
        names.append(name)
    return names


def _after(steps: Steps, code: Code) -> Code:
    async def run(f: Frame) -> Any:
        try:
            for step, slot in steps:
                f[slot] = await step(f)
            return code(f)
        finally:
            for _, slot in steps:
                f[slot] = None

    return run


def _value(node: tree.Expr, scope: Scope, plain: Callable[[tree.Expr, Scope], Code] = expression) -> Code:
    if not _awaits((node,)):
        return _lift(plain(node, scope))
    if isinstance(node, (tree.Range, tree.Matrix, tree.Transpose)):
        node = as_call(node)
    if isinstance(node, (tree.Comprehension, tree.Sum)):
        return _comprehension(node, scope)
    if isinstance(node, (tree.Await, tree.Logical, tree.Conditional)):
        return _lazy(node, scope)
    if split := format_pieces(node):
        return _formatted(*split, node.parts[1].parts, scope)
    steps: Steps = []
    parts = _hoist(node.parts, steps, scope)
    return _after(steps, expression(type(node)(node.pos, node.text, parts), scope))


def _formatted(pieces: list[str], tail: str, parts: Sequence[tree.Expr], scope: Scope) -> Code:
    steps = [(piece, _value(part, scope)) for piece, part in zip(pieces, parts, strict=True)]

    async def build(f: Frame) -> str:
        text = ""
        for piece, item in steps:
            text += piece % (await item(f),)
        return text + tail

    return build


def _lazy(node: tree.Expr, scope: Scope) -> Code:
    first, *rest = [_value(part, scope) for part in node.parts]

    async def wait(f: Frame) -> Any:
        return await (await first(f))

    async def both(f: Frame) -> Any:
        return await first(f) and await rest[0](f)

    async def either(f: Frame) -> Any:
        return await first(f) or await rest[0](f)

    async def choose(f: Frame) -> Any:
        return await rest[0](f) if await first(f) else await rest[1](f)

    if not rest:
        return wait
    if len(rest) == 2:
        return choose
    return both if node.text == "and" else either


def _comprehension(node: tree.Expr, scope: Scope) -> Code:
    if not _awaits(node.parts[1:]):
        steps: Steps = []
        parts = [*_hoist(node.parts[:1], steps, scope), *node.parts[1:]]
        return _after(steps, expression(type(node)(node.pos, "", parts), scope))
    total, source = scope.loader("sum"), _value(node.parts[0], scope, iterable)
    slot = enter_comprehension(node, scope)
    value = _value(node.parts[2], scope)
    test = _value(node.parts[3], scope, condition) if len(node.parts) > 3 else None
    scope.iterating.pop()

    async def build(f: Frame) -> list[Any]:
        return [await value(f) for f[slot] in await source(f) if test is None or await test(f)]

    async def terms(f: Frame, items: Any) -> AsyncIterator[Any]:
        for f[slot] in items:
            yield await value(f)

    async def add(f: Frame) -> Any:
        # As in the projection, the terms form an async generator, which the builtin `sum` rejects.
        return total(f)(terms(f, await source(f)))

    return add if isinstance(node, tree.Sum) else build


def awaiting_block(nodes: Sequence[tree.Stmt], scope: Scope) -> Code:
    if not any(map(_suspends, nodes)):
        return _lift(block(nodes, scope))
    steps = [
        (_placed(_statement(node, scope), scope.site(node.pos)), True)
        if _suspends(node)
        else (statement(node, scope), False)
        for node in nodes
    ]
    if probes := scope.unit.probes:
        steps = [one for node, step in zip(nodes, steps, strict=True) for one in ((probes.at(node.pos), False), step)]

    async def run(f: Frame) -> Any:
        for step, suspends in steps:
            signal = await step(f) if suspends else step(f)
            if signal is not None:
                return signal
        return None

    return run


def _suspends(node: tree.Stmt) -> bool:
    inner = tree.statements_in((node,), nested_scopes=False)
    return any(_awaits(each.operands) for each in inner if not isinstance(each, tree.Definition))


def _statement(node: tree.Stmt, scope: Scope) -> Code:
    if isinstance(node, tree.Simple):
        steps: Steps = []
        operands = _hoist(node.operands, steps, scope)
        return _after(steps, statement(type(node)(node.pos, *operands), scope))
    return _COMPILERS[type(node)](node, scope)


def _assign(node: tree.Assign, scope: Scope) -> Code:
    steps: Steps = []
    written = node.target
    values = [] if node.operator else _hoist((node.value,), steps, scope)
    target = type(written)(written.pos, written.text, _hoist(written.parts, steps, scope))
    changes = []
    if node.operator:
        values = _hoist((target, node.value), steps, scope)
        changes.append(tree.Assign(node.pos, node.form, values[0], node.operator, values[1]))
    return _after(steps, block([*changes, tree.Assign(node.pos, node.form, target, "", values[0])], scope))


def _if(node: tree.If, scope: Scope) -> Code:
    branches = [
        (
            scope.unit.probed(_placed(_value(branch.test, scope, condition), scope.site(branch.pos)), branch.pos),
            awaiting_block(branch.body, scope),
        )
        for branch in node.branches
    ]
    otherwise = awaiting_block(node.otherwise, scope)

    async def run(f: Frame) -> Any:
        for test, body in branches:
            if await test(f):
                return await body(f)
        return await otherwise(f)

    return run


def _while(node: tree.While, scope: Scope) -> Code:
    test, body = _value(node.test, scope, condition), awaiting_block(node.body, scope)

    async def run(f: Frame) -> Any:
        while await test(f):
            signal = await body(f)
            if signal is not None and signal is not CONTINUE:
                return None if signal is BREAK else signal
        return None

    return run


def _for(node: tree.For, scope: Scope) -> Code:
    source, body = _value(node.source, scope, iterable), awaiting_block(node.body, scope)
    store = scope.storer(node.target.text)

    async def run(f: Frame) -> Any:
        for item in await source(f):
            store(f, item)
            signal = await body(f)
            if signal is not None and signal is not CONTINUE:
                return None if signal is BREAK else signal
        return None

    return run


class _KeepStopIteration:
    """CPython turns a `StopIteration` that leaves a coroutine into a `RuntimeError`.

    This undoes that where the coroutine was only one of ours, since the projection is then still in its function.
    """

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, entry: TracebackType | None) -> None:
        if type(error) is RuntimeError and isinstance(error.__cause__, StopIteration):
            while entry and entry.tb_frame.f_code.co_filename.startswith(FOLDER):
                entry = entry.tb_next
            if entry is None and error.args == ("coroutine raised StopIteration",):
                error.__cause__.__suppress_context__ = True
                raise error.__cause__


def _with(node: tree.With, scope: Scope) -> Code:
    source, body = _value(node.source, scope), awaiting_block(node.body, scope)
    store = optional_storer(node.target, scope)

    async def run(f: Frame) -> Any:
        with await source(f) as entered, _KeepStopIteration():
            store(f, entered)
            return await body(f)

    return run


def _try(node: tree.Try, scope: Scope) -> Code:
    body, final = awaiting_block(node.body, scope), awaiting_block(node.final, scope)
    catchers = [Catcher(handler, awaiting_block(handler.body, scope), scope) for handler in node.handlers]

    async def attempt(f: Frame) -> Any:
        try:
            with _KeepStopIteration():
                return await body(f)
        except BaseException as error:
            for catcher in catchers:
                if catcher.matches(f, error):
                    catcher.store(f, error)
                    try:
                        return await catcher.body(f)
                    finally:
                        catcher.erase(f)
            raise

    async def run(f: Frame) -> Any:
        try:
            signal = await attempt(f)
        except BaseException:
            if (signal := await final(f)) is None:
                raise
            return signal
        return await final(f) or signal

    return run


_COMPILERS: dict[type[tree.Stmt], Callable[[Any, Scope], Code]] = {
    tree.Assign: _assign,
    tree.If: _if,
    tree.While: _while,
    tree.For: _for,
    tree.With: _with,
    tree.Try: _try,
}
