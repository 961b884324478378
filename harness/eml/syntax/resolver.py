"""Decides declare-or-add, notes what a module needs, and reports what is well formed but not allowed."""

from __future__ import annotations

from harness.eml.syntax import tree
from harness.eml.syntax.diagnostics import Diagnostic
from harness.eml.syntax.limits import MAX_DEPTH, TOO_DEEP

# The code for a program that the language can translate, but into text that is not the Python it looks like.
NOT_PYTHON = "E_PYTHON"

_PYTHON_KEYWORDS = frozenset({"assert", "del", "from", "global", "is", "lambda", "nonlocal", "yield"})
_CONSTANTS = frozenset({"True", "False", "None"})
_PYTHON_MAX_BLOCKS = 20
_PYTHON_MAX_DIGITS = 4300
_DECORATORS = ("cold", "hot", "temporal_loop")
_TEMPORAL_KEYWORDS = ("max_wait", "check_interval", "timeout_action")


def resolve(module: tree.Module) -> None:
    resolver = _Resolver(module, None)
    resolver.block(module.body, 0)
    module.height = resolver.height
    if "list" in resolver.declared and "lst" in resolver.declared:
        pos = max(resolver.declared["list"], resolver.declared["lst"])
        resolver.report(pos, "E_ALIAS_COLLISION", '"list" and "lst" both become "lst" in Python; rename one')


