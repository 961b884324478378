"""Reads the steps of `input`, and gives their JSON Schema, both from the one table of steps."""

import re
from typing import Any, NamedTuple

from harness.load import readers, schemas, values
from harness.load.nodes import Mapping, Node, Scalar, Sequence
from harness.load.schemas import TEXT, Schema
from harness.load.textfile import lines_of
from harness.model import keys
from harness.model.errors import Place, invalid, suggestion
from harness.model.screens import MAX_SIDE
from harness.model.steps import STEPS, Absent, Key, Line, Point, Secret, Step
from harness.model.text import is_printable, quoted

MAX_STEPS = 1_000_000
MAX_TIMES = 10_000
DIRECTIONS = ("up", "down", "left", "right")
BUTTONS = ("left", "right", "middle")


def _key(node: Node) -> str:
    written = values.scalar(node, "a key's name")
    if name := keys.usual_name(written):
        return name
    otherwise = "use a name such as enter, up, f1 or ctrl-c, or {text: ...} for characters"
    raise invalid(
        node.place,
        f"no key on the keyboard is called {quoted(written)}; {suggestion(written.lower(), keys.KEYS, otherwise)}",
    )


class _FromEnvironment(str):
    """The name of the variable that holds a secret."""


def _secret(node: Node) -> str:
    if isinstance(node, Mapping):
        return _FromEnvironment(readers.variable(values.fields(node, "{env: NAME}", ("env",))["env"]))
    if value := values.text(node):
        return value
    raise invalid(node.place, 'a secret cannot be empty; write "" for an empty line')


def _pair(node: Node, wanted: str) -> list[Node]:
    if not isinstance(node, Sequence) or len(node.items) != 2:
        raise invalid(node.place, f"expected {wanted}")
    return node.items


def _point(node: Node) -> Point:
    row, column = (values.count(one, MAX_SIDE) for one in _pair(node, "[ROW, COLUMN], counted from 1"))
    return row, column


def _one_line(node: Node, wanted: str) -> str:
    if (text := values.text(node, wanted)).strip() and is_printable(text):
        return text
    raise values.wrong(node, wanted)


def _target(node: Node) -> str | Point:
    return _point(node) if isinstance(node, Sequence) else _one_line(node, "[ROW, COLUMN], or text on one row")


class _Value(NamedTuple):
    read: values.Read[Any]
    schema: Schema


_POINT = schemas.pair(schemas.COUNT)
_MODIFIER = f"(?:(?:{schemas.in_any_case(keys.MODIFIERS)})[-+])"
_KEY_PATTERN = f"^(?:{_MODIFIER}*(?:{schemas.in_any_case([*keys.NAMED_KEYS, *keys.KEY_ALIASES])})|{_MODIFIER}+[!-~])$"

_VALUES: dict[str, _Value] = {
    # What stands after a step's name, by its `reader`.
    "text": _Value(values.text, TEXT),
    "key": _Value(_key, schemas.either({"enum": list(keys.KEYS)}, {"type": "string", "pattern": _KEY_PATTERN})),
    "secret": _Value(_secret, schemas.either(TEXT, schemas.record({"env": TEXT}, "env"))),
    "regex": _Value(values.regex, TEXT),
    "size": _Value(lambda node: "{}x{}".format(*values.size(node)), TEXT),
    "signal": _Value(values.signal_name, TEXT),
    "seconds": _Value(lambda node: f"{values.seconds(node, may_be_zero=True):.12g}", schemas.SECONDS_OR_ZERO),
    "target": _Value(_target, schemas.either(TEXT, _POINT)),
    "direction": _Value(values.choice("direction", *DIRECTIONS), {"enum": list(DIRECTIONS)}),
    "path": _Value(
        lambda node: tuple(map(_point, _pair(node, "[[ROW, COLUMN], [ROW, COLUMN]]"))), schemas.pair(_POINT)
    ),
    "title": _Value(lambda node: _one_line(node, "a name on one line"), TEXT),
    # What may stand beside it.
    "times": _Value(lambda node: values.count(node, MAX_TIMES), schemas.COUNT),
    "button": _Value(values.choice("button", *BUTTONS), {"enum": list(BUTTONS)}),
    "enter": _Value(values.boolean, schemas.BOOLEAN),
    "at": _Value(_point, _POINT),
}

SCHEMA = schemas.either(
    TEXT,
    *(
        schemas.record({name: _VALUES[kind.reader].schema} | {one: _VALUES[one].schema for one in kind.options}, name)
        for name, kind in STEPS.items()
    ),
)


def _step(node: Node) -> Step:
    if not isinstance(node, Mapping):
        return Line(values.text(node, "a line of text or a step"))
    kinds = [STEPS[name] for name in node.entries if name in STEPS]
    if not kinds and len(node.entries) == 1:
        (name,) = node.entries
        advice = suggestion(name, STEPS, "the steps are " + ", ".join(STEPS) + ".")
        raise invalid(node.place, f'unknown step {quoted(name)}; {advice} A line that holds ": " needs quotes')
    if len(kinds) != 1:
        raise invalid(node.place, "a step has one key; give each its own list item, and put text in quotes")
    (kind,) = kinds
    options = {}
    for name, (key, value) in node.entries.items():
        if name in kind.options:
            options[name] = _VALUES[name].read(value)
        elif name != kind.kind:
            advice = suggestion(name, kind.options, "remove it")
            raise invalid(key.place, f"a {kind.kind} step takes no {quoted(name)}; {advice}")
    given = _VALUES[kind.reader].read(node.entries[kind.kind][1])
    if isinstance(given, _FromEnvironment):
        return Secret("", variable=str(given), **options)
    if kind is Absent and re.search(given, "") and re.search(given, "x"):
        raise invalid(node.place, f"{quoted(given)} matches any output, so it is never absent; name the unwanted text")
    return kind(given, **options)


def steps(node: Node) -> tuple[Step, ...]:
    if isinstance(node, Sequence):
        listed = values.each(_step, node.items)
        # A password that is typed again, to confirm it, is as secret the second time.
        secrets = {one.value for one in listed if isinstance(one, Secret) and not one.variable}
        return tuple(Secret(one.value) if isinstance(one, Line) and one.value in secrets else one for one in listed)
    if isinstance(node, Scalar) and node.plain and node.end[0] > node.place.line:
        message = 'YAML joins these lines into one; write "input: |" above them, or "- " before each'
        raise invalid(node.place, message)
    return lines(values.text(node, "a list of steps, or a block of text"), node.place)


def lines(text: str, place: Place) -> tuple[Step, ...]:
    if text.count("\n") > MAX_STEPS:
        message = f"there are more than the limit of {MAX_STEPS:,} steps; use input_file with mode: pipe"
        raise invalid(place, message)
    return tuple(Line(line) for line in lines_of(text))


def misfit(given: tuple[Step, ...], mode: str) -> str | None:
    """What is wrong with the first step that cannot be sent in this mode."""
    for step in given:
        if mode not in step.modes:
            needs = "a terminal" if "pty" in step.modes else "the emulator"
            return f"a {step.kind} step needs {needs}; use mode: {' or '.join(step.modes)}"
        if mode != "screen" and isinstance(step, Key) and keys.xterm_bytes(step.value) is None:
            return f"only a newer keyboard protocol can send {step.value}; use mode: screen"
    return None
