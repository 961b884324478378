"""The capture of `pty` and `pipe` mode, whose transcript is the bytes that were printed."""

import re
from collections.abc import Sequence

from harness.drive.capture.echo import own_echo
from harness.drive.capture.types import Echo, Found
from harness.model.areas import Area
from harness.model.improvising import View
from harness.model.keys import xterm_bytes
from harness.model.steps import MouseEvent, Point, Unsendable
from harness.model.text import ANSI, decode, encode

LOOK_BACK = 1 << 16
"""How far a regex may reach back into output that has been searched before."""
PROMPT_WINDOW = 4096

_ESCAPE = re.compile(ANSI.decode())
_MODE = re.compile(rb"\x1b\[\?([\d;]{1,60})([hl])")
_LONGEST_MODE = 64
APPLICATION_KEYS, BRACKETED_PASTE = 1, 2004


def pasted(text: str, is_bracketed: bool) -> bytes:
    """Without brackets, a terminal sends each line's end as Enter."""
    return b"\x1b[200~%s\x1b[201~" % encode(text) if is_bracketed else re.sub(rb"\r?\n", b"\r", encode(text))


def _at_end(pattern: str) -> str:
    flags = re.match(r"(?:\(\?[aimsux]+\))*", pattern)
    assert flags
    # In verbose mode, a comment would swallow the closing bracket.
    return f"{flags[0]}(?:{pattern[flags.end() :]}{chr(10) if 'x' in flags[0] else ''})\\Z"


def _search(pattern: str, text: str) -> tuple[str, int] | None:
    """The first match, in the text as it is or else without its escape sequences, and where it ends in the text."""
    if found := re.search(pattern, text, re.MULTILINE):
        return found[0], found.end()
    if "\x1b" not in text or not (found := re.search(pattern, _ESCAPE.sub("", text), re.MULTILINE)):
        return None
    end = found.end()
    for escape in _ESCAPE.finditer(text):
        if escape.start() >= end:
            break
        end += len(escape[0])
    return found[0], end


class Stream:
    is_drawing = has_masks = False

    def __init__(self, on_terminal: bool = True) -> None:
        self.printed = bytearray()
        self.answers = bytearray()
        self._on_terminal = on_terminal
        self._step_from = self._reply_from = self._search_from = 0
        self._echo: Echo | None = None
        self._modes_read = 0
        self._modes: dict[bytes, bool] = {}

    def feed(self, data: bytes) -> None:
        self.printed += data

    def checkpoint(self, title: str, shares_frame: bool = False, reads_lines: bool = False) -> int:
        self._step_from = len(self.printed)
        return self._step_from

    def begin_reply(self, echo: Echo | None = None) -> None:
        self._reply_from = self._search_from = len(self.printed)
        self._echo = echo

    def continue_reply(self) -> None:
        self._reply_from = len(self.printed)

    def has_reply(self) -> bool:
        return len(self.printed) > self._reply_from

    def ends_with(self, prompt: str) -> bool:
        tail = self.printed[max(self._reply_from, len(self.printed) - PROMPT_WINDOW) :]
        return _search(_at_end(prompt), decode(tail)) is not None

    def find(self, pattern: str, searched: int, ended: bool) -> Found | None:
        echoed = self._echo_length(ended)
        if echoed is None and self._echo and not self._echo.by_program:
            return None
        text = decode(self.printed[max(self._search_from + (echoed or 0), searched - LOOK_BACK) :])
        if not (found := _search(pattern, text)):
            return None
        matched, end = found
        # A line editor that also draws hints or menus is not recognised, so its echo may still be in the text.
        may_be_echo = self._echo and not echoed and encode(matched) in self._echo.line
        return Found(len(self.printed) - len(encode(text[end:])), is_new=not may_be_echo)

    def _echo_length(self, ended: bool) -> int | None:
        if not self._echo:
            return 0
        line, start = self._echo.line, self._search_from
        if self._echo.by_program:
            prompt = re.sub(ANSI, b"", self.printed[max(0, start - PROMPT_WINDOW) : start]).rpartition(b"\n")[2]
            return own_echo(bytes(self.printed[start : start + LOOK_BACK]), prompt, line)
        # A terminal usually shows a control character as ^[ or the like.
        forms = line, re.sub(rb"[\x00-\x08\x0b-\x1f]", lambda found: b"^%c" % (found[0][0] ^ 0x40), line)
        if shown := next((form for form in forms if self.printed.startswith(form, start)), None):
            return len(shown)
        is_under_way = len(self.printed) < start + len(line) or forms[1].startswith(self.printed[start:])
        return None if is_under_way and not ended else 0

    def skip(self, found: Found) -> None:
        if found.end is not None:
            self._search_from, self._echo = found.end, None

    def _is_set(self, mode: int) -> bool:
        # A sequence may have been cut in two by the last look, and one that is read again changes nothing.
        for numbers, state in _MODE.findall(self.printed, max(0, self._modes_read - _LONGEST_MODE)):
            self._modes |= dict.fromkeys(numbers.split(b";"), state == b"h")
        self._modes_read = len(self.printed)
        return self._modes.get(b"%d" % mode, False)

    def key(self, name: str) -> bytes:
        if not self._on_terminal and name == "enter":
            return b"\n"
        if (data := xterm_bytes(name, self._on_terminal and self._is_set(APPLICATION_KEYS))) is None:
            raise Unsendable(f"only mode: screen can send {name}")
        return data

    def paste(self, text: str) -> bytes:
        return pasted(text, self._is_set(BRACKETED_PASTE)) if self._on_terminal else encode(text)

    def mouse(self, event: MouseEvent, button: str, at: Point | None) -> bytes:
        raise Unsendable("only mode: screen has a mouse")

    def locate(self, text: str) -> Point:
        raise Unsendable("only mode: screen has rows and columns")

    def view(self, reads_lines: bool) -> View:
        reply = self.printed[max(self._step_from, len(self.printed) - LOOK_BACK) :]
        return View(_ESCAPE.sub("", decode(reply)), reads_lines)

    def styles(self) -> tuple[Area, ...]:
        return ()

    def picture(self) -> object:
        """With no masks, all output is a change."""

    def name_frame(self, name: str) -> None:
        raise Unsendable("only mode: screen has frames")

    def resize(self, columns: int, rows: int) -> None:
        """Bytes have no size."""

    def note_exit(self, changes: Sequence[str]) -> None:
        """A stream holds only what was printed."""

    def transcript(self, has_fault: bool = False) -> bytes:
        return bytes(self.printed)

    def close(self) -> None:
        """It holds nothing but memory."""
