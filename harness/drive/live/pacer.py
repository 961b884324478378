"""While a person plays under `pin: system`, has the program's clock follow the real one."""

import math
import time

from harness.drive.waiting.observer import Observer
from harness.model.case import Case

MILLISECOND = 10**6
PATIENCE = 0.05
"""How long the keyboard goes unread while the program computes."""


class Pacer:
    """It moves the clock by whole milliseconds from the last key, just as a `pause` step will in the replay.

    A program that cannot keep up with the real clock is played more slowly, and the lost time is not made up. Otherwise
    it would never be at rest at the moment that a pause records, and the replay would be another game.
    """

    def __init__(self, case: Case, observer: Observer) -> None:
        # The tracer loads only on Linux.
        from harness.drive.session.pinned_clock import pinned_time

        self.time = pinned_time(case, observer)
        self._lap_began, self._clock_then, self._milliseconds = time.monotonic(), self.time.now, 0
        self._is_behind = False

    def catch_up(self) -> bool:
        """False while the program is still at work on that."""
        if not self._is_behind:
            self._milliseconds = max(self._milliseconds, int((time.monotonic() - self._lap_began) * 1000))
        has_arrived = self.time.run_until(self._clock_then + self._milliseconds * MILLISECOND, PATIENCE)
        if not has_arrived:
            reached = math.ceil((self.time.now - self._clock_then) / MILLISECOND)
            self._milliseconds = min(self._milliseconds, reached)
        if self._is_behind or not has_arrived:
            self._lap_began = time.monotonic() - self._milliseconds / 1000
        self._is_behind = not has_arrived
        return has_arrived

    def lap(self) -> int:
        """The milliseconds since the last lap."""
        milliseconds = self._milliseconds
        self._lap_began, self._clock_then, self._milliseconds = self._lap_began + milliseconds / 1000, self.time.now, 0
        return milliseconds
