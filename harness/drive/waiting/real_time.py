"""Waits in real time: it takes snapshots, asks the rules, and moves bytes until they say go."""

import time
from collections.abc import Callable

from harness.drive.capture.types import Found
from harness.drive.program.connection import TICK
from harness.drive.program.snapshot import Modes, Snapshot
from harness.drive.waiting import last_output
from harness.drive.waiting.observer import Lookout
from harness.drive.waiting.readiness import rules
from harness.drive.waiting.readiness.history import History, Settling
from harness.drive.waiting.readiness.types import Decision, GiveUp, Go, Goal, Wait

AFTER_AN_OPEN_LINE = 0.03
AFTER_A_WHOLE_LINE = 0.0003
"""How long to expect more output before looking anyway, by how the program's last prompt ended."""

_first_delays: dict[object, float] = {}
"""What suited the start of each program, the last time that this worker ran it."""


class RealTime:
    def __init__(self, lookout: Lookout, history: History, program: object = None) -> None:
        """`program` names it from run to run."""
        self._lookout, self._connection, self._capture = lookout, lookout.connection, lookout.capture
        self._history, self._timing = history, history.timing
        self._program, self._is_first = program, True
        self._look_delay = _first_delays.get(program, TICK / 2)
        self.expects_prompt = True
        self.decision: Decision = Wait("working")
        self.fell_back = lookout.connection.inspector is None

    def clock(self) -> float:
        return time.monotonic()

    def await_turn(self, need: str = "reader", after_wait: bool = False) -> Modes | None:
        connection, settling = self._connection, None
        goal = Goal(
            need, after_wait, "none" if self._lookout.prompt is None else "due" if self.expects_prompt else "not-due"
        )
        while connection.is_running and (after_wait or self._let_output_come()):
            snapshot = self._look(alarms=self._capture.is_drawing)
            if matches := after_wait or snapshot.at_prompt:
                settling = settling or Settling(self._timing, snapshot.now)
                settling.observe(snapshot)
            self.decision = rules.for_step(snapshot, self._history, goal, settling if matches else None)
            if (
                not self._lookout.answer_queries(snapshot)
                and isinstance(self.decision, Go)
                and self._stands(self.decision)
            ):
                return self._go(self.decision, snapshot)
            connection.exchange()
        return None

    def _stands(self, decision: Go) -> bool:
        """Output that has come since the snapshot voids a decision, unless what matched still does."""
        if not self._connection.drain():
            return True
        still_matches = decision.basis == "wait-step" or (decision.basis == "prompt" and self._lookout.at_prompt())
        return still_matches and not self._capture.is_drawing

    def _go(self, decision: Go, snapshot: Snapshot) -> Modes | None:
        self._look_delay = AFTER_A_WHOLE_LINE if self._expects_output() else AFTER_AN_OPEN_LINE
        if self._is_first:
            _first_delays[self._program], self._is_first = self._look_delay, False
        if decision.basis == "read":
            return snapshot.modes
        if decision.basis == "silence":
            self.fell_back = True
            self._connection.deadline += self._timing.settle
        self._connection.process.poll()
        return self._connection.channel.modes() if self._connection.is_running else None

    def await_rest_of_step(self, after_wait: bool) -> Modes | None:
        if not after_wait and self.decision.basis not in ("prompt", "wait-step"):
            return self.await_turn()
        # Such a program may never be seen to wait. It is enough that it has read the last piece, and stopped running.
        connection = self._connection
        while connection.is_running and (connection.unsent or connection.channel.has_unread_input()):
            connection.exchange()
        return self.await_turn(after_wait=True)

    def await_text(self, pattern: str) -> bool:
        connection, searched = self._connection, -1
        found: Found | None = None
        while connection.is_running:
            if (length := len(self._capture.printed)) != searched:
                found = self._lookout.find(pattern, -1 if found else searched)
                searched = length
            if found and found.is_new:
                break
            if found or self._capture.answers:
                snapshot = self._look(alarms=True)
                if not self._lookout.answer_queries(snapshot) and found:
                    self.decision = rules.for_old_text(snapshot, self._history, printed_again=found.end is not None)
                    if isinstance(self.decision, Go) and (not connection.drain() or self.decision.basis == "patience"):
                        break
            connection.exchange(None if found or self._capture.answers else TICK)
        else:
            return False
        self._capture.skip(found)
        return True

    def pause(self, seconds: float) -> None:
        connection, until = self._connection, time.monotonic() + seconds
        connection.deadline += seconds
        while connection.is_running and (left := until - time.monotonic()) > 0:
            if self._capture.answers:
                self._lookout.answer_queries(self._look())
            connection.exchange(min(left, TICK))

    def await_sent(self) -> None:
        while self._connection.unsent and self._connection.is_running:
            self._connection.exchange(TICK)

    def await_end(self) -> None:
        while self._connection.is_running:
            self._connection.exchange(None if self._connection.process.wakeup is None else TICK)

    def see_out(self, hang_up: Callable[[], None] | None) -> None:
        last_output.collect(self._connection, self._timing, hang_up)

    def await_exit(self) -> bool:
        while self._let_output_come():
            snapshot = self._look(alarms=True)
            self.decision = rules.for_exit(snapshot, self._history)
            if (
                not self._lookout.answer_queries(snapshot)
                and isinstance(self.decision, GiveUp)
                and not self._connection.drain()
            ):
                return False
            self._connection.exchange()
        return True

    def await_late_answer(self) -> bool:
        connection, printed, changed = self._connection, len(self._capture.printed), self._lookout.last_change
        self._sit_out_timers()
        is_unseen = connection.drain()
        if self._capture.has_masks and connection.is_running:
            if is_unseen:
                self._look()
            return self._lookout.last_change > changed
        return len(self._capture.printed) > printed or not connection.is_running

    def await_answer_after_wait(self) -> bool:
        """A wait step may also choose the moment to stop a program that works on, ticks for ever, or is about to end.

        So output is an answer only if the program was reading before it, and rests in silence after it.
        """
        connection, late = self._connection, bytearray()
        feed, connection.on_output = connection.on_output, late.extend
        try:
            if not any(thread.reading for thread in self._look().threads or ()):
                return False
            self._sit_out_timers()
            connection.drain()
            if length := len(late):
                self._sit_out_timers(lambda: len(late) > length)
        finally:
            connection.on_output = feed
        if is_answer := bool(late) and len(late) == length and connection.is_running:
            feed(bytes(late))
        return is_answer

    def _sit_out_timers(self, is_enough: Callable[[], bool] = lambda: False) -> None:
        connection, since = self._connection, time.monotonic()
        connection.deadline += self._timing.confirmation
        while connection.is_running and not is_enough():
            snapshot = self._look(alarms=True)
            self.decision = rules.for_late_answer(snapshot, self._timing, since)
            if isinstance(self.decision, Go) and not snapshot.exiting:
                break
            connection.exchange()

    def await_idle(self) -> None:
        while self._connection.is_running and (
            (snapshot := self._look()).unread or not rules.is_idle(snapshot, self._timing)
        ):
            self._connection.exchange()

    def is_hasty(self) -> bool:
        """A polling loop that shows no prompt, or goes on to print, may really have been a chain of silent timers."""
        if self._history.confirming:
            return self._connection.last_input < self._history.polling_since < self._lookout.last_change
        return self.decision.basis == "polling" and self.expects_prompt and self._expects_output()

    def _expects_output(self) -> bool:
        """An unfinished line is likely a prompt. After anything else, more output is likely."""
        return not self._capture.has_reply() or self._capture.printed.endswith(b"\n")

    def _let_output_come(self) -> bool:
        """Put off a look, which is costly, while more output is likely. Says whether the program is still there."""
        connection, until = self._connection, time.monotonic() + 5 * TICK
        while connection.is_running and self._expects_output() and not self._capture.answers:
            if not connection.exchange(self._look_delay) or connection.last_output > until:
                break
        return connection.is_running

    def _look(self, alarms: bool = False) -> Snapshot:
        snapshot = self._lookout.snapshot(alarms)
        self._history.observe(snapshot)
        return snapshot
