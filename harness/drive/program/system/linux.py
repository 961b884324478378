"""Finding and signalling processes on Linux."""

import contextlib
import fcntl
import signal
import termios

from harness.drive.program.system import libc, proc
from harness.drive.program.system.proc_inspector import ProcInspector
from harness.drive.program.system.types import Inspected, Inspector

LINE_LIMIT = 4095
"""The longest line that a terminal in line mode holds."""
ADOPTS_ORPHANS = True
OPEN_DESCRIPTORS = "/proc/self/fd"
EOF_ECHO = b""
"""What a terminal in line mode echoes for the end-of-file character."""
COUNTS_AT_WRITE_END = True
"""Whether a pipe's write end tells how much is unread."""

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_TIOCSIG = 0x40045436


def adopt_orphans() -> None:
    """Become the parent of every descendant that loses its own, so that no daemon gets away."""
    with contextlib.suppress(OSError):
        libc.prctl(_PR_SET_CHILD_SUBREAPER, 1)


def end_with_parent() -> None:
    with contextlib.suppress(OSError):
        libc.prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


def hang_up(slave: int) -> None:
    """Give up the terminal, which sends SIGHUP to what is left of the program's job, as logging out does."""
    with contextlib.suppress(OSError):
        fcntl.ioctl(slave, termios.TIOCNOTTY)


def children() -> list[int]:
    return proc.own_children()


def exit_descriptor(pid: int) -> int | None:
    """A descriptor that turns readable when the process ends."""
    try:
        return libc.syscall(libc.PIDFD_OPEN, pid, 0)
    except OSError:
        return None


def interrupt(master: int, number: int) -> None:
    """Signal a terminal's foreground job as the terminal itself does, which also reaches a setuid program."""
    with contextlib.suppress(OSError):
        fcntl.ioctl(master, _TIOCSIG, number)


def inspects() -> bool:
    return proc.tells()


def inspector(inspected: Inspected) -> Inspector | None:
    return ProcInspector(inspected) if proc.tells() else None
