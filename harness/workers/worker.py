"""A worker, which carries out one task at a time, and its keeper, which clears up after it however it ends."""

import contextlib
import fcntl
import gc
import importlib
import os
import pickle
import select
import signal
import sys
from typing import NoReturn

from harness.drive import temporary
from harness.drive.program.process import end_children
from harness.drive.program.system import scheduling, spawning, system
from harness.model.errors import Refusal
from harness.workers.answers import LENGTH_BYTES, Lost, describe

GRACE = 2.0
"""How long a worker has to end by itself, so that it can finish moving a golden into place."""


def keep(mark: str, shared: str, terminal: int, core: int, *descriptors: int) -> NoReturn:
    """Run a worker until it ends or the lifeline closes, as it also does when the harness is killed.

    With `terminal`, the worker keeps the standard input and output. `core` is the one to stay on, or -1.
    """
    try:
        # The objects of the process that forked us must not be collected: they would close descriptors now ours.
        gc.freeze()
        tasks, results, lifeline = _isolate(descriptors, (2,) if terminal else (0, 1, 2))
        system.adopt_orphans()
        ended, alive = os.pipe()
        if not (pid := os.fork()):
            os.close(lifeline)
            os.close(ended)
            _work(mark, shared, core, tasks, results)
        for descriptor in (tasks, results, alive):
            os.close(descriptor)
        select.select([lifeline, ended], [], [])
        os.kill(pid, signal.SIGTERM)
        os.kill(pid, signal.SIGCONT)
        select.select([ended], [], [], GRACE)
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
        end_children()
        temporary.remove_all(mark)
        if select.select([lifeline], [], [], 0)[0] and not os.read(lifeline, 1):
            temporary.remove(shared)
    finally:
        os._exit(0)


def _isolate(descriptors: tuple[int, ...], silenced: tuple[int, ...]) -> list[int]:
    """Leave the user's terminal and signals, and keep only the given descriptors, under low numbers."""
    os.setsid()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    # Only those that are open: some containers allow 2^30. The listing's own descriptor is closed already.
    for descriptor in set(map(int, os.listdir(system.OPEN_DESCRIPTORS))) - {0, 1, 2, *descriptors}:
        with contextlib.suppress(OSError):
            os.close(descriptor)
    kept = [fcntl.fcntl(fd, fcntl.F_DUPFD_CLOEXEC, 3) for fd in descriptors]
    for descriptor in descriptors:
        os.close(descriptor)
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in silenced:
        os.dup2(nothing, descriptor)
    return kept


def _leave(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sys.exit()


def _work(mark: str, shared: str, core: int, tasks: int, results: int) -> NoReturn:
    try:
        signal.signal(signal.SIGTERM, _leave)
        system.adopt_orphans()
        system.end_with_parent()
        scheduling.schedule_as_worker(core)
        spawning.lead_session()
        temporary.work_as(mark, shared)
        importlib.import_module("harness.drive.session.driver")
        with open(tasks, "rb") as source, open(results, "wb") as sink:
            while True:
                function, arguments = pickle.load(source)
                try:
                    value = function(*arguments)
                except Refusal as refusal:
                    value = refusal
                except Exception as error:
                    value = Lost(describe(error))
                message = pickle.dumps(value)
                sink.write(len(message).to_bytes(LENGTH_BYTES) + message)
                sink.flush()
    finally:
        with contextlib.suppress(BaseException):
            end_children()
        os._exit(0)
