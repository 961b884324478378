"""Tells a program's own echo of a typed line from its answer."""

import re

from harness.model.text import ANSI

_BREAK = re.compile(ANSI + rb"|[\x00-\x08\x0a-\x1a]|\x1b[^\n]*\Z|\Z")
_FILLER = b" <>"
"""readline pads a line with spaces, and marks the ends of one that it scrolls sideways."""
TAIL = 20


def _holds(drawn: bytearray, wanted: bytes) -> bool:
    """In order, though not always side by side."""
    rest = iter(drawn)
    return all(byte in rest for byte in wanted)


def own_echo(reply: bytes, prompt: bytes, line: bytes) -> int | None:
    """How many bytes at the start of `reply` are the echo. None while that cannot be told.

    A line editor draws the prompt and the line in pieces, perhaps many times over, and then goes to the next row.
    """
    whole, wanted = prompt + line, line.translate(None, _FILLER + b"\n")[-TAIL:]
    drawn, start = bytearray(), 0
    for found in _BREAK.finditer(reply):
        piece = reply[start : found.start()]
        if piece.strip(_FILLER) not in whole:
            return start if _holds(drawn, wanted) else 0
        drawn += piece.translate(None, _FILLER)
        if found[0] == b"\n" and _holds(drawn, wanted):
            return found.start()
        start = found.end()
    return len(reply) if _holds(drawn, wanted) else None
