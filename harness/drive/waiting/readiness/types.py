"""What a decision may depend on, and what it can be."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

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
    parked: bool = False
    """It is a helper thread in a timed wait for a lock. Runtimes keep such threads, so it seldom means an answer."""
    role: Role = "involved"
    """What its process has to do with those that read the terminal."""
    sockets: tuple[int, ...] = ()
    """The inodes of the sockets that it waits on."""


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


class Timing(NamedTuple):
    """Each length of time that the rules use, in seconds."""

    settle: float = 0.25
    """The silence that stands for "it waits", where that cannot be seen."""
    start_up_settles: int = 8
    """Before a program has printed anything, silence more likely means that it is still starting."""
    short_timer: float = 3.5
    """A wait with a shorter timeout is left to expire, since the program may be about to answer."""
    child: float = 3.5
    """How long a program with an event loop is taken to be waiting for its child."""
    heartbeat: float = 3.5
    """A thread that sleeps again and again through this much silence does so for ever."""
    confirmation: float = 3.5
    """How long the run that confirms a golden waits for what an ordinary run types past."""
    patience: float = 3.5
    """How long a program that might still wake has to print something, before it is taken at its word."""
    rest: float = 3.5
    """How long a program has to come to rest after a prompt or a wait step has matched."""
    linger: float = 1.75
    """How long what the program leaves behind may go on printing. It is no round figure, so no sleep ties with it."""

    def wakes_soon(self, thread: Thread) -> bool:
        return thread.timeout is not None and thread.timeout < self.short_timer and not thread.parked

    def is_active(self, thread: Thread) -> bool:
        return thread.state == "busy" or self.wakes_soon(thread)


class Goal(NamedTuple):
    """What the harness wants to do next."""

    need: str = "reader"
    """The step's need: "line", "reader" or "rest"."""
    after_wait: bool = False
    """A wait step has just matched."""
    prompt: Literal["none", "due", "not-due"] = "none"
    """Whether the case has a prompt, and whether it should follow. One follows a whole line, and not a single key."""


class Go(NamedTuple):
    basis: Literal["read", "polling", "rest", "prompt", "wait-step", "silence", "patience", "pace"]


class Wait(NamedTuple):
    basis: Literal["working", "drawing", "settling", "no-prompt", "timers", "unseen", "network"]


class GiveUp(NamedTuple):
    """The program wants input, and there is none."""

    basis: Literal["blocked", "out-of-patience"]


class Advance(NamedTuple):
    """Under `pin: system`: move the clock to this time, or to the first timer that is due by then."""

    to: int


Decision = Go | Wait | GiveUp
