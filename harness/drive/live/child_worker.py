"""The worker's side of a live child: it starts the program on the test's terminal, reaps it, and clears up after it."""

import contextlib
import os
from typing import NamedTuple

from harness.drive.launch import launching
from harness.drive.launch.scratch import Scratch
from harness.drive.program.process import SERVER_SESSIONS, Process, launch
from harness.drive.session import setup
from harness.drive.session.clock import RealClock
from harness.drive.session.server import serving
from harness.drive.waiting.server_watch import ServerWatch
from harness.model.case import Case
from harness.model.command import LaunchError
from harness.model.errors import HarnessError
from harness.model.status import Status

_held = contextlib.ExitStack()
_hosted: list[Process] = []
"""A worker hosts one child, and then ends."""


class Started(NamedTuple):
    pid: int
    worker: int
    server_sessions: frozenset[int]
    server: ServerWatch | None


def start(case: Case, terminal: str) -> Started:
    implementation, clock = case.implementations[0], RealClock()
    scratch = _held.enter_context(Scratch(case, implementation))
    try:
        scratch.make()
        setup.run(case, implementation, scratch, clock)
        command = launching.pinned_command(case, implementation, scratch, implementation.command)
        server = _held.enter_context(serving(case, implementation, scratch, clock))
        _hosted.append(Process(launch(command, terminal)))
    except LaunchError as error:
        _held.close()
        raise HarnessError(scratch.in_real_paths(str(error))) from None
    return Started(_hosted[0].pid, os.getpid(), frozenset(SERVER_SESSIONS), server.watch if server else None)


def status() -> Status | None:
    _hosted[0].poll()
    return _hosted[0].status


def end() -> None:
    with _held:
        _hosted[0].end(lambda: None)
