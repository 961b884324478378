"""Under `pin: system`: when to move the program's clock, and how far. Times are nanoseconds of program time.

The clock stands still until every thread is at rest, and none is being woken.
"""

from typing import NamedTuple

from harness.drive.program.system.snapshot import Snapshot
from harness.drive.waiting.readiness.types import Advance, GiveUp, Go, NotYet
from harness.model.timing import Timing

SECOND = 10**9
INPUT_PATIENCE = 60 * SECOND
"""How long a program with timers may wait on its terminal after the last step."""


class Rest(NamedTuple):
    """A program whose threads are all at rest."""

    now: int
    next_timer: int | None = None
    wants_input: bool = False
    """It is on its terminal, shows its prompt, or peeks at the keyboard between sleeps with line mode off."""
    online: bool = False
    """A thread waits on a connection to something outside the run."""
    lasted: int = 0
    """How long it has been at rest, in real time."""


def is_being_woken(snapshot: Snapshot, timing: Timing) -> bool:
    """The kernel shows input a moment before it wakes the reader. An edge-triggered poll may never take it."""
    is_fresh = snapshot.unread and snapshot.now - snapshot.last_input < timing.settle
    return is_fresh and any(thread.reading for thread in snapshot.threads or ())


def until(rest: Rest, horizon: int) -> Go | Advance | NotYet:
    """Let time pass up to the horizon. Timers that are due by then fire first."""
    is_due = rest.next_timer is not None and rest.next_timer <= horizon
    if not is_due and rest.now >= horizon:
        return Go("pace")
    return _advance(rest, rest.next_timer if rest.next_timer is not None and is_due else horizon)


def onward(rest: Rest) -> Advance | NotYet:
    """Fire the next timer, however far off. With none, only something outside can move the program on."""
    return NotYet("working") if rest.next_timer is None else _advance(rest, rest.next_timer)


def _advance(rest: Rest, to: int) -> Advance | NotYet:
    return NotYet("network") if rest.online and rest.lasted < to - rest.now else Advance(to)


def is_dormant(rest: Rest, timeout: int, settle: int) -> bool:
    """Whether only a signal can move it on. Without the pin, it would be so for all of the case's timeout."""
    return rest.lasted >= settle if rest.next_timer is None else rest.next_timer - rest.now > timeout


def for_step(rest: Rest, waiting_since: int | None, pace: int) -> Go | Advance | NotYet:
    """`waiting_since`: when it first wanted input since the last step."""
    return onward(rest) if waiting_since is None else until(rest, waiting_since + pace)


def for_exit(rest: Rest, waiting_since: int | None, patience: int) -> Advance | NotYet | GiveUp:
    """`waiting_since`: since when it has wanted input without a break. `patience` is for a server, in real time."""
    if waiting_since is None:
        return onward(rest)
    if rest.next_timer is None:
        return NotYet("timers") if rest.online and rest.lasted < patience else GiveUp("blocked")
    return GiveUp("out-of-patience") if rest.next_timer > waiting_since + INPUT_PATIENCE else onward(rest)


def for_a_while(rest: Rest, horizon: int) -> Go | Advance | NotYet:
    """Give timers their chance up to the horizon, and move the clock no further than the last of them."""
    return Go("patience") if rest.next_timer is None or rest.next_timer > horizon else onward(rest)
