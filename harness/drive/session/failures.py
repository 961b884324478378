"""Words each way in which a run can go wrong: what happened, and what to try."""

import re
import time
from typing import NamedTuple

from harness.drive.capture.replies import Sighting
from harness.drive.session.activity import Doing, activity_of
from harness.drive.waiting.observer import Observer
from harness.drive.waiting.readiness.types import Decision
from harness.model.case import Case
from harness.model.errors import needs_extra
from harness.model.escapes import QUERY
from harness.model.status import Status, ending
from harness.model.steps import Pause, Step
from harness.model.text import counted, quoted
from harness.model.transcript import NeverRests, Problem

LATE_ANSWER = (
    "a timer or an alarm made it print after it had seemed ready to be stopped; add a wait step for that answer"
)
NO_EMULATOR = f"mode: screen {needs_extra('screen')}"
_IF_SLOW = "raise timeout if it is only slow"
_CHECK_REGEX = "check the regex against the output"
_REDRAWS = rb"\x1b\[(?:\?25l|2K)|\r\x1b\[0?K"


class NeedsInput(NamedTuple):
    """The program wants more input. It is worded only after the run, since the advice depends on all the output."""

    is_certain: bool = True


Failure = Problem | NeedsInput


def polled_in_silence(case: Case, turn: int) -> str:
    remedy = "if it was still at work, set prompt or pin: system, or raise settle above its pause"
    return f"it seemed ready for {case.turn(turn)} only because it polled its terminal in silence; {remedy}"


def needs_a_screen(printed: bytes | bytearray, typed_raw_line: bool) -> str | None:
    """What `pty` mode cannot do for this program, if anything."""
    if query := re.search(QUERY, printed[: 1 << 20]):
        asked = f"it asked the terminal {quoted(query[0].decode())}, and may have taken a step for the answer"
        return f"{asked}; set mode: screen, which answers it"
    if typed_raw_line and re.search(_REDRAWS, printed[: 1 << 20]):
        cause = "a line and its Enter arrive in one write, which a text box may take for pasted text"
        return f"{cause}; set mode: screen, which sends Enter by itself"
    return None


def needs_input(case: Case, failure: NeedsInput, better_advice: str | None) -> Problem:
    used = f"its {counted(len(case.steps), 'step')}" if case.steps else "a case with no steps"
    advice = "add steps, or set end: eof or end: stop"
    if case.end == "eof":
        used, advice = "the end of its input", "add steps, or set end: stop"
    waits = "waits" if failure.is_certain else "may be waiting"
    return Problem("needs-input", f"{waits} for more after {used}; {better_advice or advice}")


def exited_early(case: Case, number: int, status: Status | None) -> Problem:
    step = case.steps[number - 1]
    if step.need == "nothing":
        text = f"exited while the case waited for the output to match step {number} ({step.label})"
    elif case.mode == "pipe":
        text = f"exited before step {number} ({step.label})"
    else:
        left = counted(len(case.steps) - number + 1, "step")
        text = f"exited with {left} left, before step {number} ({step.label})"
        if status == case.exit:
            text += f"; if it is right to end there, remove {'it' if number == len(case.steps) else 'them'}"
    return Problem("unread-input", text)


def did_not_wait(case: Case, status: Status | None) -> Problem:
    advice = "a pipe's input always ends, so use a terminal" if case.mode == "pipe" else "if that is right, remove it"
    return Problem("exit", f"{ending(status)}, and end: wait expects it to be still running; {advice}")


def bad_step(case: Case, number: int, why: str) -> Problem:
    return Problem("bad-step", f"step {number} ({case.steps[number - 1].label}) cannot be sent: {why}")


def never_matches(case: Case, number: int) -> Problem:
    awaited, advice = _awaited(case, number)
    return Problem("timeout", f"only input can wake the program, so it is no use waiting for {awaited}; {advice}")


def present(case: Case, number: int, seen: Sighting) -> Problem:
    last_input = next((at for at in range(number - 1, 0, -1) if case.steps[at - 1].sends), None)
    if seen.is_on_screen:
        place = f"row {seen.number} of the screen"
    elif last_input:
        place = f"line {seen.number} of the answer to step {last_input}"
    else:
        place = f"line {seen.number} of the output"
    line = "" if seen.line == seen.text else f": {quoted(seen.line)}"
    return Problem(
        "present", f"step {number} ({case.steps[number - 1].label}) found {quoted(seen.text)} in {place}{line}"
    )


