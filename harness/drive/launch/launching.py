"""Makes a case's command, and starts it on a terminal or on pipes."""

import os
from collections.abc import Callable, Sequence

import harness
from harness.drive.launch import pins, warm
from harness.drive.launch.environment import Environment
from harness.drive.launch.scratch import Scratch
from harness.drive.program.connection import Connection
from harness.drive.program.pipes import Pipes
from harness.drive.program.process import Launcher, Start, inspector_of
from harness.drive.program.terminal import Settings, Terminal
from harness.model.case import Case, Implementation
from harness.model.command import Command
from harness.model.policy import Sync
from harness.model.steps import Key, Signal, Step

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
