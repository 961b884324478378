"""Hands tasks to worker processes. A worker that dies or hangs loses its one task, and another takes its place."""

import contextlib
import heapq
import itertools
import math
import os
import pickle
import select
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, NamedTuple, Self, TypeVar

from harness.drive import temporary
from harness.files import undisturbed
from harness.model.errors import HarnessError, Refusal, cause
from harness.workers import cores, shared
from harness.workers.answers import LENGTH_BYTES, OUT_OF_TIME, Lost

T = TypeVar("T")

TICK = 0.1
QUICK = 0.1
"""A worker whose last task took less than this may be given its next one early."""
MAX_EARLY_BYTES = 4096
"""An early task must fit in the pipe, since the worker is not reading."""
_START = "import sys; sys.path[:] = sys.argv[8:]; from harness.workers.worker import keep; "
_START += "keep(*sys.argv[1:3], *map(int, sys.argv[3:8]))"


class Task(NamedTuple, Generic[T]):
    function: Callable[..., "T | Later[T]"]
    arguments: tuple[object, ...]
    """A worker calls `function(*arguments)`."""
    seconds: float
    """Far more than it can rightly take. Past this, the worker is taken to hang."""


class Later(NamedTuple, Generic[T]):
    """What a task gives in place of its value, to go on at a time by the wall clock. Its worker is free meanwhile."""

    time: float
    task: Task[T]


class _Job(NamedTuple):
    number: int
    message: bytes
    seconds: float


def _job(number: int, task: Task[T]) -> _Job:
    return _Job(number, pickle.dumps((task.function, task.arguments)), task.seconds)


def _wrapped(function: Callable[..., T], *arguments: object) -> list[T]:
    return [function(*arguments)]


