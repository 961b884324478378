"""A screen at one moment."""

from collections.abc import Collection, Sequence
from typing import NamedTuple


class Cell(NamedTuple):
    text: str
    """Empty for the second column of a wide character."""
    style: str = ""
    has_cursor: bool = False


BLANK = Cell(" ")


class Frame(NamedTuple):
    rows: Sequence[Sequence[Cell]]
    size: tuple[int, int]
    """Columns and rows."""
    shows_cursor: bool = True
    """If so, and no cell has it, it is under a mask."""
    wrapped: Collection[int] = ()
    """The indexes of the rows that run on into the next."""
    scrolled: Sequence[str] = ()
    """The rows that have left the top of the main screen since the last frame."""
    title: str = ""
    bells: int = 0

    @property
    def cursor(self) -> tuple[int, int] | None:
        """Its row and column from 1."""
        places = ((y, x) for y, row in enumerate(self.rows, 1) for x, cell in enumerate(row, 1) if cell.has_cursor)
        return next(places, None)


def text_of(cells: Sequence[Cell]) -> str:
    return "".join([cell.text for cell in cells])
