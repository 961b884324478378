"""Waits under `pin: system`: whenever the program is at rest, it asks the rules, and moves the clock as they say."""

import math
import time
from collections.abc import Callable

from harness.drive.program.connection import TICK
from harness.drive.program.system.snapshot import Modes, Snapshot
from harness.drive.tracing.network import Network
from harness.drive.tracing.tracer import Traced
from harness.drive.waiting.observer import Observer
from harness.drive.waiting.readiness import pinned
from harness.drive.waiting.readiness.pinned import SECOND, Rest
from harness.drive.waiting.readiness.state import is_shut_in
from harness.drive.waiting.readiness.types import Advance, Decision, GiveUp, Go, NotYet, Turn
from harness.drive.waiting.turns import NeverMatches
from harness.model.timing import KEYSTROKE_SECONDS

SHORTEST_DELAY = 0.0001

Rule = Callable[[Rest, Snapshot], Decision | Advance]


def nanoseconds(seconds: float) -> int:
    return round(seconds * SECOND)


class PinnedTime:
    def __init__(self, observer: Observer, command: Traced, pace: float, timeout: float) -> None:
        self._observer, self._connection, self._timing = observer, observer.connection, observer.timing
        self._command, self._tracer, self._world = command, command.tracer, command.tracer.world
        self._pace, self._timeout = nanoseconds(pace), timeout
        self._network = Network()
        self._last_change = (-1, -1, 0.0)
        """The count of stops and the clock when either last changed, and the real time then."""
        self._turn_began = -1.0
        self.decision: Decision = NotYet("working")

    @property
    def now(self) -> int:
        return self._world.schedule.now

    @property
    def timers_fired(self) -> int:
        return self._world.schedule.fired

    def clock(self) -> float:
        return self.now / 1e9

    def await_turn(self, turn: Turn) -> Modes | None:
        waiting_since: int | None = None
        pace = round(min(self._pace, turn.longest_pace * SECOND))

        def rule(rest: Rest, snapshot: Snapshot) -> Decision | Advance:
            nonlocal waiting_since
            takes_signal = turn.need == "rest" and self._is_dormant(rest)
            if waiting_since is None and (rest.wants_input or takes_signal):
                waiting_since = rest.now
            decision = pinned.for_step(rest, waiting_since, pace)
            server = self._observer.server
            if server and server.works(snapshot) and isinstance(decision, Go):
                return pinned.onward(rest)
            return decision

        if turn.follows == "wait":
            self._run(lambda rest, _: Go("read" if rest.wants_input else "wait-step"), self._timing.rest)
        else:
            self._run(rule)
        return self._after_drawing()

    def await_rest_of_step(self, turn: Turn) -> Modes | None:
        self._run(lambda rest, snapshot: pinned.onward(rest) if snapshot.unread else Go("rest"))
        return self._after_drawing()

    def await_keystroke(self, turn: Turn) -> Modes | None:
        if self.decision.basis != "wait-step":
            return self.await_turn(turn._replace(longest_pace=KEYSTROKE_SECONDS))
        # Such a program may never be seen to wait. It is enough that it has read the last character.
        self.await_rest_of_step(turn)
        self.run_until(self.now + min(self._pace, nanoseconds(KEYSTROKE_SECONDS)), self._timing.rest)
        modes, self.decision = self._after_drawing(), Go("wait-step")
        return modes

    def _after_drawing(self) -> Modes | None:
        if self._observer.capture.is_drawing:
            horizon = self.now + nanoseconds(self._timing.patience)
            self._run(lambda rest, snapshot: pinned.for_a_while(rest, horizon) if snapshot.drawing else Go("rest"))
        return self._connection.channel.modes() if self._connection.is_running else None

    def await_text(self, pattern: str) -> bool:
        capture, horizon = self._observer.capture, self.now + nanoseconds(self._timing.patience)
        searched, found = -1, None

        def search() -> None:
            nonlocal searched, found
            if len(capture.printed) != searched:
                found, searched = self._observer.find(pattern, -1 if found else searched), len(capture.printed)

        def rule(rest: Rest, snapshot: Snapshot) -> Decision | Advance:
            search()
            if found is None and rest.next_timer is None and is_shut_in(snapshot):
                raise NeverMatches
            if found is None or (not found.is_new and rest.online and rest.lasted < horizon - rest.now):
                return pinned.onward(rest)
            return Go("wait-step") if found.is_new else pinned.for_a_while(rest, horizon)

        # A program that computes without end is never at rest, and its text counts all the same.
        while not self._run(rule, self._timing.rest) and self._connection.is_running:
            search()
            if found and found.is_new:
                break
        if found and self._connection.is_running:
            capture.skip(found)
        return self._connection.is_running

    def pause(self, seconds: float) -> None:
        self.run_until(self.now + nanoseconds(seconds))

    def run_until(self, horizon: int, patience: float = math.inf) -> bool:
        return self._run(lambda rest, _: pinned.until(rest, horizon), patience)

    def await_exit(self) -> bool:
        waiting_since: int | None = None

        def rule(rest: Rest, _: Snapshot) -> Decision | Advance:
            nonlocal waiting_since
            if not rest.wants_input:
                waiting_since = None
            elif waiting_since is None:
                waiting_since = rest.now
            self.decision = NotYet("timers" if rest.wants_input else "working")
            return pinned.for_exit(rest, waiting_since, nanoseconds(self._timing.patience))

        return not self._run(rule)

    def run_while(self, condition: Callable[[], bool]) -> None:
        if condition():
            self._run(lambda rest, _: pinned.onward(rest) if condition() else Go("rest"))

    def await_idle(self) -> None:
        self._run(lambda rest, seen: Go("rest") if not seen.unread and self._is_dormant(rest) else pinned.onward(rest))

    def collect_last_output(self, hang_up: Callable[[], None] | None) -> None:
        """As `last_output.collect` does by the real clock."""
        connection, horizon = self._connection, self.now + nanoseconds(self._timing.linger)
        connection.discard_unsent()
        connection.deadline.leave_at_least(2 * self._timing.linger + 1)

        def for_filters(rest: Rest, _: Snapshot) -> Decision | Advance:
            sleepers = {timer.pid for timer in self._world.schedule.timers}
            is_due = connection.inspector is not None and any(map(connection.inspector.is_fed, sleepers))
            return pinned.for_a_while(rest, horizon) if is_due else Go("rest")

        if hang_up:
            self._run(for_filters, self._timing.linger, after_exit=True)
            hang_up()
        self._run(lambda rest, _: pinned.for_a_while(rest, horizon), self._timing.linger, after_exit=True)
        while connection.drain() and not self._command.has_threads:
            pass

    def _is_dormant(self, rest: Rest) -> bool:
        return pinned.is_dormant(rest, nanoseconds(min(self._timeout, 1e9)), nanoseconds(self._timing.settle))

    def _run(self, rule: Rule, patience: float = math.inf, after_exit: bool = False) -> bool:
        """Follow a rule until it says go or gives up. False if the program ends first, or `patience` runs out."""
        connection, until = self._connection, time.monotonic() + patience
        if self._turn_began != connection.last_input:
            self._turn_began = connection.last_input
            self._world.begin_turn()
        while snapshot := self._await_rest(until, after_exit):
            decision = rule(self._rest(snapshot), snapshot)
            while isinstance(decision, Advance) and not self._tracer.advance(decision.to):
                decision = rule(self._rest(snapshot), snapshot)
            if isinstance(decision, Go | GiveUp):
                self.decision = decision
                return True
            if isinstance(decision, NotYet):
                connection.exchange(TICK)
        return False

    def _await_rest(self, until: float, after_exit: bool) -> Snapshot | None:
        """A thread that has stopped for the tracer is not at rest, so a picture counts only if no stop came with it."""
        connection, tracer, delay = self._connection, self._tracer, SHORTEST_DELAY
        while (self._command.has_threads if after_exit else connection.is_running) and time.monotonic() < until:
            if connection.exchange(0 if tracer.may_rest else delay):
                continue
            tracer.may_rest, stops, began = False, tracer.stops, time.monotonic()
            snapshot = self._observer.snapshot()
            tracer.poll()
            if self._is_busy(snapshot) or tracer.stops != stops or (snapshot.exiting and not after_exit):
                # A look at many threads is slow, and the program waits for the tracer meanwhile.
                delay = min(TICK, max(1.5 * delay, 2 * (time.monotonic() - began)))
            elif not self._move_bytes() and not self._observer.answer_queries(snapshot) and tracer.stops == stops:
                return snapshot
        return None

    def _is_busy(self, snapshot: Snapshot) -> bool:
        threads = snapshot.all_threads
        if pinned.is_being_woken(snapshot, self._timing):
            return True
        # The parent of a vfork sleeps in the way of a thread that waits for the disk.
        seen = {thread.tid for thread in threads}
        lenders = {parent for child, parent in self._tracer.lenders.items() if child in seen}
        if any(thread.state == "busy" and thread.tid not in lenders for thread in threads):
            return True
        sockets = [inode for thread in threads for inode in thread.sockets]
        if not sockets or not self._network.leads_inside(sockets, {thread.pid for thread in threads}):
            return False
        # What was in transit may have arrived since the snapshot, so it takes another.
        return self._network.is_delivering(sockets, threads[0].pid) or self._observer.snapshot().all_threads != threads

    def _move_bytes(self) -> bool:
        """Says whether any moved. A program that has emptied its pipe is not at rest while we have more for it."""
        connection, unsent = self._connection, len(self._connection.unsent)
        return (bool(unsent) and connection.exchange(0)) or len(connection.unsent) < unsent or connection.drain()

    def _rest(self, snapshot: Snapshot) -> Rest:
        world, threads = self._world, snapshot.all_threads
        if self._last_change[:2] != (state := (self._tracer.stops, self.now)):
            self._last_change = *state, time.monotonic()
        peeks = world.peeked and not snapshot.modes.lines
        wants_input = not snapshot.unread and (peeks or snapshot.at_prompt or any(thread.reading for thread in threads))
        sockets = [inode for thread in threads for inode in thread.sockets]
        online = bool(sockets) and self._network.leads_outside(sockets, {thread.pid for thread in threads})
        lasted = nanoseconds(time.monotonic() - self._last_change[2])
        return Rest(self.now, world.schedule.next_deadline, wants_input, online, lasted)
