"""Compiles a statement to a closure that takes the frame and says how control leaves it.

The result is None to go on, `BREAK` or `CONTINUE`, or a tuple of one returned value. A closure's unused parameter `at`
is its place in the source: a report finds it in the traceback, so that tracking lines costs nothing until an error.
"""

from __future__ import annotations

import builtins
import sys

from harness.eml.interpreter import refusals
from harness.eml.interpreter.expressions import condition, expression, iterable, printing
from harness.eml.interpreter.functions import Maker
from harness.eml.interpreter.operators import IN_PLACE
from harness.eml.interpreter.scope import Scope
from harness.eml.syntax import tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from harness.eml.interpreter.closure_types import Code, Frame, Store
    from harness.eml.runtime.contract import Site

BREAK, CONTINUE = object(), object()


def statement(node: tree.Stmt, scope: Scope) -> Code:
    return _COMPILERS[type(node)](node, scope, scope.site(node.pos))


def block(nodes: Sequence[tree.Stmt], scope: Scope) -> Code:
    steps = [statement(node, scope) for node in nodes]
    if probes := scope.unit.probes:
        # Beside each statement, since around it they would make the stack deeper than a call's weight allows.
        steps = [code for node, step in zip(nodes, steps, strict=True) for code in (probes.at(node.pos), step)]
    if len(steps) == 1:
        return steps[0]

    def run(f: Frame) -> Any:
        for step in steps:
            signal = step(f)
            if signal is not None:
                return signal
        return None

    return run


def docstring(body: Sequence[tree.Stmt]) -> str | None:
    if not body or not isinstance(body[0], tree.Evaluate) or not isinstance(body[0].operands[0], tree.String):
        return None
    text = body[0].operands[0].text
    if sys.version_info < (3, 13):
        return text
    first, *lines = text.expandtabs().split("\n")
    margin = min((len(line) - len(line.lstrip(" ")) for line in lines if line.strip(" ")), default=0)
    return "\n".join([first.lstrip(" "), *(line[margin:] for line in lines)])


def placed(code: Code, site: Site) -> Code:
    """An expression that is not on the first line of its statement."""
    return lambda f, at=site: code(f)  # type: ignore[misc]


def _evaluate(node: tree.Stmt, scope: Scope, site: Site) -> Code:
    return _discard(expression(node.operands[0], scope), site)


def _output(node: tree.Stmt, scope: Scope, site: Site) -> Code:
    end = node.operands[1] if len(node.operands) > 1 else None
    return _discard(printing(scope.loader("print"), node.operands[:1], end, scope), site)


def _discard(value: Code, site: Site) -> Code:
    def run(f: Frame, at: Site = site) -> None:
        value(f)

    return run


def _assign(node: tree.Assign, scope: Scope, site: Site) -> Code:
    value, target = expression(node.value, scope), node.target
    if not isinstance(target, tree.Name):
        return _assign_part(node, value, scope, site)
    if node.operator:
        current, operand, combine = scope.loader(target.text), value, IN_PLACE[node.operator]
        return _assign_name(target.text, lambda f: combine(current(f), operand(f)), scope, site)
    return _assign_name(target.text, value, scope, site)


def _assign_name(name: str, value: Code, scope: Scope, site: Site) -> Code:
    if not scope.owner:
        namespace = scope.unit.namespace

        def to_module(f: Frame, at: Site = site) -> None:
            namespace[name] = value(f)

        return to_module
    if (slot := scope.plain_slot(name)) is not None:

        def to_slot(f: Frame, at: Site = site) -> None:
            f[slot] = value(f)

        return to_slot
    store = scope.storer(name)

    def to_other(f: Frame, at: Site = site) -> None:
        store(f, value(f))

    return to_other


