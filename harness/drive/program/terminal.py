"""A program on a pseudo-terminal. It is pexpect's spawn, with only those methods replaced that have a trap."""

import contextlib
import fcntl
import os
import select
import struct
import termios
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import pexpect
import ptyprocess
from pexpect.spawnbase import SpawnBase

from harness.drive.program.process import Process
from harness.drive.program.system import system
from harness.drive.program.system.snapshot import Modes
from harness.model.command import LaunchError
from harness.model.errors import cause

_IUTF8 = 0x4000

if TYPE_CHECKING:
    _Spawn = pexpect.spawn[bytes]
else:
    _Spawn = pexpect.spawn


class Settings(NamedTuple):
    size: tuple[int, int]
    """Columns and rows."""
    echo: bool
    crlf: bool
    """Turn each LF into CRLF, as terminals usually do. A program's own CRs then cannot be told from the terminal's."""


class Terminal(_Spawn):
    """It keeps the program's end open too, to see whether input is still unread."""

    error_source = -1

    def __init__(self, settings: Settings, start: Callable[[str], Process]) -> None:
        """`start` launches the program on the terminal of that path."""
        # Given a command, pexpect would split it at spaces and search our own PATH for it.
        super().__init__(None, use_poll=True, echo=settings.echo)  # type: ignore[arg-type]
        self.delaybeforesend = self.delayafterread = None
        self.delayafterclose = self.delayafterterminate = 0
        self._eof_echoes_due = 0
        self._last_switches: dict[str, bool] = {}
        self._spawnpty(settings, start=start)

    def _spawnpty(self, args: Any, **kwargs: Any) -> None:
        """pexpect's own forks this whole process, which is slow, and can hang if there are threads."""
        try:
            self.child_fd, self.slave = os.openpty()
        except OSError as error:
            raise LaunchError(f"cannot open a terminal: {cause(error)}; use fewer workers, or mode: pipe") from None
        self.source = self.sink = self.child_fd
        self.ptyproc = ptyprocess.PtyProcess(None, self.child_fd)
        self.closed = self.terminated = False
        self.path, self.device = os.ttyname(self.slave), os.fstat(self.slave).st_rdev
        try:
            self._configure(args)
            self._first_switches = self._switches()
            self.process: Process = kwargs["start"](self.path)
        except BaseException:
            self.disconnect()
            raise
        self.pid = self.ptyproc.pid = self.process.pid
        self._input = select.poll()
        self._input.register(self.slave, select.POLLIN)

    def _configure(self, settings: Settings) -> None:
        attributes = termios.tcgetattr(self.slave)
        # Without this, backspace leaves half a character.
        attributes[0] |= _IUTF8
        if not settings.crlf:
            attributes[1] &= ~(termios.ONLCR | termios.TABDLY)
        termios.tcsetattr(self.slave, termios.TCSANOW, attributes)
        self.setwinsize(*reversed(settings.size))
        if not settings.echo:
            self.setecho(False)
        # A blocking `send` would ignore the timeout once the terminal is full.
        os.set_blocking(self.child_fd, False)

    def isalive(self) -> bool:
        """pexpect's own blocks once the output has ended, and would reap the program behind our back."""
        self.process.poll()
        return self.process.status is None

    def sendeof(self) -> None:
        """pexpect's own sends the character of the user's terminal, which may not be that of this one."""
        self.transmit(self.modes().characters[termios.VEOF])

    def close(self, force: bool = True) -> None:
        """pexpect's own sleeps, and signals an id that may have been reaped."""
        if not self.closed:
            self.process.end(self.disconnect)

    def disconnect(self) -> None:
        self.hang_up()
        self.ptyproc.fileobj.close()
        self.ptyproc.closed = self.closed = True

    def receive(self) -> bytes | None:
        """What has been printed, which may be nothing. None once the output has ended."""
        try:
            # The caller has polled. spawn's own method would poll twice more, for an eighth of a worker's time.
            return self._without_eof_echoes(SpawnBase.read_nonblocking(self, 1 << 16))
        except BlockingIOError:
            return b""
        except pexpect.EOF:
            return None

    def transmit(self, data: bytes) -> int:
        modes = self.modes() if system.EOF_ECHO else None
        sent = self.send(data)
        if modes and modes.lines and modes.echo:
            self._eof_echoes_due += data[:sent].count(modes.characters[termios.VEOF])
        return sent

    def _without_eof_echoes(self, printed: bytes) -> bytes:
        """Remove what macOS echoes for each end of file that we typed. Linux echoes nothing, and goldens serve both."""
        if not self._eof_echoes_due:
            return printed
        pieces = printed.split(system.EOF_ECHO, self._eof_echoes_due)
        self._eof_echoes_due -= len(pieces) - 1
        return b"".join(pieces)

    def modes(self) -> Modes:
        attributes: list[Any] = termios.tcgetattr(self.child_fd)
        flags, characters = attributes[3], attributes[6]
        lines = flags & termios.ICANON != 0
        limit = None if lines or characters[termios.VMIN] else characters[termios.VTIME] / 10
        return Modes(lines, flags & termios.ECHO != 0, limit, flags, characters)

    def _switches(self) -> dict[str, bool]:
        """The settings that a person would miss at the next prompt."""
        _, output, _, local, *_ = termios.tcgetattr(self.child_fd)
        return {
            "echo": bool(local & termios.ECHO),
            "line mode": bool(local & termios.ICANON),
            "signal keys": bool(local & termios.ISIG),
            "output processing": bool(output & termios.OPOST),
        }

    def changes_left(self) -> list[str]:
        """The settings that are not as the program found them, such as "echo off"."""
        last = self._last_switches or self._switches()
        return [
            f"{name} {'on' if is_on else 'off'}" for name, is_on in last.items() if is_on != self._first_switches[name]
        ]

    def has_unread_input(self) -> bool:
        """Polling also makes the kernel finish delivering what was typed, and so wake the reader."""
        ready = self._input.poll(0) if self.slave >= 0 else []
        return bool(ready) and ready[0][1] & (select.POLLIN | select.POLLHUP) == select.POLLIN

    def unread_bytes(self) -> int:
        if not self.has_unread_input():
            return 0
        count: int = struct.unpack("i", fcntl.ioctl(self.slave, termios.FIONREAD, bytes(4)))[0]
        return count

    def discard_input(self) -> None:
        with contextlib.suppress(termios.error):
            termios.tcflush(self.slave, termios.TCIFLUSH)

    def foreground(self) -> int:
        return os.tcgetpgrp(self.child_fd)

    def interrupt(self, number: int) -> None:
        system.interrupt(self.child_fd, number)

    def hang_up(self) -> None:
        """Also let go of the program's end, so that the output ends once all others have."""
        if self.slave >= 0:
            # Hanging up may reset them.
            self._last_switches = self._switches()
            system.hang_up(self.slave)
            os.close(self.slave)
            self.slave = -1
