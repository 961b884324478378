"""Puts the `time` module on the pinned clock, and keeps the library's timeouts on the real one."""

from __future__ import annotations

import time

from .clock import SECOND, Clock
from .imports import hide_path

hide_path()

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .imports import Patcher

real: Any = type(time)("time")
vars(real).update(vars(time))

# These wait for other threads and processes, which take real time.
_REAL_WAITERS = (
    "concurrent.futures._base",
    "multiprocessing.connection",
    "multiprocessing.managers",
    "multiprocessing.pool",
    "multiprocessing.queues",
    "multiprocessing.synchronize",
    "queue",
    "selectors",
    "socket",
    "subprocess",
    "threading",
)


class _Builtin:
    """Passes for a function of `time`: it pickles by name, and does not become a method when a class holds it."""

    def __init__(self, name: str, function: Callable[..., object]) -> None:
        self._function = function
        self.__wrapped__ = getattr(real, name)
        self.__name__ = self.__qualname__ = name
        self.__module__ = "time"
        self.__doc__ = self.__wrapped__.__doc__

    def __call__(self, *arguments: object) -> object:
        try:
            return self._function(*arguments)
        except BaseException as error:
            # A built-in function has no frame.
            error.__traceback__ = None
            raise

    def __repr__(self) -> str:
        return repr(self.__wrapped__)

    def __reduce__(self) -> str:
        return self.__name__


def pin(clock: Clock, patcher: Patcher) -> None:
    for name, function in _functions(clock).items():
        setattr(time, name, _Builtin(name, function))
    for name in _REAL_WAITERS:
        patcher.after_import(name, _keep_real)


def _keep_real(module: Any) -> None:
    for name, value in list(vars(module).items()):
        if value is time:
            setattr(module, name, real)
        elif isinstance(value, _Builtin):
            setattr(module, name, value.__wrapped__)


def _functions(clock: Clock) -> dict[str, Callable[..., object]]:
    def sleep(seconds: Any) -> None:
        is_number = isinstance(seconds, float) or hasattr(seconds, "__index__")
        # The real function raises the proper error for what is not a length of time.
        skips = is_number and 0 <= float(seconds) < 2**63 / SECOND and not clock.in_daemon()
        real.sleep(0 if skips else seconds)
        clock.advance(float(seconds))

    def of_seconds(function: Callable[[float], object]) -> Callable[..., object]:
        return lambda seconds=None: function(clock.wall() // SECOND if seconds is None else seconds)

    def or_now(moment: tuple[object, ...]) -> tuple[object, ...]:
        return moment or (real.localtime(clock.wall() // SECOND),)

    return {
        "sleep": sleep,
        "time": lambda: clock.wall() / SECOND,
        "time_ns": clock.wall,
        "monotonic": lambda: clock.steady() / SECOND,
        "monotonic_ns": clock.steady,
        "perf_counter": lambda: clock.steady() / SECOND,
        "perf_counter_ns": clock.steady,
        "localtime": of_seconds(real.localtime),
        "gmtime": of_seconds(real.gmtime),
        "ctime": of_seconds(real.ctime),
        "asctime": lambda *moment: real.asctime(*or_now(moment)),
        "strftime": lambda form, *moment: real.strftime(form, *or_now(moment)),
    }
