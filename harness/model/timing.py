"""How long the harness waits for what. docs/waiting.md gives the rules."""

from typing import NamedTuple

KEYSTROKE_SECONDS = 0.05
"""Under `pin: system`, the seconds between the characters of a type step, unless `pace` is shorter."""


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
