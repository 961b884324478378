"""`record`: from a played session to the simplest case that replays it, and to that case's golden."""

import contextlib
import itertools
import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from harness.drive.launch.environment_hints import not_inherited
from harness.drive.program import confined
from harness.drive.program.system import confinement
from harness.drive.session.failures import NO_EMULATOR
from harness.files import locked, write
from harness.load import writing
from harness.load.project import project_root
from harness.load.writing import Value
from harness.model.case import Case, relative_path
from harness.model.errors import HarnessError
from harness.model.escapes import moves_cursor
from harness.model.paths import upwards
from harness.model.results import CaseResult
from harness.model.status import ending
from harness.model.steps import Pause
from harness.model.text import quoted, visible
from harness.model.transcript import Transcript
from harness.report.text.console import Console
from harness.workers.pool import Pool
from harness.workflows.recording import command_secrets, compiling, secret_steps
from harness.workflows.recording import session as sessions
from harness.workflows.recording.candidates import Candidate, Facts, candidates, explained
from harness.workflows.recording.casefile import CaseFile
from harness.workflows.recording.choosing import Choice, Chooser, is_refused, replay_task
from harness.workflows.recording.session import Session
from harness.workflows.recording.shortening import with_keys_merged
from harness.workflows.updating import update

SHOWS_ITSELF = (
    "the output changes once {} exists, as the program sees that file; "
    "record it from a folder that holds no cases, or set files to give it a fresh folder"
)
NOT_INHERITED = 'it did not inherit your {0}; if it needs that, record again with --force -- {0}="${0}" COMMAND'
IN_SIGHT = (
    "the answer to {} showed as it was typed, and is saved as it is; "
    "if it is a real secret, record again with --force and a made-up one"
)


class Request(NamedTuple):
    file: str
    name: str | None
    command: Sequence[str]
    settings: dict[str, Value]
    """What the flags gave."""
    force: bool
    timing: bool = False
    """Keep the player's pauses, even if the session does not depend on them."""
    confined: bool = True


class Recorded(NamedTuple):
    results: list[CaseResult]
    written: list[str]
    warnings: list[str]
    variables: tuple[str, ...] = ()
    """Those from which the case reads its secrets."""
    program_wrote: tuple[str, ...] = ()
    """The files that the program wrote in its copy of the project."""
    chosen: str = ""
    """A line on the settings that were chosen."""
    refusal: str = ""
    """Why nothing was saved, where the results do not say."""


class _Edit(NamedTuple):
    """The change to the case file, but for what is still to be chosen."""

    file: CaseFile
    launch: Mapping[str, Value]
    flags: Mapping[str, Value]
    case: Case
    session: Session
    secrets: Mapping[str, str]
    """The text of each, by its variable."""

    def settings(self, candidate: Candidate) -> dict[str, Value]:
        session, case = self.session, self.case
        steps = session.timed_steps if candidate.pauses and session.timed_steps is not None else session.steps
        if candidate.whole_lines:
            steps = session.timed_lines
        if candidate.most_pauses is not None:
            pauses = [index for index, step in enumerate(steps) if isinstance(step, Pause)]
            dropped = set(pauses[candidate.most_pauses :])
            kept = [step for index, step in enumerate(steps) if index not in dropped]
            steps = with_keys_merged(kept, last_ends_it=session.end == "exit")
        settings = {**candidate.settings(case), **self.flags}
        settings["input"] = writing.steps(
            writing.as_typed(secret_steps.without_texts(steps, self.secrets), session.port)
        )
        if session.end != case.end and case.mode != "pipe":
            settings["end"] = session.end
        if "exit" not in settings and session.exit not in (None, case.exit):
            settings["exit"] = session.exit or 0
        return settings

    def cases(self, candidate: Candidate) -> list[Case]:
        return self.file.edited(self.launch, self.settings(candidate))[1]

    def keep_draft(self, candidate: Candidate) -> str:
        """Gives a sentence on where it is."""
        file = self.file
        text = file.edited(self.launch, self.settings(candidate))[0]
        with locked(file.path):
            names = (f"{file.path}.draft{number or ''}" for number in itertools.count())
            write({(draft := next(name for name in names if not os.path.lexists(name))): file.saved.saved(text)})
        kept = f"what you typed is kept in {relative_path(draft)}"
        return f"{kept}; edit it, move it to {file.label}, and run it with --update"


