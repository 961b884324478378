"""Delivers the bytes that are on their way through a program's own terminals, as under `script` or ssh.

A kernel thread carries them, and until it has run, the writer and the reader both seem asleep.
"""

import contextlib
import errno
import os
import select
import time
from collections.abc import Iterable

from harness.drive.program.system import libc

ROUNDS = 4
PAUSE = 0.004
"""Long enough for a kernel thread that has lost its core to get another turn."""


def finish(readers: Iterable[tuple[int, int]]) -> bool:
    """Wake each process for what is coming to its descriptor. False if the system forbids that, as Docker does.

    Polling a terminal does it. A master cannot be opened again, so this borrows the process's own descriptor.
    """
    for pid, descriptor in readers:
        try:
            with contextlib.ExitStack() as stack:
                stack.callback(os.close, process := libc.syscall(libc.PIDFD_OPEN, pid, 0))
                stack.callback(os.close, copy := libc.syscall(libc.PIDFD_GETFD, process, descriptor, 0))
                select.select([copy], [], [], 0)
        except OSError as error:
            if error.errno not in (errno.ESRCH, errno.EBADF):
                return False
    return True


def wait_behind() -> None:
    """All terminals' bytes wait in one queue, so once a byte of our own has arrived, earlier ones have been taken up.

    Each further round covers an echo, which joins the queue anew, and gives the thread that took them time to finish.
    """
    with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
        master, slave = os.openpty()
        stack.callback(os.close, master)
        stack.callback(os.close, slave)
        for _ in range(ROUNDS):
            os.write(slave, b".")
            os.read(master, 1)
            time.sleep(PAUSE)
