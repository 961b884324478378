"""Starting, finding and signalling processes on Linux."""

import contextlib
import fcntl
import os
import signal
import termios
from collections.abc import Collection, Mapping, Sequence

from harness.drive.program.system import libc, portable, proc, spawning
from harness.drive.program.system.types import Inspector, Stdio

LINE_LIMIT = 4095
"""The longest line that a terminal in line mode holds."""
ADOPTS_ORPHANS = True
OPEN_DESCRIPTORS = "/proc/self/fd"

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_TIOCSIG = 0x40045436
_CORES: dict[str, list[int]] = {}
_gives_way = False


def adopt_orphans() -> None:
    """Become the parent of every descendant that loses its own, so that no daemon gets away."""
    with contextlib.suppress(OSError):
        libc.prctl(_PR_SET_CHILD_SUBREAPER, 1)


def give_way(core: int) -> None:
    """Interfere less with programs, which inherit none of this.

    A worker that does not take the CPU on waking lets its program get to the prompt first. One that stays on its own
    core, the `core`th unless that is negative, does not drag its program onto another worker's.
    """
    global _gives_way
    with contextlib.suppress(OSError):
        if os.sched_getscheduler(0) == os.SCHED_OTHER:
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
            _gives_way = True
    if core >= 0:
        every = sorted(os.sched_getaffinity(0))
        _CORES.update(program=every, worker=[every[core % len(every)]])


def _use_cores_of(who: str) -> None:
    if _CORES:
        with contextlib.suppress(OSError):
            os.sched_setaffinity(0, _CORES[who])


def end_with_parent() -> None:
    with contextlib.suppress(OSError):
        libc.prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


def lead_session() -> None:
    """Become the shell of each terminal in turn, which stays in the background while the program runs."""
    os.setsid()
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)


def hang_up(slave: int) -> None:
    """Give up the terminal, which sends SIGHUP to what is left of the program's job, as logging out does."""
    with contextlib.suppress(OSError):
        fcntl.ioctl(slave, termios.TIOCNOTTY)


def spawn(path: str, argv: Sequence[str], env: Mapping[str, str], stdio: Stdio, extra: Sequence[int] = ()) -> int:
    """Start a program in a process group of its own, with every signal reset. `extra` become descriptors 3 and up."""
    _use_cores_of("program")
    try:
        if isinstance(stdio, str):
            return spawning.on_terminal(path, argv, env, stdio, _gives_way)
        return spawning.spawn(path, argv, env, (*stdio[:2], stdio[-1], *extra), _gives_way)
    finally:
        _use_cores_of("worker")


def fork_program(stdio: Stdio) -> int:
    """As `spawn`, for a caller that has more to do in the child before its exec. Gives 0 there."""
    with contextlib.ExitStack() as stack:
        if isinstance(stdio, str):
            stack.callback(os.close, terminal := os.open(stdio, os.O_RDWR | os.O_NOCTTY))
            fcntl.ioctl(terminal, termios.TIOCSCTTY, 0)
        if pid := os.fork():
            return pid
        try:
            _use_cores_of("program")
            if isinstance(stdio, str):
                spawning.become_job(terminal, _gives_way)
            else:
                spawning.take_usual_scheduler(_gives_way)
                os.setsid()
            for target, descriptor in enumerate([terminal] * 3 if isinstance(stdio, str) else (*stdio[:2], stdio[-1])):
                os.dup2(descriptor, target)
            portable.reset_signals()
        except BaseException:
            os._exit(127)
        return 0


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


def inspector(root: int, device: int | None, adopter: int, others: Collection[int]) -> Inspector | None:
    return proc.ProcInspector(root, device, adopter, others) if proc.tells() else None
