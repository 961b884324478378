"""A program on a pseudo-terminal: pexpect's spawn, with our own launch and none of its sleeps."""

import contextlib
import fcntl
import os
import select
import struct
import termios
from typing import TYPE_CHECKING, Any, NamedTuple

import pexpect
import ptyprocess

from harness.drive.process import Command, Launcher, LaunchError
from harness.drive.system import system
from harness.model.case import Case
from harness.model.errors import cause

_IUTF8 = 0x4000

if TYPE_CHECKING:
    _Spawn = pexpect.spawn[bytes]
else:
    _Spawn = pexpect.spawn


class Modes(NamedTuple):
    """The terminal's settings, as the program has left them."""

    flags: int
    characters: list[Any]
    lines: bool
    echo: bool

    @property
    def read_timeout(self) -> float | None:
        """How long a plain read waits, if the program has limited that with VMIN and VTIME."""
        return None if self.lines or self.characters[termios.VMIN] else self.characters[termios.VTIME] / 10


def open_pair(case: Case) -> tuple[int, int]:
    try:
        master, slave = os.openpty()
    except OSError as error:
        raise LaunchError(f"cannot open a terminal: {cause(error)}; use fewer workers, or mode: pipe") from None
    settings = termios.tcgetattr(slave)
    settings[0] |= _IUTF8
    if case.mode != "screen":
        settings[1] &= ~(termios.ONLCR | termios.TABDLY)
    if not case.echo:
        settings[3] &= ~termios.ECHO
    termios.tcsetattr(slave, termios.TCSANOW, settings)
    termios.tcsetwinsize(slave, case.size[::-1])
    return master, slave


class Terminal(_Spawn):
    """Keeps the program's end open too, to see whether input is still unread."""

    def __init__(self, case: Case, command: Command, launcher: Launcher) -> None:
        super().__init__(None, use_poll=True)  # type: ignore[arg-type]  # None asks pexpect to launch nothing.
        self.delaybeforesend = self.delayafterread = None
        self.delayafterclose = self.delayafterterminate = 0
        master, self.slave = open_pair(case)
        try:
            self.process_id = launcher(command, os.ttyname(self.slave))
        except BaseException:
            os.close(master)
            os.close(self.slave)
            raise
        os.set_blocking(master, False)
        self.device = os.fstat(self.slave).st_rdev
        self.ptyproc = ptyprocess.PtyProcess(self.process_id, master)
        self.pid, self.child_fd = self.process_id, master
        self.closed = self.terminated = False
        self._input = select.poll()
        self._input.register(self.slave, select.POLLIN)

    def modes(self) -> Modes:
        settings = termios.tcgetattr(self.child_fd)
        flags = settings[3]
        return Modes(flags, settings[6], flags & termios.ICANON != 0, flags & termios.ECHO != 0)

    def has_unread_input(self) -> bool:
        """Polling also makes the kernel finish delivering what was typed, and so wake the reader."""
        ready = self._input.poll(0)
        return bool(ready) and ready[0][1] & (select.POLLIN | select.POLLHUP) == select.POLLIN

    def unread_bytes(self) -> int:
        if not self.has_unread_input():
            return 0
        count: int = struct.unpack("i", fcntl.ioctl(self.slave, termios.FIONREAD, bytes(4)))[0]
        return count

    def discard_input(self) -> None:
        with contextlib.suppress(termios.error):
            termios.tcflush(self.slave, termios.TCIFLUSH)

    def release(self) -> None:
        """Hang up, and let go of the program's end, so that the output ends once all others have."""
        if self.slave >= 0:
            system.hang_up(self.slave)
            os.close(self.slave)
            self.slave = -1

    def close(self, force: bool = True) -> None:
        """Close the terminal alone. pexpect's own close also signals the program's id, which may be reaped."""
        if not self.closed:
            self.release()
            self.ptyproc.fileobj.close()
            self.ptyproc.closed = self.closed = True
