"""The worker's side of a live child: it starts the program on the test's terminal, reaps it, and clears up after it."""

import contextlib
import os

from harness.drive.launch import launching
from harness.drive.launch.scratch import Scratch
from harness.drive.program.process import Process, launch
from harness.model.case import Case
from harness.model.command import LaunchError
from harness.model.errors import HarnessError
from harness.model.status import Status

_held = contextlib.ExitStack()
_hosted: list[Process] = []
"""A worker hosts one child, and then ends."""


def start(case: Case, terminal: str) -> tuple[int, int]:
    """Gives the ids of the program and of the worker."""
    scratch = _held.enter_context(Scratch(case, case.implementations[0]))
    try:
        command = launching.prepared(case, case.implementations[0], scratch)
        _hosted.append(Process(launch(command, terminal)))
    except LaunchError as error:
        raise HarnessError(scratch.in_real_paths(str(error))) from None
    return _hosted[0].pid, os.getpid()


def status() -> Status | None:
    _hosted[0].poll()
    return _hosted[0].status


def end() -> None:
    with _held:
        _hosted[0].end(lambda: None)
