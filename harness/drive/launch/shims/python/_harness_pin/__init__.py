"""The pins for Python 3.8 and later. Importing a library module here would hide a program's own file of that name,
so the package uses only modules that are built in or already loaded. Every launch pays for what `random` loads."""

import _imp
import os
import sys


def hide_path() -> None:
    """Rename the calling module's code, so that no traceback holds a path that differs between runs."""
    _imp._fix_co_filename(sys._getframe(1).f_code, "<pin>")


def drop_frame(error: BaseException) -> None:
    """Take the function that caught the error out of its traceback. A bare `raise` heeds this from Python 3.11 on."""
    error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next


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
    from . import imports, seeds

    patcher = imports.Patcher()
    if seed := os.environ.get("HARNESS_PIN_RANDOM"):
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
