"""Shares the time of `explore --time` among its stages, so that the early ones leave enough for the late."""

import contextlib
import math
import time
from collections.abc import Iterator
from enum import Enum

from harness.workers.pool import Pool


class Stage(Enum):
    """Each with what progress calls it, and the share of the time by which it ends, without and with `--keep`."""

    BUILDING = "building", 0.98, 0.98
    CHECKING = "checking that the cases repeat", 0.3, 0.15
    FIRST_SESSIONS = "playing the given cases", 0.9, 0.9
    EXPLORING = "exploring", 0.8, 0.45
    SHRINKING = "shrinking", 0.85, 0.5
    CONFIRMING = "confirming a finding", 0.98, 0.8
    KEEPING = "writing goldens", 0.98, 0.98

    def __init__(self, label: str, share: float, share_with_keep: float) -> None:
        self.label, self.share, self.share_with_keep = label, share, share_with_keep


SESSION_SHARE = 0.05
"""A player stops after this share of the time, since a session is played again to shrink, confirm or keep it."""
SESSION_SHARE_WITH_KEEP = 0.02
"""A golden costs many runs of its session."""
MARGIN = 1.5
MARGIN_SHARE = 0.1
"""No stage takes the last seconds, or that share if it is less. Python's start and the workers' end need them."""


class Schedule:
    """With no `seconds`, no stage ever runs out of time."""

    def __init__(self, seconds: float | None, keep: bool) -> None:
        self._started, self._seconds, self._keep = time.monotonic(), seconds or math.inf, keep
        self.session_seconds = (SESSION_SHARE_WITH_KEEP if keep else SESSION_SHARE) * self._seconds
        self.stage = Stage.EXPLORING

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._started

    def allows_a_session(self) -> bool:
        """Whether one that starts now can end in time."""
        return self._seconds == math.inf or time.monotonic() + self.session_seconds < self._end_of(Stage.EXPLORING)

    @contextlib.contextmanager
    def during(self, stage: Stage, pool: Pool) -> Iterator[None]:
        """Within it, the pool gives OUT_OF_TIME for each task that is not done when the stage ends."""
        before = self.stage, pool.deadline
        self.stage, pool.deadline = stage, self._end_of(stage)
        try:
            yield
        finally:
            self.stage, pool.deadline = before

    def _end_of(self, stage: Stage) -> float:
        share = stage.share_with_keep if self._keep else stage.share
        return self._started + min(self._seconds * share, self._seconds - min(MARGIN, MARGIN_SHARE * self._seconds))
