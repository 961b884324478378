"""Writes settings as YAML that the loader, and any other, reads back as the same text."""

import re
from collections.abc import Iterable, Mapping, Sequence

import yaml

from harness.load import nodes
from harness.model.steps import Step
from harness.model.text import is_printable
from harness.model.variables import literal, whole_number

Value = str | int | float | bool | Sequence["Value"] | Mapping[str, "Value"]

WIDTH = 100

_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t", "\r": "\\r", "\x1b": "\\e"}


class _Bare(str):
    """A number or a boolean that was read with no quotes, and is written so again."""


def _scalar(text: str) -> str:
    if isinstance(text, _Bare):
        return text
    if re.fullmatch(r"(?:[\w$./]|--?\w)[\w$./=+-]*(?: [\w$./=+-]+)*", text) and not text.startswith("..."):
        tag = yaml.resolver.Resolver().resolve(yaml.ScalarNode, text, (True, False))  # type: ignore[no-untyped-call]
        if tag.endswith(":str"):
            return text
    return '"' + "".join(_ESCAPES.get(c) or (c if is_printable(c) else _escaped(ord(c))) for c in text) + '"'


def _escaped(code: int) -> str:
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"


def flow(value: Value) -> str:
    """On one line."""
    if isinstance(value, str):
        return _scalar(value)
    if isinstance(value, bool | int | float):
        return str(value).lower()
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_scalar(key)}: {flow(item)}" for key, item in value.items()) + "}"
    return "[" + ", ".join(map(flow, value)) + "]"


def block(settings: Mapping[str, Value]) -> list[str]:
    """As lines, with a value on several if it is long."""
    lines = []
    for key, value in settings.items():
        head = f"{_scalar(key)}:"
        if not isinstance(value, Sequence | Mapping) or isinstance(value, str):
            lines.append(f"{head} {flow(value)}")
        elif key != "cases" and len(line := f"{head} {flow(value)}") <= WIDTH:
            lines.append(line)
        elif isinstance(value, Mapping):
            lines += [head, *indented(block(value), 2)]
        else:
            items = (item(one) if key == "cases" and isinstance(one, Mapping) else [f"- {flow(one)}"] for one in value)
            lines += [head, *indented((line for one in items for line in one), 2)]
    return lines


def item(settings: Mapping[str, Value]) -> list[str]:
    return [("  " if number else "- ") + line for number, line in enumerate(block(settings))]


def indented(lines: Iterable[str], depth: int) -> list[str]:
    return [" " * depth + line for line in lines]


def document(settings: Mapping[str, Value], comment: str = "") -> str:
    return "".join(f"{line}\n" for line in [*(f"# {line}" for line in comment.splitlines()), *block(settings)])


def steps(given: Iterable[Step]) -> list[Value]:
    return [step.written for step in given]


def as_typed(given: Iterable[Step], port: int = 0) -> tuple[Step, ...]:
    """Steps that send exactly this text, even where it looks like a variable. A server's port becomes its variable."""

    def written(text: str) -> str:
        return re.sub(whole_number(str(port)), "${HARNESS_PORT}", literal(text)) if port else literal(text)

    return tuple(step.with_value(written(step.text)) for step in given)


def value_of(node: nodes.Node) -> Value:
    """What a node of a valid file says, to be written again."""
    if isinstance(node, nodes.Mapping):
        return {key: value_of(value) for key, (_, value) in node.entries.items()}
    if isinstance(node, nodes.Sequence):
        return [value_of(one) for one in node.items]
    assert isinstance(node, nodes.Scalar)
    return _Bare(node.text) if node.plain and re.fullmatch(r"true|false|[0-9.]+", node.text) else node.text
