"""Counts a run's draws from the common stream. The shims add a byte to a file for each, so a kill loses none."""

import contextlib
import os

from harness.model import common_random
from harness.model.case import Case
from harness.model.command import Command


class DrawLog:
    def __init__(self, path: str) -> None:
        self._path = path
        self.counts: list[tuple[int, int]] = []
        """As `Transcript.draws`."""

    def kept_by(self, command: Command) -> Command:
        variables = {"HARNESS_PIN_DRAWS": self._path, "HARNESS_PIN_DRAWS_LIMIT": str(common_random.MOST_COUNTED)}
        return command._replace(env=command.env | variables)

    def count(self, steps_taken: int) -> None:
        """Note the draws so far. There is no file if no shim has loaded, as in a port that has its own generator."""
        with contextlib.suppress(OSError):
            self.counts.append((steps_taken, min(os.stat(self._path).st_size, common_random.MOST_COUNTED)))


def log_for(case: Case, path: str) -> DrawLog | None:
    """None unless there are ports whose counts could be compared."""
    return DrawLog(path) if common_random.PIN in case.pin and len(case.implementations) > 1 else None
