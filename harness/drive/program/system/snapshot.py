"""What a program is doing at one moment, in terms that hold on every system."""

import enum
from collections.abc import Sequence
from typing import Literal, NamedTuple

from harness.model.timing import Timing

Role = Literal["involved", "loose", "background", "server"]
"""Involved: a reader, one above it, or joined by a pipe or terminal. Background: a shell's job. Loose: any other."""


class WaitKind(enum.Enum):
    """What a blocked thread waits for, in terms that every system has."""

    READ = enum.auto()
    """Data from one descriptor, in a plain read."""
    WRITE = enum.auto()
    CHILD = enum.auto()
    SIGNAL = enum.auto()
    """A signal that it has unblocked for the wait, as a shell does for its jobs."""
    PAUSE = enum.auto()
    """Any signal. Under `pin: system`, every sleep looks like this."""
    LOCK = enum.auto()
    OTHER = enum.auto()
    """Anything else, such as a sleep, a socket or an event loop."""


class Thread(NamedTuple):
    pid: int
    tid: int
    state: Literal["busy", "blocked", "stopped", "opaque"]
    """Opaque: it is asleep, and the system does not tell on what."""
    stamp: bytes = b""
    """Changes whenever the thread has run."""
    waits_for: WaitKind = WaitKind.OTHER
    reading: bool = False
    """It is blocked on the run's terminal, or on the pipe that stands in for that."""
    timeout: float | None = None
    parked: bool = False
    """It is a helper thread in a timed wait for a lock. Runtimes keep such threads, so it seldom means an answer."""
    role: Role = "involved"
    """What its process has to do with those that read the terminal."""
    sockets: tuple[int, ...] = ()
    """The inodes of the sockets that it waits on."""
    call_name: str = ""
    """The system's own name for the call that it is in. It serves messages, and no decision."""
    is_enclosed: bool = False
    """Nothing outside the run can wake it: it waits on no socket, device, named pipe or file."""

    def wakes_soon(self, timing: Timing) -> bool:
        return self.timeout is not None and self.timeout < timing.short_timer and not self.parked

    def is_active(self, timing: Timing) -> bool:
        return self.state == "busy" or self.wakes_soon(timing)


class Modes(NamedTuple):
    """The terminal's settings, as the program has left them."""

    lines: bool = True
    echo: bool = True
    read_timeout: float | None = None
    """How long a plain read waits, if the program has limited that with VMIN and VTIME."""
    flags: int = 0
    characters: Sequence[bytes] = ()

    @property
    def raw(self) -> bool:
        return not self.lines and not self.echo


class Snapshot(NamedTuple):
    """The program at one moment. Times are in seconds, on any one clock."""

    now: float
    threads: Sequence[Thread] | None
    """None where the system does not tell. The program's main thread comes first; if it is busy, it may come alone."""
    modes: Modes = Modes()
    last_input: float = 0.0
    last_output: float = 0.0
    time_left: float = 30.0
    unread: bool = False
    """Something that was sent has not been read yet."""
    exiting: bool = False
    """The program itself has gone, and the threads are those that it left."""
    untouched: bool = False
    """It has printed nothing, and has been sent nothing."""
    at_prompt: bool = False
    """Its output ends with the case's `prompt`."""
    drawing: bool = False
    """It has begun a synchronised update of the screen, and not ended it."""
    alarm: bool = False
    """A signal from a timer may wake it. The kernel shows that it has a handler, and not whether one is set."""
    server: Sequence[Thread] = ()
    """The threads of the run's server, seen at the same instant as the program's."""
    server_works: bool = False
    """The server may yet have something for the program."""

    @property
    def all_threads(self) -> Sequence[Thread]:
        return (*(self.threads or ()), *self.server)
