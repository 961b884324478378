"""The loop over a case's steps, for every mode."""

import re
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

from harness.drive.program.connection import TimedOut, TooMuchOutput
from harness.drive.program.snapshot import Modes
from harness.drive.session import failures
from harness.drive.session.senders import Sender
from harness.drive.waiting.observer import Lookout, SlowRegex
from harness.drive.waiting.turns import Turns
from harness.model.case import Case
from harness.model.improvising import View
from harness.model.policy import Policy
from harness.model.steps import (
    Action,
    Awaiting,
    Framing,
    NamedFrame,
    Pausing,
    Resizing,
    Signalling,
    Step,
    Typing,
    Unsendable,
)
from harness.model.transcript import Problem

_UNBOUNDED = nullcontext()


class Parts(NamedTuple):
    lookout: Lookout
    turns: Turns
    sender: Sender


class Script(NamedTuple):
    steps: list[Step]
    """The case's, with their variables replaced. An improvised step is added to them."""
    resolve: Callable[[Step], Step]
    """Replaces a step's variables."""


class Sent(NamedTuple):
    """A step that was sent, or a wait step that matched."""

    offset: int
    """The length of the transcript then."""
    printed: int
    """The length of the output then, which in screen mode is another."""
    modes: Modes | None


class _Refused(Exception):
    """Holds the problem for which the run is given up."""


