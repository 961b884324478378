"""The loop over a case's steps, for every mode."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple, assert_never

from harness.drive.program.connection import TimedOut, TooMuchOutput
from harness.drive.program.system.snapshot import Modes
from harness.drive.session import failures
from harness.drive.session.failures import Failure, NeedsInput
from harness.drive.session.parts import Parts
from harness.drive.time_limit import SlowRegex
from harness.drive.waiting.readiness.types import Follows, Turn
from harness.drive.waiting.turns import NeverMatches
from harness.model.case import Case
from harness.model.improvising import Improviser, View
from harness.model.screens import AFTER_END_OF_INPUT
from harness.model.steps import (
    Absent,
    Awaiting,
    Forbidding,
    Framing,
    Keystrokes,
    NamedFrame,
    Pausing,
    Resizing,
    Signalling,
    Step,
    Typing,
    Unsendable,
)
from harness.model.transcript import Problem


class Script(NamedTuple):
    steps: list[Step]
    """The case's, with their variables replaced. An improvised step is added to them."""
    resolve: Callable[[Step], Step]
    """Replaces a step's variables."""


class Checkpoint(NamedTuple):
    """Where the run stood when a step was sent, or a wait step matched."""

    offset: int
    """The length of the transcript then."""
    printed: int
    """The length of the output then, which in screen mode is another."""
    modes: Modes | None


class _Refused(Exception):
    """Holds the failure for which the run is given up."""


