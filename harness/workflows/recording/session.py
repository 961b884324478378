"""Gets the session that is to become a case, from a person at a terminal or from piped lines."""

import importlib.util
import math
import os
import re
import shutil
import sys
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from harness.compare.normalise import normalised
from harness.compare.secrets import HIDDEN, hide, hide_in_build_output, hide_in_message
from harness.drive.capture.prompts import secret_asked
from harness.drive.launch import secrets
from harness.drive.launch.environment_hints import names_a_version_manager
from harness.drive.live import live
from harness.drive.program import confined
from harness.load import writing
from harness.load.textfile import MAX_INPUT_BYTES, decoded, lines_of
from harness.model.case import Case, End
from harness.model.command import CannotPin, LaunchError
from harness.model.errors import HarnessError
from harness.model.improvising import View
from harness.model.policy import Policy
from harness.model.status import Status
from harness.model.steps import Key, Line, Secret, Step, Text, Wait
from harness.model.text import ANSI, decode, encode, visible
from harness.model.transcript import Transcript
from harness.report.text.console import Console
from harness.workers.answers import Lost
from harness.workers.pool import Pool, Task
from harness.workflows.play import longest_seconds
from harness.workflows.recording import echoed_secrets
from harness.workflows.recording.candidates import ALL_PINS
from harness.workflows.recording.crashes import shows_a_crash
from harness.workflows.recording.shortening import with_keys_merged
from harness.workflows.recording.shown import Shown, printed, shown_by, why_a_screen
from harness.workflows.recording.whole_lines import with_lines_whole
from harness.workflows.transcribing import transcribe_any

MAX_CUE = 60
"""How much of its last line a replay waits for, before it stops a program that was not reading."""
MAX_ASKED_LINES = 200
"""More piped lines than this are data, and no answers to questions."""
TERMINAL_TRIAL = 10.0
"""The most seconds that a piped program gets on a terminal, to show what it asks."""

_SIGNAL_KEYS = {"SIGINT": Key("ctrl-c"), "SIGQUIT": Key("ctrl-\\")}


class Session(NamedTuple):
    """What was typed and how it ended, as the new case will have it, and what was to be seen."""

    played: Case
    """With the mode and the pins that it was played under."""
    steps: Sequence[Step]
    end: End
    exit: Status | None = None
    """None leaves it as the case has it."""
    prompts: Mapping[str, str] = {}  # A record's default, which nothing changes.
    """For the text of each secret, its prompt."""
    port: int = 0
    """The port that the server had while the steps were typed."""
    timed_steps: Sequence[Step] | None = None
    """The steps with the person's pauses, if the clock was pinned."""
    seen: Shown | None = None
    """None if no replay can be held to it."""
    why_a_screen: str | None = None
    used_timers: bool = False
    has_fault: bool = False
    """It crashed or failed, as every replay of it will."""
    echoed: Mapping[str, str] = {}  # A record's default, which nothing changes.
    """For each text that is still in the steps, though it answered a prompt for a secret, that prompt."""
    output: bytes = b""
    """All that the terminal showed."""

    @property
    def timed_lines(self) -> Sequence[Step]:
        """The steps with the person's pauses, of which none parts a line."""
        return with_lines_whole(self.timed_steps or (), self.steps)


def has_emulator() -> bool:
    return importlib.util.find_spec("pyghostty") is not None


def fully_pinned(case: Case, given: Collection[str]) -> Case:
    """The case with every pin and the emulator, as far as its own settings leave that open."""
    if "pin" not in given:
        case = case._replace(pin=ALL_PINS)
    if "mode" in given:
        return case
    if has_emulator():
        return case._replace(mode="screen")
    # A program shows whether it draws only on a terminal that can.
    capable = (one._replace(env=(("TERM", "xterm-256color"), *one.env)) for one in case.implementations)
    return case._replace(implementations=tuple(capable))


def _says_unpinned(why: str, console: Console) -> None:
    console.say(visible(f"warning: recording without pin: system, which cannot be applied: {why}"), "warn")


def by_hand(case: Case, given: Collection[str], console: Console) -> Session:
    played = fully_pinned(case, given)
    console.say("recording; play until the program ends, or press Ctrl-] to stop it here", "dim")
    if played.mode == "screen" and any(map(int.__lt__, shutil.get_terminal_size(), case.size)):
        console.say("this terminal is smaller than the case's {}x{}, so the screen may look wrong".format(*case.size))
    recording = _play(played)
    if isinstance(recording, CannotPin) and "pin" not in given:
        _says_unpinned(recording.why, console)
        console.say("the program starts afresh; play from the beginning", "dim")
        recording = _play(played := played._replace(pin=case.pin))
    if isinstance(recording, LaunchError):
        raise HarnessError(_launch_message(recording, played))
    session = _ended(recording, played)
    last_ends_it = session.end == "exit"
    return session._replace(
        steps=(steps := with_keys_merged(session.steps, last_ends_it)),
        echoed=echoed_secrets.echoed(printed(recording.seen), steps),
        timed_steps=session.timed_steps and with_keys_merged(session.timed_steps, last_ends_it),
        output=printed(recording.seen),
        prompts=recording.prompts,
        port=recording.port,
        # The person played on a terminal, and the replay has none.
        seen=None if case.mode == "pipe" else shown_by(recording.seen, played),
        why_a_screen=why_a_screen(printed(recording.seen)),
        used_timers=recording.used_timers,
        has_fault=session.has_fault or bool(recording.seen.problems),
    )