class _Resolver:
    """Resolves one scope: the module, a function or a class body."""

    def __init__(self, module: tree.Module, owner: tree.Definition | None) -> None:
        self.module = module
        self.owner = owner
        self.declared: dict[str, int] = {}
        self.height = 0
        self.loops = 0
        self.python_blocks = 0
        self.too_deep = False

    def report(self, pos: int, code: str, message: str) -> None:
        self.module.diagnostics.append(Diagnostic(self.module.source, pos, code, message))

    def spelling(self, name: tree.Expr) -> str:
        return "list" if name.text == "lst" and self.module.source.text.startswith("list", name.pos) else name.text

    def declare(self, name: tree.Expr) -> None:
        self.check_binding(name)
        self.declared.setdefault(self.spelling(name), name.pos)

    def check_binding(self, name: tree.Expr) -> None:
        if name.text in _CONSTANTS or name.text == "__debug__":
            self.report(name.pos, NOT_PYTHON, f'Python does not let "{name.text}" be assigned; choose another name')
        elif name.text in _PYTHON_KEYWORDS:
            self.report_keyword(name)

    def report_keyword(self, name: tree.Expr) -> None:
        self.report(name.pos, NOT_PYTHON, f'"{name.text}" is a keyword in Python, and not in EML; choose another name')

    def block(self, body: list[tree.Stmt], depth: int) -> None:
        for statement in body:
            self.statement(statement, depth + 1)

    def guarded(self, pos: int, body: list[tree.Stmt], depth: int, blocks: int) -> None:
        """A block for which CPython's compiler opens `blocks` of its own few nested blocks."""
        if self.python_blocks <= _PYTHON_MAX_BLOCKS < self.python_blocks + blocks:
            message = f'nested too deeply: Python allows {_PYTHON_MAX_BLOCKS} loop, "with" and "try" blocks'
            self.report(pos, NOT_PYTHON, message + " in one function")
        self.python_blocks += blocks
        self.block(body, depth)
        self.python_blocks -= blocks

    def statement(self, node: tree.Stmt, depth: int) -> None:
        self.height = max(self.height, depth)
        if isinstance(node, tree.Assign):
            self.assign(node, depth)
        elif isinstance(node, tree.Simple):
            for operand in node.operands:
                self.expression(operand, depth)
            if isinstance(node, tree.Return) and not isinstance(self.owner, tree.Function):
                self.report(node.pos, "E_RETURN_OUTSIDE_FN", '"return" is outside any function')
            elif isinstance(node, (tree.Break, tree.Continue)) and not self.loops:
                word = type(node).__name__
                self.report(node.pos, f"E_{word.upper()}_OUTSIDE_LOOP", f'"{word.lower()}" is outside any loop')
        elif isinstance(node, tree.If):
            self.branches(node, depth)
        elif isinstance(node, (tree.While, tree.For)):
            self.expression(node.operands[0], depth)
            if isinstance(node, tree.For):
                self.declare(node.target)
            self.loops += 1
            self.guarded(node.pos, node.body, depth, 1)
            self.loops -= 1
        elif isinstance(node, tree.With):
            self.expression(node.source, depth)
            if node.target:
                self.declare(node.target)
            self.guarded(node.pos, node.body, depth, 1)
        elif isinstance(node, tree.Try):
            self.attempt(node, depth)
        elif isinstance(node, tree.Definition):
            self.definition(node, depth)
        elif isinstance(node, tree.Import):
            self.check_binding(node.name)
            self.module.imports.append(node.name)

    def assign(self, node: tree.Assign, depth: int) -> None:
        self.expression(node.value, depth)
        target = node.target
        if not isinstance(target, tree.Name):
            self.expression(target, depth)
            if target.text == "__debug__":
                self.check_binding(target)
            return
        known = self.spelling(target) in self.declared
        if node.form == "^+" and not known:
            node.operator = ""
        if not node.operator:
            self.declare(target)
            return
        self.check_binding(target)
        if node.form[0] == "^" and not known:
            message = f'"{node.form}" changes "{self.spelling(target)}", which is not declared in this scope'
            self.report(node.pos, "W_AUG_UNDECLARED", message)

    def branches(self, node: tree.If, depth: int) -> None:
        before = self.declared
        added: dict[str, int] = {}
        for index, body in enumerate(node.blocks):
            # Python nests each `elif` inside the one before.
            if index < len(node.branches):
                self.expression(node.branches[index].test, depth + index)
            size = len(before)
            self.block(body, depth + index)
            self.set_aside(size, added)
        before.update(added)

    def set_aside(self, size: int, added: dict[str, int]) -> None:
        """Move the declarations after the first `size` into `added`, so that the next branch starts afresh."""
        while len(self.declared) > size:
            name, pos = self.declared.popitem()
            added.setdefault(name, pos)

    def attempt(self, node: tree.Try, depth: int) -> None:
        size = len(self.declared)
        added: dict[str, int] = {}
        self.guarded(node.pos, node.body, depth, bool(node.handlers) + bool(node.final))
        self.set_aside(size, added)
        for handler in node.handlers:
            if handler.kind:
                self.expression(handler.kind, depth)
            elif handler is not node.handlers[-1]:
                self.report(handler.pos, NOT_PYTHON, 'Python wants a bare "except" to be the last handler')
            temporary = handler.target and handler.target.text not in self.declared
            if handler.target:
                self.declare(handler.target)
            self.guarded(handler.pos, handler.body, depth + 1, 2 + bool(node.final))
            if handler.target and temporary:
                del self.declared[handler.target.text]
            self.set_aside(size, added)
        self.declared.update(added)
        if node.final:
            self.guarded(node.pos, node.final, depth, 1)

    def definition(self, node: tree.Definition, depth: int) -> None:
        name = node.name
        if name.text == "list":
            message = 'a function, method or class cannot be named "list", since the variable becomes "lst"'
            self.report(name.pos, "E_ALIAS_COLLISION", message)
        if name.text in self.declared:
            code = "W_CLASS_REDECLARED" if isinstance(node, tree.Class) else "W_FN_REDECLARED"
            self.report(name.pos, code, f'"{name.text}" is already declared in this scope')
        self.declare(name)
        inner = _Resolver(self.module, node)
        if isinstance(node, tree.Function):
            self.decorators(node, depth)
            self.check_distinct(node.parameters, "parameter")
            for parameter in node.parameters:
                inner.declare(parameter)
        else:
            for member in node.body:
                allowed = member.form[-1] != "=" if isinstance(member, tree.Assign) else type(member) is tree.Function
                if not allowed:
                    message = 'a class body holds only methods, "=>" assignments and overlay assignments'
                    self.report(member.pos, "E_CLASS_BODY_UNSUPPORTED", message)
        inner.block(node.body, depth)
        node.height = inner.height - depth
        if isinstance(node, tree.Class):
            self.height = max(self.height, inner.height)

    def check_distinct(self, names: list[tree.Name], what: str) -> None:
        seen = set()
        for name in names:
            if name.text in seen:
                self.report(name.pos, NOT_PYTHON, f'the {what} "{name.text}" is given twice')
            seen.add(name.text)

    def decorators(self, node: tree.Function, depth: int) -> None:
        for decorator in node.decorators:
            if decorator.name not in _DECORATORS:
                message = f'"@{decorator.name}" has no effect; the decorators are @cold, @hot and @temporal_loop'
                self.report(decorator.pos, "W_UNKNOWN_DECORATOR", message)
            elif isinstance(self.owner, tree.Class):
                message = f'"@{decorator.name}" has no effect on a method'
                self.report(decorator.pos, "W_METHOD_DECORATOR_UNSUPPORTED", message)
        if isinstance(self.owner, tree.Class):
            node.decorators = [decorator for decorator in node.decorators if decorator.name not in _DECORATORS]
        places = {decorator.name: decorator.pos for decorator in node.decorators}
        if "cold" in places and "hot" in places:
            self.report(places["hot"], "W_TEMP_CONFLICT", "a function cannot be both @cold and @hot; @cold wins")
        if "cold" in places and node.is_async:
            self.report(places["cold"], "W_COLD_ASYNC", "an async function cannot be cached, so @cold has no effect")
        node.cached = "cold" in places and not node.is_async
        node.hot = "hot" in places and "cold" not in places
        self.module.uses_cache |= node.cached
        for decorator in node.decorators:
            if decorator.name == "temporal_loop":
                self.temporal(node, decorator, depth)

    def temporal(self, node: tree.Function, decorator: tree.Decorator, depth: int) -> None:
        self.module.uses_temporal = True
        node.operands = [*node.operands, *decorator.arguments]
        if not node.is_async:
            self.report(decorator.pos, "W_TEMPORAL_NOT_ASYNC", '@temporal_loop belongs on an "async def"')
        for argument in decorator.arguments:
            self.expression(argument, depth)
        self.check_distinct(decorator.keywords, "keyword")
        for keyword in decorator.keywords:
            self.check_binding(keyword)
            if keyword.text not in _TEMPORAL_KEYWORDS:
                message = f'unknown keyword "{keyword.text}"; @temporal_loop knows {", ".join(_TEMPORAL_KEYWORDS)}'
                self.report(keyword.pos, "W_TEMPORAL_ARG", message)

    def expression(self, node: tree.Expr, depth: int) -> None:
        if depth > MAX_DEPTH:
            if not self.too_deep:
                self.report(node.pos, "E_PARSE", TOO_DEEP)
            self.too_deep = True
            return
        if depth > self.height:
            self.height = depth
        kind = type(node)
        if kind is tree.Name:
            if node.text in _PYTHON_KEYWORDS:
                self.report_keyword(node)
        elif kind is tree.Number:
            self.check_number(node)
        elif kind is tree.Range:
            self.bounds(node, depth)
        elif node.parts:
            if kind is not tree.Binary and kind is not tree.Call:
                self.check_form(node)
            for part in node.parts:
                self.expression(part, depth + 1)

    def check_number(self, node: tree.Expr) -> None:
        digits = node.text.lstrip("-")
        if len(digits) > 1 and "." not in digits:
            if digits[0] == "0" and digits.strip("0"):
                self.report(node.pos, NOT_PYTHON, "Python does not allow leading zeros in an integer")
            elif len(digits) > _PYTHON_MAX_DIGITS:
                self.report(node.pos, NOT_PYTHON, f"Python allows {_PYTHON_MAX_DIGITS} digits in an integer literal")

    def bounds(self, node: tree.Expr, depth: int) -> None:
        for bound in node.parts:
            if isinstance(bound, tree.Number) and bound.whole is None:
                self.report(bound.pos, "E_RANGE_NONINT", f"a range bound must be a whole number, not {bound.text}")
            # A literal end is spelled anew in the projection, so its leading zeros do no harm.
            if bound is node.parts[0] or not isinstance(bound, tree.Number) or len(bound.text) > _PYTHON_MAX_DIGITS:
                self.expression(bound, depth + 1)

    def check_form(self, node: tree.Expr) -> None:
        if isinstance(node, tree.Attribute):
            if node.text in _PYTHON_KEYWORDS or node.text in _CONSTANTS:
                self.report_keyword(node)
        elif isinstance(node, (tree.Comprehension, tree.Sum)):
            if node.parts[1].text not in _PYTHON_KEYWORDS:
                self.check_binding(node.parts[1])
        elif isinstance(node, (tree.Matrix, tree.Transpose)):
            self.module.first_matrix = self.module.first_matrix or node
        elif isinstance(node, tree.Await) and not (isinstance(self.owner, tree.Function) and self.owner.is_async):
            self.report(node.pos, NOT_PYTHON, 'Python allows "await" only inside an "async def"')
