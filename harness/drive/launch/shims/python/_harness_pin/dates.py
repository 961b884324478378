"""Puts `datetime` on the pinned clock. Its classes are changed in place: subclasses would show in reprs and pickles."""

from __future__ import annotations

import gc
import sys

from .clock import SECOND, Clock
from .imports import hide_path

hide_path()

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .imports import Patcher

_UTCNOW_WARNING = (
    "datetime.datetime.utcnow() is deprecated and scheduled for removal in a future version. "
    "Use timezone-aware objects to represent datetimes in UTC: datetime.datetime.now(datetime.UTC)."
)
_replaced: list[object] = []
"""The interpreter's caches may still point at these, without owning them."""


def pin(clock: Clock, patcher: Patcher) -> None:
    patcher.after_import("datetime", lambda module: _patch(module, clock))


def _patch(module: Any, clock: Clock) -> None:
    # Taken from the class itself, because the real now() does not call a subclass's fromtimestamp().
    from_timestamp = vars(module.datetime)["fromtimestamp"]

    def at(cls: type, tz: object) -> Any:
        return from_timestamp.__get__(None, cls)(clock.wall() / SECOND, tz)

    def now(cls: type, tz: object = None) -> Any:
        return at(cls, tz)

    def utcnow(cls: type) -> Any:
        if sys.version_info[:2] >= (3, 12):
            __import__("_warnings").warn(_UTCNOW_WARNING, DeprecationWarning, 2)
        return at(cls, module.timezone.utc).replace(tzinfo=None)

    def today(cls: Any) -> Any:
        return cls.fromtimestamp(clock.wall() / SECOND)

    _replace(module.datetime, now)
    _replace(module.datetime, utcnow)
    _replace(module.date, today)


def _replace(cls: type, function: Callable[..., object]) -> None:
    name = function.__name__
    _replaced.append(vars(cls)[name])
    function.__qualname__ = f"{cls.__name__}.{name}"
    try:
        setattr(cls, name, classmethod(function))
    except TypeError:
        # A class written in C refuses, but the collector hands out the dictionary behind its read-only view.
        gc.get_referents(vars(cls))[0][name] = classmethod(function)
        (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
