"""What the person who records can see, so that a prompt can be told from it."""

import re
from typing import Protocol

from harness.drive.session.failures import NO_EMULATOR
from harness.model.case import Case
from harness.model.command import LaunchError
from harness.model.improvising import View
from harness.model.text import ANSI, decode

LOOK_BACK = 4096


class Viewer(Protocol):
    def feed(self, data: bytes) -> None: ...

    def view(self) -> View: ...

    def close(self) -> None: ...


class _LastLines:
    def __init__(self) -> None:
        self._end = b""

    def feed(self, data: bytes) -> None:
        self._end = (self._end + data)[-LOOK_BACK:]

    def view(self) -> View:
        return View(decode(re.sub(ANSI, b"", self._end)))

    def close(self) -> None:
        """It holds nothing but memory."""


class _WholeScreen:
    def __init__(self, size: tuple[int, int]) -> None:
        try:
            # The emulator is an extra, and takes a third of a second to load.
            from harness.drive.capture.emulator import Emulator
        except (ImportError, OSError):
            raise LaunchError(NO_EMULATOR) from None
        self._emulator = Emulator(*size)

    def feed(self, data: bytes) -> None:
        # The person's own terminal answers the program's queries, and keeps its history.
        self._emulator.feed(data)
        self._emulator.forget_happenings()

    def view(self) -> View:
        return View(self._emulator.text(), is_screen=True, cursor_row=self._emulator.cursor_row)

    def close(self) -> None:
        self._emulator.close()


def viewer_for(case: Case) -> Viewer:
    return _WholeScreen(case.size) if case.mode == "screen" else _LastLines()