class Player:
    def __init__(
        self,
        case: Case,
        script: Script,
        parts: Parts,
        improviser: Improviser | None = None,
        at_rest: Callable[[int], None] | None = None,
    ) -> None:
        """`at_rest` is told the number of steps taken, at each wait for input on a terminal and at the end."""
        self._case, self._parts, self._at_rest = case, parts, at_rest
        self._steps, self._resolve = script
        self._turns, self._sender = parts.waiting.turns, parts.sender
        self._connection, self._capture = parts.observer.connection, parts.observer.capture
        self._improviser, self._written = improviser, len(case.steps)
        self.views: list[View] = []
        self.sent: list[Checkpoint] = []
        self.too_early: str | None = None
        """Why the harness may have acted too early."""
        self.exited = False
        """The program ended by itself, and all its output has been read."""
        self._failures: list[Failure] = []
        self._number = 0
        """The turn in hand: a step's number, or one more for `end`."""
        self._follows: Follows = "line"
        self._last_typed = 0
        """The number of the last step that typed anything."""
        self._title = "start"
        """That of the next frame."""
        self._awaits_exit = False
        self._missed_an_answer = False
        """A confirming run saw output that an ordinary run would have stopped the program before."""

    def play(self, given: int = 0) -> None:
        """Play the steps, and then `end`. The first `given` steps were there before the launch."""
        self._number = given + 1
        try:
            if not self._play_steps() or self._end():
                self._after_exit()
        except _Refused as refusal:
            self._failures += refusal.args
        except Unsendable as error:
            self._failures.append(failures.bad_step(self._case, self._number, str(error)))
        except NeverMatches:
            self._failures.append(failures.never_matches(self._case, self._number))
        except TimedOut:
            waiting_for = None if self._awaits_exit else self._number
            self._failures += failures.timed_out(self._case, waiting_for, self._turns.decision, self._parts.observer)
        except TooMuchOutput:
            self._failures.append(failures.too_much_output(self._case))
        except SlowRegex as error:
            self._failures.append(failures.slow_regex(*error.args))
        except re.error as error:
            self._failures.append(failures.bad_regex(error))
        if self._at_rest:
            self._at_rest(self._number - 1)

    @property
    def improvised(self) -> Sequence[Step]:
        return self._case.steps[self._written :]

    def transcript(self) -> bytes:
        """What is to be judged. A mask's regex that runs out of time leaves nothing."""
        missed_a_frame = self._missed_an_answer and any(isinstance(step, NamedFrame) for step in self._steps[-1:])
        try:
            return self._capture.transcript(has_fault=bool(self._failures) or missed_a_frame)
        except SlowRegex as error:
            self._failures = [failures.slow_regex(*error.args)]
            return b""

    def problems_and_hints(self) -> tuple[list[Problem], list[str]]:
        """The run's failures in words. Where `pty` mode is the likely cause, they say so, as more steps cannot help."""
        advice = None
        if self._case.mode == "pty":
            advice = failures.needs_a_screen(self._capture.printed, bool(self._failures) and self._typed_a_raw_line())
        problems = [
            failures.needs_input(self._case, one, advice) if isinstance(one, NeedsInput) else one
            for one in self._failures
        ]
        if advice is None or any(isinstance(one, NeedsInput) for one in self._failures):
            return problems, []
        return problems, [advice]

    def _typed_a_raw_line(self) -> bool:
        pairs = zip(self.sent, self._steps[: self._written], strict=False)
        return any(step.need == "line" and sent.modes and not sent.modes.lines for sent, step in pairs)

    def _play_steps(self) -> bool:
        """Take each step in its turn. False if the program ends before the last one."""
        while self._number <= len(self._steps) or self._improvise():
            step = self._steps[self._number - 1]
            for count in range(step.times):
                if not self._take(step, is_repeat=count > 0):
                    return False
            self._number += 1
        return True

    def _improvise(self) -> bool:
        """Have the improviser add a step, once the program is ready for one."""
        if self._improviser is None:
            return False
        modes = self._turns.await_turn(Turn(follows=self._follows))
        self._leave_turn_unused()
        if modes is None:
            return False
        view = self._capture.view(modes.lines)._replace(styles=self._capture.styles())
        if (step := self._improviser(view)) is None:
            return False
        self._steps.append(self._resolve(step))
        self._case = self._case._replace(steps=(*self._case.steps, step))
        return True

    def _leave_turn_unused(self) -> None:
        self._follows = self._parts.waiting.after_unused_turn(self._follows)

    def _take(self, step: Step, is_repeat: bool) -> bool:
        """Wait for the step's turn, take a checkpoint, and act. False if the program has ended instead."""
        modes = None
        if step.need != "nothing":
            turn = self._turn_for(step)
            modes = self._sender.await_turn(self._steps, self._number - 1, turn)
            self._note_if_early(turn)
            if modes is None and step.sends:
                return False
        # A pipe takes steps even after the exit, and the program's last words must still be searched.
        if self._parts.replies and step.sends and not is_repeat and self._connection.is_running:
            self._parts.replies.begin_step()
        match action := step.action(self._capture):
            case Typing() | Keystrokes():
                assert modes is not None
                strokes = action.strokes if isinstance(action, Keystrokes) else (action,)
                if strokes[0].hidden and modes.echo:
                    raise _Refused(failures.secret_would_echo(self._number))
                if not is_repeat:
                    self._checkpoint(modes)
                self._last_typed = self._number
                if not self._type(strokes, modes):
                    return False
                self._follows = self._sender.last_sent
            case Resizing(columns, rows):
                self._checkpoint(modes)
                self._sender.resize(columns, rows)
                self._follows = self._sender.last_sent
            case Signalling(name):
                self._checkpoint(modes)
                self._sender.signal(name)
                self._follows = self._sender.last_sent
            case Framing(name):
                self._checkpoint(modes)
                if modes is None:
                    self._sender.finish()
                self._capture.name_frame(name)
                self._leave_turn_unused()
            case Awaiting(pattern):
                if not self._await_text(pattern):
                    return False
                # The text may have come before the step's turn, so the step counts as sent once it has matched.
                self._checkpoint(None)
                self._follows = "wait"
            case Forbidding(pattern):
                if modes is None:
                    self._sender.finish()
                self._check_absent(pattern)
                self._checkpoint(None)
                self._leave_turn_unused()
            case Pausing(seconds):
                self._turns.pause(seconds)
                self._checkpoint(None)
                self._follows = "wait"
            case _:
                assert_never(action)
        return True

    def _turn_for(self, step: Step) -> Turn:
        """An absent step waits until the program is ready even after a wait step, whose match may precede a fault."""
        if isinstance(step, Absent) and self._follows == "wait":
            return Turn(step.need, "key", longest_pace=0, is_lenient=True)
        return Turn(step.need, self._follows)

    def _type(self, strokes: Sequence[Typing], first: Modes) -> bool:
        """False if the program ends before it has them all."""
        for count, stroke in enumerate(strokes):
            modes = self._sender.await_keystroke() if count else first
            if modes is None or not self._sender.type(stroke, modes):
                return False
        return True

    def _check_absent(self, pattern: str) -> None:
        assert self._parts.replies
        if seen := self._parts.observer.find_unwanted(pattern, self._parts.replies):
            self._failures.append(failures.present(self._case, self._number, seen))

    def _await_text(self, pattern: str) -> bool:
        """Wait for a match, which may lie in the last output of a program that has ended."""
        if self._turns.await_text(pattern):
            return True
        self._sender.finish()
        return self._parts.observer.has_text(pattern)

    def _checkpoint(self, modes: Modes | None) -> None:
        """A wait or a pause has no turn of its own, so one frame serves both it and the step before it."""
        if self._at_rest and modes and self._case.mode != "pipe":
            self._at_rest(self._number - 1)
        if self._improviser:
            self.views.append(self._capture.view(modes is None or modes.lines))
        # The label is that of the step as written, which holds no path. An absent step changes no golden.
        step = self._case.steps[self._number - 1]
        if self._case.mode == "screen" and not isinstance(step, Absent):
            self._title = f"after {step.label}"
        offset = self._capture.checkpoint(self._title, modes is None, reads_lines=bool(modes and modes.lines))
        self.sent.append(Checkpoint(offset, len(self._capture.printed), modes))

    def _end(self) -> bool:
        """Apply `end`. True if the program has exited, and False if it is to be stopped where it is."""
        if self._case.mode == "pipe":
            self._awaits_exit = True
            self._sender.end_input()
            return True
        if self._case.end != "exit" and self._await_turn_to_end():
            if self._case.end != "eof":
                return self._exits_before_the_stop()
            self._capture.checkpoint(AFTER_END_OF_INPUT, reads_lines=self._connection.channel.modes().lines)
            self._sender.end_input()
        self._awaits_exit = True
        if not self._turns.await_exit():
            raise _Refused(NeedsInput())
        return True

    def _await_turn_to_end(self) -> bool:
        turn = Turn(follows=self._follows)
        modes = self._turns.await_turn(turn)
        self._note_if_early(turn)
        return modes is not None

    def _exits_before_the_stop(self) -> bool:
        """Give a late answer its chance, if the run confirms a golden. Says whether the program has exited."""
        confirmation = self._parts.waiting.confirmation
        if confirmation is None:
            return not self._connection.is_running
        if self._follows == "wait":
            # The files that it would write meanwhile cannot be set aside, as its output can.
            self._missed_an_answer = (
                not (self._case.outputs or self._case.after) and confirmation.await_answer_after_wait()
            )
        else:
            self._missed_an_answer = confirmation.await_late_answer()
        if self._missed_an_answer:
            self.too_early = failures.LATE_ANSWER
        return self._follows != "wait" and not self._connection.is_running

    def _note_if_early(self, turn: Turn) -> None:
        if self.too_early is None and self._parts.waiting.was_early(turn):
            self.too_early = failures.polled_in_silence(self._case, self._number)

    def _after_exit(self) -> None:
        """Take the last output, and fail the run if the program should have gone on."""
        first_unsent = self._number
        left_unread = self._sender.finish()
        self.exited = True
        is_unmatched = first_unsent <= len(self._steps) and self._steps[first_unsent - 1].need == "nothing"
        if left_unread and not is_unmatched:
            first_unsent = self._last_typed
        if first_unsent <= len(self._steps):
            self._failures.append(failures.exited_early(self._case, first_unsent, self._connection.process.status))
        if self._case.end == "wait":
            self._failures.append(failures.did_not_wait(self._case, self._connection.process.status))
