"""Says how two frames differ, in the terms of the screen: rows, columns, styles and the cursor."""

import itertools
from collections.abc import Iterator, Sequence

from harness.model.results import Excerpt, FrameDifference
from harness.model.screens import MAX_SIDE, Picture, StoredFrame, differing_cells, pair_at, paired_frames
from harness.model.text import character_name, counted, quoted, visible

MAX_STYLES = MAX_LINKS = MAX_COLOURS = 4
MAX_QUOTED = 60


def frame_difference(expected: Excerpt, actual: Excerpt, line: int) -> FrameDifference | None:
    """`line` holds the first differing byte. None if the frames there read alike, as after a change of line endings."""
    pairs = paired_frames(expected, actual)
    if not any(old and old.title for old, _ in pairs):
        return None
    old, new = pairs[pair_at(pairs, line)]
    if old and new:
        return _between(old, new)
    if old:
        return FrameDifference(old.title, old.line, changes=("a frame too few: this one is expected, and is absent",))
    return new and FrameDifference(new.title, new.line, changes=("a frame too many: this one is not expected",))


def _between(old: StoredFrame, new: StoredFrame) -> FrameDifference | None:
    rows = range(1, min(max(old.picture.last_row, new.picture.last_row), MAX_SIDE) + 1)
    first: tuple[int, int] | None = None
    texts: dict[int, list[int]] = {}
    styles: dict[tuple[str, str], list[tuple[int, int]]] = {}
    for row in rows:
        for column, (old_text, old_style), (text, style) in differing_cells(old.picture, new.picture, row):
            first = first or (row, column)
            if text != old_text:
                texts.setdefault(row, []).append(column)
            # Text that comes or goes takes its style with it, which is not a second change.
            if style != old_style and (text == " ") == (old_text == " "):
                styles.setdefault((old_style, style), []).append((row, column))
    parts = [_text(old.picture, new.picture, texts), _styles(styles)]
    # The sentence on the first differing cell comes first.
    parts = parts if first and first[1] in texts.get(first[0], ()) else parts[::-1]
    changes = (*parts[0], *parts[1], *_others(old, new), *_unseen(old, new))
    first_row, first_column = first or (None, None)
    return FrameDifference(new.title, new.line, first_row, first_column, changes) if changes else None


def _text(old: Picture, new: Picture, columns: dict[int, list[int]]) -> Iterator[str]:
    """`columns` holds those that differ in each row."""
    if not columns:
        return
    row = min(columns)
    column, last = columns[row][0], columns[row][-1]
    # To the end of the word, which reads better than its first letters.
    while any("".join(text for text, _ in one.cells(row)[last : last + 1]).isalnum() for one in (old, new)):
        last += 1
    was, now = ("".join(text for text, _ in one.cells(row)[column - 1 : last]).rstrip(" ") for one in (old, new))
    sentence = f"the text at row {row}, column {column} is {_shown(now)}, expected {_shown(was)}"
    if was and now and was[0] != now[0] and not (was[0] + now[0]).isascii():
        sentence += f" ({character_name(now[0])}, expected {character_name(was[0])})"
    yield sentence + (f"; the text differs in {counted(len(columns) - 1, 'more row')}" if len(columns) > 1 else "")


def _shown(text: str) -> str:
    return quoted(text, 30) if text else "blank"


def _styles(changes: dict[tuple[str, str], list[tuple[int, int]]]) -> Iterator[str]:
    for (was, now), cells in itertools.islice(changes.items(), MAX_STYLES):
        row, column = cells[0]
        run = sum(cell == (row, column + index) for index, cell in enumerate(cells))
        place = f"row {row}, " + (f"columns {column}-{column + run - 1}" if run > 1 else f"column {column}")
        more = f" and in {counted(len(cells) - run, 'more cell')}" if len(cells) > run else ""
        yield f"the style at {place}{more} is {visible(now[:200]) or 'plain'}, expected {visible(was[:200]) or 'plain'}"
    if len(changes) > MAX_STYLES:
        yield f"and {counted(len(changes) - MAX_STYLES, 'more change')} of style"


def _cursor(picture: Picture) -> str:
    if isinstance(picture.cursor, tuple):
        return "at row {}, column {}".format(*picture.cursor)
    return picture.cursor or "not stated"


def _size(picture: Picture) -> str:
    return "{}x{}".format(*picture.size) if picture.size else "not stated"


