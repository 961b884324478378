"""Keeps a screen from depending on where the checkout and the scratch folder lie."""

import functools
import re
from collections.abc import Iterator, Mapping, Sequence

from harness.drive.capture.frame import Cell, Frame, text_of
from harness.drive.capture.masks import fitted, replaced
from harness.model.fixed_text import fixed_text_before
from harness.model.text import decode, encode
from harness.model.variables import PORT, whole_number

MAX_HELD = 1 << 16
CONTEXT = 6
"""This many characters of the scratch folder's random part are known for what they are, wherever they stand."""
_LOOK_BACK = 64

_FLOWING = rb"(?:[^\x1b\r\n\x08]|\x1b\[[\d;:]*[mK]|\x1b\(B|\x1b\][^\x07\x1b\n]*(?<!;\?)(?:\x07|\x1b\\))*+"
"""Text that moves the cursor only by being printed, and asks the terminal nothing."""
_LINE_ENDS = re.compile(_FLOWING + rb"\r*\n")
_LINE_MAY_END = re.compile(_FLOWING + rb"(?:\r*|\x1b(?:\(|\[[\d;:]*|\][^\x07\x1b\n]*\x1b?)?)\Z")

_STARTS, _ENDS = r"(?<![A-Za-z.-])(?<!/\w)", r"(?![\w-]|\.(?!home|tmp)\w)"
"""/app is not the folder in /home/app, or in /apple."""
_MAY_START = re.compile(rb"(?:%s|\x1b(?:\[[\d;:?]*[A-Za-z]|\(B|c))\Z" % _STARTS.encode())


def _whole(path: str) -> str:
    """A regex for the path, where it is no part of another."""
    if path.isdigit():
        return whole_number(path)
    return f"{_STARTS}(?!{fixed_text_before(path)}){re.escape(path)}{_ENDS}"


class Paths:
    def __init__(self, names: Mapping[str, str], random_parts: Sequence[str]) -> None:
        """`names` gives what stands for each path. `random_parts` are in them, in the order of each path."""
        self._names = {path: name for path, name in names.items() if len(path) > 1}
        # Every port has one length, so it need not be named before it is drawn.
        folders = [path for path, name in self._names.items() if name != PORT]
        self._any = re.compile(encode("|".join(re.escape(path) + _ENDS for path in folders)) or b"(?!)")
        self._undecided = [encode(path + end) for path in folders for end in (".home", ".tmp")]
        self._before = self._held = b""
        self._random_parts = list(dict.fromkeys(random_parts))
        # A piece holds the path before it, so an earlier part must get its zeros after a later one.
        places = [(path, part) for part in self._random_parts[::-1] for path in names if part in path]
        self._pieces = list(dict.fromkeys(piece for place in places for piece in _pieces(*place)))

    def in_the_stream(self, data: bytes, ends_line: bool = False) -> Iterator[tuple[bytes, bytes]]:
        """Each piece of output as it was printed, and with a path's name in its place.

        Only a path on a plain, finished line gets its name here, before its length can make that line wrap and scroll.
        The rest of a line is held back until it shows which it is. `ends_line` takes the line for finished.
        """
        # The bytes before a path say whether it is one.
        data, start = self._before + self._held + data, len(self._before)
        end = None
        for found in self._any.finditer(data, start):
            if not _MAY_START.search(data, max(0, found.start() - _LOOK_BACK), found.start()):
                continue
            if ends_line or _LINE_ENDS.match(data, found.end()):
                path = decode(found[0])
                if re.compile(fixed_text_before(path).encode()).match(data, found.start()):
                    continue
                yield (before := data[start : found.start()]), before
                yield found[0], encode(self._names[path])
                start = found.end()
            elif len(data) - found.end() < MAX_HELD and _LINE_MAY_END.match(data, found.end()):
                end = found.start()
                break
        overlap = 0 if ends_line else max((_overlap(data[start:], path) for path in self._undecided), default=0)
        end = min(len(data) - overlap, len(data) if end is None else end)
        self._before, self._held = data[max(0, end - _LOOK_BACK) : end], data[end:]
        yield data[start:end], data[start:end]

    def release(self) -> bytes:
        """What was held back, as it was printed."""
        held, self._held = self._held, b""
        self._before = (self._before + held)[-_LOOK_BACK:]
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
                    named = replaced(named, _whole(path), functools.partial(_spelt, name))
            rows += line if named is cells else _rewrapped(named, width)
        rows += [fitted([], width)] * (len(frame.rows) - len(rows))
        scrolled = list(map(self._named, frame.scrolled))
        steady = self._steady_rows([*scrolled, *map(_one_per_cell, rows)])
        return frame._replace(
            rows=list(map(_respelt, rows, steady[len(scrolled) :])),
            wrapped=(),
            scrolled=steady[: len(scrolled)],
            title=self._steady(self._named(frame.title)),
        )

    def _named(self, text: str) -> str:
        for path, name in self._names.items():
            if path in text:
                text = re.sub(_whole(path), name.replace("\\", r"\\"), text)
        return text

    def _steady(self, text: str) -> str:
        """With zeros for the random parts of a path, in any piece of it that a program has cut out."""
        steady = text
        for real, fixed in self._pieces:
            at = -1
            while (at := text.find(real, at + 1)) >= 0:
                steady = steady[:at] + fixed + steady[at + len(fixed) :]
        return steady

    def _steady_rows(self, rows: Sequence[str]) -> list[str]:
        """A random part that runs on over rows is known as a whole, however little of it each row has."""
        # With its dashes, or the next row's first letter could by chance complete a part that was cut short.
        text = "\n".join(rows)
        for part in self._random_parts:
            broken = r"(?: *\n *)?".join(f"-{part}-")
            text = re.sub(broken, lambda found: re.sub(r"\w", "0", found[0]), text)
        return list(map(self._steady, text.split("\n")))


def _one_per_cell(cells: Sequence[Cell]) -> str:
    return "".join(cell.text if len(cell.text) == 1 else "\0" for cell in cells)


def _respelt(cells: Sequence[Cell], text: str) -> list[Cell]:
    return [
        cell if new in (cell.text, "\0") else cell._replace(text=new) for cell, new in zip(cells, text, strict=True)
    ]


def _pieces(path: str, random_part: str) -> list[tuple[str, str]]:
    """Each with its steady form. A short piece counts only beside the path's own text, or "business-days" would."""
    before, _, after = path.partition(random_part)
    after = "".join(after.partition("/")[:2])
    pieces = [(random_part[at : at + CONTEXT], "0" * CONTEXT) for at in range(len(random_part) - CONTEXT + 1)]
    for length in range(1, CONTEXT):
        pieces.append((before + random_part[:length], before + "0" * length))
        pieces.append((random_part[-length:] + after, "0" * length + after))
    return pieces


def _spelt(name: str, old: Sequence[Cell]) -> list[Cell]:
    return [Cell(character, old[0].style, link=old[0].link) for character in name]


def _overlap(data: bytes, path: bytes) -> int:
    """How much of the path's start the data ends with."""
    at = max(0, len(data) - len(path)) - 1
    while (at := data.find(path[:1], at + 1)) >= 0:
        if path.startswith(data[at:]):
            return len(data) - at
    return 0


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