def _play(case: Case) -> live.Recording | LaunchError:
    with live.restoring_terminal(), Pool(1, terminal=True) as pool:
        recording = pool.one(Task(_played, (case,), math.inf))
    if isinstance(recording, Lost):
        raise HarnessError(visible(f"nothing was recorded: {recording.why}"))
    return recording


def _played(case: Case) -> live.Recording | LaunchError:
    """Runs in the worker that has the user's terminal. Gives the recording, or why the program did not run."""
    if isinstance(outcome := live.record(case), LaunchError):
        return outcome
    as_run = case._replace(steps=tuple(outcome.steps), filters=case.implementations[0].filters + case.filters)
    seen = outcome.seen._replace(secrets=secrets.of_run(case, outcome.steps, os.environ))
    return outcome._replace(seen=normalised(seen, as_run)._replace(timeline=seen.timeline))


def _launch_message(error: LaunchError, case: Case) -> str:
    """The error and the end of the output, with no secret in them."""
    known = secrets.of_build(case, os.environ)
    stage = "" if error.stage == "launch" else f"{error.stage}: "
    output = decode(hide_in_build_output(error.output, known, len(error.output))[-2000:])
    return hide_in_message(f"{stage}{error}", known) + (f"; it printed: {output}" if output else "")


def _ended(recording: live.Recording, case: Case) -> Session:
    steps, timed, status = recording.steps, recording.timed_steps, recording.seen.exit
    if status is None:
        last_line = re.sub(ANSI, b"", encode(recording.last_line)).strip()
        cue = decode(hide(last_line, recording.seen.secrets).rpartition(HIDDEN)[2])[-MAX_CUE:]
        steps = [*steps, Wait(re.escape(cue))] if cue else steps
        return Session(case, steps, case.end if case.is_stopped else "wait", 0, timed_steps=timed)
    # The user has seen how it ended, so an ordinary status is theirs to keep. A crash must be asked for by --exit.
    asked = steps[-1:] == [_SIGNAL_KEYS.get(str(status))]
    output = printed(recording.seen)[-4096:]
    # A launcher such as rustup or cargo can fail for want of the user's files, before the program starts.
    never_began = not steps and (names_a_version_manager(output) or bool(confined.hints(case.confined, output)))
    has_signs = isinstance(status, str) or shows_a_crash(output) or never_began
    crashed = not asked and status not in (0, case.exit) and has_signs
    session = Session(case, steps, "exit", None if crashed else status, timed_steps=timed, has_fault=crashed)
    if steps[-1:] == [Key("ctrl-d")]:
        return session._replace(steps=steps[:-1], timed_steps=timed and timed[:-1], end="eof")
    return session


def from_lines(case: Case, given: Collection[str], console: Console) -> Session:
    """The lines of stdin. A run of them under every pin stands for what a person would have seen."""
    data = sys.stdin.buffer.read(MAX_INPUT_BYTES + 1) if sys.stdin else b""
    if len(data) > MAX_INPUT_BYTES:
        raise HarnessError(f"the input is over the limit of {MAX_INPUT_BYTES >> 20} MiB")
    lines: list[Step] = [Line(line) for line in lines_of(decoded(data, "stdin").text)]
    played = fully_pinned(case, given)
    with Pool(1) as pool:
        first = _trial(played, lines, pool)
        if "pin" not in given and first.why_unpinned:
            _says_unpinned(first.why_unpinned, console)
            first = _trial(played := played._replace(pin=case.pin), lines, pool)
        why = why_a_screen(printed(first))
        if case.mode == "pipe":
            session = _piped(played, lines, pool)
        elif why or "mode" in given:
            session = _with_secrets(played, lines, first, pool)
        else:
            plain = case._replace(pin=played.pin)
            session = _with_secrets(plain, lines, _trial(plain, lines, pool), pool)
        whole = first
        if session.steps != lines or (first.exit is None and session.end not in ("stop", "wait")):
            whole = _trial(
                played._replace(end=session.end), session.steps, pool, Policy(cold=True, keeps_timeline=True)
            )
    has_fault = bool(whole.problems) or whole.exit not in (None, case.exit)
    return session._replace(
        played=played,
        seen=None if has_fault or case.mode == "pipe" else shown_by(whole, played),
        output=session.output or printed(whole),
        why_a_screen=why,
        used_timers=whole.used_timers,
        has_fault=has_fault,
    )


