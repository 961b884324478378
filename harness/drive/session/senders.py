"""Gives a program its input: by typing it on a terminal, or by writing it to a pipe."""

import contextlib
import re
import signal
import termios
from collections.abc import Sequence
from typing import Protocol

from harness.drive.capture.replies import Replies
from harness.drive.capture.types import Capture, Echo
from harness.drive.program.connection import Connection
from harness.drive.program.pipes import Pipes
from harness.drive.program.system import system
from harness.drive.program.system.snapshot import Modes
from harness.drive.program.terminal import Terminal
from harness.drive.waiting.readiness.types import Follows, Turn
from harness.drive.waiting.turns import Turns
from harness.model.steps import Absent, Signal, Step, Type, Typing
from harness.model.text import ANSI

MAX_EOFS = 16
"""A terminal's end of file holds for one read, so it is given again, as a closed pipe would, up to this often."""
RAW_PIECE = 1024
"""Out of line mode, the kernel hands over a write of this size in one piece."""

_SIGNAL_CHARACTERS = ((termios.VINTR, signal.SIGINT), (termios.VQUIT, signal.SIGQUIT), (termios.VSUSP, signal.SIGTSTP))
_LINE_END = re.compile(rb"[\r\n]")


class Sender(Protocol):
    last_sent: Follows
    """Whether the input so far ends with a whole line."""

    def await_turn(self, steps: Sequence[Step], index: int, turn: Turn) -> Modes | None:
        """The turn of the step at that index. None if the program has ended, and so will not get the step."""

    def await_keystroke(self) -> Modes | None:
        """The same, for a further character of a type step."""

    def type(self, typing: Typing, modes: Modes) -> bool:
        """False if the program ends before it has all of it."""

    def resize(self, columns: int, rows: int) -> None: ...

    def signal(self, name: str) -> None: ...

    def end_input(self) -> None: ...

    def finish(self) -> bool:
        """Take the last output of a program that has exited. Says whether it left the last typing unread."""


def _echo_of(piece: bytes, modes: Modes) -> Echo | None:
    """Text that no line end follows may rightly be waited for, as it appears in a text box."""
    is_echoed = len(piece) > 1 and piece.endswith((b"\r", b"\n")) and (modes.echo or not modes.lines)
    return Echo(piece[:-1].replace(b"\r", b"\n"), by_program=not modes.echo) if is_echoed else None


class TerminalSender:
    def __init__(
        self,
        terminal: Terminal,
        connection: Connection,
        capture: Capture,
        turns: Turns,
        lone_enter: bool,
        replies: Replies | None,
    ) -> None:
        """`lone_enter`: a line's Enter has a turn of its own, since a text box takes one write for pasted text."""
        self._terminal, self._connection, self._capture, self._turns = terminal, connection, capture, turns
        self._lone_enter, self._replies = lone_enter, replies
        self.last_sent: Follows = "line"
        self._last_piece = b""
        self._held = 0
        """The length of the unfinished line in the terminal's buffer."""
        self._left_unread: int | None = None
        self._open_line = b""
        """On a screen, the text that steps have typed since the last line or key."""

    def await_turn(self, steps: Sequence[Step], index: int, turn: Turn) -> Modes | None:
        return self._turns.await_turn(turn)

    def await_keystroke(self) -> Modes | None:
        return self._turns.await_keystroke(Turn(follows=self.last_sent))

    def type(self, typing: Typing, modes: Modes) -> bool:
        if not typing.is_key:
            self._last_piece = b""
        if not typing.data and not typing.enter:
            self._begin_reply()
        line, self._open_line = self._open_line, b""
        if self._lone_enter and not typing.enter and not typing.is_key:
            self._open_line = _LINE_END.split(line + re.sub(ANSI, b"", typing.data))[-1][-RAW_PIECE:]
        if line and typing.enter and not typing.data:
            self._end_line(line, self._capture.key("enter"), modes)
        elif typing.enter and self._lone_enter:
            return self._type_line_apart(typing.data, modes)
        elif line and typing.data in (b"\r", b"\n", self._capture.key("enter")):
            self._end_line(line, typing.data, modes)
        elif typing.at_once and typing.data and not modes.lines:
            self._press(typing.data, modes, _echo_of(typing.data, modes))
        elif not self._type(typing.data + b"\r" if typing.enter else typing.data, modes, typing.continues):
            return False
        for piece in typing.then:
            if not (then := self._await_next_piece()):
                return False
            self._press(piece, then)
        return True

    def _await_next_piece(self) -> Modes | None:
        return self._turns.await_rest_of_step(Turn(follows=self.last_sent))

    def _type_line_apart(self, line: bytes, first: Modes) -> bool:
        if not self._type(line, first):
            return False
        if not (modes := self._await_next_piece() if line else first):
            return False
        self._end_line(line, self._capture.key("enter"), modes)
        return True

    def _end_line(self, line: bytes, enter: bytes, modes: Modes) -> None:
        self._held = 0
        self._press(enter, modes, Echo(line, not modes.echo, is_shown=True) if line else None)
        self.last_sent = "line"

    def _type(self, data: bytes, first: Modes, continues: bool = False) -> bool:
        """Type a line at a time, and a long line in pieces, each in its turn."""
        start = 0
        while start < len(data):
            if not (modes := self._await_next_piece() if start else first):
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
            self._press(piece, modes, _echo_of(piece, modes), continues)
            start = end
        self.last_sent = "line" if data.endswith((b"\r", b"\n")) else "key"
        return True

    def _begin_reply(self, echo: Echo | None = None, continues: bool = False) -> None:
        if continues:
            self._capture.continue_reply()
        else:
            self._capture.begin_reply(echo)
        self._connection.note_input()
        self.last_sent = "key"

    def _press(self, piece: bytes, modes: Modes, echo: Echo | None = None, continues: bool = False) -> None:
        quoted_by_last = modes.lines and self._last_piece == modes.characters[termios.VLNEXT]
        self._last_piece = piece
        self._begin_reply(echo, continues)
        if self._replies:
            self._replies.note_typing(piece, modes.echo, modes.lines)
        if len(piece) == 1 and piece != b"\0" and modes.flags & termios.ISIG and not quoted_by_last:
            for index, number in _SIGNAL_CHARACTERS:
                if piece == modes.characters[index]:
                    self._interrupt(piece, number, modes)
                    return
        if piece in (modes.characters[termios.VEOF], modes.characters[termios.VKILL]):
            self._held = 0
        self._connection.send(piece)

    def _interrupt(self, character: bytes, number: int, modes: Modes) -> None:
        """Do what the terminal does for Ctrl-C, with the echo first.

        The kernel signals first and echoes after, so a quick handler's output would race with the "^C".
        """
        if not modes.flags & termios.NOFLSH:
            self._terminal.discard_input()
            self._held = 0
        if modes.echo:
            self._connection.take_output(b"^%c" % (character[0] ^ 0x40) if modes.flags & termios.ECHOCTL else character)
        self._last_piece = b""
        self._terminal.interrupt(number)

    def resize(self, columns: int, rows: int) -> None:
        self._last_piece = b""
        self._begin_reply()
        self._capture.resize(columns, rows)
        self._terminal.setwinsize(rows, columns)

    def signal(self, name: str) -> None:
        self._last_piece = b""
        self._begin_reply()
        self._connection.signal(name)

    def end_input(self) -> None:
        for count in range(MAX_EOFS):
            if count and not self._turns.await_turn(Turn(follows="key")):
                return
            if not self._terminal.has_unread_input():
                self._last_piece = b""
            self._begin_reply()
            with contextlib.suppress(OSError):
                self._terminal.sendeof()

    def finish(self) -> bool:
        if self._left_unread is None:
            self._left_unread = self._terminal.unread_bytes()
            self._turns.collect_last_output(self._terminal.hang_up)
        return bool(self._last_piece) and self._left_unread >= len(self._last_piece)


