"""Bounds the time of work that cannot watch a clock itself, such as a regex that backtracks."""

import contextlib
import signal
from collections.abc import Iterator

LEAST_SEARCH_TIME = 1.0
"""A search gets this long even just before the deadline, so that a regex is blamed only if it is slow."""


class OutOfTime(BaseException):
    """Not an Exception, so that no library's catch-all swallows it."""


class SlowRegex(Exception):
    """Holds the words that say which regex used up the timeout."""


def _ring(*_: object) -> None:
    raise OutOfTime


@contextlib.contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    signal.signal(signal.SIGALRM, _ring)
    signal.setitimer(signal.ITIMER_REAL, max(seconds, 0.05))
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


@contextlib.contextmanager
def regex_limit(seconds: float, which: str) -> Iterator[None]:
    """Raise SlowRegex after that time. Put nothing but the search under it, or the regex gets the blame for that."""
    try:
        with time_limit(seconds):
            yield
    except OutOfTime:
        raise SlowRegex(which) from None
