"""Starts a program, whether plain, confined or traced, in a process group of its own and with every signal reset.

On a terminal, the program is a foreground job of a session that this process leads, as under a shell. If it led the
session itself, its exit would hang up on its helpers, and `exec > >(tee log)` would lose its last lines in some runs.
On macOS that exit would also flush the input that it left unread.

A fork can do all of it. posix_spawn is used where it is enough, since a fork of the worker costs milliseconds more.
"""

import contextlib
import fcntl
import functools
import os
import pickle
import signal
import termios
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, NoReturn, Protocol

from harness.drive.program.system import confinement, posix_spawn, scheduling
from harness.drive.program.system.types import Stdio
from harness.model.command import Command


class Attachment(Protocol):
    """Takes hold of a program between its fork and its exec, as a tracer does."""

    def in_child(self) -> None:
        """Runs just before the exec. What it raises is raised in the parent."""

    def in_parent(self, pid: int) -> None:
        """Returns once the child has called exec or ended."""


class _Streams(NamedTuple):
    descriptors: Sequence[int]
    """These become the program's 0, 1, 2 and so on."""
    as_job: bool = False
    """The first is the terminal of our session. Otherwise the program leads a session of its own."""
    takes_terminal: bool = False
    """The first is a terminal, which the program's own session is to take."""


def lead_session() -> None:
    """Become the shell of each terminal in turn, which stays in the background while the program runs."""
    os.setsid()
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)


def spawn(
    path: str, command: Command, stdio: Stdio, extra: Sequence[int] = (), attachment: Attachment | None = None
) -> int:
    """Start the program and give its id. `extra` become descriptors 3 and up. Raises OSError if the exec fails."""
    with (
        _streams(stdio, extra) as streams,
        confinement.prepared(command.writable) as confine,
        scheduling.scheduled_as_program(),
    ):
        if attachment or streams.takes_terminal or not posix_spawn.STARTS_JOBS:
            return _fork(path, command, streams, confine, attachment)
        start = functools.partial(
            posix_spawn.spawn, path, command.argv, command.env, streams.descriptors, streams.as_job
        )
        return _from_confined_thread(confine, start) if confine else start()


@contextlib.contextmanager
def _streams(stdio: Stdio, extra: Sequence[int]) -> Iterator[_Streams]:
    if not isinstance(stdio, str):
        yield _Streams((*stdio[:2], stdio[-1], *extra))
        return
    terminal = os.open(stdio, os.O_RDWR | os.O_NOCTTY)
    try:
        is_ours = _take_terminal(terminal)
        yield _Streams((terminal, terminal, terminal, *extra), as_job=is_ours, takes_terminal=not is_ours)
    finally:
        os.close(terminal)


def _take_terminal(terminal: int) -> bool:
    """Make it our session's terminal. macOS refuses while a daemon of an earlier run keeps the last one open."""
    try:
        fcntl.ioctl(terminal, termios.TIOCSCTTY, 0)
    except PermissionError:
        return False
    return True


def _from_confined_thread(confine: Callable[[], None], start: Callable[[], int]) -> int:
    """Start the program from a thread that confines itself first. Landlock binds that thread and its children alone."""
    outcome: list[int | Exception] = []

    def work() -> None:
        try:
            confine()
            outcome.append(start())
        except Exception as error:
            outcome.append(error)

    thread = threading.Thread(target=work)
    thread.start()
    thread.join()
    # The thread outlasts its join by a moment, and only at its end does /proc list the program among our children.
    while os.path.exists(f"/proc/self/task/{thread.native_id}"):
        time.sleep(0.00005)
    if isinstance(result := outcome[0], Exception):
        raise result
    return result


def _fork(
    path: str, command: Command, streams: _Streams, confine: Callable[[], None] | None, attachment: Attachment | None
) -> int:
    failures, low_end = os.pipe()
    # It must be clear of the numbers that the program's own descriptors take.
    report_failure = fcntl.fcntl(low_end, fcntl.F_DUPFD_CLOEXEC, len(streams.descriptors))
    os.close(low_end)

    def become_program() -> NoReturn:
        try:
            _take_streams(streams)
            _reset_signals()
            if confine:
                confine()
            if attachment:
                attachment.in_child()
            os.execve(path, command.argv, command.env)
        except Exception as error:
            os.write(report_failure, pickle.dumps(error))
        finally:
            os._exit(127)

    with open(failures, "rb", buffering=0) as reader:
        try:
            if not (pid := os.fork()):
                become_program()
        finally:
            os.close(report_failure)
        if attachment:
            attachment.in_parent(pid)
        # A successful exec closes the pipe with nothing in it.
        failure = reader.readall()
    if not failure:
        return pid
    with contextlib.suppress(ChildProcessError):
        os.waitpid(pid, 0)
    raise pickle.loads(failure)


def _take_streams(streams: _Streams) -> None:
    if streams.as_job:
        os.setpgid(0, 0)
        signal.signal(signal.SIGTTOU, signal.SIG_IGN)
        os.tcsetpgrp(streams.descriptors[0], os.getpid())
    else:
        os.setsid()
    if streams.takes_terminal:
        fcntl.ioctl(streams.descriptors[0], termios.TIOCSCTTY, 0)
    for target, descriptor in enumerate(streams.descriptors):
        os.dup2(descriptor, target)


def _reset_signals() -> None:
    for number in signal.valid_signals():
        with contextlib.suppress(OSError, ValueError):
            signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
