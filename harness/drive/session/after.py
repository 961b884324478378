"""Runs a case's `after`, which checks what the program has left behind."""

from harness.drive.launch import batch
from harness.drive.session.clock import Clock
from harness.model.case import AFTER, Case
from harness.model.command import Command, LaunchError
from harness.model.text import counted, decode
from harness.model.transcript import Problem, Transcript

MAX_LAST_LINE = 300
"""A longer last line is left out of the message, since a cut might go through a secret."""


def checked(case: Case, command: Command, clock: Clock, transcript: Transcript) -> Transcript:
    """The transcript with the output of `after`, and its failure. A run that has gone wrong already is not checked."""
    if transcript.problems:
        return transcript
    start, wait = clock.beside(command, "after"), clock.await_after
    try:
        output = batch.run(
            case.after, command, "after", case.timeout, kept=case.max_output + 1, start=start, wait=wait
        ).output
    except LaunchError as error:
        last_line = decode(error.output).rstrip().rpartition("\n")[2]
        printed = f"; its last line was: {last_line}" if 0 < len(last_line) <= MAX_LAST_LINE else ""
        transcript, output = transcript._replace(problems=(Problem("after", f"{error}{printed}"),)), error.output
    if len(output) > case.max_output:
        text = f"after printed more than {counted(case.max_output, 'byte')}; raise max_output"
        return transcript._replace(problems=(Problem("output-limit", text),))
    return transcript._replace(outputs=(*transcript.outputs, (AFTER, output)))
