"""`record`: from a played session to a case, and from a replay of that case to its golden."""

import itertools
import math
import os
import re
import shutil
import sys
from collections.abc import Sequence
from typing import NamedTuple

from harness.drive.recording import live
from harness.files import locked, write
from harness.load import writing
from harness.load.textfile import MAX_INPUT_BYTES, decoded, lines_of
from harness.load.writing import Value
from harness.model.case import Case, End, relative_path
from harness.model.errors import HarnessError
from harness.model.escapes import moves_cursor
from harness.model.policy import Policy
from harness.model.results import CaseResult
from harness.model.status import Status, ending
from harness.model.steps import Key, Line, Secret, Step, Wait
from harness.model.text import visible
from harness.model.transcript import Transcript
from harness.report.text.console import Console
from harness.workers.answers import Lost
from harness.workers.pool import Pool, Task
from harness.workflows import update
from harness.workflows.casefile import CaseFile
from harness.workflows.joining import joined
from harness.workflows.play import aborted, allowance, transcribe_any
from harness.workflows.sharing import Sharing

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


class CaseInput(NamedTuple):
    """What was typed and how it ended, as the new case will have it."""

    steps: Sequence[Step]
    end: End
    exit: Status | None = None
    """None leaves it as the case has it."""
    warnings: tuple[str, ...] = ()


class Recorded(NamedTuple):
    results: list[CaseResult]
    written: list[str]
    warnings: list[str]


def record(request: Request, console: Console) -> Recorded:
    file = CaseFile(request.file, request.name, request.force)
    launch, settings = _launch(request, file), dict(request.settings)
    launch |= {key: settings.pop(key) for key in ("program", "mode", "pin") if key in settings}
    _, planned = file.edited(launch, settings | {"input": []})
    file.require_savable(planned)
    case = planned[0]
    if not request.force and not case.shares_golden and os.path.lexists(case.golden):
        raise HarnessError(f"the golden {visible(relative_path(case.golden))} exists; replace it with --force")
    by_hand = sys.stdin is not None and sys.stdin.isatty()
    if request.timing and not (case.owns_clock and by_hand):
        raise HarnessError("--timing keeps a player's pauses, so it needs --pin system, and a terminal to play at")
    typed = _play_by_hand(case, request.timing, console) if by_hand else _read_lines(case)
    settings["input"] = writing.steps(writing.as_typed(typed.steps))
    if typed.end != case.end and case.mode != "pipe":
        settings["end"] = typed.end
    if "exit" not in settings and typed.exit not in (None, case.exit):
        settings["exit"] = typed.exit or 0
    text, cases = file.edited(launch, settings)
    try:
        results, files = _replay(cases)
    except (HarnessError, KeyboardInterrupt):
        if by_hand:
            console.say(visible(_keep_draft(file, text)), "warn")
        raise
    warnings = []
    if "exit" in settings and "exit" not in request.settings and typed.exit:
        warnings.append(f"the program {ending(typed.exit)}, so the case expects that")
    if any(isinstance(step, Secret) for step in typed.steps):
        warnings.append("the case file holds the text of each secret step; use only passwords made for testing")
    warnings += typed.warnings
    if case.mode == "pty" and any(map(moves_cursor, files.values())):
        warnings.append("the program draws with cursor movements, so its golden is hard to read; set mode: screen")
    if any(result.status == "failed" and not result.acceptable for result in results):
        return Recorded(results, [], [*warnings, _keep_draft(file, text)] if by_hand else [])
    if any(os.fsencode(case.cwd) + b"/" in content for content in files.values()) and case.cwd != "/":
        warnings.append("the golden holds this folder's path; hide it with a replace filter, or it passes only here")
    try:
        file.save(launch, settings, files)
    except HarnessError as error:
        raise HarnessError(f"{error}\n{_keep_draft(file, text)}" if by_hand else str(error)) from None
    return Recorded([update.accepted(result) for result in results], [file.path, *files], warnings)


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
        recording = pool.one(Task(live.record, (case, timing), math.inf))
    if isinstance(recording, Lost):
        raise HarnessError(visible(f"nothing was recorded: {recording.why}"))
    console.say("replaying", "dim")
    warnings = tuple(
        f"step {number} and those after it look like a password that no Enter ends, which a secret step cannot send; "
        "the case and its golden hold those keys as they are"
        for number in recording.exposed
    )
    if recording.used_timers and not timing:
        warnings += (
            f"the replay lets {case.pace:g} s pass before each step; to keep your own pauses, record with --timing",
        )
    typed = _input_of(recording, case)._replace(warnings=warnings)
    # The warning on a password names its step by number.
    return typed if recording.exposed else typed._replace(steps=_shortened(typed, case, recording.exit))


def _shortened(typed: CaseInput, case: Case, status: Status | None) -> list[Step]:
    def replay(steps: Sequence[Step]) -> Transcript | None:
        trial = case._replace(steps=writing.as_typed(steps), end=typed.end)
        seen = pool.one(Task(transcribe_any, (trial, Policy(cold=True)), allowance([trial])))
        return None if isinstance(seen, Lost) or seen.problems or seen.exit != status else seen

    with Pool(1) as pool:
        return joined(typed.steps, typed.end == "exit", case.mode == "screen", replay)


def _input_of(recording: live.Recording, case: Case) -> CaseInput:
    steps, status, output, cue, *_ = recording
    if status is None:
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
    trial = case._replace(steps=writing.as_typed(steps), end="stop")
    with Pool(1) as pool:
        seen = pool.one(Task(transcribe_any, (trial, Policy(cold=True)), allowance([trial])))
    if isinstance(seen, Lost):
        raise HarnessError(visible(f"nothing was recorded: {seen.why}"))
    for index in seen.unechoed if case.echo else ():
        steps[index] = Secret(steps[index].value) if steps[index].value else steps[index]
    if seen.exit is None and case.is_stopped:
        return CaseInput(steps, case.end, 0)
    reads_on = seen.exit is None and not seen.problems and case.end == "exit"
    return CaseInput(steps, "eof" if reads_on else case.end)


def _replay(cases: list[Case]) -> update.Proposal:
    cases = [case._replace(skip=None) for case in cases]
    groups = Sharing(cases).groups(cases)
    results: list[CaseResult] = []
    files: dict[str, bytes] = {}
    with Pool() as pool:
        tasks = map(update.proposal_task, groups)
        for group, proposal in zip(groups, pool.ordered(tasks), strict=True):
            if isinstance(proposal, Lost):
                results += [aborted(case, proposal.why) for case in group.cases]
            else:
                results += proposal.results
                files |= proposal.files
    return update.Proposal(results, files)
