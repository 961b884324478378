"""The capture of `screen` mode, whose transcript is the rendered screen after each step."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from harness.drive.capture import encoders, formats
from harness.drive.capture.emulator import Emulator
from harness.drive.capture.frame import Frame, text_of
from harness.drive.capture.masks import masked
from harness.drive.capture.paths import Paths
from harness.drive.capture.stream import BRACKETED_PASTE, Stream, pasted
from harness.drive.capture.types import Echo, Found
from harness.drive.time_limit import regex_limit
from harness.model.areas import Area
from harness.model.improvising import View
from harness.model.screens import Mask
from harness.model.steps import MouseEvent, Point, Unsendable
from harness.model.text import decode, quoted

MAX_ANSWERS = 1 << 16
"""A program that asks and never reads must not make the queue grow without end."""
_LINE_WRAP, _FOCUS_REPORTS = 7, 1004


def _rows(text: str) -> Counter[str]:
    return Counter(row.rstrip() for row in text.split("\n"))


def _matches(pattern: str, text: str) -> Counter[str]:
    return Counter(found[0] for found in re.finditer(pattern, text, re.MULTILINE))


class Layout(NamedTuple):
    """What the frames hold."""

    masks: Sequence[Mask] = ()
    styles: bool = True
    only_named: bool = False
    paths: Paths | None = None
    regex_seconds: float = 30.0
    """How long the regexes of the masks may take on one frame."""
    host: str = ""
    """This machine's name, which is left out of links."""


