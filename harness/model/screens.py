"""What the stages share about screen goldens, and the one reader of their text."""

import itertools
import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from harness.model.areas import Area
from harness.model.results import Excerpt
from harness.model.text import decode, quoted, visible

HEADER = b"harness screens, format 3\n"
"""The first line of a screen golden in the current format."""
AFTER_END_OF_INPUT = "after the end of input"
"""The title of the frame that follows `end: eof`."""
MAX_SIDE = 1000
"""The most columns or rows of a screen. A golden can be edited, so it may state more."""
MAX_REMARK = 200

_NUMBER = "([0-9]{1,9})"
_SPAN = f"{_NUMBER}(?:-{_NUMBER})?"
_ANY_HEADER = re.compile("harness screens, format [0-9]+")


class Mask(NamedTuple):
    """A part of the screen that is not judged: rows and columns, each a first and a last from 1, or else a regex."""

    rows: tuple[int, int] | None = None
    columns: tuple[int, int] | None = None
    text: str | None = None


class Link(NamedTuple):
    """A stretch of one row that leads to a target. Its edges count from 1, and belong to it."""

    row: int
    left: int
    right: int
    target: str

    @property
    def place(self) -> str:
        columns = f"column {self.left}" if self.left == self.right else f"columns {self.left}-{self.right}"
        return f"row {self.row}, {columns}"


class Picture(NamedTuple):
    """What is to be seen in a frame."""

    rows: tuple[str, ...] = ()
    """Without the blank rows at the bottom."""
    styles: tuple[Area, ...] = ()
    size: tuple[int, int] | None = None
    """Columns and rows. This and the cursor are None where the text does not give them."""
    cursor: tuple[int, int] | str | None = None
    """Its row and column, or "hidden" or "masked"."""
    window_title: str = ""
    links: tuple[Link, ...] = ()
    palette: tuple[tuple[str, str], ...] = ()
    """The name or number of each changed colour, and its value."""
    is_reversed: bool = False
    cursor_shape: str = ""

    def cells(self, row: int) -> list[tuple[str, str]]:
        """The text and style of each cell of a row, from 1. The second column of a wide character has no text."""
        texts = _columns(self.rows[row - 1]) if row <= len(self.rows) else []
        areas = [area for area in self.styles if area.top <= row <= area.bottom]
        texts += [" "] * (max((area.right for area in areas), default=0) - len(texts))
        styles = [""] * len(texts)
        for area in areas:
            styles[area.left - 1 : area.right] = [area.style] * (area.right - area.left + 1)
        return list(zip(texts, styles, strict=True))

    @property
    def last_row(self) -> int:
        """The last that has any text or style."""
        return max([len(self.rows), *(area.bottom for area in self.styles)])


class StoredFrame(NamedTuple):
    title: str
    line: int
    """Where it starts in the whole golden."""
    picture: Picture = Picture()
    scrolled: tuple[str, ...] = ()
    bells: int = 0
    stray: tuple[str, ...] = ()
    """Lines that fit no format, as a filter or an editor may leave them."""
    lacks_start: bool = False
    """The excerpt starts within this frame, or after the start of the frame that it repeats."""
    lacks_end: bool = False
    scrolled_links: tuple[str, ...] = ()
    copied: tuple[tuple[str, str], ...] = ()
    """Each write: `clipboard` or `selection`, and the text."""
    left: tuple[str, ...] = ()
    """What the program left unlike it found it, such as "echo off"."""

    @property
    def remarks(self) -> list[str]:
        """A phrase for each thing in the frame that a drawing of its cells does not show."""
        picture = self.picture
        remarks = [f"the program left {visible(state)}" for state in self.left]
        remarks += [f"copied to the {place}: {quoted(text, MAX_REMARK)}" for place, text in self.copied]
        if picture.cursor_shape:
            remarks.append(f"the cursor's shape is {picture.cursor_shape}")
        if picture.is_reversed:
            remarks.append("reverse video is on")
        remarks += [f"the palette's colour {name} is {value}" for name, value in picture.palette]
        remarks += [f"the link at {link.place} leads to {quoted(link.target, MAX_REMARK)}" for link in picture.links]
        return remarks + [f"a link that scrolled off leads to {quoted(one, MAX_REMARK)}" for one in self.scrolled_links]

    @property
    def is_whole(self) -> bool:
        return not (self.lacks_start or self.lacks_end)

    @property
    def has_top_row(self) -> bool:
        """Whether the first of its rows is known to be the screen's first."""
        return not self.lacks_start or bool(self.scrolled)

    @property
    def cut(self) -> str:
        """A sentence on what the excerpt lacks of it, if anything."""
        parts = []
        if self.lacks_start:
            parts.append("the start")
        if self.lacks_end:
            parts.append("the end")
        return f"the results lack {' and '.join(parts)} of this frame" if parts else ""

    def equals(self, other: "StoredFrame") -> bool:
        return self._replace(line=0) == other._replace(line=0)


