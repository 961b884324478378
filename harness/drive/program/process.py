"""Starts a program, learns how it ended, and ends all that it started and nothing else."""

import contextlib
import errno
import os
import select
import signal
from collections.abc import Callable, Iterator

from harness.drive.program import confined
from harness.drive.program.executable import executable
from harness.drive.program.system import spawning, system
from harness.drive.program.system.types import Inspected, Inspector, Stdio
from harness.model.command import Command, LaunchError
from harness.model.errors import cause
from harness.model.status import Status
from harness.model.text import quoted

NOT_IN_A_RUN: set[int] = set()
"""Children of the worker: its warm interpreters, their unused forks, and any that it cannot end."""
SERVER_SESSIONS: set[int] = set()
"""The sessions of the run's server, once it is up. Its processes outlive the program, and are none of its own."""
_RUNNING: dict[int, "Process"] = {}
"""Each command that has been started and not yet reaped. Whichever is polled may reap another."""

Launcher = Callable[[Command, Stdio], int]
Start = Callable[[Stdio], "Process"]
"""Starts a command that has been chosen, on a terminal or on pipes."""


def launch(
    command: Command, stdio: Stdio, extra: tuple[int, ...] = (), attachment: spawning.Attachment | None = None
) -> int:
    """Start the command and give its id. Raises LaunchError with the cause."""
    command = confined.kept_out_of_tmp(command)
    with _launching(command, path := executable(command)):
        return spawning.spawn(path, command, stdio, extra, attachment)


@contextlib.contextmanager
def _launching(command: Command, path: str) -> Iterator[None]:
    """Be in the command's folder, and explain a failure to start it."""
    home = os.getcwd()
    try:
        # posix_spawn takes no folder, and a worker has no other thread that could see the change.
        os.chdir(command.cwd)
    except OSError as error:
        raise LaunchError(f"cannot enter the working folder {quoted(command.cwd, 200)}: {cause(error)}") from None
    try:
        yield
    except OSError as error:
        raise _explained(path, error) from None
    except ValueError as error:
        raise LaunchError(f"cannot pass the command or its environment to the system: {error}") from None
    finally:
        os.chdir(home)


def _explained(path: str, error: OSError) -> LaunchError:
    name = quoted(path, 200)
    if not os.path.exists(path):
        advice = "a relative path starts at the working folder, and $HARNESS_DIR/ at the file that gives the command"
        return LaunchError(f"there is no file {name}; {advice}", absent=True)
    if os.path.isdir(path):
        return LaunchError(f"{name} is a folder; name the program in it")
    causes = {
        errno.EACCES: "it is not executable; run chmod +x on it, or put its interpreter first in the command",
        errno.ENOEXEC: "it is neither a program for this system nor a script with a #! line",
        errno.ENOENT: "the interpreter that its #! line names is missing, or that line ends in CRLF",
    }
    return LaunchError(f"cannot start {name}: {causes.get(error.errno or 0, cause(error))}")


def status_name(wait_status: int) -> Status:
    code = os.waitstatus_to_exitcode(wait_status)
    if code >= 0:
        return code
    return signal.Signals(-code).name if -code in set(signal.Signals) else f"signal {-code}"


def is_serving(pid: int) -> bool:
    """Whether the process is one of the server's."""
    with contextlib.suppress(OSError):
        return bool(SERVER_SESSIONS) and os.getsid(pid) in SERVER_SESSIONS
    return False


def left_behind() -> list[int]:
    """The worker's children that belong to the command in hand."""
    return [pid for pid in system.children() if pid not in NOT_IN_A_RUN and not is_serving(pid)]


def inspector_of(pid: int, device: int | None = None, input_pipe: int | None = None) -> Inspector | None:
    """An inspector for a command that this worker has started, if the system allows one."""
    return system.inspector(Inspected(pid, os.getpid(), NOT_IN_A_RUN, SERVER_SESSIONS, device, input_pipe))


def note_end(pid: int, wait_status: int) -> bool:
    """Give a reaped process's status to its command. False if it was no command's first process."""
    NOT_IN_A_RUN.discard(pid)
    if process := _RUNNING.pop(pid, None):
        process.status = status_name(wait_status)
    return process is not None


class Process:
    def __init__(self, pid: int) -> None:
        self.pid = pid
        _RUNNING[pid] = self
        self.status: Status | None = None
        self.had_orphans = False
        self.descriptor = self._open_descriptor()
        """Readable once the process has ended, on systems that have such a thing."""

    def _open_descriptor(self) -> int | None:
        return system.exit_descriptor(self.pid)

    @property
    def wakeup(self) -> int | None:
        """A descriptor that turns readable when `poll` has work to do."""
        return self.descriptor if self.status is None else None

    @property
    def births_and_ends(self) -> int | None:
        """A count that grows whenever a thread of the run begins or ends. Only a tracer has one."""
        return None

    def await_news(self, seconds: float) -> None:
        """Sleep, but no longer than until `poll` has work to do."""
        select.select([] if self.wakeup is None else [self.wakeup], [], [], seconds)

    def poll(self) -> None:
        """Reap whatever has ended. That includes adopted orphans, which must not linger as zombies."""
        with contextlib.suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if not note_end(*ended):
                    self.had_orphans = True

    def left_others(self) -> bool:
        """Whether anything that the program started may have outlived it."""
        left = not system.ADOPTS_ORPHANS or bool(left_behind())
        self.had_orphans |= left
        return left

    def end(self, close: Callable[[], None]) -> None:
        """`close` closes its terminal or pipes. On macOS, a killed program cannot be reaped until then."""
        _RUNNING.pop(self.pid, None)
        if self.descriptor is not None:
            os.close(self.descriptor)
        if self.status is None or not system.ADOPTS_ORPHANS:
            with contextlib.suppress(OSError):
                os.killpg(self.pid, signal.SIGKILL)
        try:
            killed = _signalled([self.pid] if self.status is None else [])
        finally:
            close()
        _reap(killed)
        end_children()


def _signalled(pids: list[int]) -> list[int]:
    """Kill them, and give those that could be killed."""
    killed = []
    for pid in pids:
        try:
            os.kill(pid, signal.SIGKILL)
            killed.append(pid)
        except OSError:
            # It has become another user. Waiting for it could last for ever.
            NOT_IN_A_RUN.add(pid)
    return killed


def _reap(pids: list[int]) -> None:
    for pid in pids:
        with contextlib.suppress(ChildProcessError):
            os.waitpid(pid, 0)


def end_children() -> None:
    """End every descendant but a server that is up, a generation at a time.

    Only children of this process are signalled, and their ids cannot pass to a stranger until it has reaped them.
    """
    while pids := left_behind():
        _reap(_signalled(pids))
