"""A run on a terminal: sends each step when its turn has come."""

import os
import re
import signal
import termios
from collections.abc import Sequence

from harness.drive.passwords import hides_line
from harness.drive.process import Command, Launcher
from harness.drive.session import Ended
from harness.drive.system import system
from harness.drive.terminal import Modes
from harness.drive.turns import Need, TerminalSession
from harness.model.case import Case
from harness.model.keys import APPLICATION_KEYS, KEYS
from harness.model.policy import Policy
from harness.model.steps import Step
from harness.model.text import counted, encode
from harness.model.transcript import Problem

MAX_EOFS = 16
"""A terminal's end of file holds for one read, so it is given again, as a closed pipe would, up to this often."""
RAW_PIECE = 1024
"""Out of line mode, the kernel hands over a write of this size in one piece."""

_SIGNAL_CHARACTERS = ((termios.VINTR, signal.SIGINT), (termios.VQUIT, signal.SIGQUIT), (termios.VSUSP, signal.SIGTSTP))
_LINE_END = re.compile(rb"[\r\n]")


def _need(step: Step) -> Need:
    if step.kind == "signal" or (step.kind == "key" and step.value in ("ctrl-c", "ctrl-\\", "ctrl-z", "ctrl-q")):
        return "nothing"
    return "line" if step.kind in ("line", "secret") else "reader"


