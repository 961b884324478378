"""Says what changed in each line of an output, so that one change is known again in another case."""

import bisect
import hashlib
import itertools
import math
import re
from collections.abc import Hashable, Iterable, Iterator, Sequence

from harness.compare.places import DOWN, UP, Line, Places
from harness.compare.readings import STYLE, Typed, numbers_in, readings, without_escapes
from harness.model.results import Edit
from harness.model.screens import Pair, Picture, StoredFrame
from harness.model.text import common_ends, decode, encode
from harness.model.wordings import Wording

MAX_READ = 200
"""How many changed lines of one difference get more than their likeliest reading, or a place but their row."""
MAX_LENGTH = 1000
"""A longer line is known only by the stretch that differs, and the text beside that."""
MAX_MOVED = 4
"""Among how many changed lines in a row a number may have moved."""
_MARGIN = 40


def edits_between(old: Sequence[Hashable], new: Sequence[Hashable], same: int = 0) -> tuple[Edit, ...]:
    """The first `same` items are known to match, so the first edit holds the first difference."""
    # Late: a passing run compares nothing.
    from rapidfuzz.distance import Levenshtein

    # rapidfuzz compares hashes; numbering the items makes it exact.
    numbers: dict[Hashable, int] = {}
    coded = [[numbers.setdefault(item, len(numbers)) for item in items[same:]] for items in (old, new)]
    edits = []
    for equal, group in itertools.groupby(Levenshtein.opcodes(*coded), lambda code: code.tag == "equal"):
        if not equal:
            codes = list(group)
            bounds = codes[0].src_start, codes[-1].src_end, codes[0].dest_start, codes[-1].dest_end
            edits.append(Edit(*(same + bound for bound in bounds)))
    return tuple(edits)


def stream_wordings(
    edits: Sequence[Edit], old: Sequence[bytes], new: Sequence[bytes], marks: Sequence[int], typed: Sequence[str]
) -> list[Wording]:
    """The changes among lines. `typed` holds the text of each step, and `marks` the offset in `new` where it was sent.

    A rewording is one change however often it is printed, and so is a new prompt with its answer.
    """
    starts = [0, *itertools.accumulate(map(len, new))]
    echoes = _echo_columns(starts, marks)
    before, after = list(map(decode, old)), list(map(decode, new))
    lines = list(map(Line, after))
    for row, column in echoes.items():
        lines[row] = Line(decode(new[row][:column]), decode(new[row][column:]))
    places = Places(lines, _changed_rows(edits, before, after), () if marks else typed)
    found = _Wordings(typed)
    for edit in edits:
        rows = range(edit.actual_start, edit.actual_end)
        removed, added = before[edit.expected_start : edit.expected_end], after[rows.start : rows.stop]
        if not removed and any(row in echoes for row in rows):
            # Where the lines around it are alike, an edit may start at any line of the round.
            asked = sorted((re.sub(r"\d+", "0", lines[row].text), lines[row].answer or "") for row in rows)
            found.add_exact("", "".join(added), asked)
        elif not removed or not added:
            found.add_placed("".join(removed), "".join(added), places, rows)
        else:
            row = rows.start
            for was, now in _parts(removed, added):
                sent = min(bisect.bisect_left(marks, starts[row]), len(typed))
                row += len(now)
                latest = typed[sent - 1] if sent else ""
                found.add("".join(was), "".join(now), places, rows, lines[row - 1].answer or "", latest)
    return found.all()


