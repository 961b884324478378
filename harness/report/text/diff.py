"""A difference as lines of text: what matched is folded, and a caret stands under the first change."""

import io
import itertools
from collections.abc import Iterator

from harness.model.results import Difference, Edit, Excerpt
from harness.model.screens import Pair, StoredFrame, differing_cells, pair_at, paired_frames, read_frames
from harness.model.text import common_ends, counted, decode, visible
from harness.report.text import lookalikes
from harness.report.text.lines import Line, Style, columns, far_change, plain, visible_line

CONTEXT = 3
MAX_LINES_IN_EDIT = 8
MAX_LINES = 40
MAX_TAIL = 8
MAX_REMARKS = 10
MAX_ROWS = 80
SIDE_BY_SIDE = 140


def lines_of(excerpt: Excerpt) -> list[str]:
    """With their ends kept, split on LF alone."""
    return io.StringIO(decode(excerpt.data), newline="\n").readlines()


class _Table:
    def __init__(self, excerpt: Excerpt, count: int) -> None:
        self.first = excerpt.line
        self.digits = max(3, len(str(excerpt.line + count)))
        self._named: set[str] = set()

    def gutter(self, sign: str, index: int | None) -> str:
        return f"  {sign} {'' if index is None else self.first + index:>{self.digits}}   "

    def same(self, lines: list[str], start: int, end: int) -> Iterator[Line]:
        for index in range(start, end):
            yield [("dim", self.gutter(" ", index)), ("", str(visible_line(lines[index])))]

    def aside(self, text: str) -> Line:
        return [("dim", self.gutter(" ", None) + text)]

    def new_lookalikes(self, old: str, new: str) -> list[str]:
        """The look-alikes in two lines that this table has not named yet."""
        names = [name for name in lookalikes.in_lines(old, new) if name not in self._named]
        self._named.update(names)
        return names


def diff_lines(difference: Difference, whole: bool = False) -> list[Line]:
    """`whole` shows every change that the difference holds."""
    old, new = lines_of(difference.expected), lines_of(difference.actual)
    table = _Table(difference.actual, max(len(old), len(new)))
    out: list[Line] = []
    position = 0
    for number, edit in enumerate(difference.edits):
        if len(out) >= MAX_LINES and not whole:
            more = _at_least(len(difference.edits) - number, "more change", difference)
            return [*out, table.aside(f"... and {more}")]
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
                at_caret = table.new_lookalikes(*(one[ends[0][0] :][:1] for one in pairs[0]))
                yield [("bold", caret), ("dim", "".join(f" {name}" for name in at_caret))]
            if sign == "+":
                yield from map(table.aside, table.new_lookalikes(*pairs[index]))
            # Lines that the results cut short may differ at the cut only because of where it fell.
            is_cut = difference.partial and not all(one.endswith("\n") for one in pairs[index])
            if all(pairs[index]) and not is_cut and (far := far_change(line, ends[index])):
                end, (before, changed, after) = far
                column = end + (0 if start + index else excerpt.column - 1)
                said = table.aside(f"... it differs further along, up to column {column}: ")
                yield [*said, (style, before), (strong, changed), (style, after)]
        if len(lines) > most:
            yield [(style, table.gutter(sign, None) + f"... {counted(len(lines) - most, 'more line')}")]


def tail_lines(excerpt: Excerpt, mode: str, whole: bool = False) -> list[Line]:
    """The end of an output: its last few lines, or in screen mode its last frame."""
    if mode == "screen" and not whole and (frames := read_frames(excerpt)):
        return _last_frame(frames[-1], excerpt.reaches_end)
    lines = lines_of(excerpt)
    table = _Table(excerpt, len(lines))
    start = 0 if whole else max(0, len(lines) - MAX_TAIL)
    earlier = excerpt.line - 1 + start
    folded = [table.aside(f"... {counted(earlier, 'earlier line')}")] if earlier else []
    return folded + list(table.same(lines, start, len(lines)))


def _aside(text: str) -> Line:
    return [("dim", f"    ... {text}")]


def _last_frame(frame: StoredFrame, is_last: bool) -> list[Line]:
    rows = frame.picture.rows
    out: list[Line] = [[("dim", f"    the frame '{visible(frame.title)}'")]] if frame.title else []
    if frame.scrolled and frame.is_whole:
        out.append(_aside(f"{counted(len(frame.scrolled), 'line')} scrolled off"))
    for row, text in enumerate(rows[:MAX_ROWS] or [""], 1):
        out.append([("dim", _row_gutter(" ", row, frame.has_top_row)), ("", f"|{visible_line(text)}")])
    asides = [counted(len(rows) - MAX_ROWS, "more row") if len(rows) > MAX_ROWS else "", frame.cut]
    asides += frame.remarks[:MAX_REMARKS]
    if len(frame.remarks) > MAX_REMARKS:
        asides.append(f"and {len(frame.remarks) - MAX_REMARKS:,} more")
    asides.append("" if is_last else "the results lack what came after it")
    return out + [_aside(text) for text in asides if text]


