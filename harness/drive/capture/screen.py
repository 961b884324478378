"""The capture of `screen` mode, whose transcript is the rendered screen after each step."""

import re
from collections import Counter

from harness.drive.capture.emulator import Emulator
from harness.drive.capture.frame import as_text
from harness.drive.capture.stream import Stream, key_bytes
from harness.drive.capture.types import Echo, Found

MAX_ANSWERS = 1 << 16
"""A program that asks and never reads must not make the queue grow without end."""


def _rows(text: str) -> Counter[str]:
    return Counter(row.rstrip() for row in text.split("\n"))


def _matches(pattern: str, text: str) -> Counter[str]:
    return Counter(found[0] for found in re.finditer(pattern, text, re.MULTILINE))


class Screen:
    def __init__(self, size: tuple[int, int], has_waits: bool) -> None:
        self._emulator = Emulator(*size)
        self._stream = Stream()
        self.printed, self.answers = self._stream.printed, self._stream.answers
        self._frames = bytearray()
        self._title = "start"
        self._has_waits = has_waits
        self._before_step = self._before_reply = ""
        """The screen's text at those two moments. For a line, the second is just before its Enter."""
        self._echo_rows: Counter[str] = Counter()

    @property
    def is_drawing(self) -> bool:
        return self._emulator.is_drawing

    def feed(self, data: bytes) -> None:
        self._stream.feed(data)
        self._answer(self._emulator.feed(data))

    def _answer(self, answers: bytes) -> None:
        if len(self.answers) < MAX_ANSWERS:
            self.answers += answers

    def checkpoint(self, title: str, shares_frame: bool = False) -> int:
        if not shares_frame:
            self._frames += as_text(self._emulator.frame(), self._title)
            self._before_step = self._emulator.text() if self._has_waits else ""
        self._title = title
        return len(self._frames)

    def begin_reply(self, echo: Echo | None = None) -> None:
        # The line itself has been echoed by now, though the program may draw it again.
        self._stream.begin_reply(echo and echo._replace(by_program=True))
        self._before_reply = self._emulator.text() if self._has_waits else ""
        self._echo_rows = _rows(self._before_reply) - _rows(self._before_step) if echo else Counter()

    def has_reply(self) -> bool:
        return self._stream.has_reply()

    def ends_with(self, prompt: str) -> bool:
        return self._stream.ends_with(prompt)

    def find(self, pattern: str, searched: int, ended: bool) -> Found | None:
        """A program redraws only what changes, or else everything. So both the stream and the screen count."""
        text, printed = self._emulator.text(), self._stream.find(pattern, searched, ended)
        old, now = _matches(pattern, self._before_reply), _matches(pattern, text)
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
        return key_bytes(name, self._emulator.application_keys)

    def resize(self, columns: int, rows: int) -> None:
        self._answer(self._emulator.resize(columns, rows))

    def transcript(self) -> bytes:
        return bytes(self._frames) + as_text(self._emulator.frame(), self._title)

    def close(self) -> None:
        self._emulator.close()
