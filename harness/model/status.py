"""How a program ended."""

Status = int | str
"""An exit status, or the name of the signal that ended the program."""


def ending(status: Status | None) -> str:
    if status is None:
        return "did not exit"
    return f"exited with status {status}" if isinstance(status, int) else f"was killed by {status}"
