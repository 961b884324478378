"""The pinned clock, which moves by what the program does and never by how long that takes."""

from __future__ import annotations

import _thread
import sys

from .imports import hide_path

hide_path()

SECOND = 10**9
"""The clock counts whole nanoseconds, so that sleeps add up exactly."""

_UPTIME = 1000 * SECOND
_FREE_READS = 100
_CREEP = SECOND // 100


class _Hand:
    def __init__(self) -> None:
        self.elapsed = 0
        self.reads = 0


class Clock:
    """A daemon thread runs in real time and for ever, so it moves a hand of its own that no other thread sees."""

    def __init__(self, start: int) -> None:
        self._start = start * SECOND
        self._shared = _Hand()
        self._local = _thread._local()

    def in_daemon(self) -> bool:
        # current_thread() would register a thread that `threading` did not start.
        threads = getattr(sys.modules.get("threading"), "_active", {})
        thread = threads.get(_thread.get_ident())
        return thread is not None and bool(thread.daemon)

    def advance(self, seconds: float) -> None:
        if step := round(seconds * SECOND):
            hand = self._hand()
            hand.elapsed += step
            hand.reads = 0

    def wall(self) -> int:
        return self._start + self._read()

    def steady(self) -> int:
        return _UPTIME + self._read()

    def peek(self) -> int:
        """The steady clock, for a reader that looks a varying number of times and so must not make it creep."""
        return _UPTIME + self._elapsed(self._hand())

    def _read(self) -> int:
        hand = self._hand()
        hand.reads += 1
        if hand.reads > _FREE_READS:
            # This may be a loop that waits by watching the clock.
            hand.elapsed += _CREEP
        return self._elapsed(hand)

    def _elapsed(self, hand: _Hand) -> int:
        return hand.elapsed if hand is self._shared else hand.elapsed + self._shared.elapsed

    def _hand(self) -> _Hand:
        if not self.in_daemon():
            return self._shared
        hand: _Hand = vars(self._local).setdefault("hand", _Hand())
        return hand
