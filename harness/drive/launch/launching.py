"""Makes a case's command, and starts it on a terminal or on pipes."""

import os
import sys
from collections.abc import Callable, Sequence

from harness.drive.launch import builds, pins, warm
from harness.drive.launch.environment import Environment
from harness.drive.launch.scratch import Scratch
from harness.drive.program.connection import Connection
from harness.drive.program.pipes import Pipes
from harness.drive.program.process import NOT_IN_A_RUN, Launcher, Process, launch
from harness.drive.program.system import system
from harness.drive.program.system.types import Stdio
from harness.drive.program.terminal import Settings, Terminal
from harness.model.case import Case, Implementation
from harness.model.command import Command, LaunchError
from harness.model.policy import Sync
from harness.model.steps import Key, Signal, Step

Start = Callable[[Stdio], Process]
SEEDS_OF_THE_CLOCK = 10**8
"""The clock starts later by the seed, in seconds, so that a program which seeds from the clock follows the seed."""
_STOPS_A_JOB = {Key("ctrl-z"), Signal("SIGTSTP"), Signal("SIGTTIN"), Signal("SIGTTOU")}


def prepared(case: Case, implementation: Implementation, scratch: Scratch) -> Command:
    scratch.make(builds.ensure_built(implementation.build, case.timeout) if implementation.build else 0)
    environment = Environment(case, implementation, scratch)
    for words in implementation.setup:
        builds.run(words, environment.command(words), "setup", case.timeout)
    command = environment.command(implementation.command)
    return pins.pinned(command, case, scratch.pin_log) if case.pin else command


def starter(case: Case, command: Command, scratch: Scratch, launcher: Launcher = launch) -> Start:
    if not case.owns_clock:
        return lambda stdio: Process(launcher(command, stdio))
    if (sys.platform, os.uname().machine) != ("linux", "x86_64") or not system.inspects():
        raise LaunchError("pin: system cannot be applied: it needs Linux on x86-64, with all of /proc")
    # A case without the pin pays nothing for the tracer, which loads only on Linux.
    from harness.drive.tracing.launch import launch as launch_traced
    from harness.drive.tracing.world import Pins

    wanted = Pins(case.seed, pins.START + case.seed % SEEDS_OF_THE_CLOCK, "pid" in case.pin, scratch.work + ".timers")
    return lambda stdio: launch_traced(command, stdio, wanted)


def warm_launcher(case: Case, steps: Sequence[Step], command: Command, scratch: Scratch) -> Launcher:
    """Raises NotWarmable with the reason."""
    if case.owns_clock:
        raise warm.NotWarmable("pin: system must trace the program from its start")
    if case.stderr == "separate":
        raise warm.NotWarmable("a fork has one stream for its output, and stderr: separate needs two")
    return warm.launcher(command, case.mode != "pipe", scratch.home, not _STOPS_A_JOB.isdisjoint(steps))


def on_terminal(case: Case, start: Start) -> Terminal:
    return Terminal(Settings(case.size, case.echo, crlf=case.mode == "screen"), start)


def connect(case: Case, channel: Terminal | Pipes, sync: Sync, on_output: Callable[[bytes], None]) -> Connection:
    input_pipe = channel.inode if isinstance(channel, Pipes) else None
    inspector = (
        system.inspector(channel.process.pid, channel.device, os.getpid(), NOT_IN_A_RUN, input_pipe)
        if sync == "auto" or case.owns_clock
        else None
    )
    return Connection(channel, inspector, on_output, case.timeout, case.max_output)
