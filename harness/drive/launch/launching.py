"""Makes a case's command, and starts it on a terminal or on pipes."""

import os
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Literal

import harness
from harness.drive.launch import pins, warm
from harness.drive.launch.environment import Environment
from harness.drive.launch.scratch import Scratch
from harness.drive.program.connection import Connection
from harness.drive.program.pipes import Pipes
from harness.drive.program.process import Launcher, Process, inspector_of, launch
from harness.drive.program.system import processors, system
from harness.drive.program.system.types import Stdio
from harness.drive.program.terminal import Settings, Terminal
from harness.model.case import FILE_AGE, Case, Implementation
from harness.model.command import CannotTrace, Command
from harness.model.policy import Sync
from harness.model.steps import Key, Signal, Step
from harness.model.worlds import Asked

if TYPE_CHECKING:
    from harness.drive.tracing.tracer import Tracer

Start = Callable[[Stdio], Process]
_INSTALLED_IN = os.path.dirname(os.path.realpath(harness.__path__[0]))
_STOPS_A_JOB = {Key("ctrl-z"), Signal("SIGTSTP"), Signal("SIGTTIN"), Signal("SIGTTOU")}


def pinned_command(case: Case, implementation: Implementation, scratch: Scratch, words: Sequence[str]) -> Command:
    command = Environment(case, implementation, scratch).command(words)
    if not case.pin:
        return command
    # Where the project is the harness itself, its installed code is a tool of the run, and stays where it is.
    if scratch.path_of(case.root) != case.root and case.root != _INSTALLED_IN:
        command = command._replace(env=command.env | {"HARNESS_REAL_ROOT": case.root})
    return pins.pinned(command, case, scratch.pin_log)


class Starter:
    """Starts the commands of one run. Under `pin: system` they have one tracer, and so one clock."""

    def __init__(self, case: Case, scratch: Scratch) -> None:
        self._case, self.scratch = case, scratch
        self._tracer: Tracer | None = None

    @property
    def tracer(self) -> "Tracer":
        """Raises LaunchError where there can be none."""
        if self._tracer is None:
            self._tracer = _new_tracer(self._case, self.scratch)
        return self._tracer

    @property
    def asked(self) -> frozenset[Asked]:
        return frozenset(self._tracer.world.asked if self._tracer else ())

    def program(self, command: Command, launcher: Launcher = launch) -> Start:
        if self._case.owns_clock:
            return self._traced(command, None)
        return lambda stdio: Process(launcher(command, stdio))

    def beside(self, command: Command, role: Literal["server", "setup", "after"]) -> Start:
        """For another command than the program."""
        return self._traced(command, role) if self._case.owns_clock else self.program(command)

    def _traced(self, command: Command, role: str | None) -> Start:
        tracer = self.tracer
        from harness.drive.tracing.launch import launch as launch_traced
        from harness.drive.tracing.tracer import PROGRAM

        return lambda stdio: launch_traced(command, stdio, tracer, tracer.place_beside(role) if role else PROGRAM)

    def close(self) -> None:
        if self._tracer:
            self._tracer.close()


def _new_tracer(case: Case, scratch: Scratch) -> "Tracer":
    if sys.platform != "linux" or processors.ABI is None or not system.inspects():
        raise CannotTrace("it needs Linux on x86-64 or arm64, with all of /proc")
    # A case without the pin pays nothing for the tracer, which loads only on Linux.
    from harness.drive.tracing.tracer import Tracer
    from harness.drive.tracing.world import Pins

    start = case.system_start
    pid_seed = case.seed if "pid" in case.pin else None
    shown = Pins(case.seed, start, pid_seed, scratch.work + ".tracer", scratch.home, scratch.own_folders)
    if case.world and "system" in case.pin:
        # That pin fixes all else.
        shown = shown._replace(pid_seed=case.world.pid_seed)
    elif case.world:
        shown = shown._replace(**case.world._asdict(), fixed_file_time=case.now - FILE_AGE)
    return Tracer(shown)


def warm_launcher(case: Case, steps: Sequence[Step], command: Command, scratch: Scratch) -> Launcher:
    """Raises NotWarmable with the reason."""
    if case.owns_clock:
        raise warm.NotWarmable("pin: system must trace the program from its start")
    if scratch.port:
        raise warm.NotWarmable("a program that has a server is always launched cold")
    if case.stderr == "separate":
        raise warm.NotWarmable("a fork has one stream for its output, and stderr: separate needs two")
    return warm.launcher(command, case.mode != "pipe", scratch.home, not _STOPS_A_JOB.isdisjoint(steps))


def on_terminal(case: Case, start: Start) -> Terminal:
    return Terminal(Settings(case.size, case.echo, crlf=case.mode == "screen"), start)


def connect(case: Case, channel: Terminal | Pipes, sync: Sync, on_output: Callable[[bytes], None]) -> Connection:
    input_pipe = channel.inode if isinstance(channel, Pipes) else None
    inspects = sync == "auto" or case.owns_clock
    inspector = inspector_of(channel.process.pid, channel.device, input_pipe) if inspects else None
    return Connection(channel, inspector, on_output, case.timeout, case.max_output)