class Player:
    def __init__(self, case: Case, script: Script, parts: Parts, policy: Policy) -> None:
        self._case, self._confirming = case, policy.confirming
        self._steps, self._resolve = script
        self._lookout, self._turns, self._sender = parts
        self._connection, self._capture = parts.lookout.connection, parts.lookout.capture
        self._improviser, self._written = policy.improviser, len(case.steps)
        self.views: list[View] = []
        self.sent: list[Sent] = []
        self.problems: list[Problem] = []
        self.haste: str | None = None
        """Why the harness may have acted too early."""
        self.exited = False
        """The program ended by itself, and all its output has been read."""
        self._number = 0
        """The turn in hand: a step's number, or one more for `end`."""
        self._last_typed = 0
        self._awaits_exit = False

    def play(self, given: int = 0) -> None:
        """The first `given` steps were there before the launch."""
        try:
            self._play(given)
        except _Refused as refusal:
            self.problems += refusal.args
        except Unsendable as error:
            self.problems.append(failures.bad_step(self._case, self._number, str(error)))
        except TimedOut:
            waiting_for = None if self._awaits_exit else self._number
            self.problems += failures.timed_out(self._case, waiting_for, self._turns.decision, self._lookout)
        except TooMuchOutput:
            self.problems.append(failures.too_much_output(self._case))
        except SlowRegex as error:
            self.problems.append(failures.slow_regex(*error.args))
        except re.error as error:
            self.problems.append(failures.bad_regex(error))

    def _play(self, given: int) -> None:
        after_wait = False
        self._number = given
        while True:
            self._number += 1
            if self._number > len(self._steps):
                if not self._improvise(after_wait):
                    break
                after_wait = after_wait or self._case.owns_clock
            number, step = self._number, self._steps[self._number - 1]
            if not all(self._take(step, after_wait and not press, is_first=not press) for press in range(step.times)):
                self._see_out(number)
                return
            # A frame has had the turn of the step that follows it, and must not make a pinned clock move twice.
            keeps_turn = isinstance(step, NamedFrame) and (after_wait or self._case.owns_clock)
            after_wait = step.need == "nothing" or keeps_turn
        if self._end(after_wait or (self._improviser is not None and self._case.owns_clock)):
            self._see_out(self._number)

    def _improvise(self, after_wait: bool) -> bool:
        """Have the improviser add a step, once the program is ready for one."""
        if self._improviser is None or not (modes := self._turns.await_turn(after_wait=after_wait)):
            return False
        if (step := self._improviser(self._capture.view(modes.lines))) is None:
            return False
        self._steps.append(self._resolve(step))
        self._case = self._case._replace(steps=(*self._case.steps, step))
        return True

    @property
    def improvised(self) -> Sequence[Step]:
        return self._case.steps[self._written :]

    @property
    def missed_a_frame(self) -> bool:
        """An answer came too late for the named frame that ends the case."""
        return self.haste == failures.LATE_ANSWER and any(isinstance(step, NamedFrame) for step in self._steps[-1:])

    def _take(self, step: Step, after_wait: bool, is_first: bool) -> bool:
        """Wait for the step's turn, take a checkpoint, and act. False if the program has ended instead."""
        if step.need == "nothing":
            return self._await(step.action(self._capture))
        modes = self._sender.await_turn(step, after_wait)
        self._note_haste()
        if modes is None and not isinstance(step, NamedFrame):
            return False
        action = step.action(self._capture)
        if isinstance(action, Typing) and action.hidden and modes and modes.echo:
            raise _Refused(failures.secret_would_echo(self._number))
        if is_first:
            self._checkpoint(modes)
        if isinstance(action, Typing) and modes:
            self._last_typed = self._number
            return self._sender.type(action, modes, after_wait)
        if isinstance(action, Resizing):
            self._sender.resize(*action)
        elif isinstance(action, Signalling):
            self._sender.signal(action.name)
        elif isinstance(action, Framing):
            if modes is None:
                self._sender.finish()
            with self._bounding_masks():
                self._capture.name_frame(action.name)
        return True

    def _bounding_masks(self) -> AbstractContextManager[None]:
        return self._lookout.searching("of a mask") if self._capture.has_masks else _UNBOUNDED

    def _await(self, action: Action) -> bool:
        if isinstance(action, Pausing):
            self._turns.pause(action.seconds)
        elif isinstance(action, Awaiting) and not self._turns.await_text(action.pattern):
            self._sender.finish()
            if not self._lookout.has_text(action.pattern):
                return False
        # The text may have come before the step's turn, so the step counts as sent once it has matched.
        self._checkpoint(None)
        return True

    def _checkpoint(self, modes: Modes | None) -> None:
        """A wait or a pause has no turn of its own, so one frame serves both it and the step before it."""
        if self._improviser:
            self.views.append(self._capture.view(modes is None or modes.lines))
        title = ""
        if self._case.mode == "screen":
            # The label is that of the step as written, which holds no path.
            label = self._case.steps[self._number - 1].label
            title = f"after {label}"
        with self._bounding_masks():
            offset = self._capture.checkpoint(title, modes is None, reads_lines=bool(modes and modes.lines))
        self.sent.append(Sent(offset, len(self._capture.printed), modes))

    def _end(self, after_wait: bool) -> bool:
        """Apply `end`. False if the program is to be stopped where it is."""
        if self._case.mode == "pipe":
            self._awaits_exit = True
            self._sender.end_input()
            return True
        is_waiting = self._case.end != "exit" and self._await_turn_to_end(after_wait)
        if is_waiting and self._case.end == "eof":
            with self._bounding_masks():
                self._capture.checkpoint("after the end of input", reads_lines=self._connection.channel.modes().lines)
            self._sender.end_input()
        elif is_waiting:
            if self._confirming and after_wait:
                # The files that it would write meanwhile cannot be set aside, as its output can.
                if not self._case.outputs and self._turns.await_answer_after_wait():
                    self.haste = failures.LATE_ANSWER
                return False
            if self._confirming and self._turns.await_late_answer():
                self.haste = failures.LATE_ANSWER
            return not self._connection.is_running
        self._awaits_exit = True
        if not self._turns.await_exit():
            raise _Refused(failures.needs_input(self._case))
        return True

    def _await_turn_to_end(self, after_wait: bool) -> bool:
        modes = self._turns.await_turn(after_wait=after_wait)
        self._note_haste()
        return modes is not None

    def _note_haste(self) -> None:
        if self.haste is None and self._turns.is_hasty():
            self.haste = failures.polled_in_silence(self._case, self._number)

    def _see_out(self, first_unsent: int) -> None:
        left_unread = self._sender.finish()
        self.exited = True
        is_unmatched = first_unsent <= len(self._steps) and self._steps[first_unsent - 1].need == "nothing"
        if left_unread and not is_unmatched:
            first_unsent = self._last_typed
        if first_unsent <= len(self._steps):
            self.problems.append(failures.exited_early(self._case, first_unsent))
        if self._case.end == "wait":
            self.problems.append(failures.did_not_wait(self._case, self._connection.process.status))
