"""What the stages share about screen goldens."""

from typing import NamedTuple

HEADER = b"harness screens, format 2\n"
"""The first line of a golden of format 2. Format 1 has none."""


class Mask(NamedTuple):
    """A part of the screen that is not judged: rows and columns, each a first and a last from 1, or else a regex."""

    rows: tuple[int, int] | None = None
    columns: tuple[int, int] | None = None
    text: str | None = None


def is_format_1(golden: bytes | None) -> bool:
    """Even a golden that an editor has given a BOM or CRLF is known for what it was."""
    return golden is not None and HEADER.rstrip() not in golden[:40]
