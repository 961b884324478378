"""Knows a new page of a wizard as one change, whatever earlier answers each case shows around it."""

from collections.abc import Sequence

from harness.model.screens import StoredFrame

Row = tuple[tuple[str, str], ...]
"""The text and the style of each cell."""


def added_rows(old: Sequence[StoredFrame], new: Sequence[StoredFrame]) -> list[Row] | None:
    """The rows that came with new frames. None unless frames were added, and the old ones lost nothing."""
    if len(new) <= len(old) or not all(frame.is_whole for frame in (*old, *new)):
        return None
    added: set[Row] = set()
    kept = 0
    for frame in new:
        if kept < len(old) and (gained := _gained(old[kept], frame)) is not None:
            added.update(gained)
            kept += 1
        elif kept == len(old) or _rest(frame) != _rest(old[kept]):
            return None
        else:
            around = {row for neighbour in old[max(0, kept - 1) : kept + 1] for row in _rows(neighbour)}
            added.update(set(_rows(frame)) - around)
    return sorted(added) if added and kept == len(old) else None


def _rows(frame: StoredFrame) -> list[Row]:
    return [tuple(frame.picture.cells(row)) for row in range(1, frame.picture.last_row + 1)]


def _rest(frame: StoredFrame) -> StoredFrame:
    """The frame without its rows, its cursor, and what names it."""
    return frame._replace(title="", line=0, left=(), picture=frame.picture._replace(rows=(), styles=(), cursor=None))


def _cursor_column(frame: StoredFrame) -> object:
    cursor = frame.picture.cursor
    return cursor[1] if isinstance(cursor, tuple) else cursor


def _gained(old: StoredFrame, new: StoredFrame) -> list[Row] | None:
    """The rows that the frame has gained, or None if it has changed in another way."""
    if (_rest(old), old.left, _cursor_column(old)) != (_rest(new), new.left, _cursor_column(new)):
        return None
    wanted, gained = _rows(old)[::-1], []
    for row in _rows(new):
        if wanted and row == wanted[-1]:
            wanted.pop()
        else:
            gained.append(row)
    return None if wanted else gained
