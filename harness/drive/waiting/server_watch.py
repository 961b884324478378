"""Says whether a run's server may still have something for the program, and waits until it has not."""

import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from harness.drive.program.connection import TICK
from harness.drive.program.process import Process
from harness.drive.program.system.snapshot import Snapshot, Thread, WaitKind
from harness.drive.program.system.types import Inspector
from harness.drive.waiting.readiness.server import ServerHabits
from harness.model.timing import Timing

if TYPE_CHECKING:
    from harness.drive.tracing.network import Network
    from harness.drive.tracing.tracer import Tracer

Condition = Callable[[Sequence[Thread]], bool]
_SHORTEST_DELAY = 0.0002


class ServerWatch:
    """By the real clock."""

    def __init__(self, timing: Timing) -> None:
        self.habits = ServerHabits(timing)
        self._network: Network | None = None

    def works(self, snapshot: Snapshot) -> bool:
        return self._has_work(snapshot.server, snapshot.last_input)

    def is_delivering(self, snapshot: Snapshot) -> bool | None:
        """Whether TCP still holds something back for the program. None if it waits on no connection to the server."""
        # This loads only on Linux, where alone a snapshot has a server's threads.
        from harness.drive.tracing.network import Network

        self._network = self._network or Network()
        sockets = [inode for thread in snapshot.threads or () for inode in thread.sockets]
        if not self._network.leads_inside(sockets, {thread.pid for thread in snapshot.all_threads}):
            return None
        return self._network.is_delivering(sockets, snapshot.server[0].pid)

    def await_rest(self, process: Process, inspector: Inspector, until: float, is_up: Condition | None = None) -> bool:
        """While no program runs, wait until the server rests or has ended. False if `until` comes first.

        A server that is starting must also meet `is_up`.
        """
        delay = _SHORTEST_DELAY
        while time.monotonic() < until:
            threads = self._look(process, inspector)
            if threads is None:
                continue
            if not threads or process.status not in (None, 0):
                return True
            if all(thread.state != "busy" for thread in threads):
                if is_up is None or is_up(threads):
                    if is_up:
                        self.habits.take_as_idle(self._with_timers(threads))
                    # `is_up` takes time, so it may have seen what a later state of the server did.
                    if not self._has_work(threads) and self._look(process, inspector) == threads:
                        return True
                if self._pass_time():
                    delay = _SHORTEST_DELAY
                    continue
            delay = min(TICK, 1.5 * delay)
            process.await_news(delay)
        return False

    def _look(self, process: Process, inspector: Inspector) -> Sequence[Thread] | None:
        """None if the picture is already out of date."""
        status = process.status
        threads = inspector.look()
        process.poll()
        # The time that a timer has left changes from look to look, though its thread has not run.
        steady = [one._replace(timeout=round(one.timeout)) if one.timeout else one for one in threads]
        return steady if process.status == status else None

    def _has_work(self, threads: Sequence[Thread], last_input: float = 0.0) -> bool:
        return self.habits.works(self._with_timers(threads), self._now(), last_input)

    def _with_timers(self, threads: Sequence[Thread]) -> Sequence[Thread]:
        return threads

    def _now(self) -> float:
        return time.monotonic()

    def _pass_time(self) -> bool:
        """Fire the next timer, if the clock is ours. Says whether one fired."""
        return False


class PinnedServerWatch(ServerWatch):
    """Under `pin: system`, where the tracer keeps the timers."""

    def __init__(self, timing: Timing, tracer: "Tracer") -> None:
        super().__init__(timing)
        self._tracer, self._world = tracer, tracer.world

    def _look(self, process: Process, inspector: Inspector) -> Sequence[Thread] | None:
        process.poll()
        stops = self._tracer.stops
        threads = super()._look(process, inspector)
        if threads is None or self._tracer.stops != stops:
            return None
        # The parent of a vfork sleeps in the way of a thread that waits for the disk.
        return [thread for thread in threads if thread.tid not in self._tracer.lenders.values()]

    def _with_timers(self, threads: Sequence[Thread]) -> Sequence[Thread]:
        return list(map(self._with_timer, threads))

    def _with_timer(self, thread: Thread) -> Thread:
        traced = self._world.threads.get(thread.tid)
        if traced is None or traced.timer is None:
            return thread
        is_parked = thread.waits_for is WaitKind.LOCK and thread.tid != thread.pid
        return thread._replace(timeout=traced.timer.deadline / 1e9 - self._now(), parked=is_parked)

    def _now(self) -> float:
        return self._world.schedule.now / 1e9

    def _pass_time(self) -> bool:
        deadline = self._world.schedule.next_deadline
        return deadline is not None and self._tracer.advance(deadline)
