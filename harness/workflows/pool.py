"""Hands tasks to worker processes. A worker that dies or hangs loses its one task, and another takes its place."""

import contextlib
import math
import os
import pickle
import select
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Generic, NamedTuple, Self, TypeVar

from harness.drive import scratch
from harness.model.errors import HarnessError, cause
from harness.workflows.worker import Lost, keep

T = TypeVar("T")

TICK = 0.1
_START = "import sys; sys.path[:] = sys.argv[6:]; from harness.workflows.worker import keep; "
_START += "keep(sys.argv[1], *map(int, sys.argv[2:6]))"


class Task(NamedTuple, Generic[T]):
    function: Callable[..., T]
    """Takes the worker's scratch folder, and then the arguments."""
    arguments: tuple[object, ...]
    seconds: float
    """Far more than it can rightly take. Past this, the worker is taken to hang."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Worker:
    def __init__(self, fork: bool, terminal: bool) -> None:
        self.root = scratch.new_root()
        (their_tasks, tasks), (results, their_results), (their_lifeline, self.lifeline) = (os.pipe() for _ in range(3))
        theirs = (their_tasks, their_results, their_lifeline)
        self.wait: Callable[[], object]
        if fork:
            if not (pid := os.fork()):
                keep(self.root, terminal, *theirs)
            self.wait = lambda: os.waitpid(pid, 0)
        else:
            import subprocess

            command = [
                sys.executable,
                "-PXutf8",
                "-c",
                _START,
                self.root,
                *map(str, (int(terminal), *theirs)),
                *map(os.path.abspath, sys.path),
            ]
            self.wait = subprocess.Popen(command, pass_fds=theirs).wait
        for descriptor in theirs:
            os.close(descriptor)
        self.tasks = open(tasks, "wb")  # noqa: SIM115
        self.results = open(results, "rb")  # noqa: SIM115
        self.number = -1
        self.deadline = 0.0

    def stop(self) -> None:
        os.close(self.lifeline)
        self.results.close()
        with contextlib.suppress(OSError):
            self.tasks.close()

    def join(self) -> None:
        with contextlib.suppress(ChildProcessError):
            self.wait()
        scratch.remove(self.root)


@contextlib.contextmanager
def _undisturbed() -> Iterator[None]:
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM, signal.SIGHUP))
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


class Pool:
    """`fork` is quicker, and is safe only in a process with no other threads. `tick` is called while waiting.

    `terminal` leaves the workers the user's terminal.
    """

    def __init__(
        self,
        jobs: int | None = None,
        *,
        fork: bool = True,
        terminal: bool = False,
        tick: Callable[[], None] | None = None,
    ) -> None:
        self._terminal = terminal
        self._jobs = jobs or cores()
        self._fork = fork and sys.platform == "linux"
        self._tick = tick
        self._idle: list[_Worker] = []
        self._busy: dict[int, _Worker] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._retire(list({*self._idle, *self._busy.values()}))

    def _retire(self, workers: list[_Worker]) -> None:
        with _undisturbed():
            self._idle = [worker for worker in self._idle if worker not in workers]
            self._busy = {key: worker for key, worker in self._busy.items() if worker not in workers}
            for worker in workers:
                worker.stop()
            for worker in workers:
                worker.join()

    def one(self, task: Task[T]) -> T | Lost:
        (value,) = self.ordered([task])
        return value

    def ordered(self, tasks: Iterable[Task[T]]) -> Iterator[T | Lost]:
        done: dict[int, T | Lost] = {}
        turn = 0
        for number, value in self.unordered(tasks):
            done[number] = value
            while turn in done:
                yield done.pop(turn)
                turn += 1

    def unordered(self, tasks: Iterable[Task[T]]) -> Iterator[tuple[int, T | Lost]]:
        """Each value with its task's number. A task is drawn only when a worker is free and all values are taken."""
        # An earlier caller may have walked away from its tasks.
        self._retire(list(self._busy.values()))
        numbered = enumerate(tasks)
        while True:
            while len(self._busy) < self._jobs and (entry := next(numbered, None)):
                self._give(*entry)
            if not self._busy:
                return
            poller = select.poll()
            for descriptor in self._busy:
                poller.register(descriptor, select.POLLIN)
            ready = {descriptor for descriptor, _ in poller.poll(self._patience())}
            now = time.monotonic()
            if self._tick:
                self._tick()
            for descriptor, worker in list(self._busy.items()):
                if descriptor in ready:
                    yield worker.number, self._take(worker)
                elif now > worker.deadline:
                    self._retire([worker])
                    yield worker.number, Lost("its worker stopped answering, long after the timeout, and was ended")

    def _patience(self) -> float | None:
        """How many milliseconds to wait for a value."""
        left = min(worker.deadline for worker in self._busy.values()) - time.monotonic()
        return None if left == math.inf else 1000 * (TICK if self._tick else max(0, min(left, 3600)))

    def _give(self, number: int, task: Task[T]) -> None:
        if not self._idle:
            try:
                with _undisturbed():
                    self._idle.append(_Worker(self._fork, self._terminal))
            except OSError as error:
                raise HarnessError(f"cannot start a worker and its scratch folder: {cause(error)}") from None
        worker = self._busy[self._idle[-1].results.fileno()] = self._idle[-1]
        self._idle.pop()
        worker.number, worker.deadline = number, time.monotonic() + task.seconds
        with contextlib.suppress(BrokenPipeError):
            pickle.dump((task.function, task.arguments), worker.tasks, pickle.HIGHEST_PROTOCOL)
            worker.tasks.flush()

    def _take(self, worker: _Worker) -> "T | Lost":
        try:
            value: T | Lost = pickle.load(worker.results)
        except (EOFError, pickle.UnpicklingError):
            self._retire([worker])
            return Lost("its worker was killed; look for a lack of memory, or a program that kills its parent")
        self._idle.append(self._busy.pop(worker.results.fileno()))
        return value
