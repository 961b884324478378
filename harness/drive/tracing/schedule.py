"""A run's clock and its timers. Times are whole nanoseconds since the launch."""

import itertools
from collections.abc import Callable
from typing import NamedTuple

Place = tuple[int, ...]
"""A thread's place in the tree: (2, 1) is the first thread or child of the program's second. No real id is in it."""

OVERSHOOT = 1000
"""A timer fires this long after its deadline. Ruby waits until the clock is past it, and would spin otherwise."""


class Timer(NamedTuple):
    """Timers fire in the order of these fields."""

    deadline: int
    place: Place
    serial: int
    pid: int


class Schedule:
    def __init__(self, before_move: Callable[[int], None] = lambda to: None) -> None:
        """`before_move` is told each time that the clock is about to show."""
        self._before_move = before_move
        self.now = 0
        self.timers: dict[Timer, Callable[[], None]] = {}
        self.fired = 0
        self._serials = itertools.count()

    def add(self, deadline: int, place: Place, pid: int, fire: Callable[[], None]) -> Timer:
        timer = Timer(deadline, place, next(self._serials), pid)
        self.timers[timer] = fire
        return timer

    def cancel(self, timer: Timer | None) -> bool:
        """False if it has fired."""
        return timer is not None and self.timers.pop(timer, None) is not None

    @property
    def next_deadline(self) -> int | None:
        return min(self.timers).deadline if self.timers else None

    def _move(self, to: int) -> None:
        if to > self.now:
            self._before_move(to)
            self.now = to

    def advance(self, to: int) -> bool:
        """Fire the first timer that is due by then, and say so. With none, just move the clock."""
        if not self.timers or (timer := min(self.timers)).deadline > to:
            self._move(to)
            return False
        self._move(timer.deadline + OVERSHOOT)
        self.fired += 1
        self.timers.pop(timer)()
        return True
