"""The clock of `pin: system`. One tracer serves all the commands of a run, so they see the same time."""

from harness.drive.capture.stream import Stream
from harness.drive.launch.scratch import Scratch
from harness.drive.program.connection import Connection
from harness.drive.program.process import Launcher, Start, inspector_of, launch
from harness.drive.program.terminal import Terminal
from harness.drive.session.clock import Role, Waiting
from harness.drive.tracing.launch import launch as launch_traced
from harness.drive.tracing.tracer import PROGRAM, Traced, Tracer
from harness.drive.tracing.world import Pins
from harness.drive.waiting.observer import Observer
from harness.drive.waiting.pinned_time import PinnedTime
from harness.drive.waiting.server_watch import PinnedServerWatch, ServerWatch
from harness.model.case import FILE_AGE, Case
from harness.model.command import Command
from harness.model.timing import Timing
from harness.model.worlds import Asked


class PinnedClock:
    def __init__(self, case: Case, scratch: Scratch) -> None:
        self._case = case
        self._tracer = Tracer(_pins_of(case, scratch))

    @property
    def asked(self) -> frozenset[Asked]:
        return frozenset(self._tracer.world.asked)

    def program(self, command: Command, launcher: Launcher = launch) -> Start:
        """The tracer has a launcher of its own."""
        return lambda stdio: launch_traced(command, stdio, self._tracer, PROGRAM)

    def beside(self, command: Command, role: Role) -> Start:
        return lambda stdio: launch_traced(command, stdio, self._tracer, self._tracer.place_beside(role))

    def waiting(self, observer: Observer) -> Waiting:
        turns = pinned_time(self._case, observer)
        fired_before = turns.timers_fired
        # An unused turn is left to what comes next, so that the clock does not move twice.
        return Waiting(turns, used_timers=lambda: turns.timers_fired > fired_before, after_unused_turn=lambda _: "wait")

    def server_watch(self, timing: Timing) -> ServerWatch:
        return PinnedServerWatch(timing, self._tracer)

    def await_setup(self, connection: Connection) -> None:
        """The clock moves on for a moment after the exit, so that what the command left can finish."""
        turns = self._turns_of_side_command(connection)
        turns.await_exit()
        turns.collect_last_output(None)

    def await_after(self, connection: Connection) -> None:
        self._turns_of_side_command(connection).await_exit()

    def _turns_of_side_command(self, connection: Connection) -> PinnedTime:
        connection.inspector = inspector_of(connection.process.pid)
        return pinned_time(self._case, Observer(connection, Stream(on_terminal=False), Timing(self._case.settle), None))

    def close(self) -> None:
        self._tracer.close()


def pinned_time(case: Case, observer: Observer) -> PinnedTime:
    """The turns of a command that a pinned clock has started."""
    channel = observer.connection.channel
    assert isinstance(channel.process, Traced)
    channel.process.tracer.world.keyboard = channel if isinstance(channel, Terminal) else None
    return PinnedTime(observer, channel.process, case.pace, case.timeout)


def _pins_of(case: Case, scratch: Scratch) -> Pins:
    pid_seed = case.seed if "pid" in case.pin else None
    pins = Pins(case.seed, case.system_start, pid_seed, scratch.work + ".tracer", scratch.home, scratch.own_folders)
    if case.world is None:
        return pins
    if "system" in case.pin:
        # That pin fixes all else.
        return pins._replace(pid_seed=case.world.pid_seed)
    return pins._replace(**case.world._asdict(), fixed_file_time=case.now - FILE_AGE)
