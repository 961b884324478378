"""What a worker sends back: the length of each value, and what stands for a value when its task fails."""

import os
import traceback
from typing import NamedTuple

from harness.model.errors import HarnessError, cause

LENGTH_BYTES = 8


class Lost(NamedTuple):
    """Stands for the value of a task that gave none."""

    why: str


OUT_OF_TIME = Lost("the time ran out")
"""The pool gives this very object, so `is` tells it from every other loss."""


def describe(error: Exception) -> str:
    """An error in one line. For a fault of the harness's own, that says where it arose."""
    if isinstance(error, HarnessError):
        return str(error)
    if isinstance(error, MemoryError):
        return "the harness ran out of memory"
    if isinstance(error, OSError):
        return cause(error) + (f": {error.filename}" if error.filename else "")
    frame = traceback.extract_tb(error.__traceback__)[-1]
    where = f"{os.path.basename(frame.filename)}, line {frame.lineno}"
    return f"a fault in the harness itself, worth reporting: {type(error).__name__}: {error} ({where})"
