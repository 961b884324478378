"""Runs a command that takes no input, to its end: a build, `setup` or `after`."""

import contextlib
import sys
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from harness.drive.program.connection import TICK, Connection, TimedOut
from harness.drive.program.pipes import Pipes
from harness.drive.program.process import Process, Start, launch, left_behind
from harness.model.case import BUILD_PATIENCE
from harness.model.command import KEPT_OUTPUT, CannotPin, Command, LaunchError, Stage
from harness.model.status import ending
from harness.model.text import quoted


class Finished(NamedTuple):
    output: bytes
    left_running: bool
    """It left a process, which was ended."""


def await_exit(connection: Connection) -> None:
    while connection.is_running:
        connection.exchange(TICK)


def run(
    written: Sequence[str],
    command: Command,
    stage: Stage,
    timeout: float,
    kept: int = KEPT_OUTPUT,
    *,
    grace: float = 0,
    start: Start | None = None,
    wait: Callable[[Connection], None] = await_exit,
) -> Finished:
    """Run a command with no input, and give the last `kept` bytes of its output. Raises LaunchError, with those bytes.

    `written` is the command as the file has it, which names it without the scratch folders' random paths. What it
    leaves running has `grace` seconds to finish, and is then ended. `start` and `wait` serve a command under a tracer.
    """
    output, name = bytearray(), quoted(" ".join(written))

    def keep(data: bytes) -> None:
        output.extend(data)
        del output[:-kept]

    try:
        pipes = Pipes(b"", True, start or (lambda ends: Process(launch(command, ends))))
    except CannotPin:
        raise
    except LaunchError as error:
        raise LaunchError(str(error), error.absent and stage == "build", stage) from None
    with contextlib.closing(Connection(pipes, None, keep, timeout, sys.maxsize)) as connection:
        try:
            wait(connection)
            connection.drain()
        except TimedOut:
            share = f"a build gets {BUILD_PATIENCE} times the case's" if stage == "build" else "raise"
            text = f"{name} timed out after {timeout:g} s; {share} timeout"
            raise LaunchError(text, False, stage, bytes(output)) from None
        until = time.monotonic() + grace
        while (has_left_some := bool(left_behind())) and time.monotonic() < until:
            time.sleep(TICK)
            connection.drain()
            pipes.process.poll()
    if pipes.process.status != 0:
        raise LaunchError(f"{name} {ending(pipes.process.status)}", False, stage, bytes(output))
    return Finished(bytes(output), has_left_some)
