"""Rewrites the value of `input` in the layout that it has: a flow list, a block list, a block of lines or one text."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from harness.load import nodes, writing
from harness.load.textfile import lines_of
from harness.model.steps import Line, Step
from harness.model.text import is_printable

Plan = Sequence[int | Step]
"""The new steps in order. An int keeps the old step of that index, as it is written."""

_ANCHOR_AND_TAG = re.compile(r"(?:[&!][^\s\[]*\s*|#.*\s*)*")
_NUMBER = re.compile("0|-?[1-9][0-9]*")


class _Splice(NamedTuple):
    """New text for a stretch of the old."""

    start: int
    end: int
    text: str


def rewritten(text: str, edits: Iterable[tuple[nodes.Collection, int, Plan]]) -> str:
    """The text, which ends with a line end, with each plan's steps in that item of that collection."""
    page = _Page(text)
    for splice in sorted((_splice(page, *edit) for edit in edits), reverse=True):
        text = text[: splice.start] + splice.text + text[splice.end :]
    return text


class _Page:
    """A text, with the offsets of its lines and nodes."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.lines = [f"{line}\n" for line in lines_of(text)]
        self.starts = [0, *itertools.accumulate(map(len, self.lines))]

    def offset(self, line: int, column: int) -> int:
        return self.starts[line - 1] + column - 1

    def content(self, node: nodes.Node) -> int:
        """Where the node starts, after any anchor or tag."""
        found = _ANCHOR_AND_TAG.match(self.text, self.offset(node.place.line, node.place.column))
        assert found
        return found.end()

    def spans(self, listed: nodes.Sequence) -> Iterator[tuple[int, int]]:
        """Where each item starts and ends."""
        for item, (place, position) in zip(listed.items, listed.spans, strict=True):
            end = self.offset(*position)
            if isinstance(item, nodes.Mapping) and item.place == place and self.text[self.content(item)] != "{":
                # With no braces, the parser ends it only at the next comma.
                end = self.offset(*item.spans[-1][1])
            yield self.offset(place.line, place.column), end


def _splice(page: _Page, parent: nodes.Collection, index: int, plan: Plan) -> _Splice:
    node = parent.items[index]
    if isinstance(node, nodes.Sequence):
        return _flow_list(page, node, plan) if node.flow else _block_list(page, node, plan)
    assert isinstance(node, nodes.Scalar)
    if page.text[page.content(node)] in "|>":
        key = parent.spans[index - 1 if isinstance(parent, nodes.Mapping) else index][0]
        return _block_of_lines(page, node, plan, key.column + 1)
    return _one_text(page, node, plan)


@dataclass
class _Row:
    """The items of a list that share a line, with their comments."""

    indent: str
    items: list[str] = field(default_factory=list)
    above: str = ""
    """The comment lines and blank lines before it."""
    after: str = ""
    """In a flow list, the comment at its end."""


def _arranged(rows: Sequence[_Row], plan: Sequence[int | str], one_line: bool = False) -> tuple[list[_Row], str]:
    """The rows for a plan whose new items are given as text, and the comment lines left over after the last.

    An item that has a row to itself takes it along. A row of several stays, and takes in what is put after its items.
    """
    items = [item for row in rows for item in row.items]
    homes = [number for number, row in enumerate(rows) for _ in row.items]
    starts = _row_starts([homes[entry] if isinstance(entry, int) else None for entry in plan])
    arranged: list[_Row] = []
    placed: dict[int, _Row] = {}
    has_room = one_line or len(rows[0].items) > 1
    if has_room:
        placed[0] = replace(rows[0], items=[])
        arranged.append(placed[0])
    for position, entry in enumerate(plan):
        home = homes[entry] if isinstance(entry, int) else None
        if home is not None and home not in placed and starts[home] == position:
            placed[home] = replace(rows[home], items=[])
            arranged.append(placed[home])
            has_room = len(rows[home].items) > 1
        elif not has_room:
            arranged.append(_Row(arranged[-1].indent if arranged else rows[0].indent))
        arranged[-1].items.append(items[entry] if isinstance(entry, int) else entry)
    # A comment on a line of its own may be a heading for several steps, so it outlives the step below it.
    left = ""
    for number, row in enumerate(rows):
        if number in placed and placed[number].items:
            placed[number].above = _joined(left, row.above)
            left = ""
        else:
            left = _joined(left, row.above)
            if len(row.items) > 1 and row.after.strip():
                left += f"{row.indent}{row.after.strip()}\n"
    return [row for row in arranged if row.items], left if left.strip() else ""


def _row_starts(homes: Sequence[int | None]) -> dict[int, int]:
    """Where in a plan each row starts, given the old row of each entry: at the longest run of its own items."""
    kept = [(position, home) for position, home in enumerate(homes) if home is not None]
    runs = [list(run) for _, run in itertools.groupby(kept, key=lambda pair: pair[1])]
    starts: dict[int, int] = {}
    for run in sorted(runs, key=len, reverse=True):
        position, home = run[0]
        starts.setdefault(home, position)
    return starts


def _joined(left: str, above: str) -> str:
    """The lines that stood above a dropped row, and those above the next, with no blank lines piled up."""
    return above if not left.strip() and above.startswith("\n") else left + above


def _written(step: Step, neighbours: Sequence[nodes.Node] = ()) -> str:
    """A new item of a list. A line is in quotes if it must be, or if all the others are."""
    lines = [node for node in neighbours if isinstance(node, nodes.Scalar)]
    text = writing.flow(step.written)
    if not isinstance(step, Line):
        return text
    if lines and not any(line.plain for line in lines):
        return _in_quotes(step.text)
    if _NUMBER.fullmatch(step.text) and all(line.plain for line in lines if _NUMBER.fullmatch(line.text)):
        return step.text
    return text


def _in_quotes(text: str) -> str:
    written = writing.flow(text)
    return written if written.startswith('"') else f'"{written}"'


def _is_comment(line: str) -> bool:
    """Whether the line is blank or a comment."""
    return line.lstrip()[:1] in ("", "#")


def _block_list(page: _Page, listed: nodes.Sequence, plan: Plan) -> _Splice:
    lines = page.lines
    rows: list[_Row] = []
    first = end = 0
    dash = ""
    for place, (last_line, last_column) in listed.spans:
        start = place.line - 1
        while not (found := re.match(r"( *)(- +(?=[^\s#])|-(?=\s))", lines[start])):
            start -= 1
        dash = dash or found[2].ljust(2)
        if not rows:
            first = start
            while _is_comment(lines[first - 1]):
                first -= 1
            end = first
        above = "".join(lines[end:start])
        # A block of text ends at the start of the line after it.
        end = last_line - 1 if last_column == 1 else last_line
        while end < len(lines) and re.match(rf"{found[1]} +#", lines[end]):
            end += 1
        rows.append(_Row(found[1], ["".join(lines[start:end])], above))
    indent = rows[0].indent
    entries = [
        entry if isinstance(entry, int) else f"{indent}{dash}{_written(entry, listed.items)}\n" for entry in plan
    ]
    arranged, left = _arranged(rows, entries)
    head = lines[first - 1]
    if not plan:
        head = re.sub(r"(?=(?:[ \t]+#.*|[ \t]*)\n)", " []", head, count=1)
    body = [row.above + row.items[0] for row in arranged]
    return _Splice(page.starts[first - 1], page.starts[end], "".join([head, *body, left]))


def _flow_list(page: _Page, listed: nodes.Sequence, plan: Plan) -> _Splice:
    text = page.text
    start, end = page.content(listed) + 1, page.offset(*listed.end) - 1
    entries = [entry if isinstance(entry, int) else _written(entry, listed.items) for entry in plan]
    if not listed.items:
        return _Splice(start, start, ", ".join(map(str, entries)))
    spans = list(page.spans(listed))
    edges = [start, *itertools.chain.from_iterable(spans), end]
    opening, *gaps, closing = (text[left:right] for left, right in zip(edges[::2], edges[1::2], strict=True))
    items = [text[left:right] for left, right in spans]

    opener, above, indent = _split(opening)
    rows = [_Row(indent, items[:1], above)]
    separators: dict[tuple[str, str], str] = {}
    for gap, (previous, item) in zip(gaps, itertools.pairwise(items), strict=True):
        if "\n" in gap:
            rows[-1].after, above, indent = _split(gap)
            rows.append(_Row(indent, [], above))
        else:
            separators.setdefault((previous, item), gap)
        rows[-1].items.append(item)
    if "\n" not in opening:
        rows[0].indent = rows[1].indent if len(rows) > 1 else " " * (listed.spans[0][0].column - 1)
    closer, below, closing_indent = _split(closing)
    if "\n" in closing:
        rows[-1].after = closer

    arranged, left = _arranged(rows, entries, one_line="\n" not in opening and len(rows) == 1 and not rows[0].after)
    usual = "," if set(separators.values()) == {","} else ", "
    has_last_comma = "," in re.sub("#.*", "", closing)
    body = opener
    for row in arranged:
        if row is not arranged[0] or "\n" in opening or row.above:
            body += f"\n{row.above}{row.indent}"
        body += row.items[0]
        body += "".join(separators.get(pair, usual) + pair[1] for pair in itertools.pairwise(row.items))
        if row is not arranged[-1] or has_last_comma:
            body += ","
        body += row.after
    ends_in_comment = "#" in (arranged[-1].after if arranged else opener)
    if "\n" in closing:
        body += f"\n{left}{below}{closing_indent}"
    elif left or ends_in_comment:
        body += f"\n{left}{rows[-1].indent}"
    else:
        body = body + closer if arranged else ""
    return _Splice(start, end, body)


def _split(gap: str) -> tuple[str, str, str]:
    """What lies between two items of a flow list, with no comma: the rest of a line, whole lines, and an indent."""
    first, *others = (re.sub("^([^#]*),", r"\1", line) for line in gap.split("\n"))
    return first, "".join(f"{line}\n" for line in others[:-1]), others[-1] if others else ""


def _planned(node: nodes.Scalar, plan: Plan) -> list[Step]:
    old = lines_of(node.text)
    return [Line(old[entry]) if isinstance(entry, int) else entry for entry in plan]


def _is_plain_line(step: Step) -> bool:
    """Whether it can stand in a block of lines, with nothing in it that a reader would miss."""
    return isinstance(step, Line) and is_printable(step.text) and step.text == step.text.rstrip()


def _block_of_lines(page: _Page, node: nodes.Scalar, plan: Plan, usual_depth: int) -> _Splice:
    text = page.text
    start = page.content(node)
    header, comment = re.split(r"(?=[\s#])", text[start : text.index("\n", start) + 1], maxsplit=1)
    body = page.lines[text.count("\n", 0, start) + 1 : node.end[0] - 1]
    end = page.offset(node.end[0], 1)
    old = lines_of(node.text)
    last = max((number for number, line in enumerate(body) if line.strip(" \n")), default=-1)
    is_folded = header.startswith(">")
    written = [(raw, line) for raw, line in zip(body, old, strict=False) if line and not is_folded]
    depth = len(written[0][0]) - len(written[0][1]) - 1 if written else usual_depth
    used = last + 1 if is_folded else len(old)
    spacing = "" if "+" in header else "".join(body[used:])
    if not plan:
        return _Splice(start, end, "[]" + comment + spacing)
    planned = _planned(node, plan)

    first = next((step.text for step in planned if step.text), " ")
    # YAML takes the indentation from the first line with text, unless the header has a digit.
    starts_well = not first[0].isspace() or (bool(written) and re.search(r"\d", header) is not None)
    if is_folded or not starts_well or not all(isinstance(one, int) or _is_plain_line(one) for one in plan):
        items = "".join(f"{' ' * depth}- {_written(step)}\n" for step in planned)
        return _Splice(len(text[:start].rstrip(" ")), end, comment + items + spacing)
    if not written:
        header = re.sub(r"\d", "", header)
    if not planned[-1].text and "+" not in header:
        # Only "|+" keeps an empty last line, and it would take blank lines after the block for steps too.
        header, spacing = header.replace("-", "") + "+", ""
    lines = []
    for entry in plan:
        if isinstance(entry, int):
            lines.append(body[entry] if written else "\n")
        else:
            lines.append(f"{' ' * depth}{entry.text}\n" if entry.text else "\n")
    return _Splice(start, end, header + comment + "".join(lines) + spacing)


def _one_text(page: _Page, node: nodes.Scalar, plan: Plan) -> _Splice:
    start, end = page.content(node), page.offset(*node.end)
    old = page.text[start:end]
    planned = _planned(node, plan)
    only_lines = bool(plan) and all(isinstance(step, Line) and "\n" not in step.text for step in planned)
    if only_lines and "\n" in node.text:
        ending = "\n" if node.text.endswith("\n") or not planned[-1].text else ""
        new = _in_quotes("\n".join(step.text for step in planned) + ending)
    elif only_lines and len(plan) == 1 and planned[0].text:
        new = _written(planned[0], [node])
    else:
        suits_a_list = "\n" not in node.text and not (node.plain and re.search(r"[,\[\]{}?:]", old))
        items = (
            old if isinstance(entry, int) and suits_a_list else _written(step, [node])
            for entry, step in zip(plan, planned, strict=True)
        )
        new = f"[{', '.join(items)}]"
    return _Splice(start, end, new)