def screen_wordings(pairs: Sequence[Pair], typed: Sequence[str]) -> list[Wording]:
    """The changes among frames, each once however many frames show it. Empty unless they pair off, and are whole."""
    found = _Wordings(typed)
    prompts: set[str] = set()
    for old, new in pairs:
        if not (old and new and old.title == new.title and old.is_whole and new.is_whole):
            return []
        prompts.add(_prompt(new.picture))
        if old.equals(new):
            continue
        before, after = _styled_rows(old), _styled_rows(new)
        edits = edits_between(before, after)
        places = Places([_screen_line(row, prompts) for row in after], _changed_rows(edits, before, after))
        for edit in edits:
            rows = range(edit.actual_start, edit.actual_end)
            removed, added = before[edit.expected_start : edit.expected_end], after[rows.start : rows.stop]
            if not removed or not added:
                found.add_placed("".join(removed), "".join(added), places, rows)
                continue
            for was, now in _parts(removed, added):
                found.add("".join(was), "".join(now), places, rows)
        remarks = _remarks(old), _remarks(new)
        if not _cursor_stays(old.picture, new.picture):
            remarks[0].append(f"cursor {old.picture.cursor}")
            remarks[1].append(f"cursor {new.picture.cursor}")
        if remarks[0] != remarks[1]:
            gone, come = ([one for one in side if one not in other] for side, other in (remarks, remarks[::-1]))
            found.add_exact("; ".join(gone), "; ".join(come), (gone, come))
    return found.all()


class _Wordings:
    """Collects the distinct changes of one difference, in their order."""

    def __init__(self, typed: Iterable[str]) -> None:
        self._typed = frozenset(text.strip().lower() for text in typed)
        self._found: dict[tuple[tuple[str, ...], str], Wording] = {}
        self._seen: set[tuple[str, str, str]] = set()

    def add(self, old: str, new: str, places: Places, rows: range, echo: str = "", latest: str = "") -> None:
        """A rewording, within the edit that has these rows."""
        if (old, new, latest) in self._seen:
            return
        self._seen.add((old, new, latest))
        was, now = old, new
        if echo and old.endswith(echo):
            was, now = old.removesuffix(echo) + "\n", new.removesuffix(echo) + "\n"
        if max(len(was), len(now)) > MAX_LENGTH:
            start, end = (max(0, length - _MARGIN) for length in common_ends(was, now))
            was, now = was[start : len(was) - end], now[start : len(now) - end]
        if max(len(was), len(now)) > MAX_LENGTH:
            self.add_exact(old, new, (was, now))
            return
        ways = readings(was, now, Typed(self._typed, latest.strip()))
        if len(self._seen) > MAX_READ:
            self._keep(Wording(*_samples(old, new), (next(ways),)))
        else:
            self._keep(Wording(*_samples(old, new), tuple(dict.fromkeys(ways)), places.surroundings(rows, was, now)))

    def add_placed(self, old: str, new: str, places: Places, rows: range) -> None:
        """Lines that have come or gone. In another place, the same lines are another change."""
        if len(self._found) >= MAX_READ:
            self.add_exact(old, new, (old, new, rows.start))
            return
        change = _digest((old, new))
        ways = tuple(f"{change} {place}" for place in places.readings(rows, UP))
        below = f"{change} {places.readings(rows, DOWN)[0]}"
        if (ways, below) not in self._found:
            around, above = places.surroundings_of_line_above(rows), encode(places.line_above(rows))
            self._keep(Wording(*_samples(old, new), ways, around, above, below))

    def add_exact(self, old: str, new: str, change: object) -> None:
        """A change that has one reading."""
        self._keep(Wording(*_samples(old, new), (_digest(change),)))

    def all(self) -> list[Wording]:
        return list(self._found.values())

    def _keep(self, wording: Wording) -> None:
        self._found.setdefault((wording.readings, wording.below), wording)


def _digest(change: object) -> str:
    """In digits, since a reading's tokens with letters count as words."""
    return str(int.from_bytes(hashlib.sha256(ascii(change).encode()).digest()[:12]))


def _changed_rows(edits: Iterable[Edit], old: Sequence[str], new: Sequence[str]) -> dict[tuple[int, int], str]:
    """A digest of each edit, by the start and end of its rows in `new`."""
    return {(start, end): _digest((old[old_start:old_end], new[start:end])) for old_start, old_end, start, end in edits}


