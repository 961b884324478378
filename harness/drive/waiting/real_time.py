"""Waits in real time: it takes snapshots, asks the rules, and moves bytes until they say go."""

import time
from collections.abc import Callable

from harness.drive.capture.types import Found
from harness.drive.program.connection import TICK
from harness.drive.program.system.snapshot import Modes, Snapshot
from harness.drive.waiting import last_output
from harness.drive.waiting.observer import Observer
from harness.drive.waiting.readiness import rules
from harness.drive.waiting.readiness.history import History, Settling
from harness.drive.waiting.readiness.types import Decision, GiveUp, Go, NotYet, Turn
from harness.drive.waiting.turns import NeverMatches

AFTER_AN_OPEN_LINE = 0.03
AFTER_A_WHOLE_LINE = 0.0003
"""How long to expect more output before looking anyway, by how the program's last prompt ended."""
AT_THE_START = TICK / 2


class RealTime:
    def __init__(self, observer: Observer, history: History) -> None:
        self._observer, self._connection, self._capture = observer, observer.connection, observer.capture
        self._history, self._timing = history, history.timing
        self._look_delay = AT_THE_START
        self.decision: Decision = NotYet("working")

    def clock(self) -> float:
        return time.monotonic()

    def await_turn(self, turn: Turn) -> Modes | None:
        connection, settling = self._connection, None
        has_prompt = self._observer.prompt is not None
        while connection.is_running and (turn.follows == "wait" or self._let_output_come()):
            snapshot = self.look(alarms=self._capture.is_drawing)
            if matches := turn.follows == "wait" or snapshot.at_prompt:
                settling = settling or Settling(self._timing, snapshot.now)
                settling.observe(snapshot)
            self.decision = rules.for_step(snapshot, self._history, turn, settling if matches else None, has_prompt)
            if (
                not self._observer.answer_queries(snapshot)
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
        still_matches = decision.basis == "wait-step" or (decision.basis == "prompt" and self._observer.at_prompt())
        return still_matches and not self._capture.is_drawing

    def _go(self, decision: Go, snapshot: Snapshot) -> Modes | None:
        self._look_delay = AFTER_A_WHOLE_LINE if self._expects_output() else AFTER_AN_OPEN_LINE
        if decision.basis == "read":
            return snapshot.modes
        if decision.basis == "silence":
            self._observer.fall_back()
        self._connection.process.poll()
        return self._connection.channel.modes() if self._connection.is_running else None

    def await_rest_of_step(self, turn: Turn) -> Modes | None:
        if self.decision.basis not in ("prompt", "wait-step"):
            return self.await_turn(turn)
        # Such a program may never be seen to wait. It is enough that it has read the last piece, and stopped running.
        connection = self._connection
        while connection.is_running and (connection.unsent or connection.channel.has_unread_input()):
            connection.exchange()
        return self.await_turn(Turn(follows="wait"))

    def await_keystroke(self, turn: Turn) -> Modes | None:
        return self.await_rest_of_step(turn)

    def await_text(self, pattern: str) -> bool:
        connection, searched = self._connection, -1
        found: Found | None = None
        while connection.is_running:
            if (length := len(self._capture.printed)) != searched:
                found = self._observer.find(pattern, -1 if found else searched)
                searched = length
            if found and found.is_new:
                break
            if found or self._capture.answers:
                snapshot = self.look(alarms=True)
                if not self._observer.answer_queries(snapshot) and found:
                    self.decision = rules.for_old_text(snapshot, self._history, printed_again=found.end is not None)
                    if isinstance(self.decision, Go) and (not connection.drain() or self.decision.basis == "patience"):
                        break
            if found or self._capture.answers:
                connection.exchange()
            elif (
                not connection.exchange(TICK) and self._is_silent_for_good() and len(self._capture.printed) == searched
            ):
                raise NeverMatches
        else:
            return False
        self._capture.skip(found)
        return True

    def _is_silent_for_good(self) -> bool:
        connection = self._connection
        snapshot = connection.snapshot()
        if not isinstance(rules.for_missing_text(snapshot, self._timing), GiveUp) or connection.inspector is None:
            return False
        has_alarm = any(map(connection.inspector.may_have_alarm, {thread.pid for thread in snapshot.threads or ()}))
        # An alarm's handler may have run and been removed since the snapshot, so it takes another.
        return not has_alarm and connection.snapshot().threads == snapshot.threads and not connection.drain()

    def pause(self, seconds: float) -> None:
        connection, until = self._connection, time.monotonic() + seconds
        connection.deadline.extend(seconds)
        while connection.is_running and (left := until - time.monotonic()) > 0:
            if self._capture.answers:
                self._observer.answer_queries(self.look())
            connection.exchange(min(left, TICK))

    def run_while(self, condition: Callable[[], bool]) -> None:
        connection = self._connection
        while connection.is_running and condition():
            connection.exchange(None if connection.process.wakeup is None else TICK)

    def collect_last_output(self, hang_up: Callable[[], None] | None) -> None:
        last_output.collect(self._connection, self._timing, hang_up)

    def await_exit(self) -> bool:
        while self._let_output_come():
            snapshot = self.look(alarms=True)
            self.decision = rules.for_exit(snapshot, self._history)
            if (
                not self._observer.answer_queries(snapshot)
                and isinstance(self.decision, GiveUp)
                and not self._connection.drain()
            ):
                return False
            self._connection.exchange()
        return True

    def await_idle(self) -> None:
        while self._connection.is_running and (
            (snapshot := self.look()).unread or not rules.is_idle(snapshot, self._timing)
        ):
            self._connection.exchange()

    def was_early(self, turn: Turn) -> bool:
        """Whether that turn may have come too early: a polling loop with no prompt may be a chain of silent timers."""
        return self.decision.basis == "polling" and turn.follows == "line" and self._expects_output()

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

    def look(self, alarms: bool = False) -> Snapshot:
        snapshot = self._observer.with_server(self._observer.snapshot(alarms))
        self._history.observe(snapshot)
        return snapshot
