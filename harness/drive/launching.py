"""Makes a case's command, and starts it on a terminal or on pipes."""

import os
from collections.abc import Callable, Sequence

from harness.drive.command import Command
from harness.drive.prepare import pins
from harness.drive.prepare.environment import Environment
from harness.drive.prepare.scratch import Scratch
from harness.drive.program import warm
from harness.drive.program.connection import Connection
from harness.drive.program.pipes import Pipes
from harness.drive.program.process import NOT_IN_A_RUN, Launcher, Process, launch
from harness.drive.program.system import system
from harness.drive.program.terminal import Settings, Terminal
from harness.model.case import Case, Implementation
from harness.model.policy import Sync
from harness.model.steps import Key, Signal, Step

_STOPS_A_JOB = {Key("ctrl-z"), Signal("SIGTSTP"), Signal("SIGTTIN"), Signal("SIGTTOU")}


def prepared(case: Case, implementation: Implementation, scratch: Scratch) -> Command:
    scratch.fill(case.files or ())
    command = Environment(case, scratch).command(implementation)
    return pins.pinned(command, case, scratch.pin_log) if case.pin else command


def warm_launcher(case: Case, steps: Sequence[Step], command: Command, scratch: Scratch) -> Launcher:
    """Raises NotWarmable with the reason."""
    return warm.launcher(command, case.mode != "pipe", scratch.home, not _STOPS_A_JOB.isdisjoint(steps))


def on_terminal(case: Case, command: Command, launcher: Launcher = launch) -> Terminal:
    settings = Settings(case.size, case.echo, crlf=case.mode == "screen")
    return Terminal(settings, lambda path: Process(launcher(command, path)))


def connect(case: Case, channel: Terminal | Pipes, sync: Sync, on_output: Callable[[bytes], None]) -> Connection:
    inspector = (
        system.inspector(channel.process.pid, channel.device, os.getpid(), NOT_IN_A_RUN) if sync == "auto" else None
    )
    return Connection(channel, inspector, on_output, case.timeout, case.max_output)
