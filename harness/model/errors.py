"""What a user can get wrong, and where."""

import difflib
from collections.abc import Iterable
from typing import NamedTuple

from harness.model.text import visible


class Place(NamedTuple):
    """A position in a file. Lines and columns count from 1."""

    file: str
    line: int = 1
    column: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Fault(NamedTuple):
    """One thing that is wrong in a file: where, what, and what to do."""

    place: Place
    message: str

    def __str__(self) -> str:
        return visible(f"{self.place}: {self.message}")


class HarnessError(Exception):
    """A wrong call, or surroundings that the harness cannot work in. Its text is written for the user."""


class Refusal(HarnessError):
    """A fault that every case would meet, so that it ends the whole command when a worker finds it."""


class InvalidFiles(HarnessError):
    """Every fault found in the files that were read."""

    def __init__(self, faults: Iterable[Fault]) -> None:
        self.faults = sorted(set(faults))
        super().__init__(self.faults)

    def __str__(self) -> str:
        return "\n".join(map(str, self.faults))


def invalid(place: Place, message: str) -> InvalidFiles:
    return InvalidFiles([Fault(place, message)])


def suggestion(word: str, known: Iterable[str], otherwise: str = "", prefix: str = "") -> str:
    """The end of a message about an unknown word: the nearest known one, or else `otherwise`, or else all of them."""
    names = list(known)
    if near := difflib.get_close_matches(word[:100], names, n=1):
        return f'did you mean "{prefix}{near[0]}"?'
    return otherwise or "use one of " + ", ".join(names[:30])


def cause(error: OSError) -> str:
    """The system's words for an error, to go in the middle of a sentence."""
    text = error.strerror or str(error)
    return text[:1].lower() + text[1:]


def needs_extra(name: str) -> str:
    """The end of a sentence on a missing extra. Its advice holds for uv and pipx too, whose tools pip cannot reach."""
    return f'needs the extra "{name}"; install the harness again, as "transcript-harness[screen,coverage] @ git+URL"'
