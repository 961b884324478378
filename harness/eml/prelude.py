"""What `@temporal_loop` brings into a module. The language does not publish its prelude, so this one is ours."""

from __future__ import annotations

import asyncio
import contextvars as _contextvars
import functools as _functools
import inspect as _inspect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_temporal_clock: _contextvars.ContextVar[dict[str, float]] = _contextvars.ContextVar("temporal_clock")


class TemporalTimeout(Exception):
    pass


def temporal_loop(
    max_wait: float = 3600, check_interval: float = 60, timeout_action: str = "raise", **unknown: object
) -> Callable[[Any], Any]:
    if timeout_action not in ("raise", "return"):
        raise ValueError(f"timeout_action must be 'raise' or 'return', not {timeout_action!r}")

    def decorate(function: Any) -> Any:
        if not _inspect.iscoroutinefunction(function):
            return function

        @_functools.wraps(function)
        async def timed(*arguments: object) -> object:
            token = _temporal_clock.set({"limit": max_wait, "interval": check_interval, "waited": 0})
            try:
                return await function(*arguments)
            except TemporalTimeout:
                if timeout_action == "raise":
                    raise
                return None
            finally:
                _temporal_clock.reset(token)

        return timed

    return decorate


async def temporal_wait(condition: Any) -> bool:
    clock = _temporal_clock.get({"limit": 3600, "interval": 60, "waited": 0})
    while True:
        result = condition() if callable(condition) else condition
        if await result if _inspect.isawaitable(result) else result:
            return True
        # Adding up the sleeps, and not reading a clock, makes the number of polls the same on every run.
        left = clock["limit"] - clock["waited"]
        if left < 1e-9:
            raise TemporalTimeout(f"the condition was still false after {clock['limit']} seconds")
        pause = clock["interval"] if clock["interval"] > 0.001 else 0.001
        pause = pause if pause < left else left
        clock["waited"] += pause
        await asyncio.sleep(pause)


def run_temporal(function: Any, *arguments: object) -> Any:
    return asyncio.run(function(*arguments))
