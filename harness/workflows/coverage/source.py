"""Reads the source of the lines that no case reaches, so that a report can show them on another machine."""

import tokenize
from collections.abc import Sequence

from harness.compare.secrets import MIN_PIECE, hide
from harness.model.results import FileCoverage, SourceLine
from harness.model.text import decode, encode

BUDGET = 1 << 20
"""How many characters of source one run's results hold."""
LINE_COST = 30
"""What a line takes in the results besides its text."""
MAX_COLUMNS = 300


def with_source(files: Sequence[FileCoverage], secrets: tuple[str, ...]) -> list[FileCoverage]:
    """The files, each with as much of its source as the budget still allows."""
    room, filled = BUDGET, []
    secrets += _their_lines(secrets)
    for file in files:
        kept = []
        for line in _quotable(file, secrets) if room > 0 else ():
            room -= len(line.text) + LINE_COST
            if room >= 0:
                kept.append(line)
        filled.append(file._replace(source=tuple(kept)))
    return filled


def _their_lines(secrets: tuple[str, ...]) -> tuple[str, ...]:
    """The lines of a secret that has several, such as a private key. Source is quoted a line at a time."""
    lines = (line.strip() for secret in secrets if "\n" in secret for line in secret.splitlines())
    return tuple(line for line in lines if len(line) >= MIN_PIECE)


def _quotable(file: FileCoverage, secrets: tuple[str, ...]) -> list[SourceLine]:
    """The missed lines and those around them. A program may well hold the password that it asks for."""
    try:
        with tokenize.open(file.path) as opened:
            lines = [line.removesuffix("\n") for line in opened]
    except (OSError, SyntaxError, ValueError):
        return []
    wanted = file.lines_to_show
    hidden = ((number, decode(hide(encode(text), secrets))) for number, text in enumerate(lines, 1) if number in wanted)
    return [SourceLine(number, _cut(text)) for number, text in hidden]


def _cut(text: str) -> str:
    return f"{text[:MAX_COLUMNS]}..." if len(text) > MAX_COLUMNS else text