Pair = tuple[StoredFrame | None, StoredFrame | None]


def _columns(text: str) -> list[str]:
    if text.isascii():
        return list(text)
    # Late: only a failure is measured.
    from wcwidth import wcwidth

    cells: list[str] = []
    for character in text:
        width = wcwidth(character)
        if width == 0 and cells:
            cells[-1 if cells[-1] else -2] += character
        else:
            cells += [character, ""] if width == 2 else [character]
    return cells


def _areas(line: str) -> list[Area]:
    """Those of a `style` line of any format, and none for any other line."""
    if found := re.fullmatch(f"style (?P<places>{_SPAN},{_SPAN}) (?P<style>.+)", line) or re.fullmatch(
        f"style (?P<style>[^:]+):(?P<places>(?: {_SPAN},{_SPAN})+)", line
    ):
        areas = []
        for top, bottom, left, right in re.findall(f"{_SPAN},{_SPAN}", found["places"]):
            edges = int(top), min(int(bottom or top), MAX_SIDE), int(left), min(int(right or left), MAX_SIDE)
            areas.append(Area(*edges, found["style"]))
        if all(0 < area.top <= area.bottom and 0 < area.left <= area.right for area in areas):
            return areas
    return []


def _unquoted(text: str) -> str:
    try:
        return str(json.loads(text))
    except ValueError:
        return text[1:-1]