class _Worker:
    def __init__(self, fork: bool, terminal: bool, core: int) -> None:
        self.core = core
        builds, self.mark = shared.folder(), temporary.new_mark()
        (their_tasks, tasks), (results, their_results), (their_lifeline, self.lifeline) = (os.pipe() for _ in range(3))
        theirs = (their_tasks, their_results, their_lifeline)
        self.wait: Callable[[], object]
        if fork:
            if not (pid := os.fork()):
                try:
                    # Late: only a worker needs pexpect, which is slow to import.
                    from harness.workers.worker import keep

                    keep(self.mark, builds, terminal, core, *theirs)
                finally:
                    os._exit(0)
            self.wait = lambda: os.waitpid(pid, 0)
        else:
            command = [
                sys.executable,
                "-PXutf8",
                "-c",
                _START,
                self.mark,
                builds,
                *map(str, (int(terminal), core, *theirs)),
                *map(os.path.abspath, sys.path),
            ]
            self.wait = subprocess.Popen(command, pass_fds=theirs).wait
        for descriptor in theirs:
            os.close(descriptor)
        self.tasks = open(tasks, "wb")  # noqa: SIM115
        self.results = results
        self.queue: list[_Job] = []
        """The job in hand, and perhaps the next."""
        self.started = 0.0
        self.quick = False

    @property
    def deadline(self) -> float:
        return self.started + self.queue[0].seconds

    def give(self, job: _Job) -> None:
        self.started = self.started if self.queue else time.monotonic()
        self.queue.append(job)
        with contextlib.suppress(BrokenPipeError):
            self.tasks.write(job.message)
            self.tasks.flush()

    def take(self) -> Any:
        """The value of the job in hand. Raises EOFError if the worker has gone."""
        value = pickle.loads(self._read(int.from_bytes(self._read(LENGTH_BYTES))))
        del self.queue[0]
        now = time.monotonic()
        self.quick, self.started = now - self.started < QUICK, now
        return value

    def _read(self, length: int) -> bytearray:
        """Unbuffered, since poll would not see a second value that a buffer had taken in."""
        data = bytearray()
        while len(data) < length:
            if not (part := os.read(self.results, min(length - len(data), 1 << 16))):
                raise EOFError
            data += part
        return data

    def stop(self) -> None:
        # A lifeline that closes with no word means that the harness was killed.
        with contextlib.suppress(OSError):
            os.write(self.lifeline, b".")
        os.close(self.lifeline)
        os.close(self.results)
        with contextlib.suppress(OSError):
            self.tasks.close()

    def join(self) -> None:
        with contextlib.suppress(ChildProcessError):
            self.wait()
        temporary.remove_all(self.mark)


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
        self._jobs = jobs or cores.usable()
        self._fork = fork and sys.platform == "linux"
        self._tick = tick
        self.deadline = math.inf
        """By the monotonic clock. Tasks that are not done then are ended, and give OUT_OF_TIME."""
        self._workers: list[_Worker] = []
        self._leaving: list[_Worker] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def prepare(self) -> _Worker:
        """Have a worker free. Called early, it lets the worker load the driver while the caller loads cases."""
        if free := next((worker for worker in self._workers if not worker.queue), None):
            return free
        # With a worker for every core, each stays on one. Fewer would crowd the same cores as another run's.
        vacant = set(range(len(self._workers) + 1)) - {worker.core for worker in self._workers}
        core = min(vacant) if self._jobs == cores.allowed() else -1
        try:
            with undisturbed():
                self._workers.append(_Worker(self._fork, self._terminal, core))
        except OSError as error:
            raise HarnessError(f"cannot start a worker: {cause(error)}") from None
        return self._workers[-1]

    def abandon(self) -> None:
        """End the tasks that are under way."""
        self._retire(self._busy())

    def dismiss(self) -> None:
        """Let all workers go, so that they clear up while the caller does something else."""
        self._retire(self._workers, wait=False)

    def close(self) -> None:
        self._retire(self._workers)

    def _busy(self) -> list[_Worker]:
        return [worker for worker in self._workers if worker.queue]

    def _retire(self, workers: list[_Worker], wait: bool = True) -> None:
        with undisturbed():
            self._workers = [worker for worker in self._workers if worker not in workers]
            for worker in workers:
                worker.stop()
            self._leaving += workers
            while wait and self._leaving:
                self._leaving.pop().join()

    def one(self, task: Task[T]) -> T | Lost:
        (value,) = self.ordered([task])
        return value

    def begin(self, task: Task[T]) -> T | Later[T] | Lost:
        """As `one`, but what the task leaves for later is the caller's to go on with."""
        value = self.one(Task(_wrapped, (task.function, *task.arguments), task.seconds))
        return value if isinstance(value, Lost) else value[0]

    def ordered(self, tasks: Iterable[Task[T]]) -> Iterator[T | Lost]:
        done: dict[int, T | Lost] = {}
        turn = 0
        for number, value in self.unordered(tasks):
            done[number] = value
            while turn in done:
                yield done.pop(turn)
                turn += 1

    def unordered(self, tasks: Iterable[Task[T]], early: int = 0) -> Iterator[tuple[int, T | Lost]]:
        """Each value with its task's number. A task is drawn only when a worker is free and all values are taken.

        The first `early` tasks may be drawn sooner, so that a quick worker does not wait for its next.
        """
        self.abandon()
        jobs = (_job(number, task) for number, task in enumerate(tasks))
        held: list[_Job] = []
        postponed: list[tuple[float, _Job]] = []
        while True:
            if time.monotonic() >= self.deadline:
                held += [job for _, job in postponed] + [job for worker in self._busy() for job in worker.queue]
                self.abandon()
                yield from ((job.number, OUT_OF_TIME) for job in itertools.chain(held, jobs))
                return
            while postponed and postponed[0][0] <= time.monotonic():
                held.insert(0, heapq.heappop(postponed)[1])
            while len(self._busy()) < self._jobs and (job := held.pop() if held else next(jobs, None)):
                self.prepare().give(job)
            for worker in self._busy() if early else ():
                if worker.quick and len(worker.queue) == 1 and not held and (job := next(jobs, None)):
                    if job.number < early and len(job.message) <= MAX_EARLY_BYTES:
                        worker.give(job)
                    else:
                        held.append(job)
            if not (busy := self._busy()) and not postponed:
                return
            ready, now = self._wait(busy, postponed[0][0] if postponed else math.inf), time.monotonic()
            for worker in busy:
                number, why = worker.queue[0].number, None
                if worker.results in ready:
                    try:
                        value = worker.take()
                    except EOFError:
                        why = "its worker was killed; look for a lack of memory, or a program that kills its parent"
                    else:
                        if isinstance(value, Refusal):
                            raise value
                        if isinstance(value, Later):
                            heapq.heappush(postponed, (now + value.time - time.time(), _job(number, value.task)))
                        else:
                            yield number, value
                elif now > worker.deadline:
                    why = "its worker stopped answering, long after the timeout, and was ended"
                if why:
                    held += worker.queue[1:]
                    self._retire([worker])
                    yield number, Lost(why)

    def _wait(self, busy: list[_Worker], until: float) -> set[int]:
        poller = select.poll()
        for worker in busy:
            poller.register(worker.results, select.POLLIN)
        left = min([until, self.deadline, *(worker.deadline for worker in busy)]) - time.monotonic()
        longest = TICK if self._tick else 3600
        patience = None if left == math.inf else 1000 * max(0, min(left, longest))
        ready = {descriptor for descriptor, _ in poller.poll(patience)}
        if self._tick:
            self._tick()
        return ready
