"""Bounds the time of work that cannot watch a clock itself, such as a regex that backtracks."""

import contextlib
import signal
from collections.abc import Iterator


class OutOfTime(BaseException):
    """Not an Exception, so that no library's catch-all swallows it."""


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
