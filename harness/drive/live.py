"""A run that a person plays: their terminal is joined to the program's, and what they type is noted as steps."""

import contextlib
import os
import select
import sys
import termios
import time
from collections.abc import Iterator
from typing import NamedTuple

from harness.drive.environment import Environment
from harness.drive.keystrokes import KEYSTROKE, Scribe, is_answer
from harness.drive.process import Command, LaunchError, launch
from harness.drive.scratch import Scratch
from harness.drive.session import TICK, Ended
from harness.drive.turns import TerminalSession
from harness.model.case import Case, Implementation, Status
from harness.model.errors import HarnessError
from harness.model.policy import Policy
from harness.model.steps import Step

STOP = b"\x1d"
"""Ctrl-], which ends the recording of a program that has no end."""
HOLD = 1.0
"""How long a key typed ahead is held back for the program to ask for it."""
KEYBOARD, DISPLAY = 0, 1

# Modes that a program may leave set in the user's terminal, each with its usual state.
_MODES = {
    1049: "l",
    1047: "l",
    47: "l",
    25: "h",
    1: "l",
    1000: "l",
    1002: "l",
    1003: "l",
    1004: "l",
    1006: "l",
    2004: "l",
}


class Recording(NamedTuple):
    steps: list[Step]
    exit: Status | None
    """None if the user stopped it."""
    ending: bytes
    """The end of the output."""
    cue: str = ""
    """If it was stopped while it did not read, its last line, which a replay must wait for."""
    exposed: tuple[int, ...] = ()
    """The numbers of the steps that begin what looks like a password, and could not be made a secret."""


@contextlib.contextmanager
def restoring_terminal() -> Iterator[None]:
    saved = termios.tcgetattr(KEYBOARD)
    try:
        yield
    finally:
        with contextlib.suppress(termios.error):
            termios.tcsetattr(KEYBOARD, termios.TCSADRAIN, saved)


def record(case: Case) -> Recording:
    """Runs in a worker that has the user's terminal as its standard input and output.

    It plays the first implementation that has to be there, or else the first that is.
    """
    for implementation in sorted(case.implementations, key=lambda one: one.optional):
        try:
            return _record(case, implementation)
        except LaunchError as error:
            failure = error
            if not (error.absent and implementation.optional):
                break
    raise HarnessError(str(failure))


def _record(case: Case, implementation: Implementation) -> Recording:
    with Scratch() as scratch, restoring_terminal():
        scratch.fill(case.files or ())
        command = Environment(case, scratch).command(implementation)
        if case.pin:
            from harness.drive import pins

            command = pins.pinned(command, case, scratch.pin_log)
        erase = _pass_keys_through(case)
        session = _LiveSession(case._replace(timeout=sys.maxsize), command, erase)
        try:
            return session.follow()
        except Ended as ending:
            raise HarnessError(f"the program {ending.problems[0].text}") from None
        finally:
            session.close()


def _pass_keys_through(case: Case) -> bytes:
    """Let every key reach the program's terminal as it is typed. Gives the user's erase character."""
    settings = termios.tcgetattr(KEYBOARD)
    settings[0] &= ~(termios.ICRNL | termios.INLCR | termios.IGNCR | termios.IXON | termios.ISTRIP)
    settings[3] &= ~(termios.ICANON | termios.ECHO | termios.ISIG | termios.IEXTEN)
    if case.mode == "screen":
        settings[1] &= ~termios.OPOST
    settings[6][termios.VMIN], settings[6][termios.VTIME] = 1, 0
    termios.tcsetattr(KEYBOARD, termios.TCSADRAIN, settings)
    erase: bytes = settings[6][termios.VERASE]
    return erase


class _LiveSession(TerminalSession):
    def __init__(self, case: Case, command: Command, erase: bytes) -> None:
        super().__init__(case, Policy(), command, launch)
        self._erase = erase
        self._scribe = Scribe(secrets=case.echo)
        self._keys = b""
        self._held_since = 0.0
        self._shown_from = 0

    def heard(self, data: bytes) -> None:
        super().heard(data)
        _show(data)

    def close(self) -> None:
        super().close()
        for mode, usual in _MODES.items():
            last = max("hl", key=lambda state: self.output.rfind(f"\x1b[?{mode}{state}".encode()))
            if last != usual and f"\x1b[?{mode}{last}".encode() in self.output:
                _show(f"\x1b[?{mode}{usual}".encode())
        _show(b"\x1b[0m" * (b"\x1b[" in self.output) + b"\n" * (self.output[-1:] not in b"\n"))

    def follow(self) -> Recording:
        while self.process.status is None:
            found = KEYSTROKE.match(self._keys)
            if found and self._is_due(found[0]):
                if found[0] == STOP:
                    return self._recording(self._cue())
                self._keys = self._keys[found.end() :]
                self._deliver(found[0])
            else:
                self._listen(self.pause() if found or self.unsent else None)
        self.linger()
        return self._recording()

    def _recording(self, cue: str = "") -> Recording:
        steps = self._scribe.steps(bytes(self.output[self._shown_from :]))
        return Recording(steps, self.process.status, bytes(self.output[-4096:]), cue, tuple(self._scribe.exposed))

    def _cue(self) -> str:
        if self.inspector is None or any(thread.reading for thread in self.inspector.look()):
            return ""
        return self.output[self._shown_from :].strip().rpartition(b"\n")[2][-60:].decode(errors="ignore")

    def _listen(self, seconds: float | None) -> None:
        watched = [fd for fd in (KEYBOARD, self.sink, self.process.descriptor) if fd is not None]
        if KEYBOARD in select.select(watched, [], [], TICK if self.process.descriptor is None else seconds)[0]:
            self._held_since = self._held_since if self._keys else time.monotonic()
            if not (keys := os.read(KEYBOARD, 4096)):
                raise HarnessError("the terminal was closed")
            self._keys += keys
        self.pump(0)

    def _is_due(self, keystroke: bytes) -> bool:
        """Keys wait for their turn, as steps will, so that each is judged by the terminal's modes when it is read."""
        if self.inspector is None or is_answer(keystroke) or time.monotonic() - self._held_since >= HOLD:
            return True
        if self.terminal.has_unread_input():
            return False
        threads, modes = self.inspector.look(), self.terminal.modes()
        if any(thread.state == "busy" for thread in threads):
            return False
        return keystroke == modes.characters[termios.VINTR] or not modes.lines or any(t.reading for t in threads)

    def _deliver(self, keystroke: bytes) -> None:
        self.drain()
        modes = self.terminal.modes()
        keystroke = modes.characters[termios.VERASE] if keystroke == self._erase else keystroke
        # No shell is there to bring a suspended program back.
        if keystroke == modes.characters[termios.VSUSP] and modes.flags & termios.ISIG:
            return
        if not is_answer(keystroke):
            self._scribe.typed(keystroke, modes, bytes(self.output[self._shown_from :]))
            self._shown_from = len(self.output)
        if keystroke in b"\r\n":
            self._held_since = time.monotonic()
        self.sent()
        self.send(keystroke)


def _show(data: bytes) -> None:
    with contextlib.suppress(OSError):
        while data:
            select.select([], [DISPLAY], [])
            data = data[os.write(DISPLAY, data) :]
