"""The tree to its projection: Python text, with the source position that each line came from."""

from __future__ import annotations

from harness.eml.runtime import PRELUDE_PATH
from harness.eml.syntax import tree
from harness.eml.syntax.limits import Headroom

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_CONDITIONAL, _OR, _AND, _NOT, _COMPARISON, _SUM, _PRODUCT, _POWER, _ATOM = range(1, 10)
_LEVELS = {
    "or": _OR,
    "and": _AND,
    "**": _POWER,
    **dict.fromkeys(("<", "<=", ">", ">=", "==", "!=", "in"), _COMPARISON),
    **dict.fromkeys("+-", _SUM),
    **dict.fromkeys("*/%", _PRODUCT),
}
_ESCAPES = {
    **{code: f"\\u{code:04x}" for code in range(0x20)},
    **{ord(char): "\\" + letter for char, letter in zip('\b\f\n\r\t"\\', 'bfnrt"\\', strict=True)},
}


class Projection:
    """`origins` has an entry for each line of `text`: a position in the source, or None for generated lines."""

    def __init__(self, module: tree.Module) -> None:
        self._lines: list[str] = []
        self.origins: list[int | None] = []
        self._header(module)
        with Headroom():
            for index, statement in enumerate(module.body):
                if index and any(isinstance(node, tree.Definition) for node in module.body[index - 1 : index + 1]):
                    self._line("", "", None)
                self._statement(statement, "")
        self.text = "\n".join(self._lines) + "\n"

    def _line(self, indent: str, text: str, pos: int | None) -> None:
        self._lines.append(indent + text)
        self.origins.append(pos)

    def _header(self, module: tree.Module) -> None:
        if module.uses_cache:
            self._line("", "import functools", None)
        if module.first_matrix:
            self._line("", "import numpy as np", module.first_matrix.pos)
        if self._lines:
            self._line("", "", None)
        if module.uses_temporal:
            for line in (*_prelude().splitlines(), ""):
                self._line("", line, None)

    def _clause(self, indent: str, head: str, pos: int, body: list[tree.Stmt]) -> None:
        self._line(indent, head + ":", pos)
        for statement in body:
            self._statement(statement, indent + "    ")

    def _statement(self, node: tree.Stmt, indent: str) -> None:
        match node:
            case tree.If():
                for index, branch in enumerate(node.branches):
                    self._clause(indent, f"{'elif' if index else 'if'} {_text(branch.test)}", branch.pos, branch.body)
                if node.otherwise:
                    self._clause(indent, "else", node.pos, node.otherwise)
            case tree.While():
                self._clause(indent, f"while {_text(node.test)}", node.pos, node.body)
            case tree.For():
                self._clause(indent, f"for {node.target.text} in {_text(node.source)}", node.pos, node.body)
            case tree.With():
                source = _text(node.source)
                if isinstance(node.source, tree.Tuple) and node.source.parts and not node.target:
                    # Python would read `with (a, b):` as two managers.
                    source = f"({source})"
                self._clause(indent, f"with {source}{_alias(node.target)}", node.pos, node.body)
            case tree.Try():
                self._clause(indent, "try", node.pos, node.body)
                for handler in node.handlers:
                    head = f"except {handler.kind.text}{_alias(handler.target)}" if handler.kind else "except"
                    self._clause(indent, head, handler.pos, handler.body)
                if node.final:
                    self._clause(indent, "finally", node.pos, node.final)
            case tree.Class():
                self._clause(indent, f"class {node.name.text}", node.pos, node.body)
            case tree.Function():
                for line in _decorators(node):
                    self._line(indent, line, node.pos)
                keyword = "async def" if node.is_async else "def"
                head = f"{keyword} {node.name.text}({_list(node.parameters)})"
                self._clause(indent, head, node.pos, node.body)
            case _:
                self._line(indent, _simple(node), node.pos)


def _prelude() -> str:
    """The text of the prelude after its docstring."""
    with open(PRELUDE_PATH, encoding="utf-8") as file:
        return file.read().partition('"""\n\n')[2]


def _alias(name: tree.Name | None) -> str:
    return f" as {name.text}" if name else ""


def _decorators(node: tree.Function) -> list[str]:
    lines = []
    if node.cached:
        lines.append("@functools.cache")
    elif node.hot:
        lines.append("# @hot: dynamic state — not cached")
    for decorator in node.decorators:
        if decorator.name == "temporal_loop":
            keys = [f"{keyword.text}=" for keyword in decorator.keywords]
            keys = [""] * (len(decorator.arguments) - len(keys)) + keys
            arguments = (key + _text(value) for key, value in zip(keys, decorator.arguments, strict=True))
            lines.append(f"@temporal_loop({', '.join(arguments)})")
        elif decorator.name not in ("cold", "hot"):
            lines.append(f"# @{decorator.name}(...)" if decorator.called else f"# @{decorator.name}")
    return lines


