"""All that a run waits for. `real_time.py` does the waiting by the real clock, and `pinned_time.py` by ours."""

from collections.abc import Callable
from typing import Protocol

from harness.drive.program.system.snapshot import Modes
from harness.drive.waiting.readiness.types import Decision, Turn


class NeverMatches(Exception):
    """Only input could make the program print what a wait step waits for."""


class Turns(Protocol):
    """Every wait also ends when the program does, and raises TimedOut at the deadline."""

    decision: Decision
    """The latest one, which explains a timeout."""

    def clock(self) -> float:
        """The time in seconds, as the program has it."""

    def await_turn(self, turn: Turn) -> Modes | None:
        """Wait until it is time to act, with all output read. Gives the modes then, or None after an exit."""

    def await_rest_of_step(self, turn: Turn) -> Modes | None:
        """The same, for a further piece of one step."""

    def await_keystroke(self, turn: Turn) -> Modes | None:
        """The same, for a further character of a type step."""

    def await_text(self, pattern: str) -> bool:
        """Carry out a wait step. False if the program ends without a match. Raises NeverMatches."""

    def await_idle(self) -> None:
        """Wait until the program has read its input and does nothing more."""

    def await_exit(self) -> bool:
        """Wait for the exit. False once it is plain that the program wants more input."""

    def pause(self, seconds: float) -> None:
        """Let the program run for that long."""

    def run_while(self, condition: Callable[[], bool]) -> None:
        """Let the program run for as long as the condition holds."""

    def collect_last_output(self, hang_up: Callable[[], None] | None) -> None:
        """After the exit, take what is still to be printed."""
