"""Judges transcripts against their goldens and against each other."""

import bisect
import contextlib
from collections.abc import Mapping, Sequence
from typing import Literal

from harness.compare import data, diff, slides
from harness.compare.secrets import hide, hide_in_message, holds_secret
from harness.model.case import Case, relative_path
from harness.model.folders import entry_at
from harness.model.grouping import change_kind
from harness.model.policy import Policy
from harness.model.results import (
    CaseResult,
    Difference,
    Excerpt,
    PortTranscript,
    RunResult,
    SavedOutput,
    SentStep,
    Verdict,
)
from harness.model.status import can_be_expected, ending
from harness.model.steps import Line, Step, Text, Type
from harness.model.text import MAX_QUOTED, decode, encode, quoted
from harness.model.transcript import Problem, Transcript

SERVER_LINES, SERVER_COLUMNS = 12, 300

Goldens = Mapping[str | None, bytes | None]
"""The content of each golden, keyed as `Case.goldens` is. None where there is no file."""

MAX_INPUT = 200
"""How many steps of a piped case its result names."""
MAX_STDIN = 64 << 10
"""How much of their text it holds."""
MAX_TRANSCRIPT = 32 << 10
"""How much of a passing transcript, and of each output, its result holds."""


def contents(transcript: Transcript) -> dict[str | None, bytes]:
    """What would be stored in each golden."""
    return {None: transcript.screen, **dict(transcript.outputs)}


def same(output: str | None, expected: bytes, actual: bytes) -> bool:
    if expected == actual or output is None:
        return expected == actual
    try:
        return data.is_data(output, expected, actual) and data.parsed(output, expected) == data.parsed(output, actual)
    except data.BadData:
        return False


def end_alike(one: Transcript, other: Transcript) -> bool:
    """Whether two runs ended the same way, and had the same kinds of problem."""
    return one.exit == other.exit and {p.reason for p in one.problems} == {p.reason for p in other.problems}


def agree(one: Transcript, other: Transcript) -> bool:
    """Whether two runs printed, saved and ended alike."""
    if not end_alike(one, other):
        return False
    theirs = contents(other)
    return contents(one).keys() == theirs.keys() and all(same(k, v, theirs[k]) for k, v in contents(one).items())


def difference(
    kind: Literal["golden", "missing", "repeat", "peer"],
    names: tuple[str, str],
    output: str | None,
    expected: bytes,
    case: Case,
    transcript: Transcript,
) -> Difference:
    actual = contents(transcript)[output]
    marks = transcript.marks if output is None and case.mode != "pipe" else None
    hidden = hide(expected, transcript.secrets)
    has_frames = output is None and case.mode == "screen"
    typed = [step.value if isinstance(step, (Line, Text, Type)) else step.label for step in case.steps]
    found = diff.difference(kind, names, hidden, actual, marks, has_frames, typed)._replace(output=output)
    if output is not None:
        found = found._replace(signature=diff.digest(ascii((output, found.signature)).encode())[:32])
    if hidden is not expected:
        found = found._replace(
            expected_digest=diff.digest(expected), hint="the golden holds a secret's text; replace it"
        )
    if output is not None and data.is_data(output, hidden, actual) and kind != "missing":
        with contextlib.suppress(data.BadData, RecursionError):
            found = _as_data(found, data.parsed(output, hidden), data.parsed(output, actual))
    return found


def _as_data(found: Difference, expected: data.Data, actual: data.Data) -> Difference:
    # Late: deepdiff is slow to import.
    from harness.compare import values

    changes = values.differing_values(expected, actual)
    has_more = len(changes) > values.MAX_VALUES
    shown = tuple(map(values.shortened, changes[: values.MAX_VALUES]))
    change = (found.expected_digest, found.actual_digest) if has_more or not changes else changes
    sentences = [values.sentence(one) for one in shown]
    if has_more:
        sentences.append("and more")
    return found._replace(
        values=shown,
        paths=tuple(sentences) or ("the data differs",),
        hint=None,
        partial=has_more,
        wordings=(),
        signature=diff.digest(repr((change_kind(found.kind), found.output, change)).encode())[:32],
    )


def between(
    kind: Literal["repeat", "peer"], names: tuple[str, str], one: Transcript, other: Transcript, case: Case
) -> Difference | None:
    """The first difference in what two runs printed or saved."""
    theirs = contents(other)
    for output, content in contents(one).items():
        if output in theirs and not same(output, content, theirs[output]):
            return difference(kind, names, output, content, case, other)
    return None


