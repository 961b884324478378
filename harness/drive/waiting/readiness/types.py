"""What a decision may depend on, and what it can be."""

import math
from typing import Literal, NamedTuple

from harness.model.steps import Need

Follows = Literal["line", "key", "wait"]
"""What came last before a turn.

line: a whole line or the program's start, after which the case's prompt is due.
key: other input, which brings no prompt.
wait: a step that has chosen the moment, so that the program need not be seen to read.
"""


class Turn(NamedTuple):
    """What must hold before the harness acts."""

    need: Need = "reader"
    follows: Follows = "line"
    longest_pace: float = math.inf
    """Under `pin: system`: the most seconds that the clock moves on once the program wants input."""
    is_lenient: bool = False
    """It also comes for a program that has read its input and never rests, once that has had time to answer."""


class Go(NamedTuple):
    basis: Literal["read", "polling", "rest", "prompt", "wait-step", "silence", "patience", "pace"]


class NotYet(NamedTuple):
    basis: Literal["working", "drawing", "settling", "no-prompt", "timers", "unseen", "network"]


class GiveUp(NamedTuple):
    """The program wants input, and there is none."""

    basis: Literal["blocked", "out-of-patience"]


class Advance(NamedTuple):
    """Under `pin: system`: move the clock to this time, or to the first timer that is due by then."""

    to: int


Decision = Go | NotYet | GiveUp
