"""Starting and signalling processes with POSIX calls alone, for macOS and the BSDs."""

import contextlib
import os
import signal
from collections.abc import Callable, Collection, Mapping, Sequence

from harness.drive.program.system.types import Inspector, Stdio

LINE_LIMIT = 1000
ADOPTS_ORPHANS = False
OPEN_DESCRIPTORS = "/dev/fd"


def adopt_orphans() -> None:
    """POSIX has no way to, so a daemon that leaves its process group outlives the run."""


def give_way(core: int) -> None:
    """POSIX has no way to, and only speed depends on it."""


def end_with_parent() -> None:
    """POSIX has no way to, so a worker whose keeper is killed finishes its task first."""


def lead_session() -> None:
    """A process cannot portably give up one terminal for the next, so each program leads its own session."""


def hang_up(slave: int) -> None:
    """The program's exit has done that."""


def spawn(path: str, argv: Sequence[str], env: Mapping[str, str], stdio: Stdio, extra: Sequence[int] = ()) -> int:
    def prepare() -> None:
        if isinstance(stdio, str):
            os.login_tty(os.open(stdio, os.O_RDWR))
        else:
            os.setsid()
        for target, descriptor in enumerate(extra, 3):
            os.dup2(descriptor, target)

    return fork_and_exec(path, argv, env, (None, None) if isinstance(stdio, str) else stdio, prepare)


def reset_signals() -> None:
    for number in signal.valid_signals():
        with contextlib.suppress(OSError, ValueError):
            signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())


def fork_and_exec(
    path: str,
    argv: Sequence[str],
    env: Mapping[str, str],
    ends: Sequence[int | None],
    prepare: Callable[[], None],
) -> int:
    import subprocess

    def in_the_child() -> None:
        prepare()
        reset_signals()

    child = subprocess.Popen(
        argv,
        executable=path,
        env=env,
        stdin=ends[0],
        stdout=ends[1],
        stderr=ends[-1],
        close_fds=False,
        preexec_fn=in_the_child,
    )
    # The caller reaps it; without a status, Popen would do so behind the caller's back.
    child.returncode = 0
    return child.pid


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


def inspector(root: int, device: int | None, adopter: int, others: Collection[int]) -> Inspector | None:
    return None
