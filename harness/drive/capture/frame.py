"""A screen at one moment, and the one place where it becomes the text of a golden."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

_SEEN_ON_A_BLANK = ("inverse", "underline", "strikethrough", "overline")


class Cell(NamedTuple):
    text: str
    """Empty for the second column of a wide character."""
    style: str


class Frame(NamedTuple):
    rows: Sequence[Sequence[Cell]]
    size: tuple[int, int]
    cursor: tuple[int, int] | None
    """Its row and column from 1, or None while it is hidden."""


def _seen_styles(cells: Sequence[Cell]) -> list[str]:
    """The styles of a row, with no trace of how its blanks were drawn, so that equal pictures give equal frames."""

    def on_a_blank(style: str) -> str:
        shows = any(word in style for word in _SEEN_ON_A_BLANK)
        return style if shows else "".join(word for word in style.split() if word.startswith("bg="))

    styles = [on_a_blank(cell.style) if cell.text == " " else cell.style for cell in cells]
    # Blanks between words of one style take that style, which keeps a phrase in one run.
    for left, right in itertools.pairwise(x for x, cell in enumerate(cells) if cell.text != " "):
        if styles[left] == styles[right] and set(styles[left + 1 : right]) == {on_a_blank(styles[left])}:
            styles[left:right] = [styles[left]] * (right - left)
    return styles


def as_text(frame: Frame, title: str) -> bytes:
    cursor = "hidden" if frame.cursor is None else "{},{}".format(*frame.cursor)
    texts, styles = [], []
    for number, cells in enumerate(frame.rows, 1):
        texts.append("|" + "".join(cell.text for cell in cells).rstrip(" "))
        column = 1
        for style, run in itertools.groupby(_seen_styles(cells)):
            width = len(list(run))
            if style:
                styles.append(f"style {number},{column}-{column + width - 1} {style}")
            column += width
    return "\n".join([f"== {title}", *texts, *styles, "size {}x{} cursor {}".format(*frame.size, cursor), ""]).encode()
