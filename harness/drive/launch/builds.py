"""Runs the commands that take no input: a program's build, once for all workers, its setup, and its `after`."""

import contextlib
import fcntl
import os
import pickle
import sys
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from harness.drive import temporary
from harness.drive.launch.environment import expand
from harness.drive.launch.fixtures import place
from harness.drive.program.connection import TICK, Connection, TimedOut
from harness.drive.program.pipes import Pipes
from harness.drive.program.process import Process, launch, left_behind
from harness.drive.program.system.types import Stdio
from harness.model.case import BUILD_PATIENCE, Build, Fixture
from harness.model.command import KEPT_OUTPUT, CannotPin, Command, LaunchError, Stage
from harness.model.errors import cause
from harness.model.status import ending
from harness.model.text import quoted


class Outcome(NamedTuple):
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
    start: Callable[[Stdio], Process] | None = None,
    wait: Callable[[Connection], None] = await_exit,
) -> Outcome:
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
    return Outcome(bytes(output), has_left_some)


def ensure_built(build: Build, case_timeout: float) -> float:
    """Make a build, unless another worker has. Gives the monotonic time at which it ended, or raises LaunchError."""
    if build.after:
        ensure_built(build.after, case_timeout)
    folder = temporary.build_folder(build)
    try:
        os.makedirs(os.path.dirname(folder), 0o700, exist_ok=True)
        with open(folder + ".outcome", "a+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            if not file.seek(0, os.SEEK_END):
                failure = _build(build, folder, BUILD_PATIENCE * case_timeout)
                file.write(pickle.dumps((failure, time.monotonic())))
            file.seek(0)
            failure, ended = pickle.load(file)
    except OSError as error:
        raise LaunchError(f"cannot set up its folder: {cause(error)}", stage="build") from None
    if failure:
        raise LaunchError(*failure)
    return float(ended)


def _build(build: Build, folder: str, timeout: float) -> tuple[str, bool, Stage, bytes] | None:
    # A worker may have been killed in the middle of this build.
    temporary.remove(folder)
    if build.after:
        place(Fixture(os.path.basename(folder), temporary.build_folder(build.after)), os.path.dirname(folder))
    else:
        os.mkdir(folder)
    variables = {"HARNESS_BUILD": folder, "HARNESS_DIR": build.folder, "HARNESS_PYTHON": sys.executable}
    variables["HARNESS_ROOT"] = build.root
    try:
        words = [expand(word, variables) for word in build.command]
        env = {**os.environ, "PWD": build.folder, **variables}
        run(build.command, Command(words, env, build.folder), "build", timeout)
    except LaunchError as error:
        return str(error), error.absent, error.stage, error.output
    return None