def _assign_part(node: tree.Assign, value: Code, scope: Scope, site: Site) -> Code:
    owner, *keys = [expression(part, scope) for part in node.target.parts]
    combine = IN_PLACE[node.operator] if node.operator else None
    if isinstance(node.target, tree.Attribute):
        name = scope.mangle(node.target.text)

        def to_attribute(f: Frame, at: Site = site) -> None:
            if combine is None:
                result = value(f)
                setattr(owner(f), name, result)
            else:
                holder = owner(f)
                setattr(holder, name, combine(getattr(holder, name), value(f)))

        return to_attribute
    key = keys[0] if len(keys) == 1 else lambda f: slice(keys[0](f), keys[1](f))

    def to_item(f: Frame, at: Site = site) -> None:
        if combine is None:
            owner(f)[key(f)] = value(f)
        else:
            holder, index = owner(f), key(f)
            holder[index] = combine(holder[index], value(f))

    return to_item


def _return(node: tree.Stmt, scope: Scope, site: Site) -> Code:
    value = expression(node.operands[0] if node.operands else tree.Omitted(node.pos), scope)

    def run(f: Frame, at: Site = site) -> tuple[object]:
        return (value(f),)

    return run


def _raise(node: tree.Stmt, scope: Scope, site: Site) -> Code:
    if node.operands:
        error = expression(node.operands[0], scope)

        def run(f: Frame, at: Site = site) -> None:
            raise error(f)

        return run

    def again(f: Frame, at: Site = site) -> None:
        raise

    return again


def importer(name: str, scope: Scope) -> Code:
    namespace = scope.unit.namespace
    return lambda f: builtins.__import__(name, namespace)


def _import(node: tree.Import, scope: Scope, site: Site) -> Code:
    name = node.name.text
    if name in refusals.MODULES and not scope.unit.is_sibling(name):
        scope.unit.refuse(node.name.pos, f'the module "{name}", which works on Python frames or code')
    return _assign_name(name, importer(scope.mangle(name), scope), scope, site)


def _if(node: tree.If, scope: Scope, site: Site) -> Code:
    test, body = condition(node.branches[0].test, scope), block(node.branches[0].body, scope)
    others = [
        (
            scope.unit.probed(placed(condition(branch.test, scope), scope.site(branch.pos)), branch.pos),
            block(branch.body, scope),
        )
        for branch in node.branches[1:]
    ]
    otherwise = block(node.otherwise, scope) if node.otherwise else None

    def run(f: Frame, at: Site = site) -> Any:
        if test(f):
            return body(f)
        if others:
            for other_test, other_body in others:
                if other_test(f):
                    return other_body(f)
        return None if otherwise is None else otherwise(f)

    return run


def _while(node: tree.While, scope: Scope, site: Site) -> Code:
    test, body = condition(node.test, scope), block(node.body, scope)

    def run(f: Frame, at: Site = site) -> Any:
        while test(f):
            signal = body(f)
            if signal is not None and signal is not CONTINUE:
                return None if signal is BREAK else signal
        return None

    return run


def _for(node: tree.For, scope: Scope, site: Site) -> Code:
    source, body = iterable(node.source, scope), block(node.body, scope)
    slot = scope.plain_slot(node.target.text)
    store = scope.storer(node.target.text) if slot is None else None
    landing = scope.new_slot() if slot is None else slot

    def run(f: Frame, at: Site = site) -> Any:
        for f[landing] in source(f):  # noqa: B020
            if store is not None:
                store(f, f[landing])
                f[landing] = None
            signal = body(f)
            if signal is not None and signal is not CONTINUE:
                return None if signal is BREAK else signal
        return None

    return run


def optional_storer(target: tree.Name | None, scope: Scope) -> Store:
    return scope.storer(target.text) if target else lambda f, value: None


def _with(node: tree.With, scope: Scope, site: Site) -> Code:
    source, store, body = expression(node.source, scope), optional_storer(node.target, scope), block(node.body, scope)

    def run(f: Frame, at: Site = site) -> Any:
        with source(f) as entered:
            store(f, entered)
            del entered
            return body(f)

    return run


