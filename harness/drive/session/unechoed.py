"""Finds the passwords among the lines that were piped to `record`, from a trial run."""

from collections.abc import Sequence

from harness.drive.capture.passwords import hides_line, is_seen
from harness.drive.capture.prompts import prompt_of, secret_asked
from harness.drive.program.system.snapshot import Modes
from harness.model.improvising import View
from harness.model.steps import Line, Step, Text, Type


def unechoed_lines(
    steps: Sequence[Step],
    sent: Sequence[tuple[int, int, Modes | None]],
    printed: bytes | bytearray,
    views: Sequence[View],
) -> tuple[tuple[int, str], ...]:
    """The index and the prompt of each line or text that the program read as it would a password."""
    found = []
    for index, (step, (_, start, modes), after) in enumerate(zip(steps, sent, views[1:], strict=False)):
        if not isinstance(step, Line | Text | Type) or not step.value or not modes or modes.echo:
            continue
        end = sent[index + 1][1] if index + 1 < len(sent) else len(printed)
        reply, prompt = bytes(printed[start:end]), prompt_of(views[index], after)
        is_asked_for = secret_asked(prompt) and not is_seen(step.value, prompt, reply, views[index], after)
        if modes.lines or is_asked_for or hides_line(step.value, reply[:4096]):
            found.append((index, prompt))
    return tuple(found)
