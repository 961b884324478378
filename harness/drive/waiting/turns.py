"""All that a run waits for. `real_time.py` does the waiting by the real clock, and `pinned_time.py` by ours."""

from collections.abc import Callable
from typing import Protocol

from harness.drive.program.snapshot import Modes
from harness.drive.waiting.readiness.types import Decision


class Turns(Protocol):
    expects_prompt: bool
    """The program has been given a whole line, so the case's prompt should follow."""
    decision: Decision
    """The latest one."""
    fell_back: bool
    """A turn was taken on silence alone."""

    def clock(self) -> float:
        """In seconds, as the program has it."""

    def await_turn(self, need: str = "reader", after_wait: bool = False) -> Modes | None:
        """Wait until it is time to act, with all output read. Gives the modes then, or None after an exit."""

    def await_rest_of_step(self, after_wait: bool) -> Modes | None:
        """The same, for a further piece of one step."""

    def await_text(self, pattern: str) -> bool:
        """Carry out a wait step. False if the program ends without a match."""

    def pause(self, seconds: float) -> None: ...

    def await_exit(self) -> bool:
        """On a terminal. False once it is plain that the program wants more input."""

    def await_late_answer(self) -> bool:
        """Sit out the timers that an ordinary run types past, and say whether one made the program print or end."""

    def await_answer_after_wait(self) -> bool:
        """The same after a last wait step. What the program prints is captured only if it is such an answer."""

    def is_hasty(self) -> bool:
        """Whether the last turn may have come too early."""

    def await_sent(self) -> None:
        """On pipes: until all input has been written, or the program has ended."""

    def await_idle(self) -> None:
        """On pipes: until the program has read its input and does nothing more, or has ended."""

    def await_end(self) -> None:
        """On pipes: until the exit."""

    def see_out(self, hang_up: Callable[[], None] | None) -> None:
        """After the exit, take the last output."""
