"""`record`: from a played session to a case, and from a replay of that case to its golden."""

import itertools
import math
import os
import re
import shutil
import sys
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from harness.compare.secrets import HIDDEN, hide, hide_in_build_output, hide_in_message
from harness.drive.capture.prompts import secret_asked
from harness.drive.launch import secrets
from harness.drive.live import live
from harness.drive.program import confined
from harness.drive.program.system import confinement
from harness.files import locked, write
from harness.load import writing
from harness.load.textfile import MAX_INPUT_BYTES, decoded, lines_of
from harness.load.writing import Value
from harness.model.case import Case, End, relative_path
from harness.model.command import LaunchError
from harness.model.errors import HarnessError
from harness.model.escapes import moves_cursor
from harness.model.improvising import View
from harness.model.policy import Policy
from harness.model.results import CaseResult
from harness.model.status import Status, ending
from harness.model.steps import Key, Line, Secret, Step, Text, Wait
from harness.model.text import decode, encode, visible
from harness.model.transcript import Transcript
from harness.report.text.console import Console
from harness.workers.answers import Lost
from harness.workers.pool import Pool, Task
from harness.workflows.play import aborted, longest_seconds
from harness.workflows.recording import secret_steps
from harness.workflows.recording.shortening import with_keys_merged
from harness.workflows.suite.casefile import CaseFile
from harness.workflows.transcribing import transcribe_any
from harness.workflows.updating import update
from harness.workflows.updating.sharing import Sharing

MAX_CUE = 60
"""How much of its last line a replay waits for, before it stops a program that was not reading."""

_CRASH = rb"\(most recent call last\)|Exception in thread|panicked at|\n +at .*:\d+"
_SIGNAL_KEYS = {"SIGINT": Key("ctrl-c"), "SIGQUIT": Key("ctrl-\\")}


class Request(NamedTuple):
    file: str
    name: str | None
    command: Sequence[str]
    settings: dict[str, Value]
    """What the flags gave."""
    force: bool
    timing: bool = False
    """Keep the player's pauses."""
    confined: bool = True


class CaseInput(NamedTuple):
    """What was typed and how it ended, as the new case will have it."""

    steps: Sequence[Step]
    end: End
    exit: Status | None = None
    """None leaves it as the case has it."""
    warnings: tuple[str, ...] = ()
    prompts: Mapping[str, str] = {}  # A record's default, which nothing changes.
    """For the text of each secret, its prompt."""
    port: int = 0
    """The port that the server had while the steps were typed."""


class Recorded(NamedTuple):
    results: list[CaseResult]
    written: list[str]
    warnings: list[str]
    variables: tuple[str, ...] = ()
    """Those from which the case reads its secrets."""
    program_wrote: tuple[str, ...] = ()
    """The files that the program wrote in its copy of the project."""