def _piped(typing: Typing) -> bytes:
    return typing.data + b"\n" if typing.enter else typing.data


def _needs_a_turn(steps: Sequence[Step], index: int) -> bool:
    """On a pipe: whether a step is typed by the character, or has an answer that must be told from earlier output."""
    for later in range(index + 1, len(steps)):
        if steps[later].checks:
            return True
        if steps[later].sends:
            break
    return isinstance(steps[index], Type)


def piped_in_advance(steps: Sequence[Step], capture: Capture) -> list[bytes]:
    """The bytes of each of the first steps, as far as they can lie in the pipe before the program starts."""
    first = []
    for index, step in enumerate(steps):
        if _needs_a_turn(steps, index) or not isinstance(action := step.action(capture), Typing):
            break
        first.append(_piped(action) * step.times)
    return first


class PipeSender:
    """A pipe echoes nothing and holds what it is given, so most steps need not wait for their turn."""

    def __init__(self, pipes: Pipes, connection: Connection, capture: Capture, turns: Turns) -> None:
        self._pipes, self._connection, self._capture, self._turns = pipes, connection, capture, turns
        connection.unsent = pipes.left_over
        self._finished = False
        self.last_sent: Follows = "line"

    def _await_sent(self) -> None:
        self._turns.run_while(lambda: bool(self._connection.unsent))

    def await_turn(self, steps: Sequence[Step], index: int, turn: Turn) -> Modes | None:
        self._await_sent()
        step = steps[index]
        if isinstance(step, Signal):
            if turn.follows != "wait":
                self._turns.await_idle()
            self._connection.drain()
            return self._pipes.modes() if self._connection.is_running else None
        turn = turn._replace(need="rest", is_lenient=True)
        if step.sends:
            return self._after(self._turns.await_turn(turn)) if _needs_a_turn(steps, index) else self._pipes.modes()
        if all(isinstance(steps[later], Absent) for later in range(index, len(steps))):
            # A filter may keep its answer until its input ends.
            self.end_input()
            return None
        return self._turns.await_turn(turn)

    def await_keystroke(self) -> Modes | None:
        return self._after(self._turns.await_keystroke(Turn("rest", "key", is_lenient=True)))

    def _after(self, turn: Modes | None) -> Modes:
        """A program on a pipe may end with input left. What it printed is then no answer to that input."""
        if turn is None:
            self.finish()
        return self._pipes.modes()

    def _begin_reply(self, continues: bool = False) -> None:
        if continues:
            self._capture.continue_reply()
        else:
            self._capture.begin_reply()
        self._connection.note_input()

    def type(self, typing: Typing, modes: Modes) -> bool:
        self._begin_reply(typing.continues)
        self._connection.send(_piped(typing))
        return True

    def resize(self, columns: int, rows: int) -> None:
        raise ValueError("a pipe has no size")

    def signal(self, name: str) -> None:
        self._begin_reply()
        self._connection.signal(name)

    def end_input(self) -> None:
        self._await_sent()
        self._pipes.end_input()
        self._turns.run_while(lambda: True)

    def finish(self) -> bool:
        if not self._finished:
            self._finished = True
            self._turns.collect_last_output(None)
        return False
