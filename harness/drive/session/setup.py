"""Gets a run ready: its build, its folders and its `setup`, which has the same pins as the program."""

import functools
import os
from collections.abc import Sequence

from harness.drive.launch import batch, builds, launching
from harness.drive.session import side_commands
from harness.model.case import Case, Implementation
from harness.model.command import Command, LaunchError
from harness.model.text import quoted
from harness.model.timing import Timing

LEFT_RUNNING = (
    "{} left a process running, which was ended; if the program needs it, start it with server, "
    "and otherwise have setup stop it"
)


def prepared(
    case: Case, implementation: Implementation, starter: launching.Starter, for_golden: bool = False
) -> Command:
    """Gives the program's command, once all is ready. `for_golden`: it is a fault if `setup` leaves a process."""
    scratch = starter.scratch
    scratch.make(builds.ensure_built(implementation.build, case.timeout) if implementation.build else 0)
    for words in implementation.setup:
        if _run(case, implementation, starter, words, grace=Timing().linger if for_golden else 0).left_running:
            text = LEFT_RUNNING.format(quoted(" ".join(words)))
            if for_golden:
                raise LaunchError(text, stage="setup")
            scratch.notes.append(f"setup: {text}")
    return launching.pinned_command(case, implementation, scratch, implementation.command)


def _run(
    case: Case, implementation: Implementation, starter: launching.Starter, words: Sequence[str], grace: float
) -> batch.Finished:
    command = launching.pinned_command(case, implementation, starter.scratch, words)
    if "HARNESS_PIN_LOG" in command.env:
        # That a pin reached the setup says nothing of the program.
        command = command._replace(env={**command.env, "HARNESS_PIN_LOG": os.devnull})
    start = starter.beside(command, "setup")
    wait = functools.partial(side_commands.await_exit, case, lingers=True)
    return batch.run(words, command, "setup", case.timeout, grace=grace, start=start, wait=wait)
