"""Reads the steps that a person gives on the command line, to answer a prompt."""

import re

from harness.load import nodes, steps
from harness.model.errors import Fault, HarnessError, InvalidFiles
from harness.model.steps import STEPS, Line, Step
from harness.model.text import SURROGATE, visible


def parsed_steps(text: str) -> tuple[Step, ...]:
    """The steps of an answer on the command line: one line as it stands, or a YAML list as in `input`."""
    if re.search(SURROGATE, text):
        raise HarnessError("the answer is not valid UTF-8, which a case file cannot hold; give it as text")
    if re.match(r"\s*(?:\[|-\s)", text):
        return _listed_steps(text)
    if "\n" in text or "\r" in text:
        raise HarnessError("the answer has several lines; write them as a list, such as [north, look]")
    if (named := re.fullmatch(r"\s*\{\s*(\w+):\s.*\}\s*", text)) and named[1] in STEPS:
        advice = f"put it in a list, as [{{{named[1]}: ...}}], and there in quotes if it is text to type"
        raise HarnessError(f"the answer looks like a {named[1]} step; {advice}")
    return (Line(text),)


def _listed_steps(text: str) -> tuple[Step, ...]:
    faults: list[Fault] = []
    found: tuple[Step, ...] = ()
    try:
        root = nodes.parse(text, "", faults)
        if isinstance(root, nodes.Sequence):
            found = steps.steps(root)
    except InvalidFiles as error:
        faults += error.faults
    if faults:
        place, message = min(faults)
        where = f"line {place.line}, column {place.column}" if "\n" in text else f"column {place.column}"
        advice = 'To type a line that starts with "[" or "- ", quote it in a list: ["[x]"]'
        raise HarnessError(visible(f"the answer is not a list of steps, at {where}: {message}. {advice}"))
    if not found:
        raise HarnessError('the answer lists no steps; give at least one, or "" for an empty line')
    return found
