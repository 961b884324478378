"""A screen at one moment."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple


class Cell(NamedTuple):
    text: str
    """Empty for the second column of a wide character."""
    style: str = ""
    has_cursor: bool = False
    link: str = ""
    """The target, if the cell is part of a link."""


BLANK = Cell(" ")


class Look(NamedTuple):
    """How the terminal as a whole draws, where that is not as it was at the start."""

    cursor_shape: str = ""
    is_reversed: bool = False
    palette: tuple[str, ...] = ()
    """Each changed colour, such as `bg=#000080` or `1=#ff0000`."""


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
    scrolled_cells: Mapping[int, Sequence[Cell]] = {}
    """By index, the cells of the scrolled rows whose text does not tell their links, or the columns that masks need."""
    clipboard: Sequence[tuple[str, str]] = ()
    """Each write since the last frame: `clipboard` or `selection`, and the text."""
    look: Look = Look()

    @property
    def cursor(self) -> tuple[int, int] | None:
        """Its row and column from 1."""
        places = ((y, x) for y, row in enumerate(self.rows, 1) for x, cell in enumerate(row, 1) if cell.has_cursor)
        return next(places, None)


def text_of(cells: Sequence[Cell]) -> str:
    return "".join([cell.text for cell in cells])