def record(request: Request, console: Console) -> Recorded:
    file = CaseFile(request.file, request.name, request.force)
    launch, settings = _launch(request, file), dict(request.settings)
    launch |= {key: settings.pop(key) for key in ("program", "mode", "pin") if key in settings}
    if file.edited(launch, settings | {"input": []})[1][0].confined != request.confined:
        settings["confined"] = request.confined
    _, planned = file.edited(launch, settings | {"input": []})
    file.require_savable(planned)
    case = planned[0]
    if not request.force and not case.shares_golden and os.path.lexists(case.golden):
        raise HarnessError(f"the golden {visible(relative_path(case.golden))} exists; replace it with --force")
    by_hand = sys.stdin is not None and sys.stdin.isatty()
    if request.timing and not (case.owns_clock and by_hand):
        raise HarnessError("--timing keeps a player's pauses, so it needs --pin system, and a terminal to play at")
    if request.confined and (why := confinement.why_unavailable()):
        console.say(f"warning: the program is not confined here, since {why}", "warn")
    typed = _play_by_hand(case, request.timing, console) if by_hand else _read_lines(case)
    in_use = secret_steps.names_in_use(file.path, case) if typed.prompts else ()
    texts = secret_steps.named(typed.prompts, in_use, os.environ)
    settings["input"] = writing.steps(writing.as_typed(secret_steps.without_texts(typed.steps, texts), typed.port))
    if typed.end != case.end and case.mode != "pipe":
        settings["end"] = typed.end
    if "exit" not in settings and typed.exit not in (None, case.exit):
        settings["exit"] = typed.exit or 0
    text, cases = file.edited(launch, settings)
    try:
        with secret_steps.exported(texts):
            results, files, program_wrote = _replay(cases)
    except (HarnessError, KeyboardInterrupt):
        if by_hand:
            console.say(visible(_keep_draft(file, text)), "warn")
        raise
    warnings = []
    if "exit" in settings and "exit" not in request.settings and typed.exit:
        warnings.append(f"the program {ending(typed.exit)}, so the case expects that")
    warnings += typed.warnings
    if case.mode == "pty" and any(map(moves_cursor, files.values())):
        warnings.append("the program draws with cursor movements, so its golden is hard to read; set mode: screen")
    if any(result.status == "failed" and not result.acceptable for result in results):
        if not by_hand:
            return Recorded(results, [], [])
        return Recorded(results, [], [*warnings, _keep_draft(file, text)], tuple(texts))
    warnings += confined.hints(case.confined, *files.values())
    try:
        file.save(launch, settings, files)
    except HarnessError as error:
        raise HarnessError(f"{error}\n{_keep_draft(file, text)}" if by_hand else str(error)) from None
    accepted = [update.accepted(result) for result in results]
    return Recorded(accepted, [file.path, *files], warnings, tuple(texts), program_wrote)


def _keep_draft(file: CaseFile, text: str) -> str:
    with locked(file.path):
        names = (f"{file.path}.draft{number or ''}" for number in itertools.count())
        write({(draft := next(name for name in names if not os.path.lexists(name))): file.saved.saved(text)})
    return (
        f"what you typed is kept in {relative_path(draft)}; mend it, move it to {file.label}, and run it with --update"
    )


def _launch(request: Request, file: CaseFile) -> dict[str, Value]:
    if not request.command:
        if file.is_new and "program" not in request.settings:
            raise HarnessError(f"there is nothing to record; give the command: harness record {file.label} -- COMMAND")
        return {}
    # The command's relative paths mean what they meant where the user typed it.
    cwd = os.path.relpath(os.getcwd(), os.path.dirname(file.path))
    return {"command": list(request.command)} | ({} if cwd == "." and file.is_new else {"cwd": cwd})


def _play_by_hand(case: Case, timing: bool, console: Console) -> CaseInput:
    console.say("recording; play until the program ends, or press Ctrl-] to stop it here", "dim")
    if case.mode == "screen" and any(map(int.__lt__, shutil.get_terminal_size(), case.size)):
        console.say("this terminal is smaller than the case's {}x{}, so the screen may look wrong".format(*case.size))
    with live.restoring_terminal(), Pool(1, terminal=True) as pool:
        recording = pool.one(Task(_played, (case, timing), math.inf))
    if isinstance(recording, Lost):
        raise HarnessError(visible(f"nothing was recorded: {recording.why}"))
    console.say("replaying", "dim")
    warnings: tuple[str, ...] = ()
    if recording.used_timers and not timing:
        warnings += (
            f"the replay lets {case.pace:g} s pass before each step; to keep your own pauses, record with --timing",
        )
    typed = _input_of(recording, case)._replace(warnings=warnings, prompts=recording.prompts, port=recording.port)
    return typed._replace(steps=with_keys_merged(typed.steps, typed.end == "exit"))