class Catcher:
    """One handler of a `try`. Its body may be a closure or a coroutine function."""

    def __init__(self, node: tree.Handler, body: Code, scope: Scope) -> None:
        self.body = body
        self.store = optional_storer(node.target, scope)
        self.erase: Code = scope.eraser(node.target.text) if node.target else lambda f: None
        kind = expression(node.kind, scope) if node.kind else None
        site = scope.site(node.pos)
        probe = scope.unit.probes.at(node.pos) if scope.unit.probes else None

        def matches(f: Frame, error: BaseException, at: Site = site) -> bool:
            if probe:
                probe(f)
            if kind is None:
                return True
            value = kind(f)
            found = False
            for option in value if isinstance(value, tuple) else (value,):
                if not isinstance(option, type) or not issubclass(option, BaseException):
                    raise TypeError("catching classes that do not inherit from BaseException is not allowed")
                found = found or option in type(error).__mro__
            return found

        self.matches = matches


def _try(node: tree.Try, scope: Scope, site: Site) -> Code:
    body = block(node.body, scope)
    catchers = [Catcher(handler, block(handler.body, scope), scope) for handler in node.handlers]

    def attempt(f: Frame) -> Any:
        try:
            return body(f)
        except BaseException as error:
            for catcher in catchers:
                if catcher.matches(f, error):
                    catcher.store(f, error)
                    try:
                        return catcher.body(f)
                    finally:
                        catcher.erase(f)
            raise

    if not node.final:
        return attempt
    final = block(node.final, scope)

    def run(f: Frame) -> Any:
        try:
            signal = attempt(f)
        except BaseException:
            # Leaving `finally` by `return`, `break` or `continue` drops the exception.
            if (signal := final(f)) is None:
                raise
            return signal
        return final(f) or signal

    return run


def _function(node: tree.Function, scope: Scope, site: Site) -> Code:
    inner = Scope(scope.unit, scope, node)
    body = (scope.unit.async_block if node.is_async else block)(node.body, inner)
    maker = Maker(inner, [parameter.text for parameter in node.parameters], body, node.height, is_async=node.is_async)
    doc = docstring(node.body)
    decorators = [_temporal(decorator, scope) for decorator in node.decorators if decorator.name == "temporal_loop"]
    if node.cached:
        decorators.insert(0, expression(tree.Attribute(node.pos, "cache", (tree.Name(node.pos, "functools"),)), scope))

    def define(f: Frame) -> object:
        wrappers = []
        for decorator in decorators:
            wrappers.append(decorator(f))
        function = maker.make(f)
        function.__doc__ = doc
        for wrapper in reversed(wrappers):
            function = wrapper(function)
        return function

    return _assign_name(node.name.text, define, scope, site)


def _temporal(node: tree.Decorator, scope: Scope) -> Code:
    if any(isinstance(part, tree.Await) for part in tree.expressions_in(node.arguments)):
        scope.unit.refuse(node.pos, '"await" in the arguments of a decorator')
        return lambda f: None
    factory, arguments = scope.loader(node.name), expression(tree.List(node.pos, "", node.arguments), scope)
    keywords = [keyword.text for keyword in node.keywords]
    split = len(node.arguments) - len(keywords)

    def call(f: Frame) -> Any:
        function, values = factory(f), arguments(f)
        return function(*values[:split], **dict(zip(keywords, values[split:], strict=True)))

    return call


def _class(node: tree.Class, scope: Scope, site: Site) -> Code:
    inner = Scope(scope.unit, scope, node)
    body, namespace = block(node.body, inner), inner.unit.namespace

    def define(f: Frame) -> type:
        frame = inner.blank_frame(f)
        frame[0] = {"__module__": namespace["__name__"], "__qualname__": inner.qualified}
        body(frame)
        return type(inner.name, (), {**frame[0], "__classcell__": frame[1]})

    return _assign_name(node.name.text, define, scope, site)


_COMPILERS: dict[type[tree.Stmt], Callable[[Any, Scope, Site], Code]] = {
    tree.Evaluate: _evaluate,
    tree.Output: _output,
    tree.Assign: _assign,
    tree.Return: _return,
    tree.Raise: _raise,
    tree.Pass: lambda node, scope, site: lambda f: None,
    tree.Break: lambda node, scope, site: lambda f: BREAK,
    tree.Continue: lambda node, scope, site: lambda f: CONTINUE,
    tree.Import: _import,
    tree.If: _if,
    tree.While: _while,
    tree.For: _for,
    tree.With: _with,
    tree.Try: _try,
    tree.Function: _function,
    tree.Class: _class,
}
