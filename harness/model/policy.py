"""How a case is to be run this time. It travels beside the case, which holds only what its files say."""

from typing import Literal, NamedTuple

from harness.model.improvising import Improviser
from harness.model.timing import Timing

Sync = Literal["auto", "quiet"]


class Policy(NamedTuple):
    cold: bool = False
    """Launch cold, even if the case has `warm`."""
    confirming: bool = False
    """The run confirms a new golden, so it sits out the timers that an ordinary run types past."""
    sync: Sync = "auto"
    timing: Timing = Timing()
    """The lengths of the waits. The case's own `settle` takes the place of the one here."""
    improviser: Improviser | None = None
    keeps_timeline: bool = False
    """Keep the output with its timing, to be shown."""
    coverage: bool = False
    """Note the lines that the program reaches. The launch is then cold."""
    accepts_new_pairing: bool = False
    """The user has said that the steps are right for the prompts that they now meet, so none is a `wrong-prompt`."""
