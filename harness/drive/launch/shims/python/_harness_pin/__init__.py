"""The pins for Python 3.8 and later. Importing a library module here would hide a program's own file of that name,
so the package uses only modules that are built in or already loaded. Every launch pays for what `random` loads."""

import os
import sys


def install() -> None:
    """Apply the pins that the environment names, and leave no module of theirs listed."""
    known = {name for name in sys.modules if name.partition(".")[0] != __name__}
    try:
        _apply()
    finally:
        for name in sys.modules.keys() - known:
            del sys.modules[name]
        sys.path_importer_cache.pop(os.path.dirname(__file__), None)


def _apply() -> None:
    from . import editable, imports, seeds

    if (real := os.environ.get("HARNESS_REAL_ROOT")) and (copied := os.environ.get("HARNESS_ROOT")):
        editable.lead_into_copy(real, copied)
    patcher = imports.Patcher()
    if state := os.environ.get("HARNESS_PIN_COMMON"):
        from . import common

        common.pin(int(state), patcher)
    elif seed := os.environ.get("HARNESS_PIN_RANDOM"):
        seeds.pin(int(seed), patcher)
    if start := os.environ.get("HARNESS_PIN_CLOCK"):
        from . import clock, dates, loops, times

        pinned = clock.Clock(int(start))
        for part in (times.pin, dates.pin, loops.pin):
            part(pinned, patcher)
        try:
            with open(os.environ["HARNESS_PIN_LOG"], "ab") as log:
                log.write(b"clock\n")
        except (KeyError, OSError):
            # A child that runs as another user cannot write there, and is pinned all the same.
            return
