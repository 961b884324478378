"""What earlier snapshots have shown, which the rules need beside the latest one."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from harness.drive.program.system.snapshot import Snapshot, Thread, WaitKind
from harness.model.timing import Timing


class _Timer(NamedTuple):
    stamp: bytes
    earliest_end: float


def is_under_way(snapshot: Snapshot) -> bool:
    """Nothing is learnt from such a snapshot, but that the program is not waiting."""
    threads = snapshot.threads
    return snapshot.unread or snapshot.exiting or bool(threads and len(threads) == 1 and threads[0].state == "busy")


def multitasks(threads: Sequence[Thread]) -> bool:
    """A reader with an event loop or threads may be waiting for its child too. One in a plain read cannot be."""
    readers = {thread.pid for thread in threads if thread.reading}
    return any(
        not (thread.reading and thread.waits_for is WaitKind.READ) for thread in threads if thread.pid in readers
    )


class History:
    """`observe` is the only method that changes it."""

    def __init__(self, timing: Timing, doubts_polling: bool = False) -> None:
        self.timing = timing
        self.doubts_polling = doubts_polling
        """A chain of silent timers looks like a polling loop, and comes to an end. One that goes on ends the doubt."""
        self.heartbeats: set[int] = set()
        """Threads known to sleep in an endless, silent loop."""
        self.waits_for_children = True
        """False once a child has outlasted the wait for it."""
        self.first_read = math.inf
        """When a thread was first seen on the terminal, since the last input."""
        self.polling_since = math.inf
        """When the program first looked like a polling loop, since the last input."""
        self._last_unread = -math.inf
        self._begin_silence(-math.inf)

    def _begin_silence(self, now: float) -> None:
        self._silent_since = self._last_look = now
        self._timers: dict[int, _Timer] = {}
        self._expiries: dict[int, list[float]] = {}
        self.patience = self.timing.patience
        """How long this silence must last before a program that has a timer is taken to want more input."""

    def silence(self, snapshot: Snapshot) -> float:
        """A program that has only just read its input has had no time to answer."""
        return snapshot.now - max(snapshot.last_input, snapshot.last_output, self._last_unread - self.timing.settle / 8)

    def polls(self, thread: Thread, now: float) -> bool:
        """An event loop may wake a moment early and wait again, so one renewal does not yet make a polling loop."""
        expiries = self._expiries.get(thread.tid, [])
        enough = self.timing.settle if len(expiries) > 2 else 3 * self.timing.settle
        return bool(expiries) and now - expiries[0] >= enough

    def observe(self, snapshot: Snapshot) -> None:
        now, threads = snapshot.now, snapshot.threads
        if snapshot.unread:
            self._last_unread = now
        if snapshot.last_input > self.first_read:
            self.first_read = self.polling_since = math.inf
        if not threads or is_under_way(snapshot):
            return
        if (latest := max(snapshot.last_input, snapshot.last_output)) > self._silent_since:
            self._begin_silence(latest)
        self._follow_timers(threads, now)
        readers = {thread.pid for thread in threads if thread.reading}
        if readers:
            self.first_read = min(self.first_read, now)
        for thread in threads:
            if thread.is_active(self.timing):
                self._learn_habit(thread, threads, now)
            elif thread.timeout is not None and not thread.parked and thread.pid in readers:
                silence = now - self._silent_since
                if thread.timeout < snapshot.time_left and silence < self.timing.patience:
                    self.patience = max(self.patience, silence + thread.timeout + 1)

    def _follow_timers(self, threads: Sequence[Thread], now: float) -> None:
        stamps = {thread.tid: thread.stamp for thread in threads if thread.state != "busy"}
        busy = threads[0].state == "busy"
        for tid, timer in list(self._timers.items()):
            if stamps.get(tid) != timer.stamp and not (busy and tid not in stamps):
                del self._timers[tid]
                if now >= timer.earliest_end:
                    self._expiries.setdefault(tid, []).append(now)
        for thread in threads:
            if thread.timeout is not None and thread.wakes_soon(self.timing) and thread.tid not in self._timers:
                self._timers[thread.tid] = _Timer(thread.stamp, self._last_look + thread.timeout * 0.9)
        self._last_look = now

    def _learn_habit(self, thread: Thread, threads: Sequence[Thread], now: float) -> None:
        if thread.role == "loose" and now - self.first_read >= self.timing.child and multitasks(threads):
            self.waits_for_children = False
        if thread.state == "busy" or thread.role != "involved":
            return
        if thread.reading and self.polls(thread, now):
            self.polling_since = min(self.polling_since, now)
            if now - self.polling_since >= self.timing.confirmation:
                self.doubts_polling = False
        elif not thread.reading and self._has_ticked_in_silence(now):
            self.heartbeats.add(thread.tid)

    def _has_ticked_in_silence(self, now: float) -> bool:
        return now - self._silent_since >= self.timing.heartbeat and sum(map(len, self._expiries.values())) >= 2


class Settling:
    """Follows a program from the moment when a prompt or a wait step matched, which is just before it is ready."""

    def __init__(self, timing: Timing, since: float) -> None:
        self._timing = timing
        self.since = since
        self.busy_since = math.inf
        self._first_sleep: tuple[float, list[bytes]] | None = None
        self.sleeps_again = False
        """It has gone from one short sleep to another in silence, as a polling loop does."""

    def observe(self, snapshot: Snapshot) -> None:
        threads = snapshot.threads or ()
        if any(thread.state == "busy" for thread in threads):
            self.busy_since = min(self.busy_since, snapshot.now)
            return
        self.busy_since = math.inf
        if sleepers := [thread.stamp for thread in threads if thread.wakes_soon(self._timing)]:
            if self._first_sleep is None or self._first_sleep[0] != snapshot.last_output:
                self._first_sleep = snapshot.last_output, sleepers
            self.sleeps_again = sleepers != self._first_sleep[1]
