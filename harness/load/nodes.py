"""YAML as a tree of text with positions. Nothing is turned into a number or a boolean here, so `no` stays `no`."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from harness.load.textfile import place_at
from harness.model.errors import Fault, Place, invalid
from harness.model.text import character_name, quoted

MAX_DEPTH = 50
MAX_NODES = 1_000_000
MAX_ALIAS_NODES = 2_000_000

_TOO_DEEP = f"the nesting is deeper than the limit of {MAX_DEPTH} levels; flatten it"
_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_HARMLESS_TAGS = {None} | {f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "seq", "map")}
# What YAML forbids, and the characters that it would silently take for line ends.
_FORBIDDEN = "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]"


class Node:
    __slots__ = ("end", "place", "weight")

    def __init__(self, place: Place) -> None:
        self.place = place
        self.end = (place.line, place.column)
        """The line and column just after the node's last character."""
        self.weight = 1
        """How many nodes it holds with its aliases expanded."""


class Scalar(Node):
    __slots__ = ("plain", "text")

    def __init__(self, place: Place, text: str, plain: bool) -> None:
        super().__init__(place)
        self.text = text
        self.plain = plain


class Refused(Node):
    """Stands in for a value whose fault has been reported."""

    __slots__ = ()


class Collection(Node):
    __slots__ = ("flow", "items", "spans")

    def __init__(self, place: Place, flow: bool) -> None:
        super().__init__(place)
        self.flow = flow
        self.items: list[Node] = []
        self.spans: list[tuple[Place, tuple[int, int]]] = []
        """Where each item is written here, which for an alias is not where the item itself stands."""


class Sequence(Collection):
    __slots__ = ()


class Mapping(Collection):
    """`items` alternates keys and values as written; `entries` has merge keys applied."""

    __slots__ = ("entries",)

    def __init__(self, place: Place, flow: bool) -> None:
        super().__init__(place, flow)
        self.entries: dict[str, tuple[Scalar, Node]] = {}


def parse(text: str, file: str, faults: list[Fault]) -> Node | None:
    """The file's one document, or None if it is empty. Faults that leave the rest readable go to `faults`."""
    if found := re.search(_FORBIDDEN, text):
        escape = f"\\u{ord(found[0]):04x}"
        message = f'the character {character_name(found[0])} cannot stand in YAML; write "{escape}" in double quotes'
        raise invalid(place_at(file, text, found.start()), message)
    builder = _Builder(file, text.split("\n"), faults)
    try:
        return builder.build(yaml.parse(text, _Loader))
    except yaml.MarkedYAMLError as error:
        raise invalid(*_syntax_fault(error, builder)) from None