def _piped(case: Case, lines: list[Step], pool: Pool) -> Session:
    """A pipe does not show which question a line answers, so a run on a terminal does."""
    if not 0 < len(lines) <= MAX_ASKED_LINES:
        return Session(case, lines, case.end)
    on_terminal = case._replace(mode="pty", stderr="merged", timeout=min(case.timeout, TERMINAL_TRIAL))
    seen = _trial(on_terminal, lines, pool)
    prompts = {lines[index].value: prompt for index, prompt in reversed(seen.unechoed)}
    steps = echoed_secrets.as_secrets(lines, prompts)
    echoed = echoed_secrets.echoed(printed(seen), steps)
    return Session(case, steps, case.end, prompts=prompts, echoed=echoed, output=printed(seen))


def with_echoed_hidden(session: Session, given: Collection[str]) -> Session:
    """Make secrets of the echoed passwords, if the session plays well without the terminal's echo.

    One that looks real becomes a secret in any event, so that the case is refused if the program itself shows it.
    """
    prompts = echoed_secrets.to_hide(session.echoed, session.output)
    if not prompts or "echo" in given:
        return session
    quiet = _without_echo(session, prompts)
    if session.has_fault:
        return quiet
    with Pool(1) as pool:
        case, steps = quiet.played._replace(end=session.end), quiet.timed_steps or quiet.steps
        run = _trial(case, steps, pool, Policy(cold=True, keeps_timeline=True))
    # Keys that the program echoes itself, as a line editor does, have not become secrets.
    is_hidden = not run.problems and set(prompts) <= set(run.secrets)
    if is_hidden and (not session.seen or run.exit == session.seen.exit):
        return quiet._replace(seen=session.seen and shown_by(run, quiet.played))
    real = {text: prompt for text, prompt in prompts.items() if echoed_secrets.looks_real(text, prompt)}
    return _without_echo(session, real)._replace(seen=None) if real else session


def _without_echo(session: Session, prompts: Mapping[str, str]) -> Session:
    case = session.played
    return session._replace(
        played=case if case.mode == "pipe" else case._replace(echo=False),
        steps=echoed_secrets.as_secrets(session.steps, prompts),
        timed_steps=session.timed_steps and echoed_secrets.as_secrets(session.timed_steps, prompts),
        prompts={**session.prompts, **prompts},
        echoed={text: prompt for text, prompt in session.echoed.items() if text not in prompts},
    )


def _with_secrets(case: Case, steps: list[Step], seen: Transcript, pool: Pool) -> Session:
    """A trial run shows which lines are secrets, and whether the program reads on to the end of its input."""
    steps = list(steps)
    # A Tab may end a password, as in a form. Elsewhere it stays in its line.
    if any("\t" in step.value for step in steps):
        apart = [piece for step in steps for piece in _split_at_tabs(step.value)]
        seen_apart = _trial(case, apart, pool)
        if any(Key("tab") in apart[max(0, at - 1) : at + 2] for at, _ in seen_apart.unechoed):
            steps, seen = apart, seen_apart
    prompts: dict[str, str] = {}
    for index, prompt in seen.unechoed:
        if case.echo or secret_asked(prompt):
            prompts.setdefault(steps[index].value, prompt)
            steps[index] = Secret(steps[index].value, enter=isinstance(steps[index], Line))
    if steps[-2:] == [Key("tab"), Key("enter")] and len(seen.marks) == len(steps) - 1:
        # The Tab ended the program, and the end of the line was only that of the input.
        steps.pop()
    echoed = echoed_secrets.echoed(printed(seen), steps)
    if seen.exit is None and case.is_stopped:
        return Session(case, steps, case.end, 0, prompts, echoed=echoed)
    reads_on = seen.exit is None and not seen.problems and case.end == "exit"
    return Session(case, steps, "eof" if reads_on else case.end, prompts=prompts, echoed=echoed)


def _split_at_tabs(line: str) -> list[Step]:
    *fields, last = line.split("\t")
    steps: list[Step] = []
    for field in fields:
        steps += [Text(field), Key("tab")] if field else [Key("tab")]
    return [*steps, Key("enter") if fields and not last else Line(last)]


def _only_look(_: View) -> None:
    """An improviser that adds no step. With one, a transcript says what was to be seen before each step."""


def _trial(case: Case, steps: Sequence[Step], pool: Pool, policy: Policy | None = None) -> Transcript:
    """With no policy, it notes what each step answers, and stops the program after the last."""
    trial = case._replace(steps=writing.as_typed(steps), after=())
    if policy is None:
        improviser = None if case.mode == "pipe" else _only_look
        trial, policy = trial._replace(end="stop"), Policy(cold=True, improviser=improviser, keeps_timeline=True)
    seen = pool.one(Task(transcribe_any, (trial, policy), longest_seconds([trial])))
    if isinstance(seen, Lost):
        raise HarnessError(visible(f"nothing was recorded: {seen.why}"))
    return seen
