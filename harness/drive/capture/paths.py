"""Keeps a screen from depending on where the checkout and the scratch folder lie."""

import functools
import re
from collections.abc import Iterator, Mapping, Sequence

from harness.drive.capture.frame import Cell, Frame, text_of
from harness.drive.capture.masks import fitted, replaced
from harness.model.text import encode

MAX_HELD = 1 << 16
CONTEXT = 6
"""A piece of the scratch folder's name is known for what it is by this many characters."""

_FLOWING = rb"(?:[^\x1b\r\n\x08]|\x1b\[[\d;:]*[mK]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\))*+"
"""Text that moves the cursor only by being printed."""
_LINE_ENDS = re.compile(_FLOWING + rb"\r*\n")
_LINE_MAY_END = re.compile(_FLOWING + rb"(?:\r*|\x1b(?:\[[\d;:]*|\][^\x07\x1b\n]*\x1b?)?)\Z")


def _pattern(path: str) -> str:
    """/app is not the folder in /home/app, or in /apple. An "m" or a "K" before it may end an escape sequence."""
    return rf"(?<![A-JL-Za-ln-z.-])(?<!/\w){re.escape(path)}(?![\w-]|\.(?!home|tmp)\w)"


class Paths:
    def __init__(self, folders: Mapping[str, str], random_part: str) -> None:
        """`folders` gives each path by its variable's name. `random_part` is in that of HARNESS_WORK."""
        self._names = {path: f"${name}" for name, path in folders.items() if len(path) > 1}
        self._any = re.compile(encode("|".join(map(_pattern, self._names))) or b"(?!)")
        self._before = self._held = b""
        before, _, after = folders.get("HARNESS_WORK", "").partition(random_part or "/")
        self._real = before[-CONTEXT:] + random_part + after[:CONTEXT] if random_part else ""
        self._fixed = before[-CONTEXT:] + "0" * len(random_part) + after[:CONTEXT]

    def in_the_stream(self, data: bytes) -> Iterator[tuple[bytes, bytes]]:
        """Each piece of output as it was printed, and with a path's name in its place.

        Only a path on a plain, finished line gets its name here, before its length can make that line wrap and scroll.
        The rest of a line is held back until it shows which it is.
        """
        # The two bytes before a path say whether it is one.
        data, start = self._before + self._held + data, len(self._before)
        for found in self._any.finditer(data, start):
            if _LINE_ENDS.match(data, found.end()):
                yield (before := data[start : found.start()]), before
                yield found[0], encode(self._names[found[0].decode("utf-8", "surrogateescape")])
                start = found.end()
            elif len(data) - found.end() < MAX_HELD and _LINE_MAY_END.match(data, found.end()):
                end = found.start()
                break
        else:
            end = len(data) - max((_overlap(data[start:], encode(path)) for path in self._names), default=0)
        self._before, self._held = data[max(0, end - 2) : end], data[end:]
        yield data[start:end], data[start:end]

    def release(self) -> bytes:
        held, self._held = self._held, b""
        return held

    def in_a_frame(self, frame: Frame) -> Frame:
        # Most frames hold no path, nor any piece of one.
        text = "".join([*map(text_of, frame.rows), *frame.scrolled, frame.title])
        if self._steady(text) == text and not any(path in text for path in self._names):
            return frame
        width = frame.size[0]
        rows: list[Sequence[Cell]] = []
        for line in _lines(frame):
            cells = [cell for row in line for cell in row]
            named = cells
            for path, name in self._names.items():
                if path in text_of(named):
                    named = replaced(named, _pattern(path), functools.partial(_spelt, name))
            rows += line if named is cells else _rewrapped(named, width)
        rows += [fitted([], width)] * (len(frame.rows) - len(rows))
        return frame._replace(
            rows=list(map(self._steady_cells, rows)),
            wrapped=(),
            scrolled=list(map(self._steady, frame.scrolled)),
            title=self._steady(frame.title),
        )

    def _steady(self, text: str) -> str:
        """With zeros for the random part of the scratch path, in any piece of it that a program has cut out."""
        steady = text
        for start in range(len(self._real) - CONTEXT + 1):
            at = -1
            while (at := text.find(self._real[start : start + CONTEXT], at + 1)) >= 0:
                steady = steady[:at] + self._fixed[start : start + CONTEXT] + steady[at + CONTEXT :]
        return steady

    def _steady_cells(self, cells: Sequence[Cell]) -> Sequence[Cell]:
        text = "".join(cell.text if len(cell.text) == 1 else "\0" for cell in cells)
        if (steady := self._steady(text)) == text:
            return cells
        return [
            cell if old == new else cell._replace(text=new) for cell, old, new in zip(cells, text, steady, strict=True)
        ]


def _spelt(name: str, old: Sequence[Cell]) -> list[Cell]:
    return [Cell(character, old[0].style) for character in name]


def _overlap(data: bytes, path: bytes) -> int:
    """How much of the path's start the data ends with."""
    return next((length for length in range(min(len(path), len(data)), 0, -1) if data.endswith(path[:length])), 0)


def _lines(frame: Frame) -> Iterator[list[Sequence[Cell]]]:
    """The rows, with those that run on into each other together."""
    line: list[Sequence[Cell]] = []
    for index, row in enumerate(frame.rows):
        line.append(row)
        if index not in frame.wrapped or index == len(frame.rows) - 1:
            yield line
            line = []


def _rewrapped(cells: list[Cell], width: int) -> list[list[Cell]]:
    cells = fitted(cells, width)
    return [fitted(cells[start : start + width], width) for start in range(0, len(cells), width)]
