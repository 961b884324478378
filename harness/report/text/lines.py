"""Styled lines of text, and the showing of one line of a program's output within a width."""

import shlex
from typing import Literal, NamedTuple

from harness.model.text import visible, visible_character

Style = Literal["", "dim", "bold", "good", "bad", "warn", "removed", "added", "removed-part", "added-part"]
Line = list[tuple[Style, str]]

WIDTH = 110
"""The most characters of one line of output that are shown."""
LEAD = 60
"""How many of them may stand before the first difference."""
FAR_WIDTH = 30
"""How many are shown up to the end of a change that lies further along."""


def plain(lines: list[Line]) -> str:
    return "\n".join("".join(text for _, text in line) for line in lines)


def columns(text: str) -> int:
    """How many columns a terminal gives to visible text."""
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return max(0, int(wcswidth(text)))


def as_argument(case_id: str) -> str:
    """An id in a form that is taken neither for a flag nor, at the start of a line, for a workflow command."""
    return f"./{case_id}" if case_id.lstrip().startswith(("-", "::")) else case_id


def command(*words: str) -> str:
    return visible(shlex.join(["harness", *words]))


class VisibleLine(NamedTuple):
    """A line made visible, in three parts: what matches, what differs, and what matches again."""

    before: str
    changed: str = ""
    after: str = ""

    def __str__(self) -> str:
        return "".join(self)


def visible_line(line: str, ends: tuple[int, int] | None = None) -> VisibleLine:
    """`line` keeps its LF. With `ends`, from `common_ends`, it is a changed line, and its trailing spaces show too."""
    body = line.removesuffix("\n")
    if ends is None:
        return VisibleLine(visible(body[:WIDTH]) + _dots(len(body) > WIDTH))
    first = _first_shown(ends)
    spaces_from = len(body.rstrip(" "))
    cells = [
        "·" if i >= spaces_from else visible_character(body[i]) for i in range(first, min(len(body), first + WIDTH))
    ]
    for index in range(len(cells)):
        # What `visible` defuses must be defused here too, though it may straddle two parts.
        if cells[index] == "[" and not visible("".join(cells[max(0, index - 10) : index + 1])).endswith("["):
            cells[index] = r"\x5b"
    start, end = ends[0] - first, len(line) - ends[1] - first
    return VisibleLine(
        _dots(first > 0) + "".join(cells[:start]),
        "".join(cells[start:end]),
        "".join(cells[end:]) + _dots(len(body) > first + WIDTH),
    )


def _dots(is_cut: bool) -> str:
    return "..." if is_cut else ""


def _first_shown(ends: tuple[int, int]) -> int:
    return 0 if ends[0] <= WIDTH - 20 else ends[0] - LEAD


def far_change(line: str, ends: tuple[int, int]) -> tuple[int, VisibleLine] | None:
    """If a line still differs beyond what `visible_line` shows: where it last does, and the text around that."""
    end = min(len(line) - ends[1], len(line.removesuffix("\n")))
    if end <= _first_shown(ends) + WIDTH:
        return None
    rest = line[end - FAR_WIDTH :]
    _, changed, after = visible_line(rest, (0, len(rest) - FAR_WIDTH))
    return end, VisibleLine("...", changed, after)