class _Builder:
    """Builds from parser events with a stack of its own, since PyYAML's composer recurses until it crashes."""

    def __init__(self, file: str, lines: list[str], faults: list[Fault]) -> None:
        self.file = file
        self.lines = lines
        self.faults = faults
        self.anchors: dict[str, Node] = {}
        self.aliased = 0
        self.stack: list[tuple[Collection, str | None]] = []
        self.idle_anchors: dict[str, Place] = {}
        """Anchors on list items that no alias has used: more likely the start of a line of input."""

    def place(self, mark: Any) -> Place:
        return Place(self.file, mark.line + 1, mark.column + 1)

    def line(self, number: int) -> str:
        return self.lines[number - 1] if number <= len(self.lines) else ""

    def build(self, events: Iterator[Any]) -> Node | None:
        stack = self.stack
        root: Node | None = None
        for count, event in enumerate(events):
            place = self.place(event.start_mark)
            end = (event.end_mark.line + 1, event.end_mark.column + 1)
            if count > MAX_NODES:
                raise invalid(place, f"the file holds more than the limit of {MAX_NODES:,} values; split it")
            node: Node
            if isinstance(event, yaml.ScalarEvent):
                if not stack and not event.value and event.tag is None:
                    continue
                node, anchor = self.scalar(event, place, end), event.anchor
            elif isinstance(event, yaml.AliasEvent):
                node, anchor = self.alias(str(event.anchor), place), None
            elif isinstance(event, yaml.CollectionStartEvent):
                if len(stack) >= MAX_DEPTH:
                    raise invalid(place, _TOO_DEEP)
                self.has_tag(event, place)
                kind = Mapping if isinstance(event, yaml.MappingStartEvent) else Sequence
                stack.append((kind(place, bool(event.flow_style)), event.anchor))
                continue
            elif isinstance(event, yaml.CollectionEndEvent):
                node, anchor = stack.pop()
                # A block ends where the next thing starts, beyond any comments that belong to that.
                node.end = end if node.flow or not node.spans else node.spans[-1][1]
                place, end = node.place, node.end
                if isinstance(node, Mapping):
                    self.gather(node)
            else:
                continue
            if anchor is not None:
                self.anchors[anchor] = node
                if isinstance(node, Scalar) and node.text and stack and isinstance(stack[-1][0], Sequence):
                    self.idle_anchors[anchor] = place
            if stack:
                parent = stack[-1][0]
                parent.items.append(node)
                parent.spans.append((place, end))
                parent.weight += node.weight
            elif root is None:
                root = node
            else:
                raise invalid(place, 'a second YAML document starts here; remove the "---", or split the file')
        message = 'YAML reads text that starts with "&" as an anchor, and no alias uses this one; put it in quotes'
        self.faults += [Fault(place, message) for place in self.idle_anchors.values()]
        return root

    def has_tag(self, event: Any, place: Place) -> bool:
        if event.tag in _HARMLESS_TAGS:
            return False
        self.faults.append(Fault(place, 'YAML reads text that starts with "!" as a tag; put it in quotes'))
        return True

    def scalar(self, event: Any, place: Place, end: tuple[int, int]) -> Node:
        node = Refused(place) if self.has_tag(event, place) else Scalar(place, event.value, not event.style)
        node.end = end
        node.weight += len(event.value) // 64
        if not event.style and event.value and re.match(r" +#\d", self.line(end[0])[end[1] - 1 : end[1] + 80]):
            message = 'YAML drops what follows " #" as a comment; put the text in quotes, or a space after the "#"'
            self.faults.append(Fault(place, message))
        if not event.style and any(re.match(" *- ", self.line(number + 1)) for number in range(place.line, end[0])):
            self.faults.append(Fault(place, "YAML joins the next list item to this text; indent the two alike"))
        return node

    def alias(self, name: str, place: Place) -> Node:
        node = self.anchors.get(name)
        if node is None:
            message = f'no anchor "&{name}" is complete before this alias; if it is text, put it in quotes'
            self.faults.append(Fault(place, message))
            return Refused(place)
        self.idle_anchors.pop(name, None)
        self.aliased += node.weight
        if self.aliased > MAX_ALIAS_NODES:
            raise invalid(place, f"aliases expand past the limit of {MAX_ALIAS_NODES:,} values; use fewer of them")
        return node

    def gather(self, mapping: Mapping) -> None:
        merged: list[Node] = []
        seen: dict[str, Scalar] = {}
        for key, value in zip(mapping.items[::2], mapping.items[1::2], strict=True):
            if not isinstance(key, Scalar) or (key.plain and not key.text):
                message = "YAML reads this as a mapping with no name for its key; if it is text, put it in quotes"
                self.faults.append(Fault(key.place, message))
            elif key.text in seen:
                first = seen[key.text].place.line
                message = f"the key {quoted(key.text)} is given twice, first on line {first}; keep one"
                self.faults.append(Fault(key.place, message))
            else:
                seen[key.text] = key
                if key.plain and key.text == "<<":
                    merged = value.items if isinstance(value, Sequence) else [value]
                else:
                    mapping.entries[key.text] = key, value
        for source in merged:
            if isinstance(source, Mapping):
                for name, entry in source.entries.items():
                    mapping.entries.setdefault(name, entry)
            elif not isinstance(source, Refused):
                self.faults.append(Fault(source.place, '"<<" merges mappings only; give it an alias of one'))


def _syntax_fault(error: yaml.MarkedYAMLError, builder: _Builder) -> Fault:
    """The likely place and cure of a syntax error. PyYAML gives its errors no kinds, so this goes by their words."""
    mark = error.problem_mark or error.context_mark
    place = builder.place(mark) if mark else Place(builder.file)
    problem, context = error.problem or "this is not valid YAML", error.context or ""
    if "nesting" in problem:
        return Fault(place, _TOO_DEEP)
    if re.match(r"[ -]*\t", builder.line(place.line)):
        return Fault(place, "this line is indented with a tab, which YAML forbids; use spaces")
    if error.context_mark and ("flow" in context or "end of stream" in problem or "simple key" in context):
        place = builder.place(error.context_mark)
    if (
        "flow" in context
        and builder.stack
        and place.line > builder.stack[-1][0].place.line
        and not builder.line(place.line).startswith(" ")
    ):
        place = builder.stack[-1][0].place
    if "escape" in problem:
        advice = "use single quotes for text that holds backslashes"
    elif "end of stream" in problem:
        advice = "close the quote"
    elif "flow" in context:
        advice = "close the bracket, and put text that holds any of , # ? : [ ] { } in quotes"
    else:
        advice = "check the indentation, and put text that starts with punctuation or holds a colon in quotes"
    return Fault(place, f"invalid YAML: {problem}{' ' + context if context else ''}; {advice}")