def _contrast(was: str | None, now: str | None) -> str:
    """Two texts, from near where they part. None is a text that is not there."""
    same = sum(1 for _ in itertools.takewhile(lambda pair: pair[0] == pair[1], zip(was or "", now or "", strict=False)))
    start = same - MAX_QUOTED // 2 if same >= MAX_QUOTED else 0
    before = "..." if start else ""
    old, new = (None if one is None else quoted(before + one[start:], MAX_QUOTED + 3) for one in (was, now))
    return f"{new or 'absent'}, expected {old or 'none'}"


def _first_unequal(old: Sequence[str], new: Sequence[str]) -> tuple[int, str]:
    pairs = enumerate(itertools.zip_longest(old, new), 1)
    return next((number, _contrast(was, now)) for number, (was, now) in pairs if was != now)


def _limited(sentences: list[str], limit: int, subject: str) -> Iterator[str]:
    yield from sentences[:limit]
    if len(sentences) > limit:
        yield f"and {counted(len(sentences) - limit, 'more change')} of {subject}"


def _links(old: Picture, new: Picture) -> list[str]:
    was, now = ({link.place: link.target for link in one.links} for one in (old, new))
    places = dict.fromkeys(link.place for link in sorted(old.links + new.links))
    return [
        f"the link at {place} is {_contrast(was.get(place), now.get(place))}"
        for place in places
        if was.get(place) != now.get(place)
    ]


def _palette(old: Picture, new: Picture) -> list[str]:
    was, now = dict(old.palette), dict(new.palette)
    return [
        f"the palette's colour {name} is {now.get(name, 'the default')}, expected {was.get(name, 'the default')}"
        for name in was | now
        if was.get(name) != now.get(name)
    ]


def _copies(old: StoredFrame, new: StoredFrame) -> Iterator[str]:
    for place in ("clipboard", "selection"):
        was, now = ([text for where, text in one.copied if where == place] for one in (old, new))
        if was != now:
            number, contrast = _first_unequal(was, now)
            which = "the write" if max(len(was), len(now)) == 1 else f"write {number:,}"
            yield f"{which} to the {place} is {contrast}"


def _unseen(old: StoredFrame, new: StoredFrame) -> Iterator[str]:
    """What differs that the cells do not show."""
    was, now = old.picture, new.picture
    yield from _limited(_links(was, now), MAX_LINKS, "links")
    if old.scrolled_links != new.scrolled_links:
        yield "link {:,} of those that scrolled off is {}".format(
            *_first_unequal(old.scrolled_links, new.scrolled_links)
        )
    yield from _copies(old, new)
    if was.cursor_shape != now.cursor_shape:
        yield f"the cursor's shape is {now.cursor_shape or 'block'}, expected {was.cursor_shape or 'block'}"
    if was.is_reversed != now.is_reversed:
        yield "reverse video is on, expected off" if now.is_reversed else "reverse video is off, expected on"
    yield from _limited(_palette(was, now), MAX_COLOURS, "the palette")
    if added := [visible(state) for state in new.left if state not in old.left]:
        yield f"the program left the terminal with {', '.join(added)}"
    if gone := [visible(state) for state in old.left if state not in new.left]:
        yield f"the program no longer leaves the terminal with {', '.join(gone)}"


def _others(old: StoredFrame, new: StoredFrame) -> Iterator[str]:
    was, now = old.picture, new.picture
    if old.title != new.title:
        yield f"the frame's name is {_contrast(old.title, new.title)}"
    if was.size != now.size:
        yield f"the size is {_size(now)}, expected {_size(was)}"
    if was.cursor != now.cursor:
        yield f"the cursor is {_cursor(now)}, expected {_cursor(was)}"
    if old.scrolled != new.scrolled:
        yield "line {:,} of those that scrolled off is {}".format(*_first_unequal(old.scrolled, new.scrolled))
    if len(old.scrolled) != len(new.scrolled):
        yield f"{counted(len(new.scrolled), 'line')} scrolled off, expected {len(old.scrolled):,}"
    if was.window_title != now.window_title:
        yield f"the window's title is {_contrast(was.window_title or None, now.window_title or None)}"
    if old.bells != new.bells:
        yield f"the bell rang {counted(new.bells, 'time')}, expected {old.bells:,}"
    if old.stray != new.stray:
        yield f"a line that is no part of a screen is {_first_unequal(old.stray, new.stray)[1]}"
