"""A difference as lines of text: what matched is folded, and a caret stands under the first change."""

import itertools
from collections.abc import Iterator

from harness.model.results import Difference, Edit, Excerpt
from harness.model.text import character_name, counted, decode, split_lines
from harness.report.text.lines import Line, Style, columns, common_ends, plain, visible_line

CONTEXT = 3
MAX_LINES_IN_EDIT = 8
MAX_LINES = 40
MAX_TAIL = 8
SIDE_BY_SIDE = 140


def lines_of(excerpt: Excerpt) -> list[str]:
    return [decode(line) for line in split_lines(excerpt.data)]


class _Table:
    def __init__(self, excerpt: Excerpt, count: int) -> None:
        self.first = excerpt.line
        self.digits = max(3, len(str(excerpt.line + count)))

    def gutter(self, sign: str, index: int | None) -> str:
        return f"  {sign} {'' if index is None else self.first + index:>{self.digits}}   "

    def same(self, lines: list[str], start: int, end: int) -> Iterator[Line]:
        for index in range(start, end):
            yield [("dim", self.gutter(" ", index)), ("", str(visible_line(lines[index])))]

    def aside(self, text: str) -> Line:
        return [("dim", self.gutter(" ", None) + text)]


def diff_lines(difference: Difference, whole: bool = False) -> list[Line]:
    """`whole` shows every change that the difference holds."""
    old, new = lines_of(difference.expected), lines_of(difference.actual)
    table = _Table(difference.actual, max(len(old), len(new)))
    out: list[Line] = []
    position = 0
    for number, edit in enumerate(difference.edits):
        if len(out) >= MAX_LINES and not whole:
            more = counted(len(difference.edits) - number, "more change")
            return [*out, table.aside(f"... and {'at least ' * difference.partial}{more}")]
        after = min(position + CONTEXT, edit.actual_start) if number else 0
        before = max(after, edit.actual_start - CONTEXT)
        out += table.same(new, position, after)
        if folded := before - after + (0 if number else table.first - 1):
            out.append(table.aside(f"... {counted(folded, 'matching line')}"))
        out += table.same(new, before, edit.actual_start)
        out += _edit_lines(
            table, difference, edit, old, new, not number, len(old) + len(new) if whole else MAX_LINES_IN_EDIT
        )
        position = edit.actual_end
    if difference.partial:
        return [*out, table.aside("... and more changes")]
    out += table.same(new, position, min(len(new), position + CONTEXT))
    if len(new) > position + CONTEXT or not difference.actual.reaches_end:
        out.append(table.aside("... the rest matches"))
    return out


def _edit_lines(
    table: _Table, difference: Difference, edit: Edit, old: list[str], new: list[str], first: bool, most: int
) -> Iterator[Line]:
    removed, added = old[edit.expected_start : edit.expected_end], new[edit.actual_start : edit.actual_end]
    pairs = list(itertools.zip_longest(removed[:most], added[:most], fillvalue=""))
    ends = [common_ends(*pair) for pair in pairs]
    sides: list[tuple[str, Style, Style, list[str], int, Excerpt]] = [
        ("-", "removed", "removed-part", removed, edit.expected_start, difference.expected),
        ("+", "added", "added-part", added, edit.actual_start, difference.actual),
    ]
    for sign, style, strong, lines, start, excerpt in sides:
        for index, line in enumerate(lines[:most]):
            before, changed, after = visible_line(line, ends[index])
            row: Line = [(style, table.gutter(sign, start + index) + before)]
            row += [(strong if all(pairs[index]) else style, changed), (style, after)]
            if not line.endswith("\n") and excerpt.reaches_end:
                row.append(("dim", "  (no newline at the end)"))
            yield row
            if first and not index and (sign == "+" or not added):
                caret = " " * columns(table.gutter(sign, start) + before) + "^"
                yield [("bold", caret), ("dim", _lookalikes(*pairs[0], ends[0][0]))]
        if len(lines) > most:
            yield [(style, table.gutter(sign, None) + f"... {counted(len(lines) - most, 'more line')}")]


def _lookalikes(old: str, new: str, at: int) -> str:
    """Names the two characters where the eye might not tell them apart."""
    pair = old[at : at + 1] + new[at : at + 1]
    if (
        len(pair) < 2
        or (pair.isascii() and "\\" not in pair)
        or "\n" in pair
        or (pair.isalpha() and columns(pair) == 4)
    ):
        return ""
    return f" expected {character_name(pair[0])}, got {character_name(pair[1])}"


def tail_lines(excerpt: Excerpt, mode: str, whole: bool = False) -> list[Line]:
    """The end of an output: its last few lines, or in screen mode its last frame."""
    lines = lines_of(excerpt)
    table = _Table(excerpt, len(lines))
    start = _frame(lines, len(lines) - 1).start if mode == "screen" else max(0, len(lines) - MAX_TAIL)
    start = 0 if whole else start
    earlier = excerpt.line - 1 + start
    folded = [table.aside(f"... {counted(earlier, 'earlier line')}")] if earlier else []
    return folded + list(table.same(lines, start, len(lines) if whole else min(len(lines), start + 2 * MAX_LINES)))


def _frame(lines: list[str], index: int) -> range:
    """The lines of the frame that holds a line, or of the last frame."""
    titles = [number for number, line in enumerate(lines) if line.startswith("== ")]
    start = max((number for number in titles if number <= index), default=0)
    return range(start, min((number for number in titles if number > start), default=len(lines)))


def screen_lines(difference: Difference) -> list[Line]:
    """In screen mode, the two screens that hold the first difference: side by side if they fit."""
    sides = []
    for excerpt in (difference.expected, difference.actual):
        lines = lines_of(excerpt)
        frame = _frame(lines, difference.line - excerpt.line)
        sides.append(
            [str(visible_line(lines[number])) for number in frame if lines[number].startswith("|")][: 2 * MAX_LINES]
        )
    rows = list(itertools.zip_longest(*sides, fillvalue=""))
    while len(rows) > 1 and rows[-1] == rows[-2] == ("|", "|"):
        rows.pop()
    old: list[Line] = [[("dim", "expected screen")]]
    new: list[Line] = [[("dim", "actual screen")]]
    for a, b in rows:
        old.append([("removed" if a != b else "", a)])
        new.append([("added" if a != b else "", b)])
    signs = ["    ", *("  ! " if a != b else "    " for a, b in rows)]
    width = max(columns(plain([line])) for line in old + new)
    if 2 * width > SIDE_BY_SIDE:
        return [[("bold", sign), *line] for side in (old, new) for sign, line in zip(signs, side, strict=True)]
    return [
        [("bold", sign), *left, ("", " " * (width + 3 - columns(plain([left])))), *right]
        for sign, left, right in zip(signs, old, new, strict=True)
    ]