class Screen:
    def __init__(self, size: tuple[int, int], has_waits: bool, layout: Layout) -> None:
        self._emulator = Emulator(*size, keeps_columns=any(mask.columns for mask in layout.masks), host=layout.host)
        self._stream = Stream()
        self.printed, self.answers = self._stream.printed, self._stream.answers
        self._layout, self.has_masks = layout, bool(layout.masks)
        self._frames = bytearray()
        self._last_seen: list[str] = []
        self._title = "start"
        self._left: list[str] = []
        self._has_waits = has_waits
        self._before_step = self._before_reply = ""
        """The screen's text at those two moments. For a line, the second is just before its Enter."""
        self._echo_rows: Counter[str] = Counter()
        self._due_echo = ""
        """Lines that were sent along with their line ends, so that their echo comes only after `_before_reply`."""

    @property
    def is_drawing(self) -> bool:
        return self._emulator.is_drawing

    def feed(self, data: bytes) -> None:
        self._stream.feed(data)
        self._show_pieces(self._layout.paths.in_the_stream(data) if self._layout.paths else [(data, data)])

    def _show_pieces(self, pieces: Iterable[tuple[bytes, bytes]]) -> None:
        emulator = self._emulator
        for printed, named in pieces:
            # Such a program remembers what it drew where, to redraw parts of it or to tell what was clicked.
            counts_cells = printed != named and (emulator.is_on_alternate_screen or emulator.tracks_mouse)
            self._show(printed if counts_cells else named)

    def _show(self, data: bytes) -> None:
        self._answer(self._emulator.feed(data))

    def _answer(self, answers: bytes) -> None:
        if len(self.answers) < MAX_ANSWERS:
            self.answers += answers

    def _catch_up(self, is_plain: bool = False) -> None:
        """At a turn, the emulator gets the unfinished line that was held back for its path.

        `is_plain`: no line editor will count on that line's length, so the path can get its name.
        """
        if (paths := self._layout.paths) and is_plain:
            self._show_pieces(paths.in_the_stream(b"", ends_line=True))
        elif paths:
            self._show(paths.release())

    def _judged(self, frame: Frame) -> Frame:
        """Masks by place go by the cells as the program drew them, so they come before the paths move any."""
        layout = self._layout
        frame = masked(frame, [mask for mask in layout.masks if mask.text is None], layout.styles)
        frame = layout.paths.in_a_frame(frame) if layout.paths else frame
        if not (by_text := [mask for mask in layout.masks if mask.text]):
            return frame
        with regex_limit(layout.regex_seconds, "of a mask"):
            return masked(frame, by_text, styles=True)

    def _write_frame(self, title: str) -> None:
        frame = self._judged(self._emulator.frame())
        self._emulator.forget_happenings()
        seen, happened = formats.picture(frame), formats.happenings(frame)
        lines = [f"== {title}", *happened, *seen] if happened or seen != self._last_seen else [f"-- {title}: no change"]
        self._last_seen = seen
        self._frames += "\n".join([*lines, ""]).encode()

    def checkpoint(self, title: str, shares_frame: bool = False, reads_lines: bool = False) -> int:
        if not shares_frame:
            self._catch_up(is_plain=reads_lines)
            if not self._layout.only_named:
                self._write_frame(self._title)
            self._before_step = self._emulator.text() if self._has_waits else ""
        self._title = title
        return len(self._frames)

    def name_frame(self, name: str) -> None:
        # Only a program that has ended can have anything held back by now.
        self._catch_up(is_plain=True)
        self._write_frame(name)

    def view(self, reads_lines: bool) -> View:
        self._catch_up()
        return View(self._emulator.text(), reads_lines, True, self._emulator.tracks_mouse, self._emulator.cursor_row)

    def styles(self) -> tuple[Area, ...]:
        return formats.areas(self._emulator.frame())

    def picture(self) -> object:
        frame = self._emulator.frame()
        seen = self._judged(frame._replace(scrolled=(), scrolled_cells={}, clipboard=()))
        return len(frame.scrolled), frame.bells, len(frame.clipboard), formats.picture(seen)

    def begin_reply(self, echo: Echo | None = None) -> None:
        # A program may draw the line again, even if it has been echoed.
        self._stream.begin_reply(echo and echo._replace(by_program=echo.by_program or echo.is_shown))
        self._before_reply = self._emulator.text() if self._has_waits else ""
        self._due_echo = decode(echo.line) if echo and not echo.is_shown else ""
        self._echo_rows = Counter()
        if echo and echo.is_shown and self._has_waits:
            self._echo_rows = (_rows(self._before_reply) - _rows(self._before_step)) | self._row_ending(echo.line)

    def _row_ending(self, line: bytes) -> Counter[str]:
        """The cursor's row, if the line ends at the cursor. It may have been typed by earlier steps."""
        for cells in self._emulator.frame().rows:
            for column, cell in enumerate(cells):
                if cell.has_cursor and text_of(cells[:column]).endswith(decode(line)):
                    return _rows(text_of(cells))
        return Counter()

    def continue_reply(self) -> None:
        self._stream.continue_reply()

    def has_reply(self) -> bool:
        return self._stream.has_reply()

    def ends_with(self, prompt: str) -> bool:
        return self._stream.ends_with(prompt)

    def find(self, pattern: str, searched: int, ended: bool) -> Found | None:
        """A program redraws only what changes, or else everything. So both the stream and the screen count."""
        text, printed = self._emulator.text(), self._stream.find(pattern, searched, ended)
        old, now = _matches(pattern, self._before_reply), _matches(pattern, text)
        if self._due_echo and all(match in self._due_echo for match in now - old):
            # The screen cannot tell these from the echo, and the stream can.
            if printed:
                return printed._replace(is_new=printed.is_new and not old)
            return Found(None, is_new=False) if now & old else None
        if now - old or (printed and not old):
            return Found(printed and printed.end)
        if _matches(pattern, self._without_echo(text)) or (printed and not now):
            return Found(printed and printed.end, is_new=False)
        return None

    def _without_echo(self, text: str) -> str:
        left, rows = self._echo_rows.copy(), text.split("\n")
        for number, row in enumerate(rows):
            if left[row.rstrip()] > 0:
                left[row.rstrip()] -= 1
                rows[number] = ""
        return "\n".join(rows)

    def skip(self, found: Found) -> None:
        self._stream.skip(found)

    def key(self, name: str) -> bytes:
        return encoders.key(self._emulator, name)

    def paste(self, text: str) -> bytes:
        return pasted(text, self._emulator.mode(BRACKETED_PASTE))

    def mouse(self, event: MouseEvent, button: str, at: Point | None) -> bytes:
        return encoders.mouse(self._emulator, event, button, at)

    def locate(self, text: str) -> Point:
        self._catch_up()
        for row, cells in enumerate(self._emulator.frame().rows, 1):
            if (start := text_of(cells).find(text)) >= 0:
                return row, [column for column, cell in enumerate(cells, 1) for _ in cell.text][start]
        raise Unsendable(f"the text {quoted(text)} is not on the screen, so the mouse cannot go to it")

    def resize(self, columns: int, rows: int) -> None:
        self._answer(self._emulator.resize(columns, rows))

    def note_exit(self, changes: Sequence[str]) -> None:
        self._catch_up(is_plain=True)
        emulator = self._emulator
        states = {
            "mouse on": emulator.tracks_mouse,
            "focus reports on": emulator.mode(_FOCUS_REPORTS),
            "bracketed paste on": emulator.mode(BRACKETED_PASTE),
            "keyboard protocol on": encoders.has_keyboard_protocol(emulator),
            "line wrap off": not emulator.mode(_LINE_WRAP),
            "alternate screen on": emulator.is_on_alternate_screen,
        }
        self._left = [*changes, *(state for state, is_so in states.items() if is_so)]

    def transcript(self, has_fault: bool = False) -> bytes:
        self._catch_up(is_plain=True)
        if has_fault or not self._layout.only_named:
            self._write_frame(self._title)
        return bytes(self._frames) + "".join(f"left {state}\n" for state in self._left).encode()

    def close(self) -> None:
        self._emulator.close()