def _played(case: Case, timing: bool) -> live.Recording:
    """Runs in the worker that has the user's terminal."""
    if not isinstance(outcome := live.record(case, timing), LaunchError):
        return outcome
    known = secrets.of_build(case, os.environ)
    stage = "" if outcome.stage == "launch" else f"{outcome.stage}: "
    printed = decode(hide_in_build_output(outcome.output, known, len(outcome.output))[-2000:])
    raise HarnessError(hide_in_message(f"{stage}{outcome}", known) + (f"; it printed: {printed}" if printed else ""))


def _input_of(recording: live.Recording, case: Case) -> CaseInput:
    steps, status, output, last_line, *_ = recording
    if status is None:
        known = secrets.of_run(case, steps, os.environ)
        cue = decode(hide(encode(last_line), known).rpartition(HIDDEN)[2])[-MAX_CUE:]
        return CaseInput([*steps, *([Wait(re.escape(cue))] if cue else [])], case.end if case.is_stopped else "stop", 0)
    # The user has seen how it ended, so an ordinary status is theirs to keep. A crash must be asked for by --exit.
    asked = steps[-1:] == [_SIGNAL_KEYS.get(str(status))]
    crashed = not asked and status != 0 and (isinstance(status, str) or re.search(_CRASH, output))
    if steps[-1:] == [Key("ctrl-d")]:
        return CaseInput(steps[:-1], "eof", None if crashed else status)
    return CaseInput(steps, "exit", None if crashed else status)


def _read_lines(case: Case) -> CaseInput:
    """A trial run shows which lines are secrets, and whether the program reads on to the end of its input."""
    data = sys.stdin.buffer.read(MAX_INPUT_BYTES + 1) if sys.stdin else b""
    if len(data) > MAX_INPUT_BYTES:
        raise HarnessError(f"the input is over the limit of {MAX_INPUT_BYTES >> 20} MiB")
    steps: list[Step] = [Line(line) for line in lines_of(decoded(data, "stdin").text)]
    if case.mode == "pipe":
        return CaseInput(steps, case.end)
    seen = _trial(case, steps)
    # A Tab may end a password, as in a form. Elsewhere it stays in its line.
    if any("\t" in step.value for step in steps):
        apart = [piece for step in steps for piece in _split_at_tabs(step.value)]
        seen_apart = _trial(case, apart)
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
    if seen.exit is None and case.is_stopped:
        return CaseInput(steps, case.end, 0, prompts=prompts)
    reads_on = seen.exit is None and not seen.problems and case.end == "exit"
    return CaseInput(steps, "eof" if reads_on else case.end, prompts=prompts)


def _split_at_tabs(line: str) -> list[Step]:
    *fields, last = line.split("\t")
    steps: list[Step] = []
    for field in fields:
        steps += [Text(field), Key("tab")] if field else [Key("tab")]
    return [*steps, Key("enter") if fields and not last else Line(last)]


def _only_look(_: View) -> None:
    """An improviser that adds no step. With one, a transcript says what was to be seen before each step."""


def _trial(case: Case, steps: Sequence[Step]) -> Transcript:
    trial = case._replace(steps=writing.as_typed(steps), end="stop", after=())
    with Pool(1) as pool:
        seen = pool.one(
            Task(transcribe_any, (trial, Policy(cold=True, improviser=_only_look)), longest_seconds([trial]))
        )
    if isinstance(seen, Lost):
        raise HarnessError(visible(f"nothing was recorded: {seen.why}"))
    return seen


def _replay(cases: list[Case]) -> update.Proposal:
    cases = [case._replace(skip=None) for case in cases]
    groups = Sharing(cases).groups(cases)
    results: list[CaseResult] = []
    files: dict[str, bytes] = {}
    files_written: set[str] = set()
    with Pool() as pool:
        tasks = map(update.proposal_task, groups)
        for group, proposal in zip(groups, pool.ordered(tasks), strict=True):
            if isinstance(proposal, Lost):
                results += [aborted(case, proposal.why) for case in group.cases]
            else:
                results += proposal.results
                files |= proposal.files
                files_written.update(proposal.files_written)
    return update.Proposal(results, files, tuple(sorted(files_written)))
