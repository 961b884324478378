"""Reads the keystrokes whose meaning depends on what the program has asked of the user's terminal."""

import fcntl
import re
import struct
import termios
from collections.abc import Callable

from harness.drive.live import protocols
from harness.drive.live.protocols import CellSize, Stroke

_REQUEST = re.compile(rb"\x1b\[(?:6n|\?([\d;]{1,60})([hl]))")
_LONGEST_REQUEST = 64
_PIXELS = b"1016"
_MOUSE_FORMATS = (b"1005", b"1006", b"1015", _PIXELS)
_NO_PIXELS = re.compile(rb"\x1b\[\?1016;[04]\$y")
_CURSOR_REPORT = re.compile(rb"\x1b\[\d+;\d+R")
_ASK_CELL_SIZE = b"\x1b[16t"
_CELL_SIZE = re.compile(rb"\x1b\[6;(\d{1,5});(\d{1,5})t")
_WINDOW_SIZE = re.compile(rb"\x1b\[48" + rb";(\d{1,5})(?::[\d:]*)?" * 4 + rb"t")
_TEXT_AREA = re.compile(rb"\x1b\[([89]);\d+;\d+t")
_CURSOR_PLACE = re.compile(rb"\x1b\[(\d{1,5});(\d{1,5})R")


def for_size(answer: bytes, columns: int, rows: int) -> bytes:
    """An answer of the person's terminal, as one of the case's size would give it."""
    if found := _TEXT_AREA.fullmatch(answer):
        return b"\x1b[%s;%d;%dt" % (found[1], rows, columns)
    if found := _WINDOW_SIZE.fullmatch(answer):
        width, height = _cell_size(*map(int, found.groups())) or (0, 0)
        return b"\x1b[48;%d;%d;%d;%dt" % (rows, columns, rows * height, columns * width)
    # A program also measures its terminal by sending the cursor to the far corner, and asking where it is.
    if (found := _CURSOR_PLACE.fullmatch(answer)) and int(found[2]) >= columns:
        return b"\x1b[%d;%dR" % (min(int(found[1]), rows), columns)
    return answer


def _cell_size(rows: int, columns: int, height: int, width: int) -> CellSize | None:
    """A window may have a margin, too narrow for another cell."""
    if 0 < rows <= height and 0 < columns <= width:
        return CellSize(width // columns, height // rows)
    return None


def cell_size_of(terminal: int) -> CellSize | None:
    """None if the terminal has not told the kernel its size in pixels."""
    rows, columns, width, height = struct.unpack("4H", fcntl.ioctl(terminal, termios.TIOCGWINSZ, bytes(8)))
    return _cell_size(rows, columns, height, width)


class Keyboard:
    def __init__(self, has_mouse: bool, measure_cell: Callable[[], CellSize | None]) -> None:
        self._has_mouse, self._measure_cell = has_mouse, measure_cell
        self._tail = b""
        """The end of the output, which may hold the start of a request."""
        self._cursor_queries = 0
        """Those of the program's that have no answer yet."""
        self._own_queries = 0
        self._mouse_format = b""
        self._knows_pixels = True
        self._told_cell: CellSize | None = None

    def passing(self, output: bytes) -> bytes:
        """Note what the output asks of the terminal. Gives what to show: that, with any question of our own."""
        text, seen = self._tail + output, len(self._tail)
        self._tail = text[-_LONGEST_REQUEST:]
        ask_at = None
        for request in _REQUEST.finditer(text):
            if request.end() <= seen:
                continue
            if request[1] is None:
                self._cursor_queries += 1
                continue
            for mode in request[1].split(b";"):
                if request[2] == b"h" and mode in _MOUSE_FORMATS:
                    self._mouse_format = mode
                    if mode == _PIXELS and self._has_mouse:
                        ask_at = request.end() - seen
                elif mode == self._mouse_format:
                    self._mouse_format = b""
        if ask_at is None:
            return output
        self._own_queries += 1
        return output[:ask_at] + _ASK_CELL_SIZE + output[ask_at:]

    def is_answer(self, keystroke: bytes) -> bool:
        """F3 with a modifier looks like the cursor's place on the first row, and is that only if it was asked for."""
        is_asked_for = self._cursor_queries > 0 and _CURSOR_REPORT.fullmatch(keystroke) is not None
        return is_asked_for or protocols.is_answer(keystroke)

    def stroke(self, keystroke: bytes) -> Stroke | None:
        if self.is_answer(keystroke):
            return None
        cell = None
        if self._mouse_format == _PIXELS and self._knows_pixels:
            cell = self._told_cell or self._measure_cell()
        return protocols.stroke(keystroke, self._has_mouse, cell)

    def take(self, keystroke: bytes) -> bool:
        """Learn from a keystroke that has been read. False if it answers our own question, not the program's."""
        if _CURSOR_REPORT.fullmatch(keystroke):
            self._cursor_queries = max(0, self._cursor_queries - 1)
        elif _NO_PIXELS.fullmatch(keystroke):
            self._knows_pixels = False
        elif found := _WINDOW_SIZE.fullmatch(keystroke):
            self._told_cell = _cell_size(*map(int, found.groups())) or self._told_cell
        elif found := _CELL_SIZE.fullmatch(keystroke):
            self._told_cell = _cell_size(1, 1, int(found[1]), int(found[2])) or self._told_cell
            if self._own_queries:
                self._own_queries -= 1
                return False
        return True