def _row_gutter(sign: str, row: int, is_known: bool) -> str:
    return f"  {sign} {row if is_known else '':>3} "


def _changed_columns(old: StoredFrame | None, new: StoredFrame | None, row: int) -> list[int]:
    """What an excerpt lacks is not known to differ."""
    if not old or not new or any(one.lacks_end and row > len(one.picture.rows) for one in (old, new)):
        return []
    cells = differing_cells(old.picture, new.picture, row)
    return [column for column, was, now in cells if was[0] != now[0] or not (old.lacks_end or new.lacks_end)]


def _at_least(number: int, noun: str, difference: Difference) -> str:
    """A count of what differs, which is a lower bound if the excerpts do not hold it all."""
    return f"at least {counted(number, noun)}" if difference.partial else counted(number, noun)


def _row(frame: StoredFrame | None, row: int, changed: list[int], style: Style, strong: Style) -> Line:
    if frame is None:
        return [("dim", "(no such frame)" if row == 1 else "")]
    if frame.lacks_end and row > len(frame.picture.rows):
        return []
    texts = [text for text, _ in frame.picture.cells(row)]
    text = "".join(texts).rstrip(" ")
    if not changed:
        return [("", f"|{visible_line(text)}")]
    start, end = (min(len(text), len("".join(texts[:edge]))) for edge in (changed[0] - 1, changed[-1]))
    ends = start, len(text) - end
    before, differing, after = visible_line(text, ends)
    far = f" it differs further along, up to column {changed[-1]}" if far_change(text, ends) else ""
    return [(style, f"|{before}"), (strong, differing), (style, after), ("dim", far)]


def _two_screens(old: StoredFrame | None, new: StoredFrame | None, first_row: int) -> list[Line]:
    """Side by side if they fit. A tall screen is shown around `first_row`."""
    frames = [frame for frame in (old, new) if frame]
    height = max(1, *(frame.picture.last_row for frame in frames))
    top = max(1, min(first_row - MAX_ROWS // 2, height - MAX_ROWS + 1))
    rows = range(top, min(height + 1, top + MAX_ROWS))
    changes = {row: _changed_columns(old, new, row) for row in rows}
    # Rows of plain background at the bottom say nothing.
    while len(rows) > 1 and not changes[rows[-1]] and all(len(one.picture.rows) < rows[-1] for one in frames):
        if height == rows[-1]:
            height -= 1
        rows = rows[:-1]
    left: list[Line] = [[("dim", "expected screen")]]
    right: list[Line] = [[("dim", "actual screen")]]
    gutters: list[Line] = [[("", _row_gutter(" ", 0, False))]]
    for row in rows:
        gutter = _row_gutter("!" if changes[row] else " ", row, frames[0].has_top_row)
        gutters.append([("bold" if changes[row] else "dim", gutter)])
        left.append(_row(old, row, changes[row], "removed", "removed-part"))
        right.append(_row(new, row, changes[row], "added", "added-part"))
    width = max(columns(plain([line])) for line in left + right)
    if 2 * width > SIDE_BY_SIDE:
        sides = (zip(gutters, side, strict=True) for side in (left, right))
        out = [gutter + line for side in sides for gutter, line in side if plain([line])]
    else:
        out = [
            [*gutter, *one, ("", " " * (width + 3 - columns(plain([one])))), *other]
            for gutter, one, other in zip(gutters, left, right, strict=True)
        ]
    if len(rows) < height:
        out.append(_aside(f"these are rows {rows[0]}-{rows[-1]} of {height}"))
    return out + [_aside(cut) for cut in dict.fromkeys(frame.cut for frame in frames) if cut]


def _differs(pair: Pair, is_partial: bool) -> bool:
    """Where the excerpts are partial, a frame on one side alone may only lie beyond the other's end."""
    old, new = pair
    return not (old.equals(new) or old.lacks_end or new.lacks_end) if old and new else not is_partial


def screen_lines(difference: Difference) -> list[Line]:
    """In screen mode: what differs in the first frame that does, and its two screens."""
    frame, pairs = difference.frame, paired_frames(difference.expected, difference.actual)
    out: list[Line] = [[("", f"    {visible(change)}")] for change in (frame.changes if frame else ())]
    if not pairs:
        return out
    index = pair_at(pairs, frame.line if frame else difference.line)
    out += [[("dim", f"    {name}")] for name in lookalikes.in_frames(pairs[index])]
    out += _two_screens(*pairs[index], (frame and frame.row) or 1)
    if later := sum(_differs(pair, difference.partial) for pair in pairs[index + 1 :]):
        out.append(_aside(f"and differences in {_at_least(later, 'later frame', difference)}"))
    elif difference.partial:
        out.append(_aside("and more changes than the results hold"))
    return out