def record(request: Request, console: Console) -> Recorded:
    if request.command and re.match(r"[A-Za-z_]\w*=", request.command[0]):
        # The words begin with a variable, as they may in a shell.
        request = request._replace(command=["env", *request.command])
    file = CaseFile(request.file, request.name, request.force)
    root = project_root(os.path.dirname(file.path))
    if compiled := _compiled(request, file, root):
        request = request._replace(command=compiled.command)
        console.say(f"chose build: {compiled.build[0]} build, so that the program is not compiled in each run")
    if request.confined:
        request = request._replace(command=_in_the_copy(request.command, root))
    launch, flags = _launch(request, file), dict(request.settings)
    if compiled:
        launch = {"build": compiled.build, **launch}
    launch |= {key: flags.pop(key) for key in ("program", "mode", "pin") if key in flags}
    if file.edited(launch, flags | {"input": []})[1][0].confined != request.confined:
        flags["confined"] = request.confined
    text, planned = file.edited(launch, flags | {"input": []})
    file.require_savable(planned)
    case, given = planned[0], file.given(text, planned[0])
    if not request.force and not case.shares_golden and os.path.lexists(case.golden):
        raise HarnessError(f"the golden {visible(relative_path(case.golden))} exists; replace it with --force")
    is_by_hand = sys.stdin is not None and sys.stdin.isatty()
    if request.timing and not (is_by_hand and (case.owns_clock or "pin" not in given)):
        raise HarnessError("--timing keeps a player's pauses, so it needs --pin system, and a terminal to play at")
    if request.confined and (why := confinement.why_unavailable()):
        console.say(f"warning: the program is not confined here, since {why}", "warn")
    with _folder_made(os.path.dirname(file.path)):
        session = (sessions.by_hand if is_by_hand else sessions.from_lines)(case, given, console)
        session = sessions.with_echoed_hidden(session, given)
        if session.played.echo != case.echo:
            flags["echo"] = False
            console.say("the program lets a secret show as it is typed, so the case gets echo: false")
        edit = _without_secrets(_Edit(file, launch, flags, case, session, {}), request.command, console)
        has_pauses = session.timed_steps is not None
        facts = Facts(
            case,
            given,
            session.played,
            session.why_a_screen,
            session.used_timers,
            has_pauses,
            wants_pauses=request.timing and has_pauses,
            has_parted_lines=len(session.timed_lines) < len(session.timed_steps or ()),
        )
        with secret_steps.exported(edit.secrets):
            return _conclude(edit, facts, is_by_hand, console)


def _without_secrets(edit: _Edit, command: Sequence[str], console: Console) -> _Edit:
    """The edit, with a variable for each secret of the command and of the session."""
    session, in_command = edit.session, command_secrets.found_in(command, os.environ)
    for text in list(in_command):
        if text not in session.prompts and command_secrets.is_in_sight(text, command, session.output):
            console.say(f"warning: {command_secrets.IN_SIGHT.format(in_command.pop(text))}", "warn")
    if not (stems := secret_steps.stems_for(session.prompts) | in_command):
        return edit
    secrets = secret_steps.named(stems, secret_steps.names_in_use(edit.file.path, edit.case), os.environ)
    launch = dict(edit.launch)
    if passed := {name: text for name, text in secrets.items() if text in in_command}:
        launch["command"] = command_secrets.without_texts(command, passed)
        launch["pass_env"] = list(dict.fromkeys([*edit.case.pass_env, *passed]))
    return edit._replace(launch=launch, secrets=secrets)


@contextlib.contextmanager
def _folder_made(folder: str) -> Iterator[None]:
    """Have the case's folder there from the start, for a program that lists it. It goes again if it stays empty."""
    missing = [one for one in upwards(folder) if not os.path.lexists(one)]
    os.makedirs(folder, exist_ok=True)
    try:
        yield
    finally:
        with contextlib.suppress(OSError):
            for one in missing:
                os.rmdir(one)


