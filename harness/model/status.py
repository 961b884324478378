"""How a program ended."""

import signal

Status = int | str
"""An exit status, or the name of the signal that ended the program."""


def ending(status: Status | None) -> str:
    if status is None:
        return "did not exit"
    return f"exited with status {status}" if isinstance(status, int) else f"was killed by {status}"


def can_be_expected(status: Status | None) -> bool:
    """Whether a case can give it as its `exit`. A real-time signal has no name to be given by."""
    return isinstance(status, int) or status in signal.Signals.__members__