def _own_problems(case: Case, transcript: Transcript) -> list[Problem]:
    """The faults that need no golden to be seen."""
    problems = list(transcript.problems)
    # `end: stop` and `end: wait` kill a program that was expected to end some other way.
    stopped = transcript.exit is None and not problems and case.exit not in (0, "SIGKILL")
    # Under `end: wait` any exit is a fault, which the driver has reported.
    if stopped or (transcript.exit not in (None, case.exit) and not transcript.has("exit")):
        expected = f"status {case.exit}" if isinstance(case.exit, int) else case.exit
        # Beside another fault, the status is most likely its effect.
        may_be_right = not problems and can_be_expected(transcript.exit)
        advice = f"; if that is right, set exit: {transcript.exit}" if may_be_right else ""
        problems.append(Problem("exit", f"{ending(transcript.exit)}, and the case expects {expected}{advice}"))
    for output, content in transcript.outputs:
        try:
            if data.is_data(output, content):
                data.parsed(output, content)
        except data.BadData as error:
            problems.append(Problem("bad-output", f"the output {quoted(output)} is not valid: {error}"))
    return problems


def _from_goldens(case: Case, implementation: str, transcript: Transcript, goldens: Goldens) -> list[Difference]:
    """A difference for each golden that is missing, or that the run does not match."""
    if not case.has_golden or transcript.never_ran:
        return []
    differences = []
    for output, content in contents(transcript).items():
        golden = goldens[output]
        if golden is None or not same(output, golden, content):
            names = relative_path(case.goldens[output]), implementation
            kind: Literal["golden", "missing"] = "missing" if golden is None else "golden"
            found = difference(kind, names, output, golden or b"", case, transcript)
            entry = entry_at(content, found.offset) if output and golden else None
            differences.append(found._replace(hint=f"that is in {output}/{entry}") if entry else found)
    return differences


def judge(case: Case, implementation: str, transcript: Transcript, goldens: Goldens, policy: Policy) -> RunResult:
    """The verdict on one run. It passes only if it has no problem and matches every golden."""
    problems = _own_problems(case, transcript)
    differences = _from_goldens(case, implementation, transcript, goldens)
    differs_on_screen = any(one.kind == "golden" and one.output is None for one in differences)
    if differs_on_screen and not policy.accepts_new_pairing:
        slide = slides.wrong_prompt(case, hide(goldens[None] or b"", transcript.secrets), transcript)
        problems = [slide, *problems] if slide else problems
    reasons = ["no-transcript" if one.kind == "missing" else "mismatch" for one in differences]
    reasons += ["mismatch" for problem in problems if problem.reason == "bad-output"]
    reasons += [problem.reason for problem in problems]
    result = RunResult(
        implementation,
        "failed" if reasons else "passed",
        tuple(dict.fromkeys(reasons)),
        seconds=transcript.seconds,
        exit=transcript.exit,
        sync=transcript.sync,
        warm=transcript.warm,
        notes=transcript.notes,
        problems=tuple(one._replace(text=hide_in_message(one.text, transcript.secrets)) for one in problems),
        differences=tuple(differences),
    )
    if transcript.clock_note:
        result = result.noted(transcript.clock_note)
    if not reasons:
        return result
    result = result.noted(*transcript.hints)._replace(server_lines=_server_lines(transcript))
    if transcript.has("build"):
        result = result._replace(failed_build=diff.digest(ascii((problems, transcript.screen)).encode())[:32])
    if transcript.too_early and not policy.confirming:
        result = result.noted(transcript.too_early)
    return with_screen(result, case, transcript)


def unstable(
    case: Case,
    run: RunResult,
    first: Transcript,
    again: Transcript,
    number: int,
    goldens: Goldens,
    policy: Policy,
) -> RunResult:
    """The result of an implementation whose run `number` did not agree with its first, which `run` judged."""
    later = judge(case, run.implementation, again, goldens, policy)
    if again.has("setup"):
        # It has no output to compare, and its problem says all.
        return later
    differences = later.differences or run.differences
    text = f"run 1 {ending(first.exit)}, and run {number} {ending(again.exit)}"
    if found := between("repeat", ("run 1", f"run {number}"), first, again, case):
        differences = (found._replace(hint=again.too_early), *differences)
        text = f"run {number} did not give the same output as run 1"
    elif again.too_early:
        text += f"; {again.too_early}"
    result = later._replace(
        status="failed",
        reasons=tuple(dict.fromkeys((*run.reasons, *later.reasons, "unstable"))),
        problems=tuple(dict.fromkeys((*run.problems, *later.problems, Problem("unstable", text)))),
        notes=tuple(dict.fromkeys((*run.notes, *later.notes))),
        differences=differences,
        screen=None,
        server_lines=later.server_lines or run.server_lines,
    )
    return with_screen(result, case, again)


