"""Tokens to statements. After a syntax error it resumes at the next statement, to report every fault at once."""

from __future__ import annotations

from harness.eml.syntax import tree
from harness.eml.syntax.diagnostics import MAX_SHOWN, Diagnostic
from harness.eml.syntax.expression_parser import ExpressionParser, ParseError
from harness.eml.syntax.lexer import DEDENT, END, INDENT, NAME, NEWLINE, NUMBER, Token

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from harness.eml.syntax.source import Source

_COMPOUND = frozenset({"+=", "-=", "*=", "/=", "%="})
_CLAUSES = frozenset({"elif", "else", "except", "finally"})
_BARE = {"pass": tree.Pass, "break": tree.Break, "continue": tree.Continue}


def parse(source: Source, tokens: list[Token], diagnostics: list[Diagnostic]) -> list[tree.Stmt]:
    return _Parser(source, tokens, diagnostics).statements()


class _Parser(ExpressionParser):
    def __init__(self, source: Source, tokens: list[Token], diagnostics: list[Diagnostic]) -> None:
        super().__init__(source.text, tokens)
        self.source = source
        self.diagnostics = diagnostics
        self.errors = 0

    def statements(self) -> list[tree.Stmt]:
        body = []
        while (kind := self.kinds[self.at]) != DEDENT and kind != END:
            try:
                body.append(_KEYWORDS.get(kind, _Parser._line)(self, self.tokens[self.at][2]))
            except ParseError as error:
                if self.errors <= MAX_SHOWN:
                    self.diagnostics.append(Diagnostic(self.source, error.pos, "E_PARSE", error.message))
                self.errors += 1
                self._recover(error.pos)
        return body

    def _recover(self, fault: int) -> None:
        """Skip the rest of the faulty statement, with any blocks and clauses that belong to it."""
        self.depth = nested = 0
        while (kind := self.kinds[self.at]) != END:
            starts_line = self.kinds[self.at - 1] in (NEWLINE, DEDENT) and kind != INDENT and kind not in _CLAUSES
            if not nested and (kind == DEDENT or (starts_line and self.tokens[self.at][2] > fault)):
                return
            nested += (kind == INDENT) - (kind == DEDENT)
            self.at += 1

    def _block(self) -> list[tree.Stmt]:
        colon = self.expect(":")[2]
        self.expect(NEWLINE, "the block to start on a new line")
        if not self.accept(INDENT):
            raise ParseError(colon, 'expected an indented block after this ":"')
        body = self.statements()
        self.expect(DEDENT)
        return body

    def _line(self, pos: int) -> tree.Stmt:
        if self._starts_overlay():
            return self._overlay(pos)
        statement = self._after(pos, self.expression())
        self.expect(NEWLINE)
        return statement

    def _starts_overlay(self) -> bool:
        kinds, at = self.kinds, self.at
        if kinds[at + 1] != "^" or kinds[at] != NAME:
            return False
        return kinds[at + 2] in ("-", "*", "/") or (kinds[at + 2] == "+" and kinds[at + 3] != "(")

    def _overlay(self, pos: int) -> tree.Stmt:
        target = self.variable()
        sign = self.kinds[self.at + 1]
        self.at += 2
        operator = "" if sign == "+" and self.kinds[self.at] == "[" else sign
        value = self.primary()
        self.expect(NEWLINE, "the end of the line (an overlay takes one name, literal or bracketed value)")
        return tree.Assign(pos, "^" + sign, target, operator, value)

    def _after(self, pos: int, value: tree.Expr) -> tree.Stmt:
        kind, _, sign = self.tokens[self.at]
        if kind == "=>":
            self.at += 1
            return tree.Assign(pos, kind, self._target(), "", value)
        if kind in _COMPOUND:
            if not isinstance(value, (tree.Name, tree.Index, tree.Slice, tree.Attribute)):
                raise ParseError(sign, f'the left side of "{kind}" must be a name, an index, a slice or an attribute')
            self.at += 1
            return tree.Assign(pos, kind, value, kind[0], self.expression())
        if kind == "^" and self.tokens[self.at + 1][:2] == (NUMBER, "0"):
            self.at += 2
            if self.kinds[self.at] == "(":
                return tree.Output(pos, value, self.parenthesised())
            return tree.Output(pos, value)
        return tree.Evaluate(pos, value)

    def _target(self) -> tree.Expr:
        target: tree.Expr = self.variable()
        while True:
            pos = self.tokens[self.at][2]
            if self.accept("."):
                name = self.name()
                target = tree.Attribute(name.pos, name.text, (target,))
            elif self.accept("["):
                target = tree.Index(pos, "", (target, self.expression()))
                self.expect("]", '"]" (a slice cannot be the target of "=>")')
            else:
                return target

    def _bare(self, pos: int) -> tree.Stmt:
        kind = _BARE[self.kinds[self.at]]
        self.at += 1
        self.expect(NEWLINE)
        return kind(pos)

    def _leave(self, pos: int) -> tree.Stmt:
        kind = tree.Return if self.kinds[self.at] == "return" else tree.Raise
        self.at += 1
        statement = kind(pos) if self.kinds[self.at] == NEWLINE else kind(pos, self.expression())
        self.expect(NEWLINE)
        return statement

    def _import(self, pos: int) -> tree.Stmt:
        self.at += 1
        name = self.name()
        self.expect(NEWLINE, 'the end of the line ("import" takes one undotted name)')
        return tree.Import(pos, name)

    def _if(self, pos: int) -> tree.Stmt:
        self.at += 1
        branches = [tree.Branch(pos, self.expression(), self._block())]
        while self.kinds[self.at] == "elif":
            branches.append(tree.Branch(self.expect("elif")[2], self.expression(), self._block()))
        otherwise = self._block() if self.accept("else") else []
        if len(otherwise) == 1 and isinstance(inner := otherwise[0], tree.If):
            return tree.If(branches + inner.branches, inner.otherwise)
        return tree.If(branches, otherwise)

    def _while(self, pos: int) -> tree.Stmt:
        self.at += 1
        return tree.While(pos, self.expression(), self._block())

    def _for(self, pos: int) -> tree.Stmt:
        self.at += 1
        target = self.variable()
        self.expect("in")
        return tree.For(pos, target, self.expression(), self._block())

    def _with(self, pos: int) -> tree.Stmt:
        self.at += 1
        return tree.With(pos, self.expression(), self.name() if self.accept("as") else None, self._block())

    def _try(self, pos: int) -> tree.Stmt:
        self.at += 1
        body = self._block()
        handlers = []
        while self.kinds[self.at] == "except":
            start = self.expect("except")[2]
            kind = None if self.kinds[self.at] == ":" else self.name()
            target = self.name() if self.accept("as") else None
            handlers.append(tree.Handler(start, kind, target, self._block()))
        if self.accept("finally"):
            return tree.Try(pos, body, handlers, self._block())
        if not handlers:
            raise ParseError(pos, 'this "try" needs an "except" or a "finally"')
        return tree.Try(pos, body, handlers, [])

    def _class(self, pos: int) -> tree.Stmt:
        self.at += 1
        name = self.name()
        if self.kinds[self.at] == "(":
            raise self.unexpected('":" (a class has no bases)')
        return tree.Class(pos, name, self._block())

    def _function(self, pos: int) -> tree.Stmt:
        decorators = []
        while self.kinds[self.at] == "@":
            decorators.append(self._decorator())
        pos = self.tokens[self.at][2]
        is_async = self.accept("async")
        self.expect("def")
        name = self.name()
        self.expect("(")
        parameters = [] if self.kinds[self.at] == ")" else [self.variable()]
        while self.accept(","):
            parameters.append(self.variable())
        self.expect(")", '"," or ")" (parameters are plain names)')
        return tree.Function(pos, name, parameters, self._block(), decorators, is_async)

    def _decorator(self) -> tree.Decorator:
        pos = self.expect("@")[2]
        name = self.name().text
        arguments: list[tree.Expr] = []
        keywords: list[tree.Name] = []
        called = self.accept("(")
        while called and not self.accept(")"):
            if self.kinds[self.at : self.at + 2] == [NAME, "="]:
                keywords.append(self.name())
                self.at += 1
            elif keywords:
                raise self.unexpected("key=value (positional arguments come first)")
            arguments.append(self.expression())
            self._separator(")")
        self.expect(NEWLINE)
        return tree.Decorator(pos, name, called, arguments, keywords)

    def _misplaced(self, pos: int) -> tree.Stmt:
        kind = self.kinds[self.at]
        if kind == INDENT:
            raise ParseError(pos, "unexpected indentation")
        owner = "if" if kind in ("elif", "else") else "try"
        raise ParseError(pos, f'"{kind}" must follow the block of its "{owner}"')


_KEYWORDS: dict[str, Callable[[_Parser, int], tree.Stmt]] = {
    "if": _Parser._if,
    "while": _Parser._while,
    "for": _Parser._for,
    "with": _Parser._with,
    "try": _Parser._try,
    "class": _Parser._class,
    "import": _Parser._import,
    **dict.fromkeys(("def", "async", "@"), _Parser._function),
    **dict.fromkeys(("return", "raise"), _Parser._leave),
    **dict.fromkeys(_BARE, _Parser._bare),
    **dict.fromkeys((*_CLAUSES, INDENT), _Parser._misplaced),
}
