"""Takes out of a frame what is not to be judged."""

import itertools
import re
from collections.abc import Callable, Sequence

from harness.drive.capture.frame import BLANK, Cell, Frame, Look, text_of
from harness.model.screens import Mask

MARKER = "▒"


def replaced(cells: Sequence[Cell], pattern: str, by: Callable[[Sequence[Cell]], list[Cell]]) -> list[Cell]:
    """With other cells in the place of each match. The rest move up, with their styles and the cursor."""
    result = list(cells)
    matches = [found for found in re.finditer(pattern, text_of(cells).rstrip(" ")) if found[0]]
    # The cell of each character. One cell may hold several, and the second column of a wide one holds none.
    owners = [index for index, cell in enumerate(cells) for _ in cell.text] + [len(cells)] if matches else []
    for found in reversed(matches):
        start = owners[found.start()]
        end = next(index for index in owners[found.end() :] if index > owners[found.end() - 1])
        new = by(result[start:end])
        new[0] = new[0]._replace(has_cursor=any(cell.has_cursor for cell in result[start:end]))
        result[start:end] = new
    return result


def fitted(cells: list[Cell], width: int) -> list[Cell]:
    """As wide as the screen again, so that a coloured row does not tell how much was taken out of it."""
    while len(cells) > width and cells[-1].text == " " and not cells[-1].has_cursor:
        cells.pop()
    filler = Cell(" ", cells[-1].style) if cells and cells[-1].text == " " else BLANK
    return cells + [filler] * (width - len(cells))


def _covered(cells: Sequence[Cell], columns: tuple[int, int] | None) -> list[Cell]:
    """A wide character that is half under a mask goes whole, and leaves a blank outside it."""
    first, last = columns or (1, len(cells))
    result = [Cell(MARKER) if first <= column <= last else cell for column, cell in enumerate(cells, 1)]
    if 1 < first <= len(cells) and not cells[first - 1].text:
        result[first - 2] = BLANK
    if last < len(cells) and not cells[last].text:
        result[last] = BLANK
    return result


def _without_columns(frame: Frame, columns: tuple[int, int]) -> Frame:
    """The frame with those columns of its scrolled rows covered. A row with no cells of its own is ASCII."""
    cells = {index: _covered(row, columns) for index, row in frame.scrolled_cells.items()}
    rows = (
        cells.get(index) or _covered(fitted(list(map(Cell, text)), frame.size[0]), columns)
        for index, text in enumerate(frame.scrolled)
    )
    return frame._replace(scrolled=[text_of(row).rstrip(" ") for row in rows], scrolled_cells=cells)


def _without_matches(frame: Frame, pattern: str) -> Frame:
    """The frame with a marker for each match in its rows, its title, its links and its writes to the clipboard."""

    def hidden(text: str) -> str:
        return re.sub(pattern, lambda found: found[0] and MARKER, text)

    def in_a_row(cells: Sequence[Cell]) -> list[Cell]:
        cells = replaced(cells, pattern, lambda _: [Cell(MARKER)])
        return fitted([cell._replace(link=hidden(cell.link)) if cell.link else cell for cell in cells], frame.size[0])

    return frame._replace(
        rows=list(map(in_a_row, frame.rows)),
        scrolled=list(map(hidden, frame.scrolled)),
        scrolled_cells={index: in_a_row(cells) for index, cells in frame.scrolled_cells.items()},
        title=hidden(frame.title),
        clipboard=[(place, hidden(text)) for place, text in frame.clipboard],
    )


def masked(frame: Frame, masks: Sequence[Mask], styles: bool) -> Frame:
    """Masks by place come first, since a mask by text moves cells."""
    if styles and not masks:
        return frame
    rows = [list(cells) for cells in frame.rows]
    for mask, index in itertools.product([mask for mask in masks if mask.text is None], range(len(rows))):
        if mask.rows is None or mask.rows[0] <= index + 1 <= mask.rows[1]:
            rows[index] = _covered(rows[index], mask.columns)
    frame = frame._replace(rows=rows)
    for columns in (mask.columns for mask in masks if mask.columns and mask.rows is None):
        frame = _without_columns(frame, columns)
    for pattern in filter(None, (mask.text for mask in masks)):
        frame = _without_matches(frame, pattern)
    if styles:
        return frame
    rows = [[cell._replace(style="") if cell.style else cell for cell in cells] for cells in frame.rows]
    return frame._replace(rows=rows, look=Look())
