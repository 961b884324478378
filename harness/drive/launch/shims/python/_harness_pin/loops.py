"""Puts asyncio's timers on the pinned clock: a loop skips to the next one unless it has something else to wait for."""

from __future__ import annotations

import sys

from .clock import SECOND, Clock
from .imports import hide_path
from .times import real

hide_path()

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .imports import Patcher

_RESOLUTION = 1e-6
_FREE_TURNS = 1000
_THREAD_EXIT = 0.02
"""Seconds for a thread that has handed over its result to end."""


def pin(clock: Clock, patcher: Patcher) -> None:
    patcher.after_import("asyncio.events", _keep_timer_order)
    patcher.after_import("asyncio.futures", _follow_jobs)
    patcher.after_import("asyncio.selector_events", lambda module: _patch_loop(module.BaseSelectorEventLoop, clock))


def _keep_timer_order(events: Any) -> None:
    """Equal delays never tie on a real clock. Here they do, and the loop's heap would shuffle them."""
    serials = __import__("itertools").count()

    class TimerHandle(events.TimerHandle):  # type: ignore[misc]
        __slots__ = ("_rank",)
        __module__ = events.__name__
        __qualname__ = "TimerHandle"

        def __init__(self, when: float, *arguments: object, **keywords: object) -> None:
            super().__init__(when, *arguments, **keywords)
            self._rank = (round(when, 6), next(serials))

        def __lt__(self, other: Any) -> bool:
            return self._rank < other._rank if isinstance(other, TimerHandle) else bool(super().__lt__(other))

    events.TimerHandle = TimerHandle


def _follow_jobs(futures: Any) -> None:
    """An executor's threads outlive its jobs, so only the jobs tell whether the loop waits for it."""
    real_wrap = futures.wrap_future

    def wrap_future(future: object, *, loop: object = None) -> Any:
        wrapped = real_wrap(future, loop=loop)
        selector = getattr(wrapped.get_loop(), "_selector", None)
        if wrapped is not future and isinstance(selector, _Selector):
            selector.jobs.add(wrapped)
            wrapped.add_done_callback(selector.jobs.discard)
        return wrapped

    futures.wrap_future = wrap_future


def _patch_loop(loop_class: Any, clock: Clock) -> None:
    real_init = loop_class.__init__

    def init(self: Any, *arguments: object, **keywords: object) -> None:
        real_init(self, *arguments, **keywords)
        self._selector = _Selector(self._selector, self, clock)
        # A nanosecond is lost in a float once the clock has moved on by months.
        self._clock_resolution = _RESOLUTION

    def time(self: Any) -> float:
        by_loop = sys._getframe(1).f_globals.get("__package__") == "asyncio"
        return (clock.peek() if by_loop else clock.steady()) / SECOND

    loop_class.__init__ = init
    loop_class.time = time


class _Selector:
    def __init__(self, selector: Any, loop: Any, clock: Clock) -> None:
        self._selector = selector
        self._loop = loop
        self._clock = clock
        self.jobs: set[object] = set()
        self._awaited: tuple[float, float] | None = None
        self._real_end = 0.0
        self._turns = 0

    def __getattr__(self, name: str) -> Any:
        return getattr(self._selector, name)

    def select(self, timeout: float | None = None) -> Any:
        now = self._clock.peek() / SECOND
        due = self._loop._scheduled[0].when() if self._loop._scheduled else now
        if not now < due < float("inf"):
            return self._selector.select(timeout)
        if self._awaited != (now, due):
            # Events that come in meanwhile must not start the wait afresh, or a chatty child would never time out.
            self._awaited, self._real_end, self._turns = (now, due), real.monotonic() + due - now, 0
        self._turns += 1

        if timeout:
            events, skips = self._wait(timeout)
        else:
            events, skips = self._selector.select(0), False
        # Tasks that only yield to each other may be waiting for this timer, and then the loop never pauses.
        may_expire = (timeout and not events) or self._turns > _FREE_TURNS
        if skips or (may_expire and real.monotonic() >= self._real_end):
            self._clock.advance(due - now)
        return events

    def _wait(self, timeout: float) -> tuple[Any, bool]:
        """The events, and whether the rest of the wait can be skipped."""
        # One descriptor is the loop's own, by which threads and signals wake it.
        if len(self._selector.get_map()) <= 1 and not self.jobs and not self._clock.in_daemon():
            if _other_threads() and (events := self._selector.select(min(timeout, _THREAD_EXIT))):
                return events, False
            if not _other_threads():
                events = self._selector.select(0)
                return events, not events
        return self._selector.select(min(timeout, max(0, self._real_end - real.monotonic()))), False


def _other_threads() -> bool:
    threading = sys.modules["threading"]
    pooled = getattr(sys.modules.get("concurrent.futures.thread"), "_threads_queues", ())
    return any(thread is not threading.current_thread() and thread not in pooled for thread in threading.enumerate())
