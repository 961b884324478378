"""Searches what a program has said since the last input, and its screen, without the echo of what was typed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from harness.drive.capture.echo import own_echo
from harness.drive.capture.stream import LOOK_BACK, PROMPT_WINDOW
from harness.drive.capture.types import Capture
from harness.model.text import ANSI, decode

_LINE_ENDS = (b"\r", b"\n")
_CONTROL = rb"[\x00-\x08\x0b-\x1f]"


class Sighting(NamedTuple):
    """A match, and the line in which it begins."""

    text: str
    line: str
    number: int
    """That line's, from 1."""
    is_on_screen: bool = False


class _Piece(NamedTuple):
    """One write to the terminal."""

    offset: int
    """The length of the output then."""
    data: bytes
    line: bytes
    """The text of the line that it goes on with or ends."""
    terminal_echoes: bool
    program_may_echo: bool


class _EchoedLine(NamedTuple):
    text: str
    prompt: str | None
    """What stood before it on its row, if that is known."""


def _plain(data: bytes) -> bytes:
    return re.sub(ANSI, b"", data)


def _sighting(found: re.Match[str], text: str, is_on_screen: bool = False) -> Sighting:
    number = text.count("\n", 0, found.start())
    return Sighting(found[0], text.split("\n")[number].strip(), number + 1, is_on_screen)


def _without_terminal_echo(reply: bytes, typed: bytes) -> bytes:
    """A terminal usually shows a control character as ^[ or the like."""
    typed = typed.replace(b"\r", b"\n")
    spelt = re.sub(_CONTROL, lambda found: b"^%c" % (found[0][0] ^ 0x40), typed)
    for form in (typed, spelt, typed.replace(b"\n", b"\r\n"), spelt.replace(b"\n", b"\r\n")):
        if reply.startswith(form):
            return reply[len(form) :]
    return reply


class Replies:
    def __init__(self, capture: Capture, has_screen: bool) -> None:
        self._capture, self._has_screen = capture, has_screen
        self._start = 0
        self._pieces: list[_Piece] = []
        self._open_line = b""
        self._echoed_lines: list[_EchoedLine] = []

    def begin_step(self) -> None:
        """A step is about to send something, so earlier output no longer counts."""
        self._start, self._pieces = len(self._capture.printed), []

    def note_typing(self, data: bytes, echo: bool, lines: bool) -> None:
        """The bytes are about to be written to a terminal that has these modes."""
        is_enter = data in (*_LINE_ENDS, self._capture.key("enter"))
        text = b"" if is_enter else re.sub(_CONTROL, b"", _plain(data).rstrip(b"\r\n"))
        line = self._open_line + text if echo or not lines else b""
        self._pieces.append(_Piece(len(self._capture.printed), data, line, echo, not echo and not lines))
        self._open_line = line
        if is_enter or data.endswith(_LINE_ENDS):
            self._open_line = b""
            if line and self._has_screen:
                self._note_line(decode(line), is_drawn=is_enter)

    def _note_line(self, line: str, is_drawn: bool) -> None:
        view = self._capture.view(False)
        rows = view.text.split("\n")
        for row in (*rows[view.cursor_row : view.cursor_row + 1], *reversed(rows)) if is_drawn else ():
            if line in row:
                self._echoed_lines.append(_EchoedLine(line, row.rpartition(line)[0]))
                return
        if not is_drawn or line.replace(" ", "") in "".join(view.text.split()):
            self._echoed_lines.append(_EchoedLine(line, None))

    def find(self, pattern: str) -> Sighting | None:
        return self._in_the_output(pattern) or (self._on_the_screen(pattern) if self._has_screen else None)

    def _in_the_output(self, pattern: str) -> Sighting | None:
        """As it is, and then without its escape sequences and with plain line ends."""
        parts = list(self._parts())
        for form in (bytes, lambda data: _plain(data).replace(b"\r\n", b"\n")):
            texts = [decode(form(data)) for data, _ in parts]
            whole, start, boxes = "".join(texts), 0, []
            for text, (_, line) in zip(texts, parts, strict=True):
                if line:
                    boxes.append((start, start + len(text), decode(line)))
                start += len(text)
            for found in re.finditer(pattern, whole, re.MULTILINE):
                lines = (line for start, end, line in boxes if start < found.end() <= end)
                if not any(found[0].strip() in line for line in lines):
                    return _sighting(found, whole)
        return None

    def _parts(self) -> Iterator[tuple[bytes, bytes]]:
        """The output without its known echoes. Each part comes with the line that a text box may have drawn in it."""
        printed = self._capture.printed
        starts = [*(piece.offset for piece in self._pieces), len(printed)]
        yield bytes(printed[self._start : starts[0]]), b"" if self._pieces else self._open_line
        for piece, end in zip(self._pieces, starts[1:], strict=True):
            reply = bytes(printed[piece.offset : end])
            if piece.terminal_echoes:
                yield _without_terminal_echo(reply, piece.data), b""
            elif not piece.program_may_echo:
                yield reply, b""
            elif piece.data in _LINE_ENDS:
                row, line_end, rest = reply.partition(b"\n")
                yield row, piece.line
                yield line_end + rest, b""
            elif piece.data.endswith(_LINE_ENDS):
                before = bytes(printed[max(0, piece.offset - PROMPT_WINDOW) : piece.offset])
                prompt = _plain(before).rpartition(b"\n")[2]
                yield reply[own_echo(reply[:LOOK_BACK], prompt, piece.data[:-1]) or 0 :], b""
            else:
                yield reply, piece.line

    def _on_the_screen(self, pattern: str) -> Sighting | None:
        text = shown = self._capture.view(False).text
        for line, prompt in (*self._echoed_lines, _EchoedLine(decode(self._open_line), None)):
            # A long line wraps, and loses a space at the edge.
            wrapped = "\n?".join(" ?" if one == " " else re.escape(one) for one in line.strip())
            before = "" if prompt is None else f"^{re.escape(prompt)} *"
            if found := re.search(f"{before}({wrapped})", text, re.MULTILINE):
                text = text[: found.start(1)] + re.sub(".", " ", found[1]) + text[found.end(1) :]
        found = re.search(pattern, text, re.MULTILINE)
        return _sighting(found, shown, is_on_screen=True) if found else None
