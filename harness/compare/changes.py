"""Says what changed in each line of an output, so that one change is known again in another case."""

import bisect
import hashlib
import itertools
import math
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence

from harness.compare.readings import STYLE, Typed, numbers_in, readings
from harness.model.results import Edit
from harness.model.screens import Pair, Picture, StoredFrame
from harness.model.text import common_ends, decode, encode
from harness.model.wordings import Wording

MAX_READ = 200
"""How many changed lines of one difference get more than their likeliest reading."""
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
    edits: Iterable[Edit], old: Sequence[bytes], new: Sequence[bytes], marks: Sequence[int], typed: Sequence[str]
) -> list[Wording]:
    """The changes among lines. `typed` holds the text of each step, and `marks` the offset in `new` where it was sent.

    A rewording is one change however often it is printed. An added line could be anywhere, so its count matters.
    A new prompt, with its answer, is one change in however many rounds it comes.
    """
    starts = [0, *itertools.accumulate(map(len, new))]
    echoes = _echo_columns(starts, marks)
    found = _Wordings(typed)
    for edit in edits:
        removed, added = old[edit.expected_start : edit.expected_end], new[edit.actual_start : edit.actual_end]
        rows = range(edit.actual_start, edit.actual_end)
        if not removed and any(row in echoes for row in rows):
            # Where the lines around it are alike, an edit may start at any line of the round.
            asked = sorted(_without_numbers(new[row], echoes.get(row, 0)) for row in rows)
            found.add_exact("", decode(b"".join(added)), asked)
            continue
        row = edit.actual_start
        for was, now in _parts(list(map(decode, removed)), list(map(decode, added))):
            sent = min(bisect.bisect_left(marks, starts[row]), len(typed))
            row += len(now)
            echo = decode(new[row - 1][echoes[row - 1] :]) if now and row - 1 in echoes else ""
            found.add("".join(was), "".join(now), echo, typed[sent - 1] if sent else "")
    return found.all()


def screen_wordings(pairs: Sequence[Pair], typed: Sequence[str]) -> list[Wording]:
    """The changes among frames, each once however many frames show it. Empty unless they pair off, and are whole."""
    found = _Wordings(typed)
    for old, new in pairs:
        if not (old and new and old.title == new.title and old.is_whole and new.is_whole):
            return []
        if old.equals(new):
            continue
        before, after = _styled_rows(old), _styled_rows(new)
        for edit in edits_between(before, after):
            removed, added = before[edit.expected_start : edit.expected_end], after[edit.actual_start : edit.actual_end]
            for was, now in _parts(removed, added):
                found.add("".join(was), "".join(now))
        found.count_afresh()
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
        self._found: dict[tuple[str, ...], Wording] = {}
        self._seen: set[tuple[str, str, str]] = set()
        self._counts: Counter[tuple[str, str]] = Counter()

    def add(self, old: str, new: str, echo: str = "", latest: str = "") -> None:
        if not old or not new:
            self._counts[old, new] += 1
            self.add_exact(old, new, (old, new, self._counts[old, new]))
            return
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
        self._keep(old, new, tuple(dict.fromkeys(ways)) if len(self._seen) <= MAX_READ else (next(ways),))

    def add_exact(self, old: str, new: str, change: object) -> None:
        """A change that has one reading."""
        self._keep(old, new, (hashlib.sha256(ascii(change).encode()).hexdigest()[:32],))

    def count_afresh(self) -> None:
        """The lines that are added or removed from here on may be the same ones, seen again."""
        self._counts.clear()

    def all(self) -> list[Wording]:
        return list(self._found.values())

    def _keep(self, old: str, new: str, ways: tuple[str, ...]) -> None:
        if ways not in self._found:
            self._found[ways] = Wording(*_samples(old, new), ways)


def _samples(old: str, new: str) -> tuple[bytes, bytes]:
    """Enough of two lines to show their change. A screen's styles are named only if nothing else differs."""
    style = f"{STYLE}([^{STYLE}]*){STYLE}"
    named = r"<\1>" if re.sub(style, "", old) == re.sub(style, "", new) else ""
    old, new = re.sub(style, named, old), re.sub(style, named, new)
    start = max(0, common_ends(old, new)[0] - MAX_LENGTH // 2)
    return encode(old[start : start + MAX_LENGTH]), encode(new[start : start + MAX_LENGTH])


def _parts(removed: list[str], added: list[str]) -> list[tuple[list[str], list[str]]]:
    """An edit as the most parts of equal size, such as each line with the two that it was split into."""
    if not removed or not added:
        return [(removed, added)]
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


def _without_numbers(line: bytes, end: int) -> bytes:
    return re.sub(rb"\d+", b"0", line[:end]) + line[end:]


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
