"""Chooses the parts that play a run: whose clock, how input is sent, and whether the run confirms a golden."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from harness.drive.capture.replies import Replies
from harness.drive.capture.types import Capture
from harness.drive.program.connection import Channel, Connection
from harness.drive.program.pipes import Pipes
from harness.drive.program.terminal import Terminal
from harness.drive.session.senders import PipeSender, Sender, TerminalSender
from harness.drive.waiting.confirming import Confirmation
from harness.drive.waiting.observer import Observer
from harness.drive.waiting.readiness.history import History
from harness.drive.waiting.readiness.types import Turn
from harness.drive.waiting.real_time import RealTime
from harness.drive.waiting.server_watch import ServerWatch
from harness.drive.waiting.turns import Turns
from harness.model.case import Case
from harness.model.policy import Policy
from harness.model.steps import Absent

if TYPE_CHECKING:
    from harness.drive.waiting.pinned_time import PinnedTime


class Parts(NamedTuple):
    observer: Observer
    turns: Turns
    sender: Sender
    replies: Replies | None
    """What absent steps search, if the case has any."""
    was_early: Callable[[Turn], bool] | None = None
    """By the real clock: says whether the turn that has just come may have come too early."""
    confirmation: Confirmation | None = None
    used_timers: Callable[[], bool] = lambda: False
    """By a pinned clock: says whether a timer of the program's has fired."""


def assemble(
    case: Case,
    policy: Policy,
    channel: Terminal | Pipes,
    connection: Connection,
    capture: Capture,
    server: ServerWatch | None,
) -> Parts:
    observer = Observer(connection, capture, policy.timing._replace(settle=case.settle), case.prompt, server=server)
    replies = None
    if any(isinstance(step, Absent) for step in case.steps):
        replies = Replies(capture, has_screen=case.mode == "screen")

    def sender(turns: Turns) -> Sender:
        if isinstance(channel, Pipes):
            return PipeSender(channel, connection, capture, turns)
        return TerminalSender(channel, connection, capture, turns, lone_enter=case.mode == "screen", replies=replies)

    if case.owns_clock:
        pinned = pinned_time(case, channel, observer)
        before = pinned.timers_fired
        return Parts(observer, pinned, sender(pinned), replies, used_timers=lambda: pinned.timers_fired > before)
    if policy.confirming:
        confirmation = Confirmation(observer)
        return Parts(
            observer, confirmation.turns, sender(confirmation.turns), replies, confirmation.was_early, confirmation
        )
    real = RealTime(observer, History(observer.timing))
    return Parts(observer, real, sender(real), replies, real.was_early)


def pinned_time(case: Case, channel: Channel, observer: Observer) -> "PinnedTime":
    # The tracer loads only on Linux.
    from harness.drive.tracing.tracer import Traced
    from harness.drive.waiting.pinned_time import PinnedTime

    assert isinstance(channel.process, Traced)
    channel.process.tracer.world.keyboard = channel if isinstance(channel, Terminal) else None
    return PinnedTime(observer, channel.process, case.pace, case.timeout)
