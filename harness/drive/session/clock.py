"""A run's clock starts its commands and waits for them. This is the real one; `pinned_clock.py` has ours."""

from collections.abc import Callable
from typing import Literal, NamedTuple, Protocol

from harness.drive.launch import batch
from harness.drive.program.connection import Connection
from harness.drive.program.process import Launcher, Process, Start, launch
from harness.drive.waiting.confirming import Confirmation
from harness.drive.waiting.observer import Observer
from harness.drive.waiting.readiness.history import History
from harness.drive.waiting.readiness.types import Follows, Turn
from harness.drive.waiting.real_time import RealTime
from harness.drive.waiting.server_watch import ServerWatch
from harness.drive.waiting.turns import Turns
from harness.model.command import Command
from harness.model.timing import Timing
from harness.model.worlds import Asked

Role = Literal["server", "setup", "after"]


class Waiting(NamedTuple):
    """How a clock waits for one program."""

    turns: Turns
    was_early: Callable[[Turn], bool] = lambda _: False
    """Says whether the turn that has just come may have come too early."""
    confirmation: Confirmation | None = None
    used_timers: Callable[[], bool] = lambda: False
    """Says whether a timer of the program's is known to have fired."""
    after_unused_turn: Callable[[Follows], Follows] = lambda follows: follows
    """What the next turn follows, once nothing was sent in this one."""


class Clock(Protocol):
    @property
    def asked(self) -> frozenset[Asked]:
        """What the run is known to have asked of the system."""

    def program(self, command: Command, launcher: Launcher = launch) -> Start:
        """How to start the program."""

    def beside(self, command: Command, role: Role) -> Start:
        """How to start another command of the run."""

    def waiting(self, observer: Observer) -> Waiting:
        """How to wait for the program, which has been started."""

    def server_watch(self, timing: Timing) -> ServerWatch:
        """How to wait for the server."""

    def await_setup(self, connection: Connection) -> None:
        """Wait for a command of `setup` to end."""

    def await_after(self, connection: Connection) -> None:
        """Wait for `after` to end."""

    def close(self) -> None: ...


class RealClock:
    asked: frozenset[Asked] = frozenset()

    def program(self, command: Command, launcher: Launcher = launch) -> Start:
        return lambda stdio: Process(launcher(command, stdio))

    def beside(self, command: Command, role: Role) -> Start:
        return self.program(command)

    def waiting(self, observer: Observer) -> Waiting:
        turns = RealTime(observer, History(observer.timing))
        return Waiting(turns, turns.was_early)

    def server_watch(self, timing: Timing) -> ServerWatch:
        return ServerWatch(timing)

    def await_setup(self, connection: Connection) -> None:
        batch.await_exit(connection)

    def await_after(self, connection: Connection) -> None:
        batch.await_exit(connection)

    def close(self) -> None:
        pass


class ConfirmingClock(RealClock):
    """For the run that confirms a golden, which sits out the timers that an ordinary run types past."""

    def waiting(self, observer: Observer) -> Waiting:
        confirmation = Confirmation(observer)
        return Waiting(confirmation.turns, confirmation.was_early, confirmation)