def _simple(node: tree.Stmt) -> str:
    match node:
        case tree.Assign():
            return f"{_text(node.target)} {node.operator}= {_text(node.value)}"
        case tree.Output():
            return f"print({', end='.join(map(_text, node.operands))})"
        case tree.Evaluate():
            return _text(node.operands[0])
        case tree.Import():
            return f"import {node.name.text}"
    return " ".join([type(node).__name__.lower(), *map(_text, node.operands)])


def _level(node: tree.Expr) -> int:
    if isinstance(node, (tree.Binary, tree.Logical)):
        return _LEVELS[node.text]
    if isinstance(node, tree.Conditional):
        return _CONDITIONAL
    return _NOT if isinstance(node, tree.Not) else _ATOM


def _operand(node: tree.Expr, level: int) -> str:
    return f"({_text(node)})" if _level(node) < level else _text(node)


def _is_negative(node: tree.Expr) -> bool:
    return isinstance(node, tree.Number) and node.text[0] == "-"


def _base(node: tree.Expr) -> str:
    """What is indexed, dotted or awaited. In Python, a minus sign and `await` bind more loosely than those."""
    return f"({_text(node)})" if _is_negative(node) or isinstance(node, tree.Await) else _operand(node, _ATOM)


def _list(nodes: Sequence[tree.Expr]) -> str:
    return ", ".join([_text(node) for node in nodes])


def _binary(node: tree.Expr) -> str:
    left, right = node.parts
    level = _LEVELS[node.text]
    if level == _POWER:
        return f"({left.text})**{right.text}" if _is_negative(left) else f"{_operand(left, _ATOM)}**{right.text}"
    # Python would chain two comparisons, and only `and` and `or` can be regrouped with no change of meaning.
    left_level = level + 1 if level == _COMPARISON else level
    right_level = level + 1 if level > _AND else level
    return f"{_operand(left, left_level)} {node.text} {_operand(right, right_level)}"


def _stop(last: tree.Expr) -> str:
    if isinstance(last, tree.Number) and last.whole is not None:
        if len(last.text) < 600:
            return str(last.whole + 1)
        # `str` refuses very long integers.
        from decimal import Decimal  # Late: saves 2 ms of start-up.

        return str(Decimal(last.whole + 1))
    if isinstance(last, tree.Binary) and last.text == "-":
        left, right = last.parts
        if isinstance(right, tree.Number) and right.whole == 1:
            return _text(left)
    return _operand(last, _SUM) + "+1"


def _text(node: tree.Expr) -> str:
    parts = node.parts
    match node:
        case tree.Name() | tree.Number() | tree.Omitted():
            return node.text
        case tree.String():
            return f'"{node.text.translate(_ESCAPES)}"'
        case tree.Binary() | tree.Logical():
            return _binary(node)
        case tree.Call():
            return f"{_text(parts[0])}({_list(parts[1:])})"
        case tree.Index():
            return f"{_base(parts[0])}[{_text(parts[1])}]"
        case tree.Slice():
            return f"{_base(parts[0])}[{_text(parts[1])}:{_text(parts[2])}]"
        case tree.Attribute():
            # Python would take the dot after an integer for a decimal point.
            if isinstance(parts[0], tree.Number) and "." not in parts[0].text:
                return f"({parts[0].text}).{node.text}"
            return f"{_base(parts[0])}.{node.text}"
        case tree.Not():
            return f"not {_operand(parts[0], _NOT)}"
        case tree.Conditional():
            return f"{_operand(parts[1], _OR)} if {_operand(parts[0], _OR)} else {_text(parts[2])}"
        case tree.List():
            return f"[{_list(parts)}]"
        case tree.Tuple():
            return f"({_list(parts)},)" if len(parts) == 1 else f"({_list(parts)})"
        case tree.Set():
            return f"{{{_list(parts)}}}"
        case tree.Dict():
            pairs = [f"{_text(key)}: {_text(value)}" for key, value in zip(parts[::2], parts[1::2], strict=True)]
            return f"{{{', '.join(pairs)}}}"
        case tree.Range():
            return f"range({_text(parts[0])}, {_stop(parts[1])})"
        case tree.Comprehension():
            test = f" if {_operand(parts[3], _OR)}" if len(parts) > 3 else ""
            return f"[{_text(parts[2])} for {parts[1].text} in {_operand(parts[0], _OR)}{test}]"
        case tree.Sum():
            return f"sum({_text(parts[2])} for {parts[1].text} in {_text(parts[0])})"
        case tree.Matrix():
            return f"np.array({_text(parts[0])})"
        case tree.Transpose():
            return f"np.transpose({_text(parts[0])})"
        case tree.Await():
            return f"await {_base(parts[0])}"
    raise TypeError(f"no projection for {type(node).__name__}")
