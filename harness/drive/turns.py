"""Waits in real time: it takes snapshots, asks the rules, and moves bytes until they say go."""

import contextlib
import time
from collections.abc import Iterator

from harness.drive.alarm import OutOfTime, time_limit
from harness.drive.capture.types import Capture, Found
from harness.drive.program.connection import TICK, Connection
from harness.drive.readiness import rules
from harness.drive.readiness.history import History, Settling
from harness.drive.readiness.types import Decision, GiveUp, Go, Goal, Modes, Snapshot, Wait

AFTER_AN_OPEN_LINE = 0.03
AFTER_A_WHOLE_LINE = 0.0003
"""How long to expect more output before looking anyway, by how the program's last prompt ended."""

_first_delays: dict[object, float] = {}
"""What suited the start of each program, the last time that this worker ran it."""


class SlowRegex(Exception):
    """Holds the regex that used up the timeout."""


class Turns:
    def __init__(
        self,
        connection: Connection,
        capture: Capture,
        history: History,
        prompt: str | None,
        *,
        program: object = None,
        bounds_regexes: bool = True,
    ) -> None:
        """`program` names it from run to run. `bounds_regexes` takes over SIGALRM, which only a worker may do."""
        self._connection, self._capture, self._history, self._timing = connection, capture, history, history.timing
        self._prompt, self._bounds_regexes = prompt, bounds_regexes
        self._prompt_seen = (-1.0, -1, False)
        self._asked_at: float | None = None
        self._program, self._is_first = program, True
        self._look_delay = _first_delays.get(program, TICK / 2)
        self.expects_prompt = True
        """The program has been given a whole line, so the case's prompt should follow."""
        self.decision: Decision = Wait("working")
        """The latest one."""
        self.fell_back = connection.inspector is None
        """A turn was taken on silence alone."""

    def await_turn(self, need: str = "reader", after_wait: bool = False) -> Modes | None:
        """Wait until it is time to act, with all output read. Gives the modes then, or None after an exit."""
        connection, settling = self._connection, None
        goal = Goal(need, after_wait, "none" if self._prompt is None else "due" if self.expects_prompt else "not-due")
        while connection.is_running and (after_wait or self._let_output_come()):
            snapshot = self._look(alarms=self._capture.is_drawing)
            if matches := after_wait or snapshot.at_prompt:
                settling = settling or Settling(self._timing, snapshot.now)
                settling.observe(snapshot)
            self.decision = rules.for_step(snapshot, self._history, goal, settling if matches else None)
            if not self._answer_queries(snapshot) and isinstance(self.decision, Go) and self._stands(self.decision):
                return self._go(self.decision, snapshot)
            connection.exchange()
        return None

    def _stands(self, decision: Go) -> bool:
        """Output that has come since the snapshot voids a decision, unless what matched still does."""
        if not self._connection.drain():
            return True
        still_matches = decision.basis == "wait-step" or (decision.basis == "prompt" and self._at_prompt())
        return still_matches and not self._capture.is_drawing

    def _go(self, decision: Go, snapshot: Snapshot) -> Modes | None:
        self._look_delay = AFTER_A_WHOLE_LINE if self.expects_output() else AFTER_AN_OPEN_LINE
        if self._is_first:
            _first_delays[self._program], self._is_first = self._look_delay, False
        if decision.basis == "read":
            return snapshot.modes
        if decision.basis == "silence":
            self.fell_back = True
            self._connection.deadline += self._timing.settle
        self._connection.process.poll()
        return self._connection.channel.modes() if self._connection.is_running else None

    def await_reading(self) -> Modes | None:
        """For a program that is never seen to wait: until it has read what was sent, and has stopped running."""
        connection = self._connection
        while connection.is_running and (connection.unsent or connection.channel.has_unread_input()):
            connection.exchange()
        return self.await_turn(after_wait=True)

    def await_text(self, pattern: str) -> bool:
        """Carry out a wait step. False if the program ends without a match."""
        connection, searched = self._connection, -1
        found: Found | None = None
        while connection.is_running:
            if (length := len(self._capture.printed)) != searched:
                found = self._find(pattern, -1 if found else searched)
                searched = length
            if found and found.is_new:
                break
            if found or self._capture.answers:
                snapshot = self._look(alarms=True)
                if not self._answer_queries(snapshot) and found:
                    self.decision = rules.for_old_text(snapshot, self._history, printed_again=found.end is not None)
                    if isinstance(self.decision, Go) and (not connection.drain() or self.decision.basis == "patience"):
                        break
            connection.exchange(None if found or self._capture.answers else TICK)
        else:
            return False
        self._capture.skip(found)
        return True

    def has_text(self, pattern: str) -> bool:
        """The same, once the program has printed its last."""
        if found := self._find(pattern, -1):
            self._capture.skip(found)
        return found is not None

    def await_exit(self) -> bool:
        """False once it is plain that the program wants more input."""
        while self._let_output_come():
            snapshot = self._look(alarms=True)
            self.decision = rules.for_exit(snapshot, self._history)
            if (
                not self._answer_queries(snapshot)
                and isinstance(self.decision, GiveUp)
                and not self._connection.drain()
            ):
                return False
            self._connection.exchange()
        return True

    def await_late_answer(self) -> bool:
        """Sit out the timers that an ordinary run types past, and say whether one made the program print or end."""
        connection, since, printed = self._connection, time.monotonic(), len(self._capture.printed)
        connection.deadline += self._timing.confirmation
        while connection.is_running:
            snapshot = self._look(alarms=True)
            self.decision = rules.for_late_answer(snapshot, self._timing, since)
            if isinstance(self.decision, Go) and not snapshot.exiting:
                break
            connection.exchange()
        connection.drain()
        return len(self._capture.printed) > printed or not connection.is_running

    def await_idle(self) -> None:
        """Until a program on pipes has read its input and does nothing more, or has ended."""
        while self._connection.is_running and (
            (snapshot := self._look()).unread or not rules.is_idle(snapshot, self._timing)
        ):
            self._connection.exchange()

    def expects_output(self) -> bool:
        """An unfinished line is likely a prompt. After anything else, more output is likely."""
        return not self._capture.has_reply() or self._capture.printed.endswith(b"\n")

    def _let_output_come(self) -> bool:
        """Put off a look, which is costly, while more output is likely. Says whether the program is still there."""
        connection, until = self._connection, time.monotonic() + 5 * TICK
        while connection.is_running and self.expects_output() and not self._capture.answers:
            if not connection.exchange(self._look_delay) or connection.last_output > until:
                break
        return connection.is_running

    def _look(self, alarms: bool = False) -> Snapshot:
        snapshot = self._connection.snapshot(self._at_prompt(), self._capture.is_drawing, alarms)
        self._history.observe(snapshot)
        return snapshot

    def _answer_queries(self, snapshot: Snapshot) -> bool:
        """Says whether any answers were due, since the program is then about to be woken."""
        if not (answers := self._capture.answers):
            return False
        self._asked_at = self._asked_at or snapshot.now
        if isinstance(rules.for_query(snapshot, self._timing, self._asked_at), Go):
            # The last questions may have been printed just before the snapshot.
            self._connection.drain()
            self._connection.send(bytes(answers) if len(self._connection.unsent) < 1 << 16 else b"")
            answers.clear()
            self._asked_at = None
        return True

    def _at_prompt(self) -> bool:
        if self._prompt is None:
            return False
        if self._prompt_seen[:2] != (place := (self._connection.last_input, len(self._capture.printed))):
            with self._searching(self._prompt):
                self._prompt_seen = *place, self._capture.ends_with(self._prompt)
        return self._prompt_seen[2]

    def _find(self, pattern: str, searched: int) -> Found | None:
        with self._searching(pattern):
            return self._capture.find(pattern, searched, ended=not self._connection.is_running)

    @contextlib.contextmanager
    def _searching(self, pattern: str) -> Iterator[None]:
        left = self._connection.deadline - time.monotonic()
        try:
            with time_limit(left) if self._bounds_regexes else contextlib.nullcontext():
                yield
        except OutOfTime:
            raise SlowRegex(pattern) from None
