"""Chooses the parts that play a run: its clock, and how its input is sent."""

import sys
from typing import NamedTuple

from harness.drive.capture.replies import Replies
from harness.drive.launch.scratch import Scratch
from harness.drive.program.pipes import Pipes
from harness.drive.program.system import processors, system
from harness.drive.program.terminal import Terminal
from harness.drive.session.clock import Clock, ConfirmingClock, RealClock, Waiting
from harness.drive.session.senders import PipeSender, Sender, TerminalSender
from harness.drive.waiting.observer import Observer
from harness.model.case import Case
from harness.model.command import CannotTrace
from harness.model.steps import Absent


class Parts(NamedTuple):
    observer: Observer
    waiting: Waiting
    sender: Sender
    replies: Replies | None
    """What absent steps search, if the case has any."""


def clock_for(case: Case, scratch: Scratch, confirming: bool = False) -> Clock:
    """Raises CannotTrace. The run's folders must have been made."""
    if not case.owns_clock:
        return ConfirmingClock() if confirming else RealClock()
    if sys.platform != "linux" or processors.ABI is None or not system.inspects():
        raise CannotTrace("it needs Linux on x86-64 or arm64, with all of /proc")
    # The tracer loads only on Linux.
    from harness.drive.session.pinned_clock import PinnedClock

    return PinnedClock(case, scratch)


def assemble(case: Case, clock: Clock, channel: Terminal | Pipes, observer: Observer) -> Parts:
    connection, capture, waiting = observer.connection, observer.capture, clock.waiting(observer)
    has_screen = case.mode == "screen"
    replies = Replies(capture, has_screen) if any(isinstance(step, Absent) for step in case.steps) else None
    sender: Sender
    if isinstance(channel, Pipes):
        sender = PipeSender(channel, connection, capture, waiting.turns)
    else:
        sender = TerminalSender(channel, connection, capture, waiting.turns, lone_enter=has_screen, replies=replies)
    return Parts(observer, waiting, sender, replies)
