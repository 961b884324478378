"""What passes across the system boundary."""

from collections.abc import Collection
from typing import NamedTuple, Protocol

from harness.drive.program.system.snapshot import Thread

Stdio = str | tuple[int, ...]
"""The path of a terminal, or the pipes for input and output, and perhaps a third for stderr."""


class Inspected(NamedTuple):
    """Which processes an inspector looks at, and what counts as their input."""

    root: int
    """The command's first process."""
    adopter: int
    """The process that takes in the run's orphans."""
    others: Collection[int] = ()
    """The adopter's children that are not of the run."""
    server_sessions: Collection[int] = ()
    device: int | None = None
    """The program's terminal."""
    input_pipe: int | None = None
    """The inode of the pipe that it has in place of a terminal."""


class Inspector(Protocol):
    """Sees what the processes of one run are doing."""

    def look(self) -> list[Thread]:
        """The threads. Those that are not busy all slept at one instant. A busy first one may be given alone."""

    def look_again(self) -> list[Thread]:
        """The same, but quicker, for a caller who knows that no thread has begun or ended since the last look."""

    def is_fed(self, pid: int) -> bool:
        """Whether it, or the job that it belongs to, reads a pipe."""

    def may_have_alarm(self, pid: int) -> bool:
        """Whether it has a handler for SIGALRM, or a POSIX timer."""

    def name(self, pid: int) -> str: ...

    def close(self) -> None: ...
