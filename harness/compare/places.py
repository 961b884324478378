"""Describes where a change stands in an output, in terms that hold for the same place in another session."""

import functools
import itertools
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from harness.compare.readings import shapes, without_escapes
from harness.model.surroundings import Surroundings, words_in
from harness.model.text import encode, visible

MAX_WORDS = 12
MAX_MENTIONS = 3
MAX_DISTANCE = 4
"""How far from a change its neighbour is looked for, past empty lines and rules."""
MAX_LENGTH = 200
"""How much of a line beside a change is read."""
UP, DOWN = -1, 1

_EVERY, _LAST = "*", "-1"


class Line(NamedTuple):
    """A line of output: what the program printed, and what was then typed if it is a prompt."""

    text: str
    answer: str | None = None


class Places:
    """An output or a screen. `changes` has a digest of each edit, by the start and end of its rows."""

    def __init__(
        self, lines: Sequence[Line], changes: Mapping[tuple[int, int], str], unechoed: Iterable[str] = ()
    ) -> None:
        self._lines = lines
        self._changes = changes
        self._unechoed = unechoed
        self._beside: dict[int, dict[tuple[str, int], set[int]]] = {}
        self._alike: dict[int, dict[str | int, list[int]]] = {}

    def surroundings(self, rows: range, old: str, new: str) -> Surroundings:
        """Those of a line in these rows that has been reworded."""
        kept = words_in(without_escapes(new))
        return self._surroundings(rows, [word for word in words_in(without_escapes(old)) if word in kept])

    def line_above(self, rows: range) -> str:
        return self._whole(self._neighbour(rows, UP))

    def surroundings_of_line_above(self, rows: range) -> Surroundings:
        """As though it had changed with the rows."""
        text = self.line_above(rows)
        return self._surroundings(range(self._neighbour(rows, UP), rows.stop), words_in(text), text)

    def readings(self, rows: range, side: int) -> list[str]:
        """The ways to say where lines have come or gone, by the line above or below them. The likeliest is first."""
        row = self._neighbour(rows, side)
        text, answer = self._line(row)
        # An answer that is typed later cannot have caused the change.
        forms = shapes(text, answer if side == UP else None)
        return [f"{turn} {self._distance(rows, side)} {form}" for turn in self._turns(rows, side) for form in forms]

    def _turns(self, rows: range, side: int) -> list[str]:
        """Beside which of the lines like its neighbour the change stands: every one, the third, the last."""
        if side not in self._alike:
            self._index(side)
        row = self._neighbour(rows, side)
        alike = self._alike[side][self._kind(row, side)]
        change = self._changes[rows.start, rows.stop]
        is_everywhere = self._beside[side][change, self._distance(rows, side)].issuperset(alike)
        turns = [_EVERY] if is_everywhere else []
        if len(alike) == 1 or not is_everywhere:
            turns.append(str(alike.index(row) + 1))
            if row == alike[-1]:
                turns.append(_LAST)
        return turns

    def _index(self, side: int) -> None:
        self._alike[side], self._beside[side] = defaultdict(list), defaultdict(set)
        for row in range(-1, len(self._lines) + 1):
            self._alike[side][self._kind(row, side)].append(row)
        for (start, end), change in self._changes.items():
            rows = range(start, end)
            self._beside[side][change, self._distance(rows, side)].add(self._neighbour(rows, side))

    def _kind(self, row: int, side: int) -> str | int:
        """Equal for lines that are alike."""
        if not 0 <= row < len(self._lines):
            return row
        return _without_numbers(self._whole(row) if side == UP else self._line(row).text)

    def _neighbour(self, rows: range, side: int) -> int:
        """The nearest row that is a prompt or has a letter or digit. It may lie just outside the output."""
        first = rows.start - 1 if side == UP else rows.stop
        for row in range(first, first + side * MAX_DISTANCE, side):
            if not 0 <= row < len(self._lines):
                break
            if self._lines[row].answer is not None or re.search(r"\w", self._whole(row)):
                break
        return row

    def _distance(self, rows: range, side: int) -> int:
        return self._neighbour(rows, side) - (rows.start if side == UP else rows.stop)

    def _line(self, row: int) -> Line:
        if not 0 <= row < len(self._lines):
            return Line("")
        text, answer = self._lines[row]
        return Line(without_escapes(text)[:MAX_LENGTH].strip(), answer and answer[:MAX_LENGTH].strip())

    def _whole(self, row: int) -> str:
        text, answer = self._line(row)
        return f"{text} {answer}" if answer else text

    @functools.cached_property
    def _holders(self) -> dict[str, list[str]]:
        """For each word, the first few unchanged lines and unechoed steps that have it."""
        changed = {row for start, end in self._changes for row in range(start, end)}
        lines = (self._whole(row) for row in range(len(self._lines)) if row not in changed)
        holders: dict[str, list[str]] = defaultdict(list)
        for line in dict.fromkeys(itertools.chain(lines, (text[:MAX_LENGTH] for text in self._unechoed))):
            for word in words_in(line):
                if len(holders[word]) <= MAX_MENTIONS:
                    holders[word].append(line)
        return holders

    def _surroundings(self, rows: range, words: list[str], own: str = "") -> Surroundings:
        def beside(side: int) -> tuple[str, ...]:
            others = [word for word in words_in(self._line(self._neighbour(rows, side)).text) if word not in words]
            return tuple(others[:MAX_WORDS] or [""])

        mentions = []
        for word in words[:MAX_WORDS]:
            skipped = _without(word, own)
            forms = (form for line in self._holders.get(word, ()) if (form := _without(word, line)) != skipped)
            mentions += [f"{word} {zlib.crc32(encode(form)):x}" for form in itertools.islice(forms, MAX_MENTIONS)]
        answers = (line.answer for line in reversed(self._lines[: max(0, rows.start)]) if line.answer is not None)
        command = next(answers, "").strip().partition(" ")[0][:MAX_LENGTH]
        return Surroundings(beside(UP), beside(DOWN), tuple(mentions), visible(command))


def _without(word: str, line: str) -> str:
    """The line's words and signs, with a mark in the place of this word."""
    parts = re.findall(r"[^\W\d]+|\S", _without_numbers(line.lower()))
    return " ".join("~" if part == word else part for part in parts)


def _without_numbers(text: str) -> str:
    return re.sub(r"\d+", "0", text)
