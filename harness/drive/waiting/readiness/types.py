"""What a decision may depend on, and what it can be."""

from typing import Literal, NamedTuple

from harness.drive.program.snapshot import Thread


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
