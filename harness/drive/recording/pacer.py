"""While a person plays under `pin: system`, has the program's clock follow the real one."""

import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from harness.drive.pinned_time import PinnedTime

MILLISECOND = 10**6
PATIENCE = 0.05
"""How long the keyboard goes unread while the program computes."""


class Pacer:
    """It moves the clock by whole milliseconds from the last key, just as a `pause` step will in the replay."""

    def __init__(self, pinned: "PinnedTime") -> None:
        self.time = pinned
        self._lap_began, self._clock_then, self._milliseconds = time.monotonic(), pinned.now, 0

    def catch_up(self) -> bool:
        """False while the program is still at work on that."""
        self._milliseconds = int((time.monotonic() - self._lap_began) * 1000)
        return self.time.run_until(self._clock_then + self._milliseconds * MILLISECOND, PATIENCE)

    def lap(self) -> int:
        """The milliseconds since the last lap."""
        milliseconds = self._milliseconds
        self._lap_began, self._clock_then, self._milliseconds = self._lap_began + milliseconds / 1000, self.time.now, 0
        return milliseconds