def _samples(old: str, new: str) -> tuple[bytes, bytes]:
    """Enough of two lines to show their change. A screen's styles are named only if nothing else differs."""
    style = f"{STYLE}([^{STYLE}]*){STYLE}"
    named = r"<\1>" if re.sub(style, "", old) == re.sub(style, "", new) else ""
    old, new = re.sub(style, named, old), re.sub(style, named, new)
    start = max(0, common_ends(old, new)[0] - MAX_LENGTH // 2)
    return encode(old[start : start + MAX_LENGTH]), encode(new[start : start + MAX_LENGTH])


def _parts(removed: list[str], added: list[str]) -> list[tuple[list[str], list[str]]]:
    """An edit as the most parts of equal size, such as each line with the two that it was split into."""
    count = math.gcd(len(removed), len(added))
    parts = list(zip(_divided(removed, count), _divided(added, count), strict=True))
    may_be_one = 1 < count <= MAX_MOVED and _has_same_numbers(removed, added)
    if may_be_one and not all(_has_same_numbers(*part) for part in parts):
        # A number has moved to another line, so the lines belong together.
        return [(removed, added)]
    return parts


def _divided(lines: list[str], count: int) -> Iterator[list[str]]:
    size = len(lines) // count
    return (lines[start : start + size] for start in range(0, len(lines), size))


def _has_same_numbers(old: list[str], new: list[str]) -> bool:
    return numbers_in("".join(old)) == numbers_in("".join(new))


def _echo_columns(starts: Sequence[int], marks: Iterable[int]) -> dict[int, int]:
    """For each line in which a step was sent, by its index, where the first was."""
    columns: dict[int, int] = {}
    for mark in marks:
        if 0 <= mark < starts[-1]:
            row = bisect.bisect_right(starts, mark) - 1
            columns.setdefault(row, mark - starts[row])
    return columns


def _prompt(picture: Picture) -> str:
    """The text to the left of the cursor."""
    if not isinstance(picture.cursor, tuple):
        return ""
    row, column = picture.cursor
    return "".join(text for text, _ in picture.cells(max(1, row))[: column - 1]).rstrip()


def _screen_line(row: str, prompts: set[str]) -> Line:
    """A screen does not say what was typed, but a row that starts with an earlier prompt holds its answer."""
    text = without_escapes(row)
    prompt = min((one for one in prompts if one and text.startswith(one)), key=len, default=None)
    return Line(text) if prompt is None else Line(prompt, text.removeprefix(prompt))


def _styled_rows(frame: StoredFrame) -> list[str]:
    """The lines that scrolled off and the rows. Styles stand within the text, so that they move with it."""
    picture, rows = frame.picture, list(frame.scrolled)
    for row in range(1, picture.last_row + 1):
        text, current = "", ""
        for character, style in picture.cells(row):
            if style != current:
                text += f"{STYLE}{style or 'plain'}{STYLE}"
                current = style
            text += character
        rows.append(f"{text}{STYLE}plain{STYLE}" if current else text)
    return [row + "\n" for row in rows]


def _remarks(frame: StoredFrame) -> list[str]:
    """All that a frame holds besides its cells and its cursor's place."""
    picture = frame.picture
    facts = [f"size {picture.size}", f"title {picture.window_title!r}", f"bells {frame.bells}"]
    facts += [f"copied {text!r}" for _, text in frame.copied]
    facts += [f"link {target!r}" for target in (*frame.scrolled_links, *(link.target for link in picture.links))]
    return [*facts, *frame.remarks, *frame.stray]


def _cursor_stays(old: Picture, new: Picture) -> bool:
    """Whether the cursor is where it was, or has moved only with the end of the text."""
    if old.cursor == new.cursor:
        return True
    if not (isinstance(old.cursor, tuple) and isinstance(new.cursor, tuple)):
        return False
    (old_row, old_column), (new_row, new_column) = old.cursor, new.cursor
    if new_row - old_row not in (0, new.last_row - old.last_row):
        return False
    return new_column - old_column == len(new.cells(new_row)) - len(old.cells(old_row)) or (
        new_column == old_column and new_row != old_row
    )
