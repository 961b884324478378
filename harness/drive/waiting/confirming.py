"""The further waiting of the run that confirms a golden: it sits out the timers that an ordinary run types past.

A pinned clock needs none of this. No answer is late by chance there, since `pace` says how long the program gets.
"""

import time
from collections.abc import Callable

from harness.drive.waiting.observer import Observer
from harness.drive.waiting.readiness import rules
from harness.drive.waiting.readiness.history import History
from harness.drive.waiting.readiness.types import Go, Turn
from harness.drive.waiting.real_time import RealTime


class Confirmation:
    def __init__(self, observer: Observer) -> None:
        self._observer, self._connection, self._timing = observer, observer.connection, observer.timing
        self._history = History(observer.timing, doubts_polling=True)
        self.turns = RealTime(observer, self._history)
        """Slower than an ordinary run's to trust a polling loop."""
        self._connection.deadline.extend(self._timing.confirmation)

    def was_early(self, _: Turn) -> bool:
        """Whether an ordinary run would have acted too early: what seemed a polling loop went on to print."""
        return self._connection.last_input < self._history.polling_since < self._observer.last_change

    def await_late_answer(self) -> bool:
        """Before the program is stopped, say whether a timer still makes it print or end."""
        connection, capture = self._connection, self._observer.capture
        printed, changed = len(capture.printed), self._observer.last_change
        self._sit_out_timers()
        is_unseen = connection.drain()
        if capture.has_masks and connection.is_running:
            if is_unseen:
                self.turns.look()
            return self._observer.last_change > changed
        return len(capture.printed) > printed or not connection.is_running

    def await_answer_after_wait(self) -> bool:
        """The same after a last wait step. What the program prints is captured only if it is such an answer.

        A wait step may also choose the moment to stop a program that works on, ticks for ever, or is about to end. So
        output is an answer only if the program was reading before it, and rests in silence after it.
        """
        connection = self._connection
        with connection.holding_output() as late:
            if not any(thread.reading for thread in self.turns.look().threads or ()):
                return False
            self._sit_out_timers()
            connection.drain()
            if length := len(late):
                self._sit_out_timers(lambda: len(late) > length)
        if is_answer := bool(late) and len(late) == length and connection.is_running:
            connection.deliver(bytes(late))
        return is_answer

    def _sit_out_timers(self, is_enough: Callable[[], bool] = lambda: False) -> None:
        connection, since = self._connection, time.monotonic()
        connection.deadline.extend(self._timing.confirmation)
        while connection.is_running and not is_enough():
            snapshot = self.turns.look(alarms=True)
            if isinstance(rules.for_late_answer(snapshot, self._timing, since), Go) and not snapshot.exiting:
                break
            connection.exchange()