def _server_lines(transcript: Transcript) -> tuple[str, ...]:
    """The last lines that the run's server printed."""
    lines = [line.rstrip() for line in decode(transcript.server_output).splitlines() if line.strip()]
    return tuple(line[:SERVER_COLUMNS] for line in lines[-SERVER_LINES:])


def with_screen(result: RunResult, case: Case, transcript: Transcript) -> RunResult:
    """A failed run, with the place of its first difference and enough of its screen to show what happened."""

    located = next((one for one in result.differences if one.kind != "missing"), None)
    if located and not located.paths:
        result = result._replace(step=located.step, line=located.line, column=located.column)
    on_screen = next((one.actual for one in result.differences if one.output is None), None)
    if on_screen is None or (result.problems and not on_screen.reaches_end):
        result = result._replace(
            screen=diff.tail(transcript.screen, case.mode == "screen" and not transcript.never_ran)
        )
    return result._replace(sent=_sent(case, transcript, on_screen or result.screen or Excerpt()))


def _sent(case: Case, transcript: Transcript, excerpt: Excerpt) -> tuple[SentStep, ...]:
    marks = transcript.marks
    first = max(0, bisect.bisect_left(marks, excerpt.offset) - 1)
    last = bisect.bisect_right(marks, excerpt.offset + len(excerpt.data))
    sent, is_echoed = [], case.echo and case.mode == "pty"
    for index in range(first, last):
        step, offset = case.steps[index], marks[index]
        text = encode(step.value) if is_echoed and isinstance(step, (Line, Text, Type)) else b""
        echo = len(text) if transcript.screen.startswith(text, offset) else 0
        sent.append(SentStep(index + 1, _label(step, transcript), offset, echo))
    return tuple(sent)


def _label(step: Step, transcript: Transcript) -> str:
    return "secret" if transcript.secrets and holds_secret(encode(step.text), transcript.secrets) else step.label


def with_session(result: CaseResult, case: Case, transcripts: Mapping[str, Transcript]) -> CaseResult:
    """With what a reader needs to follow the session: a pipe's input, and each transcript that is or may be right."""
    transcript = transcripts[result.groups[0][0]]
    if case.mode == "pipe":
        labels = tuple(_label(step, transcript) for step in case.steps[:MAX_INPUT])
        result = result._replace(
            input=labels, input_steps=len(case.steps), stdin=_stdin(case.steps, transcript.secrets)
        )
    if result.status == "skipped":
        return result
    first, *others = (_start_of(case, names, transcripts[names[0]]) for names in result.groups)
    return result._replace(
        transcript=first.transcript,
        sent=first.sent,
        outputs=first.outputs,
        transcript_of=first.implementations,
        more_transcripts=tuple(others),
    )


def _start_of(case: Case, implementations: tuple[str, ...], transcript: Transcript) -> PortTranscript:
    excerpt = diff.head(transcript.screen, MAX_TRANSCRIPT)
    outputs = tuple(SavedOutput(name, diff.head(content, MAX_TRANSCRIPT)) for name, content in transcript.outputs)
    return PortTranscript(implementations, excerpt, _sent(case, transcript, excerpt), outputs)


def _stdin(steps: Sequence[Step], secrets: tuple[str, ...]) -> Excerpt | None:
    """What a pipe was given, if that is plain text which the labels of the steps cut short."""
    if not all(isinstance(step, (Line, Text)) and step.times == 1 for step in steps):
        return None
    if len(steps) <= MAX_INPUT and all(len(step.text) <= MAX_QUOTED and "\n" not in step.text[:-1] for step in steps):
        return None
    text = "".join(f"{step.text}\n" if isinstance(step, Line) else step.text for step in steps)
    return diff.head(hide(encode(text), secrets), MAX_STDIN)


def outline(case: Case, status: Verdict, runs: Sequence[RunResult] = ()) -> CaseResult:
    return CaseResult(
        id=case.id,
        status=status,
        runs=tuple(runs),
        file=case.place.file,
        line=case.place.line,
        golden=relative_path(case.golden) if case.has_golden else "",
        mode=case.mode,
        seed=case.seed,
        lang=case.lang,
        tags=case.tags,
        skip=case.skip,
    )