def _left(lines: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """What the `left` lines state, and the other lines."""
    states = tuple(line.removeprefix("left ") for line in lines if line.startswith("left "))
    return states, tuple(line for line in lines if not line.startswith("left "))


def _frame(title: str, number: int, lines: Sequence[str]) -> StoredFrame:
    rows, scrolled, stray, styles = [], [], [], []
    links: list[Link] = []
    palette: list[tuple[str, str]] = []
    scrolled_links, copied = [], []
    picture, bells = Picture(), 0
    left, lines = _left(lines)
    for line in lines:
        if line.startswith("|"):
            rows.append(line[1:])
        elif line.startswith("^"):
            scrolled.append(line[1:])
        elif areas := _areas(line):
            styles += areas
        elif found := re.fullmatch(f"size {_NUMBER}x{_NUMBER} cursor (?:{_NUMBER},{_NUMBER}|(hidden|masked))", line):
            cursor = found[5] or (int(found[3]), int(found[4]))
            picture = picture._replace(size=(int(found[1]), int(found[2])), cursor=cursor)
        elif found := re.fullmatch(f"bell(?: {_NUMBER} times)?", line):
            bells = int(found[1] or 1)
        elif found := re.fullmatch('title (".*")', line):
            picture = picture._replace(window_title=_unquoted(found[1]))
        elif found := re.fullmatch(f'link (".*"):((?: {_NUMBER},{_SPAN})+)', line):
            target, places = _unquoted(found[1]), re.findall(f"{_NUMBER},{_SPAN}", found[2])
            links += [Link(int(row), int(first), int(last or first), target) for row, first, last in places]
        elif found := re.fullmatch('link (".*"): scrolled', line):
            scrolled_links.append(_unquoted(found[1]))
        elif found := re.fullmatch('(clipboard|selection) (".*")', line):
            copied.append((found[1], _unquoted(found[2])))
        elif re.fullmatch("palette(?: [a-z0-9]+=#[0-9a-f]{6})+", line):
            palette += re.findall("([a-z0-9]+)=(#[0-9a-f]{6})", line)
        elif found := re.fullmatch("cursor ((?:blinking )?(?:block|bar|underline))", line):
            picture = picture._replace(cursor_shape=found[1])
        elif line == "reverse video":
            picture = picture._replace(is_reversed=True)
        else:
            stray.append(line)
    while rows and not rows[-1]:
        rows.pop()
    picture = picture._replace(
        rows=tuple(rows), styles=tuple(styles), links=tuple(sorted(links)), palette=tuple(palette)
    )
    frame = StoredFrame(title, number, picture, tuple(scrolled), bells, tuple(stray))
    return frame._replace(scrolled_links=tuple(scrolled_links), copied=tuple(copied), left=left)


def read_frames(excerpt: Excerpt) -> list[StoredFrame]:
    """The frames in a golden of any format, or in a part of one. No text is refused."""
    *lines, unfinished = decode(excerpt.data).removeprefix("\ufeff").replace("\r\n", "\n").split("\n")
    if unfinished and excerpt.reaches_end:
        lines.append(unfinished)
    has_header = bool(lines) and _ANY_HEADER.fullmatch(lines[0])
    first = 1 if has_header or excerpt.column > 1 else 0
    starts = [index for index in range(first, len(lines)) if index == first or lines[index].startswith(("== ", "-- "))]
    frames: list[StoredFrame] = []
    for start, end in itertools.pairwise([*starts, len(lines)]):
        head, number = lines[start], excerpt.line + start
        if head.startswith("== "):
            frame = _frame(head[3:], number, lines[start + 1 : end])
        elif head.startswith("-- "):
            before = frames[-1] if frames else StoredFrame("", number, lacks_start=excerpt.offset > 0)
            title = head[3:].removesuffix(": no change")
            left, stray = _left(lines[start + 1 : end])
            frame = StoredFrame(
                title, number, before.picture, stray=stray, lacks_start=not before.has_top_row, left=left
            )
        else:
            frame = _frame("", number, lines[start:end])._replace(lacks_start=excerpt.offset > 0)
            if not frame.has_top_row:
                # Its styles cannot be given to rows whose numbers are not known.
                frame = frame._replace(picture=frame.picture._replace(styles=()))
        is_open = end == len(lines) and not head.startswith("-- ") and frame.picture.size is None
        frames.append(frame._replace(lacks_end=is_open and not excerpt.reaches_end))
    return frames


def paired_frames(expected: Excerpt, actual: Excerpt) -> list[Pair]:
    """Frames side by side. They are matched by their titles, so that one too many does not shift the rest."""
    # Late: a passing run pairs nothing.
    from rapidfuzz.distance import Levenshtein

    old, new = read_frames(expected), read_frames(actual)
    pairs: list[Pair] = []
    for code in Levenshtein.opcodes([frame.title for frame in old], [frame.title for frame in new]):
        pairs += itertools.zip_longest(old[code.src_start : code.src_end], new[code.dest_start : code.dest_end])
    return pairs


def pair_at(pairs: Sequence[Pair], line: int) -> int:
    """The index of the pair that holds a line, up to which both goldens are the same."""
    starts = [min(frame.line for frame in pair if frame) for pair in pairs]
    for index, start in enumerate(starts):
        if start >= line:
            return index if start == line else max(0, index - 1)
    return max(0, len(pairs) - 1)


def differing_cells(old: Picture, new: Picture, row: int) -> list[tuple[int, tuple[str, str], tuple[str, str]]]:
    """Each cell of a row that differs in text or style: its column, and the cell on either side."""
    cells = itertools.zip_longest(old.cells(row), new.cells(row), fillvalue=(" ", ""))
    return [(column, one, other) for column, (one, other) in enumerate(cells, 1) if one != other]
