"""Runs a case's `setup`, which has the same pins as the program."""

import os

from harness.drive.launch import batch, launching
from harness.drive.launch.scratch import Scratch
from harness.drive.session.clock import Clock
from harness.model.case import Case, Implementation
from harness.model.command import LaunchError
from harness.model.text import quoted
from harness.model.timing import Timing

LEFT_RUNNING = (
    "{} left a process running, which was ended; if the program needs it, start it with server, "
    "and otherwise have setup stop it"
)


def run(case: Case, implementation: Implementation, scratch: Scratch, clock: Clock, for_golden: bool = False) -> None:
    """Raises LaunchError. `for_golden`: it is a fault if a command leaves a process."""
    grace = Timing().linger if for_golden else 0
    for words in implementation.setup:
        command = launching.pinned_command(case, implementation, scratch, words)
        if "HARNESS_PIN_LOG" in command.env:
            # That a pin reached the setup says nothing of the program.
            command = command._replace(env={**command.env, "HARNESS_PIN_LOG": os.devnull})
        start = clock.beside(command, "setup")
        finished = batch.run(words, command, "setup", case.timeout, grace=grace, start=start, wait=clock.await_setup)
        if finished.left_running:
            text = LEFT_RUNNING.format(quoted(" ".join(words)))
            if for_golden:
                raise LaunchError(text, stage="setup")
            scratch.notes.append(f"setup: {text}")
