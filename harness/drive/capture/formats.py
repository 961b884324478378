"""The one place where a frame becomes the text of a golden. docs/screens.md describes it."""

import functools
import itertools
import json
import operator
import textwrap
from collections.abc import Iterator, Sequence

from harness.drive.capture.frame import Cell, Frame, text_of
from harness.model.areas import Area

_SEEN_ON_A_BLANK = ("inverse", "underline", "strikethrough", "overline")
_AREAS_WIDTH = 90
_STYLE, _LINK = operator.attrgetter("style"), operator.attrgetter("link")


@functools.lru_cache(maxsize=1024)
def _on_a_blank(style: str) -> str:
    shows = any(word in style for word in _SEEN_ON_A_BLANK)
    return style if shows else "".join(word for word in style.split() if word.startswith("bg="))


def _seen_styles(cells: Sequence[Cell]) -> list[str]:
    """The styles of a row, with no trace of how its blanks were drawn, so that equal pictures give equal frames."""
    styles = [_on_a_blank(cell.style) if cell.text == " " and cell.style else cell.style for cell in cells]
    # Blanks between words of one style take that style, which keeps a phrase in one run.
    for left, right in itertools.pairwise([x for x, cell in enumerate(cells) if cell.text != " "]):
        if right == left + 1 or styles[left] != styles[right]:
            continue
        if set(styles[left + 1 : right]) == {_on_a_blank(styles[left])}:
            styles[left:right] = [styles[left]] * (right - left)
    return styles


def _runs(frame: Frame) -> Iterator[tuple[int, int, int, str]]:
    """Each styled stretch: its row, its first and last column, and its style."""
    for row, cells in enumerate(frame.rows, 1):
        if not any(map(_STYLE, cells)):
            continue
        column = 1
        for style, run in itertools.groupby(_seen_styles(cells)):
            width = len(list(run))
            if style:
                yield row, column, column + width - 1, style
            column += width


def areas(frame: Frame) -> tuple[Area, ...]:
    """The styled stretches, each within one row."""
    return tuple(Area(row, row, first, last, style) for row, first, last, style in _runs(frame))


def _rows(frame: Frame) -> list[str]:
    return ["|" + text_of(cells).rstrip(" ") for cells in frame.rows]


def _last_line(frame: Frame) -> str:
    cursor = "{},{}".format(*place) if (place := frame.cursor) else "masked"
    return "size {}x{} cursor {}".format(*frame.size, cursor if frame.shows_cursor else "hidden")


def _span(first: int, last: int) -> str:
    return str(first) if first == last else f"{first}-{last}"


def _style_lines(frame: Frame) -> Iterator[str]:
    """A style's runs that stand one above the other become one area. Styles are sorted, so a change moves no other."""
    areas: dict[str, list[list[int]]] = {}
    above: dict[tuple[int, int, int, str], list[int]] = {}
    for row, first, last, style in _runs(frame):
        if area := above.pop((row - 1, first, last, style), None):
            area[1] = row
        else:
            areas.setdefault(style, []).append(area := [row, row, first, last])
        above[row, first, last, style] = area
    for style in sorted(areas):
        text = " ".join(f"{_span(*area[:2])},{_span(*area[2:])}" for area in areas[style])
        yield from (f"style {style}: {part}" for part in textwrap.wrap(text, _AREAS_WIDTH, break_on_hyphens=False))


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _link_lines(frame: Frame) -> list[str]:
    """In the order of the screen, since a target may hold a path that differs from run to run."""
    areas: dict[str, list[str]] = {}
    for row, cells in enumerate(frame.rows, 1):
        column = 1
        for target, run in itertools.groupby(map(_LINK, cells)):
            width = len(list(run))
            if target:
                areas.setdefault(target, []).append(f"{row},{_span(column, column + width - 1)}")
            column += width
    return [f"link {_quoted(target)}: {' '.join(places)}" for target, places in areas.items()]


def _look_lines(frame: Frame) -> Iterator[str]:
    look = frame.look
    for part in textwrap.wrap(" ".join(look.palette), _AREAS_WIDTH):
        yield f"palette {part}"
    if look.is_reversed:
        yield "reverse video"
    if look.cursor_shape and frame.shows_cursor:
        yield f"cursor {look.cursor_shape}"


def picture(frame: Frame) -> list[str]:
    """What is to be seen."""
    rows = _rows(frame)
    while rows and rows[-1] == "|":
        rows.pop()
    title = [f"title {_quoted(frame.title)}"] if frame.title else []
    return [*rows, *_style_lines(frame), *_link_lines(frame), *_look_lines(frame), *title, _last_line(frame)]


def happenings(frame: Frame) -> list[str]:
    """What a frame holds before the rows: all that happened since the last frame, and cannot be seen."""
    lines = []
    if frame.bells:
        lines.append("bell" if frame.bells == 1 else f"bell {frame.bells} times")
    lines += [f"{place} {_quoted(text)}" for place, text in frame.clipboard]
    lines += ["^" + row for row in frame.scrolled]
    targets = dict.fromkeys(cell.link for cells in frame.scrolled_cells.values() for cell in cells if cell.link)
    return lines + [f"link {_quoted(target)}: scrolled" for target in targets]