def secret_would_echo(number: int) -> Problem:
    text = f"the terminal would echo the secret of step {number}; the program must turn echo off to read it"
    return Problem("secret-echoed", text)


def too_much_output(case: Case) -> Problem:
    limit = counted(case.max_output, "byte")
    return Problem("output-limit", f"printed more than {limit}; raise max_output if that is right")


def slow_regex(which: str) -> Problem:
    advice = "simplify it, such as by removing nested repeats"
    return Problem("timeout", f"the regex {which} used up the timeout; {advice}")


def bad_regex(error: re.error) -> Problem:
    return Problem("aborted", f"with its variables replaced, {quoted(str(error.pattern))} is no regex: {error}")


def timed_out(case: Case, turn: int | None, last: Decision, observer: Observer) -> list[Failure]:
    """`turn` is the one that did not come, or None if the exit did not."""
    if turn is None and last.basis in ("timers", "blocked", "out-of-patience"):
        return [NeedsInput()]
    awaited, advice = _awaited(case, turn)
    connection = observer.connection
    activity = activity_of(connection, observer.timing)
    doing = f"; {activity}" if connection.inspector else ""
    if case.owns_clock and activity.doing is Doing.RUNNING:
        advice += "; under pin: system, a thread that spins stops the clock, and may keep other threads from their turn"
    start = f"timed out after {case.timeout:g} s waiting for {awaited}"
    problem = Problem("timeout", f"{start}{doing}; {advice}")
    step = _step_of(case, turn)
    is_awaiting_text = step is not None and step.need == "nothing"
    if not case.owns_clock and not is_awaiting_text and case.mode != "pipe" and _redraws_on_a_timer(observer):
        advice = "mask what it redraws, or add a wait step" if case.mode == "screen" else "add a wait step"
        problem = NeverRests("timeout", f"{start}; it redraws on a timer, and so never rests; {advice}")
    return [problem, NeedsInput(is_certain=False)] if turn is None and last.basis == "unseen" else [problem]


def _step_of(case: Case, turn: int | None) -> Step | None:
    """None for the turn of `end`, and for the exit."""
    return case.steps[turn - 1] if turn is not None and turn <= len(case.steps) else None


def _redraws_on_a_timer(observer: Observer) -> bool:
    """It was still printing long after its last input, and sleeps or polls in between."""
    snapshot, timing = observer.connection.snapshot(), observer.timing
    since_input, silence = snapshot.now - snapshot.last_input, snapshot.now - snapshot.last_output
    if silence > min(timing.short_timer, since_input / 2):
        return False
    # One look may catch it in the middle of a redraw, which it may need our core to finish.
    for _ in range(200):
        if any(thread.timeout is not None for thread in snapshot.threads or ()):
            return True
        time.sleep(0.001)
        snapshot = observer.connection.snapshot()
    return False


def _awaited(case: Case, turn: int | None) -> tuple[str, str]:
    """What the harness was waiting for, and what to try."""
    step = _step_of(case, turn)
    if step and step.need == "nothing":
        if isinstance(step, Pause):
            return f"the program to come to rest in step {turn} ({step.label})", _IF_SLOW
        return f"the output to match step {turn} ({step.label})", f"{_CHECK_REGEX}; a line's echo never matches"
    if case.mode == "pipe" and step and step.types_text:
        return f"the program to be ready for step {turn}", _IF_SLOW
    if case.mode == "pipe" and case.end in ("stop", "wait"):
        return "the program to exit", f"end: {case.end} has no effect on a pipe, so use a signal step or a terminal"
    if turn is None or case.mode == "pipe":
        return "the program to exit", _IF_SLOW
    if case.prompt is not None:
        return f"the prompt {quoted(case.prompt)} before {case.turn(turn)}", _CHECK_REGEX
    advice = f"{_IF_SLOW}; if it never rests on its terminal, add a wait step or set prompt"
    return f"the program to be ready for {case.turn(turn)}", advice
