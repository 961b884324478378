"""The pins for Python 3.8 and later. Importing a library module here would hide a program's own file of that name,
so the package uses only modules that are built in or already loaded."""

from __future__ import annotations

import os

from .imports import Patcher


def install() -> None:
    patcher = Patcher()
    applied = []
    if seed := os.environ.get("HARNESS_PIN_RANDOM"):
        from . import seeds

        seeds.pin(int(seed), patcher)
        applied.append("random")
    if start := os.environ.get("HARNESS_PIN_CLOCK"):
        from . import clock, dates, loops, times

        pinned = clock.Clock(int(start))
        for part in (times.pin, dates.pin, loops.pin):
            part(pinned, patcher)
        applied.append("clock")
    try:
        with open(os.environ["HARNESS_PIN_LOG"], "ab") as log:
            log.write(f"python {' '.join(applied)}\n".encode())
    except (KeyError, OSError):
        # A child that runs as another user cannot write there, and is pinned all the same.
        return
