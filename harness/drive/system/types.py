"""What passes across the system boundary."""

from collections.abc import Collection
from typing import Literal, NamedTuple, Protocol

Stdio = str | tuple[int, int]
"""The path of a terminal, or the descriptors of the input and output pipes."""
Role = Literal["involved", "loose", "background"]
"""Involved: a reader, one above it, or joined by a pipe or terminal. Background: a shell's job. Loose: any other."""


class Thread(NamedTuple):
    pid: int
    tid: int
    state: Literal["busy", "blocked", "stopped", "opaque"]
    """Opaque: it is asleep, and the system does not tell on what."""
    stamp: bytes = b""
    """Changes whenever the thread has run."""
    call: str = ""
    reading: bool = False
    """It is blocked on the run's terminal."""
    timeout: float | None = None


class Inspector(Protocol):
    """Sees what the processes of one run are doing."""

    def look(self) -> list[Thread]:
        """The threads. Those that are not busy all slept at one instant. A busy first one may be given alone."""

    def role(self, pid: int, readers: Collection[int]) -> Role:
        """What a process has to do with those that read the terminal."""

    def is_fed(self, pid: int) -> bool:
        """Whether it, or the job that it belongs to, reads a pipe."""

    def catches_alarm(self, pid: int) -> bool: ...

    def name(self, pid: int) -> str: ...

    def close(self) -> None: ...