class Typist(TerminalSession):
    def __init__(self, case: Case, policy: Policy, command: Command, launcher: Launcher) -> None:
        super().__init__(case, policy, command, launcher)
        self._last_piece = b""
        self._last_typed = 0
        self._echo = b""
        """The echo of the last line, which a wait step must not take for the program's answer."""
        self._raw_line: tuple[int, str, int] | None = None
        self._held = 0
        """The length of the unfinished line in the terminal's buffer."""

    def play(self, steps: Sequence[Step]) -> None:
        cued = False
        for number, step in enumerate(steps, 1):
            if step.kind == "wait":
                if not self.await_text(number, step):
                    return
                # The text may have come before the step's turn, so the step counts as sent once it has matched.
                self.marks.append(self.mark(step))
            elif not self._send(number, step, cued):
                self._finish(steps, number)
                return
            cued = step.kind == "wait"
        if self.case.is_stopped and self.await_turn(cued):
            raise Ended
        if self.case.end == "eof":
            self._end_input(cued)
        self.await_exit()
        self._finish(steps, len(steps) + 1)

    def mark(self, step: Step) -> int:
        """Called just before a step is sent, or starts to wait. Gives the length of the transcript."""
        return len(self.output)

    def input_ends(self) -> None:
        """Called just before `end: eof` acts."""

    def resize(self, columns: int, rows: int) -> None:
        self.terminal.setwinsize(rows, columns)

    def application_keys(self) -> bool:
        return self.output.rfind(b"\x1b[?1h") > self.output.rfind(b"\x1b[?1l")

    def shows(self, pattern: str, searched: int) -> bool:
        if self._echo and self.process.status is None and len(self.output) < self.search_from + len(self._echo):
            return False
        if self._echo and self.output.startswith(self._echo, self.search_from):
            self.search_from += len(self._echo)
        self._echo = b""
        return super().shows(pattern, searched)

    def _send(self, number: int, step: Step, cued: bool) -> bool:
        if not (modes := self.await_turn(cued, _need(step))):
            return False
        self._note_password()
        if step.kind == "line" and modes.lines and not modes.echo:
            self.unechoed.append(number - 1)
        elif step.kind == "line" and not modes.echo:
            self._raw_line = number - 1, step.value, len(self.output)
        if step.kind == "secret" and modes.echo:
            message = f"the terminal would echo the secret of step {number}; the program must turn echo off to read it"
            raise Ended(Problem("secret-echoed", message))
        self.marks.append(self.mark(step))
        self._last_piece = self._last_piece if step.kind == "key" else b""
        self._last_typed = number
        self.expects_prompt = False
        if step.kind in ("line", "secret"):
            return self._type(encode(step.value) + b"\r", modes, cued)
        if step.kind == "key":
            special = step.value in APPLICATION_KEYS and self.application_keys()
            return self._type((APPLICATION_KEYS if special else KEYS)[step.value].encode(), modes, cued)
        self.sent()
        if step.kind == "text":
            return self._type(encode(step.value), modes, cued)
        if step.kind == "resize":
            self.resize(*map(int, step.value.split("x")))
        else:
            self.signal_group(os.tcgetpgrp(self.sink), step.value)
        return True

    def _note_password(self) -> None:
        if self._raw_line:
            (index, line, start), self._raw_line = self._raw_line, None
            if hides_line(line, bytes(self.output[start : start + 4096])):
                self.unechoed.append(index)

    def close(self) -> None:
        self._note_password()
        super().close()

    def _type(self, data: bytes, first: Modes, cued: bool) -> bool:
        """Type a line at a time, and a long line in pieces, each in its turn. False if the program ends first.

        `first`: the modes in the first piece's turn.
        """
        start = 0
        while start < len(data):
            if not (modes := self._await_room(cued) if start else first):
                return False
            room = system.LINE_LIMIT - self._held if modes.lines else RAW_PIECE
            line_end = _LINE_END.search(data, start, start + room + 1)
            end = line_end.end() if line_end else min(len(data), start + room)
            cut = not line_end and end < len(data)
            while cut and end > max(start, start + room - 3) and data[end] & 0xC0 == 0x80:
                end -= 1
            # In mid-line, the end-of-file character only hands over what has been typed.
            piece = data[start:end] + (modes.characters[termios.VEOF] if cut and modes.lines else b"")
            self._held = self._held + len(piece) if modes.lines and not line_end and not cut else 0
            self._press(piece, modes)
            start = end
        self.expects_prompt = data.endswith((b"\r", b"\n"))
        return True

    def _await_room(self, cued: bool) -> Modes | None:
        if not cued:
            return self.await_turn()
        while self.process.status is None and (self.unsent or self.terminal.has_unread_input()):
            self.pump(self.pause())
        return self.terminal.modes() if self.process.status is None else None

    def _press(self, piece: bytes, modes: Modes) -> None:
        quoted_by_last = modes.lines and self._last_piece == modes.characters[termios.VLNEXT]
        self._last_piece = piece
        self.sent()
        self._echo = piece[:-1] if modes.echo and piece.endswith(b"\r") else b""
        if len(piece) == 1 and piece != b"\0" and modes.flags & termios.ISIG and not quoted_by_last:
            for index, number in _SIGNAL_CHARACTERS:
                if piece == modes.characters[index]:
                    self._interrupt(piece, number, modes)
                    return
        if piece in (modes.characters[termios.VEOF], modes.characters[termios.VKILL]):
            self._held = 0
        self.send(piece)

    def _interrupt(self, character: bytes, number: int, modes: Modes) -> None:
        """Do what the terminal does for Ctrl-C, with the echo first.

        The kernel signals first and echoes after, so a quick handler's output would race with the "^C".
        """
        if not modes.flags & termios.NOFLSH:
            self.terminal.discard_input()
            self._held = 0
        if modes.echo:
            self.heard(b"^%c" % (character[0] ^ 0x40) if modes.flags & termios.ECHOCTL else character)
        self._last_piece = b""
        system.interrupt(self.sink, number)

    def _end_input(self, cued: bool) -> None:
        for count in range(MAX_EOFS):
            if not (modes := self.await_turn(cued and not count)):
                return
            if not count:
                self.input_ends()
            self.expects_prompt = False
            typed = self._last_piece if self.terminal.has_unread_input() else b""
            self._press(modes.characters[termios.VEOF], modes)
            self._last_piece = typed

    def _finish(self, steps: Sequence[Step], first_unsent: int) -> None:
        self.linger()
        if self._last_piece and self.left_unread >= len(self._last_piece):
            first_unsent = self._last_typed
        if first_unsent <= len(steps):
            left = counted(len(steps) - first_unsent + 1, "step")
            label = steps[first_unsent - 1].label
            message = f"exited with {left} left, from step {first_unsent} ({label}) on; remove what it does not read"
            self.problems.append(Problem("unread-input", message))
