"""What `@temporal_loop` brings into a module. The projection holds the text below, and the interpreter runs this file.

The code shares its globals with the program, which may have a variable named `time` or `min`. So it reaches builtins,
and every module but `asyncio`, under names that start with an underscore.
"""

import asyncio
import builtins as _builtins
import contextvars as _contextvars
import functools as _functools
import inspect as _inspect
import json as _json
import sys as _sys
import time as _time
from typing import Any as _Any

_TEMPORAL_MAX_WAIT = 3600
_TEMPORAL_INTERVAL = 60
_TEMPORAL_FALLBACK_PAUSE = 0.05
# The deadline and the interval of the innermost decorated call in this task.
_temporal_schedule = _contextvars.ContextVar[tuple[float, float]]("temporal_schedule")


class TemporalTimeout(Exception):
    pass


class DelayedDecisionQueue:
    def __init__(self) -> None:
        self._items: list[_Any] = []

    def add(self, name: object, deadline: object) -> object:
        item = {"name": name, "deadline": deadline}
        self._items.append(item)
        return item

    def remove(self, item: object) -> None:
        if item in self._items:
            self._items.remove(item)

    def pending(self) -> list[object]:
        return self._items.copy()


def _temporal_event(kind: str, **details: object) -> None:
    event = {"stream": "eml", "proto": "eml-trace-v1", "type": "eml:temporal:" + kind, **details}
    _sys.stderr.write(_json.dumps(event) + "\n")
    _sys.stderr.flush()


def temporal_loop(
    max_wait: float = _TEMPORAL_MAX_WAIT,
    check_interval: float = _TEMPORAL_INTERVAL,
    timeout_action: object = "raise",
    **unknown: object,
) -> _Any:
    def decorate(function: _Any) -> _Any:
        if not _inspect.iscoroutinefunction(function):
            return function

        @_functools.wraps(function)
        async def timed(*arguments: _Any, **keywords: _Any) -> _Any:
            deadline = _time.monotonic() + max_wait
            _temporal_event("start", fn=function.__name__, max_wait=max_wait, check_interval=check_interval)
            outer = _temporal_schedule.set((deadline, check_interval))
            try:
                result = await function(*arguments, **keywords)
            except TemporalTimeout:
                _temporal_event("timeout", fn=function.__name__, ok=False)
                if timeout_action == "return":
                    return None
                raise
            finally:
                _temporal_schedule.reset(outer)
            _temporal_event("done", fn=function.__name__, ok=True)
            return result

        return timed

    return decorate


async def temporal_wait(condition: _Any, name: object = "condition") -> bool:
    deadline, interval = _temporal_schedule.get((_time.monotonic() + _TEMPORAL_MAX_WAIT, _TEMPORAL_INTERVAL))
    while not (condition() if _builtins.callable(condition) else condition):
        left = deadline - _time.monotonic()
        if left <= 0:
            _temporal_event("timeout", name=name, ok=False)
            raise TemporalTimeout(name)
        _temporal_event("wait", name=name, check_interval=interval)
        await asyncio.sleep(_builtins.min(interval if interval > 0 else _TEMPORAL_FALLBACK_PAUSE, left))
    _temporal_event("resolved", name=name, ok=True)
    return True


def run_temporal(function: _Any, *arguments: object) -> _Any:
    return asyncio.run(function(*arguments))
