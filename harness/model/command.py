"""What is launched, as `drive/launch` makes it and `drive/program` starts it."""

from typing import Literal, NamedTuple

Stage = Literal["launch", "build", "setup", "after", "server"]

KEPT_OUTPUT = 32 << 10
"""How much is kept, from the end, of what a build or a setup prints."""


class LaunchError(Exception):
    def __init__(self, text: str, absent: bool = False, stage: Stage = "launch", output: bytes = b"") -> None:
        super().__init__(text)
        self.absent, self.stage, self.output = absent, stage, output


class CannotPin(LaunchError):
    """`pin: system` cannot be applied to this program."""

    def __init__(self, why: str, advice: str = "") -> None:
        super().__init__(why)
        self.why, self.advice = why, advice

    def __str__(self) -> str:
        text = f"pin: system cannot be applied: {self.why}"
        return f"{text}; {self.advice}" if self.advice else text


class CannotTrace(CannotPin):
    """This system cannot apply `pin: system` to any program."""


class Command(NamedTuple):
    argv: list[str]
    env: dict[str, str]
    cwd: str
    writable: tuple[str, ...] | None = None
    """For a confined program, the only files and folders that it may write to."""
