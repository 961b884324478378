"""The syntax tree. The classes are written out because importing `dataclasses` would slow every launch."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from harness.eml.syntax.diagnostics import Diagnostic
    from harness.eml.syntax.source import Source


class Expr:
    """Every expression has this one shape; each subclass says what its `text` and `parts` are."""

    def __init__(self, pos: int, text: str = "", parts: Sequence[Expr] = ()) -> None:
        self.pos = pos
        self.text = text
        self.parts = parts


class Name(Expr):
    """`text` is the name as Python sees it, so `lst` for a variable written `list`."""


class Number(Expr):
    """`text` is the spelling, with any minus sign."""

    @property
    def whole(self) -> int | None:
        """The exact value, unless it has a fraction."""
        units, _, fraction = self.text.partition(".")
        return None if fraction.strip("0") else _integer(units)

    @property
    def value(self) -> int | float:
        return float(self.text) if "." in self.text else _integer(self.text)


def _integer(text: str) -> int:
    """Like `int`, but free of CPython's limit on digits, and 0 for no digits."""
    if len(text) < 600:
        return int(text) if text.strip("-") else 0
    from decimal import Decimal  # Late: saves 2 ms of start-up.

    return int(Decimal(text))


class String(Expr):
    """`text` is the value."""


class Omitted(Expr):
    """A slice bound that was left out."""


class Conditional(Expr):
    """The test, then the value if true, then the value if false."""


class Logical(Expr):
    """`and` or `or` between two parts."""


class Not(Expr):
    """One operand."""


class Binary(Expr):
    """Arithmetic, a comparison or `in` between two parts. `text` is Python's operator, so `**` for a power."""


class Call(Expr):
    """The callee, then the arguments."""


class Index(Expr):
    """The container and the key."""


class Slice(Expr):
    """The sequence and both bounds."""


class Attribute(Expr):
    """`text` is the attribute of the one part."""


class Tuple(Expr):
    """The items."""


class List(Expr):
    """The items."""


class Set(Expr):
    """The items."""


class Dict(Expr):
    """Keys and values in turn."""


class Range(Expr):
    """The first value and the last, which is included."""


class Comprehension(Expr):
    """The source, the variable, the value and, if there is one, the test."""


class Sum(Expr):
    """The range, the variable and the term."""


class Matrix(Expr):
    """The rows."""


class Transpose(Expr):
    """The matrix."""


class Await(Expr):
    """The awaitable."""


class Stmt:
    """`operands` are the statement's own expressions, and `blocks` the statements nested in it."""

    pos: int
    operands: Sequence[Expr] = ()
    blocks: Sequence[list[Stmt]] = ()


class Simple(Stmt):
    """A statement of one line."""

    def __init__(self, pos: int, *operands: Expr) -> None:
        self.pos = pos
        self.operands = operands


class Evaluate(Simple):
    """An expression whose value is dropped."""


class Output(Simple):
    """The value and, if there is one, the terminator."""


class Return(Simple):
    """The value, if there is one."""


class Raise(Simple):
    """The exception, if there is one."""


class Pass(Simple):
    pass


class Break(Simple):
    pass


class Continue(Simple):
    pass


class Import(Stmt):
    def __init__(self, pos: int, name: Name) -> None:
        self.pos = pos
        self.name = name


class Assign(Stmt):
    """`form` is the sign as written, such as `=>`, `^+` or `+=`; `operator` is empty for a plain assignment.

    The parser gives `^+` the operator `+`, and the resolver removes it where the statement declares its name.
    """

    def __init__(self, pos: int, form: str, target: Expr, operator: str, value: Expr) -> None:
        self.pos = pos
        self.form = form
        self.target = target
        self.operator = operator
        self.value = value
        self.operands = (value, target)


class Branch:
    def __init__(self, pos: int, test: Expr, body: list[Stmt]) -> None:
        self.pos = pos
        self.test = test
        self.body = body


class If(Stmt):
    def __init__(self, branches: list[Branch], otherwise: list[Stmt]) -> None:
        self.pos = branches[0].pos
        self.branches = branches
        self.otherwise = otherwise
        self.operands = [branch.test for branch in branches]
        self.blocks = [*(branch.body for branch in branches), otherwise]


class While(Stmt):
    def __init__(self, pos: int, test: Expr, body: list[Stmt]) -> None:
        self.pos = pos
        self.test = test
        self.body = body
        self.operands = (test,)
        self.blocks = (body,)


class For(Stmt):
    def __init__(self, pos: int, target: Name, source: Expr, body: list[Stmt]) -> None:
        self.pos = pos
        self.target = target
        self.source = source
        self.body = body
        self.operands = (source, target)
        self.blocks = (body,)


class With(Stmt):
    def __init__(self, pos: int, source: Expr, target: Name | None, body: list[Stmt]) -> None:
        self.pos = pos
        self.source = source
        self.target = target
        self.body = body
        self.operands = (source, target) if target else (source,)
        self.blocks = (body,)


class Handler:
    def __init__(self, pos: int, kind: Name | None, target: Name | None, body: list[Stmt]) -> None:
        self.pos = pos
        self.kind = kind
        self.target = target
        self.body = body


class Try(Stmt):
    def __init__(self, pos: int, body: list[Stmt], handlers: list[Handler], final: list[Stmt]) -> None:
        self.pos = pos
        self.body = body
        self.handlers = handlers
        self.final = final
        self.operands = [name for handler in handlers for name in (handler.kind, handler.target) if name]
        self.blocks = [body, *(handler.body for handler in handlers), final]


class Decorator:
    """`keywords` name the last of the `arguments`; `called` says whether there were parentheses."""

    def __init__(self, pos: int, name: str, called: bool, arguments: list[Expr], keywords: list[Name]) -> None:
        self.pos = pos
        self.name = name
        self.called = called
        self.arguments = arguments
        self.keywords = keywords


class Definition(Stmt):
    """A statement that opens a scope. The resolver sets `height`, the depth of the tree in its body."""

    height = 0

    def __init__(self, pos: int, name: Name, body: list[Stmt]) -> None:
        self.pos = pos
        self.name = name
        self.body = body
        self.blocks = (body,)


class Class(Definition):
    pass


class Function(Definition):
    """The resolver sets `cached` and `hot`, and removes the decorators that have no effect on a method."""

    cached = False
    hot = False

    def __init__(
        self,
        pos: int,
        name: Name,
        parameters: list[Name],
        body: list[Stmt],
        decorators: list[Decorator],
        is_async: bool,
    ) -> None:
        super().__init__(pos, name, body)
        self.parameters = parameters
        self.decorators = decorators
        self.is_async = is_async


class Module:
    """One file. The resolver fills in everything after `body`."""

    def __init__(self, source: Source, body: list[Stmt], diagnostics: list[Diagnostic]) -> None:
        self.source = source
        self.diagnostics = diagnostics
        self.body = body
        self.height = 0
        self.imports: list[Name] = []
        self.first_matrix: Expr | None = None
        self.uses_cache = False
        self.uses_temporal = False


def statements_in(block: Sequence[Stmt], *, nested_scopes: bool) -> Iterator[Stmt]:
    """Every statement of a block at any depth, in text order."""
    pending = list(reversed(block))
    while pending:
        statement = pending.pop()
        yield statement
        if statement.blocks and (nested_scopes or not isinstance(statement, Definition)):
            for inner in reversed(statement.blocks):
                pending += reversed(inner)


def expressions_in(roots: Sequence[Expr]) -> Iterator[Expr]:
    """These expressions and all their parts."""
    pending = list(roots)
    while pending:
        node = pending.pop()
        yield node
        pending += node.parts
