"""The moment at which a run times out."""

import time


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._at = time.monotonic() + seconds

    @property
    def left(self) -> float:
        """The seconds that remain. Negative once it has passed."""
        return self._at - time.monotonic()

    def extend(self, seconds: float) -> None:
        """Add time that the harness chooses to wait, which does not count against the program."""
        self._at += seconds

    def leave_at_least(self, seconds: float) -> None:
        self._at = max(self._at, time.monotonic() + seconds)