def _conclude(edit: _Edit, facts: Facts, is_by_hand: bool, console: Console) -> Recorded:
    def say(doing: str) -> None:
        if is_by_hand:
            console.say(doing, "dim")

    def drafts(candidate: Candidate) -> list[str]:
        """Piped lines are not lost, so only what a person typed is kept."""
        return [edit.keep_draft(candidate)] if is_by_hand else []

    first = next(candidates(facts))
    if facts.why_a_screen and "mode" not in facts.given and facts.played.mode != "screen":
        refusal = f"{facts.why_a_screen}, and {NO_EMULATOR}"
        return Recorded([], [], drafts(first._replace(mode="screen")), refusal=refusal)
    say("replaying, to find the simplest case that shows what you saw")
    try:
        with Pool() as pool:
            choice = Chooser(facts, edit.session, edit.cases, pool).choose(say)
        first = choice.candidate
        if choice.replay is not None:
            return _save(edit, choice, facts)
    except (HarnessError, KeyboardInterrupt):
        for draft in drafts(first):
            console.say(visible(draft), "warn")
        raise
    variables = tuple(edit.secrets) if is_by_hand else ()
    if is_refused(choice.proposal):
        return Recorded(choice.proposal.results, [], drafts(first), variables)
    return Recorded([], [], drafts(first), variables, refusal=choice.why_unseen)


def _save(edit: _Edit, choice: Choice, facts: Facts) -> Recorded:
    candidate, proposal, replay = choice.candidate, choice.proposal, choice.replay
    case, session = edit.cases(candidate)[0], edit.session

    def still_holds() -> bool:
        if not case.has_golden:
            return True
        with Pool(1) as pool:
            again = pool.one(replay_task(case))
        return isinstance(again, Transcript) and replay is not None and again.screen == replay.screen

    if not edit.file.save(edit.launch, edit.settings(candidate), proposal.files, still_holds):
        refusal = SHOWS_ITSELF.format(edit.file.label)
        return Recorded([], [], [edit.keep_draft(candidate)], tuple(edit.secrets), refusal=refusal)
    warnings = []
    if session.exit and session.exit != edit.case.exit and "exit" not in edit.flags:
        warnings.append(f"the program {ending(session.exit)}, so the case expects that")
        given = (*case.pass_env, *dict(case.implementations[0].env))
        warnings += [NOT_INHERITED.format(name) for name in not_inherited(session.output, given)]
    if case.mode == "pty" and any(map(moves_cursor, proposal.files.values())):
        warnings.append("the program draws with cursor movements, so its golden is hard to read; set mode: screen")
    warnings += [IN_SIGHT.format(quoted(prompt.strip())) for prompt in dict.fromkeys(session.echoed.values())]
    warnings += confined.hints(case.confined, *proposal.files.values())
    return Recorded(
        [update.accepted(result) for result in proposal.results],
        [edit.file.path, *proposal.files],
        warnings,
        tuple(edit.secrets),
        proposal.files_written,
        explained(candidate, facts),
    )


def _compiled(request: Request, file: CaseFile, root: str) -> compiling.Compiled | None:
    """The command as a build and a program, unless that would replace another build of the file's."""
    if not (compiled := compiling.parted(request.command, os.path.dirname(file.path), root)):
        return None
    compiled = compiled._replace(build=_in_the_copy(compiled.build, root))
    case = file.edited(_launch(request, file), {"input": []})[1][0]
    builds = (list(one.build.command) for one in case.implementations if one.build)
    return compiled if all(build == compiled.build for build in builds) else None


def _launch(request: Request, file: CaseFile) -> dict[str, Value]:
    if not request.command:
        if file.is_new and "program" not in request.settings:
            raise HarnessError(f"there is nothing to record; give the command: harness record {file.label} -- COMMAND")
        return {}
    # The command's relative paths mean what they meant where the user typed it.
    cwd = os.path.relpath(os.getcwd(), os.path.dirname(file.path))
    command = command_secrets.as_typed(request.command, command_secrets.found_in(request.command, os.environ))
    return {"command": command} | ({} if cwd == "." and file.is_new else {"cwd": cwd})


def _in_the_copy(command: Sequence[str], root: str) -> list[str]:
    """The command with $HARNESS_ROOT for the project's path. Otherwise every clone would test this one's files."""
    # The shell's $PWD may reach the project through a link.
    spellings = {root, *(one for one in upwards(os.environ.get("PWD", root)) if os.path.realpath(one) == root)}
    paths = "|".join(map(re.escape, sorted(spellings - {os.sep})))
    if not paths:
        return list(command)
    path = rf"""(?:(?<![^\s=:,;<>'"(])|(?<=://)|(?<=^-\w))(?:{paths})(?=[/:;'"]|\s[&|]|$)"""
    return [re.sub(path, "$HARNESS_ROOT", word) for word in command]
