"""What the driver asks of a capture, whether that keeps bytes or frames."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from harness.model.areas import Area
from harness.model.improvising import View
from harness.model.steps import Encoder


class Echo(NamedTuple):
    """A line that is being typed, whose echo a wait step must not take for the answer."""

    line: bytes
    by_program: bool
    """The terminal does not echo it, so the program may, as readline does."""
    is_shown: bool = False
    """Only its Enter is being sent. The line was typed before, and has been echoed by now."""


class Found(NamedTuple):
    """A wait step's match."""

    end: int | None
    """Its end in the stream. None if it is only on the screen."""
    is_new: bool = True
    """False for text that was there before the last step, or may be its echo."""


class Capture(Encoder, Protocol):
    has_masks: bool
    printed: bytearray
    """All that the program has printed."""
    answers: bytearray
    """What the terminal has yet to send, in answer to the program's queries."""

    @property
    def is_drawing(self) -> bool:
        """Whether a synchronised update of the screen is open."""

    def feed(self, data: bytes) -> None: ...

    def checkpoint(self, title: str, shares_frame: bool = False, reads_lines: bool = False) -> int:
        """Begin the part of the transcript that follows a step, and give its offset.

        `reads_lines`: the terminal is in line mode.
        """

    def begin_reply(self, echo: Echo | None = None) -> None:
        """Something is being sent. Prompts and wait steps look only at what follows."""

    def continue_reply(self) -> None:
        """More of the same line is being sent. Prompts look only at what follows, and wait steps as before."""

    def has_reply(self) -> bool:
        """Whether anything has been printed since then."""

    def ends_with(self, prompt: str) -> bool: ...

    def find(self, pattern: str, searched: int, ended: bool) -> Found | None:
        """The first `searched` bytes are known not to match. `ended`: the program will print no more."""

    def skip(self, found: Found) -> None:
        """Have the next wait step look only after this match."""

    def view(self, reads_lines: bool) -> View: ...

    def styles(self) -> tuple[Area, ...]:
        """The styled stretches of the screen."""

    def picture(self) -> object:
        """With masks: a value that changes only when something outside them does."""

    def name_frame(self, name: str) -> None: ...

    def resize(self, columns: int, rows: int) -> None: ...

    def note_exit(self, changes: Sequence[str]) -> None:
        """The program has exited, and left these changes to the terminal's settings, such as "echo off"."""

    def transcript(self, has_fault: bool = False) -> bytes:
        """A run with a fault of its own always shows its last frame."""

    def close(self) -> None: ...
