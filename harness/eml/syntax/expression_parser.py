"""Tokens to expressions, by precedence climbing."""

from __future__ import annotations

from harness.eml.syntax import tree
from harness.eml.syntax.lexer import DEDENT, END, INDENT, NAME, NEWLINE, NUMBER, STRING, Token
from harness.eml.syntax.limits import MAX_DEPTH, TOO_DEEP

_CONDITIONAL, _OR, _AND, _NOT, _COMPARISON, _IN, _SUM, _PRODUCT, _POWER = range(1, 10)
_LEVELS = {
    "?": _CONDITIONAL,
    "or": _OR,
    "and": _AND,
    "in": _IN,
    **dict.fromkeys(("<", "<=", ">", ">=", "==", "!=", "="), _COMPARISON),
    **dict.fromkeys("+-", _SUM),
    **dict.fromkeys("*/%", _PRODUCT),
}
_SUFFIXES = frozenset("([.^")


class ParseError(Exception):
    def __init__(self, pos: int, message: str) -> None:
        self.pos = pos
        self.message = message


class ExpressionParser:
    def __init__(self, text: str, tokens: list[Token]) -> None:
        self.text = text
        self.tokens = tokens
        self.kinds = [token[0] for token in tokens]
        self.at = 0
        self.depth = 0

    def accept(self, kind: str) -> bool:
        if self.kinds[self.at] != kind:
            return False
        self.at += 1
        return True

    def expect(self, kind: str, wanted: str = "") -> Token:
        token = self.tokens[self.at]
        if token[0] != kind:
            raise self.unexpected(wanted or (kind if " " in kind else f'"{kind}"'))
        self.at += 1
        return token

    def unexpected(self, wanted: str) -> ParseError:
        kind, text, pos = self.tokens[self.at]
        found = kind if kind in (STRING, NEWLINE, INDENT, DEDENT, END) else f'"{text[:40]}"'
        return ParseError(pos, f"expected {wanted}, found {found}{self._hint()}")

    def _hint(self) -> str:
        """What to write instead, where the fault looks like a habit from Python."""
        kind, text, _ = self.tokens[self.at]
        before, after = self.kinds[self.at - 1], self.kinds[self.at + 1]
        if before == kind == "*":
            return '; a power is written "x^2"'
        if before == kind == "/":
            return '; there is no "//", so use int(a / b) or divmod(a, b)'
        if kind == "not" and after == "in":
            return '; write "not (item in box)"'
        if kind == "if":
            return '; a conditional is written "test ? yes : no"'
        if kind == NAME and text == "is":
            return '; there is no "is", so use "=="'
        if kind == "^":
            return '; "^" takes one nonzero number or T, or ends a statement as "^0"'
        if _LEVELS.get(kind) in (_COMPARISON, _IN) and before in (NAME, NUMBER, STRING, ")", "]"):
            return "; comparisons do not chain, and a value is assigned with =>"
        return ""

    def name(self) -> tree.Name:
        _, text, pos = self.expect(NAME)
        return tree.Name(pos, text)

    def variable(self) -> tree.Name:
        _, text, pos = self.expect(NAME)
        return tree.Name(pos, "lst" if text == "list" else text)

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise ParseError(self.tokens[self.at][2], TOO_DEEP)

    def expression(self, loosest: int = _CONDITIONAL) -> tree.Expr:
        self.descend()
        kinds = self.kinds
        left: tree.Expr
        # `tightest` keeps an operator from taking as its left side something that should have contained it.
        if kinds[self.at] == "not" and loosest <= _NOT:
            pos = self.expect("not")[2]
            left, tightest = tree.Not(pos, "", (self.expression(_NOT),)), _AND
        else:
            left, tightest = self.primary(), _POWER
            if kinds[self.at] in _SUFFIXES:
                left = self._power(self._suffixes(left))
        while loosest <= (level := _LEVELS.get(kinds[self.at], 0)) <= tightest:
            sign, _, pos = self.tokens[self.at]
            self.at += 1
            if level == _CONDITIONAL:
                yes = self.expression()
                self.expect(":", '":" and the value for a false test')
                left = tree.Conditional(pos, "", (left, yes, self.expression()))
                break
            kind = tree.Logical if level <= _AND else tree.Binary
            left = kind(pos, "==" if sign == "=" else sign, (left, self.expression(level + 1)))
            tightest = level - 1 if level in (_COMPARISON, _IN) else level
        self.depth -= 1
        return left

    def _power(self, base: tree.Expr) -> tree.Expr:
        if self.kinds[self.at] == "^":
            caret = self.tokens[self.at][2]
            kind, text, pos = self.tokens[self.at + 1]
            if kind == NUMBER and text.strip("0."):
                self.at += 2
                return tree.Binary(caret, "**", (base, tree.Number(pos, text)))
            if kind == NAME and text == "T":
                self.at += 2
                return tree.Transpose(caret, "", (base,))
        return base

    def _suffixes(self, node: tree.Expr) -> tree.Expr:
        kinds = self.kinds
        while True:
            kind = kinds[self.at]
            if kind == "(":
                node = self._call(node)
            elif kind == "[":
                node = self._subscript(node)
            elif kind == ".":
                self.at += 1
                name = self.name()
                node = tree.Attribute(name.pos, name.text, (node,))
            elif kind == "^" and kinds[self.at + 1 : self.at + 3] == ["+", "("] and isinstance(node, tree.Name):
                self.at += 2
                node = self._call(node)
            else:
                return node

    def _call(self, callee: tree.Expr) -> tree.Expr:
        pos = self.expect("(")[2]
        if not isinstance(callee, (tree.Name, tree.Attribute)):
            raise ParseError(pos, "only a name or an attribute can be called; assign this value to a name first")
        if callee.text == "lst" and self.text.startswith("list", callee.pos):
            callee.text = "list"
        return tree.Call(callee.pos, "", self._items([callee], ")"))

    def _subscript(self, base: tree.Expr) -> tree.Expr:
        pos = self.expect("[")[2]
        low = tree.Omitted(pos) if self.kinds[self.at] == ":" else self.expression()
        if not self.accept(":"):
            self.expect("]")
            return tree.Index(pos, "", (base, low))
        high = tree.Omitted(pos) if self.kinds[self.at] == "]" else self.expression()
        self.expect("]", '"]" (a slice has no step)')
        return tree.Slice(pos, "", (base, low, high))

    def _items(self, items: list[tree.Expr], close: str) -> list[tree.Expr]:
        while not self.accept(close):
            items.append(self.expression())
            self._separator(close)
        return items

    def _separator(self, close: str) -> None:
        if self.kinds[self.at] != close:
            self.expect(",", f'"," or "{close}"')

    def primary(self) -> tree.Expr:
        kind, text, pos = self.tokens[self.at]
        self.at += 1
        if kind == NAME:
            return tree.Name(pos, "lst" if text == "list" else text)
        if kind == STRING:
            return tree.String(pos, text)
        if kind == NUMBER:
            return tree.Number(pos, text)
        if kind == "(":
            return self._group(pos)
        if kind == "[":
            return self._bracket(pos)
        if kind == "{":
            return self._brace(pos)
        if kind == "SUM":
            return self._sum(pos)
        if kind == "<M>":
            return tree.Matrix(pos, "", (self.parenthesised(),))
        if kind in ("+", "-", "await"):
            return self._prefixed(kind, pos)
        self.at -= 1
        raise self.unexpected("an expression")

    def parenthesised(self) -> tree.Expr:
        self.expect("(")
        inner = self.expression()
        self.expect(")")
        return inner

    def _prefixed(self, prefix: str, pos: int) -> tree.Expr:
        self.descend()
        node = self.primary()
        if prefix == "await":
            node = tree.Await(pos, "", (self._suffixes(node),))
        elif prefix == "-":
            if not isinstance(node, tree.Number):
                raise ParseError(pos, 'a minus sign goes only before a number; negate anything else with "0 - value"')
            node = tree.Number(pos, node.text[1:] if node.text[0] == "-" else "-" + node.text)
        self.depth -= 1
        return node

    def _group(self, pos: int) -> tree.Expr:
        if self.accept(")"):
            return tree.Tuple(pos)
        first = self.expression()
        if self.accept(")"):
            return first
        self._separator(")")
        return tree.Tuple(pos, "", self._items([first], ")"))

    def _bracket(self, pos: int) -> tree.Expr:
        if self.accept("]"):
            return tree.List(pos)
        first = self.expression()
        if self.accept(":"):
            last = self.expression()
            self.expect("]")
            return tree.Range(pos, "", (first, last))
        if self.accept("for"):
            variable = self.variable()
            self.expect("in")
            parts = [self.expression(), variable, first]
            if self.accept("if"):
                parts.append(self.expression())
            self.expect("]", '"]" (a comprehension has one "for" and at most one "if")')
            return tree.Comprehension(pos, "", parts)
        self._separator("]")
        return tree.List(pos, "", self._items([first], "]"))

    def _brace(self, pos: int) -> tree.Expr:
        if self.accept("}"):
            return tree.Dict(pos)
        parts = [self.expression()]
        if self.kinds[self.at] != ":":
            self._separator("}")
            return tree.Set(pos, "", self._items(parts, "}"))
        while True:
            self.expect(":")
            parts.append(self.expression())
            self._separator("}")
            if self.accept("}"):
                return tree.Dict(pos, "", parts)
            parts.append(self.expression())

    def _sum(self, pos: int) -> tree.Expr:
        self.expect("(")
        term = self.expression()
        self.expect(",")
        variable = self.variable()
        self.expect("in")
        source = self._bracket(self.expect("[", "a range such as [1:n]")[2])
        if not isinstance(source, tree.Range):
            raise ParseError(source.pos, "a sum runs over a written range, such as [1:n]")
        self.expect(")")
        return tree.Sum(pos, "", (source, variable, term))
