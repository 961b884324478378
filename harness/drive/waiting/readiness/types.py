"""What a decision may depend on, and what it can be."""

from typing import Literal, NamedTuple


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
