"""Signalling processes with POSIX calls alone, for macOS and the BSDs."""

import contextlib
import os
import signal

from harness.drive.program.system.types import Inspected, Inspector

LINE_LIMIT = 1000
ADOPTS_ORPHANS = False
OPEN_DESCRIPTORS = "/dev/fd"
EOF_ECHO = b"^D\b\b"
COUNTS_AT_WRITE_END = False


def adopt_orphans() -> None:
    """POSIX has no way to, so a daemon that leaves its process group outlives the run."""


def end_with_parent() -> None:
    """POSIX has no way to, so a worker whose keeper is killed finishes its task first."""


def hang_up(slave: int) -> None:
    """Send SIGHUP to what is left of the program's job. The session gives up its terminal when that is closed."""
    with contextlib.suppress(OSError):
        if (group := os.tcgetpgrp(slave)) > 1 and group != os.getpgrp():
            os.killpg(group, signal.SIGHUP)


def children() -> list[int]:
    return []


def exit_descriptor(pid: int) -> int | None:
    return None


def interrupt(master: int, number: int) -> None:
    with contextlib.suppress(OSError):
        if (group := os.tcgetpgrp(master)) > 1:
            os.killpg(group, number)


def inspects() -> bool:
    return False


def inspector(inspected: Inspected) -> Inspector | None:
    return None
