"""Explains one failed case in lines of text. The terminal, pytest and the text formats all show these."""

import itertools
from collections.abc import Iterator, Sequence

from harness.model.case import output_title
from harness.model.results import CaseResult, Contrast, Difference, RunResult
from harness.model.text import visible
from harness.model.transcript import Problem
from harness.report.text import lookalikes
from harness.report.text.causes import first_error
from harness.report.text.diff import diff_lines, screen_lines, tail_lines
from harness.report.text.lines import Line, as_argument, command

LOCKED = "the golden is locked, so the program has to be mended"
MAX_BUILD_LINES = 80
"""What a failed build or setup printed is shown whole if it is shorter than this."""
MAX_INPUT_SHOWN = 20
MAX_DIFFS = 3
"""Where ports fail in more ways than this, a sentence stands for each diff."""

_UNDECIDED = ", and no golden says which is right"
_PHRASES = {
    "build": "could not be built",
    "setup": "could not be set up",
    "server": "had no working server",
    "launch": "could not be started",
    "aborted": "was cut short",
    "wrong-prompt": "gave its answers to the wrong prompts",
    "secret-echoed": "showed a secret",
    "bad-step": "could not be given a step",
    "present": "showed text that must be absent",
    "timeout": "timed out",
    "output-limit": "printed too much",
    "needs-input": "wanted more input",
    "exit": "ended with the wrong status",
    "unread-input": "left input unread",
    "after": "failed the check of after",
    "bad-output": "left a missing or invalid file",
    "unstable": "gave different output from run to run",
    "no-longer-differs": "no longer differs from the others",
    "mismatch": "did not match the golden",
    "no-transcript": "had no golden to match",
}


def _names(runs: list[RunResult]) -> str:
    names = [visible(run.implementation) for run in runs]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def worst_reason(case: CaseResult) -> str | None:
    """The reason that best explains the others."""
    return next((reason for reason in _PHRASES if reason in case.reasons), None)


def headline(case: CaseResult) -> str:
    """What went wrong, in one line."""
    failed = [run for run in case.runs if run.status == "failed"]
    passed = [run for run in case.runs if run.status == "passed" and not run.differs]
    reasons = {reason for run in failed for reason in run.reasons}
    if reasons == {"mismatch"} and all(one.kind == "peer" for run in failed for one in run.differences):
        if not passed:
            return f"{_names(failed)} disagree{_UNDECIDED}"
        text = f"{_names(failed)} {'differs' if len(failed) == 1 else 'differ'} from {_names(passed)}"
        return text + _UNDECIDED if any(run.disputed for run in failed) else text
    if passed and reasons == {"mismatch"} and not any(run.differs for run in failed):
        verbs = "differs" if len(failed) == 1 else "differ", "matches" if len(passed) == 1 else "match"
        return f"{_names(failed)} {verbs[0]} from {_names(passed)}, which {verbs[1]} the golden"
    worst = worst_reason(case)
    if worst is None:
        return "it failed"
    guilty = [run for run in failed if worst in run.reasons]
    text = f"{_names(guilty) if len(case.runs) > 1 else 'it'} {_PHRASES[worst]}"
    return text + {None: "", True: "; the implementations are equal", False: "; the implementations differ"}[case.equal]


def location(difference: Difference, run: RunResult | None = None) -> str:
    """Where the first difference is, and after which step."""
    where = f" in {visible(output_title(difference.output))}" if difference.output else ""
    if difference.paths:
        return f"the data{where} differs"
    if frame := difference.frame:
        cell = f", at row {frame.row}, column {frame.column}" if frame.row else ""
        step = f", after step {difference.step}" if difference.step else ""
        return f"first difference in the frame '{visible(frame.title)}'{cell}{step}"
    text = f"first difference{where} at line {difference.line}, column {difference.column}"
    if difference.step is None or (not difference.step and not (run and run.sent)):
        return text
    if not difference.step:
        return f"{text}, before step 1"
    label = (
        next((f" ({visible(sent.label)})" for sent in run.sent if sent.number == difference.step), "") if run else ""
    )
    return f"{text}, after step {difference.step}{label}"


def next_commands(*cases: CaseResult) -> dict[str, str]:
    """The commands to offer for a case, or for several with the same change, by their labels."""

    def run(chosen: Sequence[CaseResult], *flags: str) -> str:
        return command("run", *(as_argument(case.id) for case in chosen), *cases[0].flags, *flags)

    mendable = [case for case in cases if case.acceptable and not case.obstacle]
    unstable = any("unstable" in case.reasons for case in cases)
    commands = {"accept": run(mendable, "--update")} if mendable else {}
    if slid := [case for case in cases if case.slides and not case.locked]:
        commands["mend"] = command("mend", *dict.fromkeys(as_argument(case.file) for case in slid))
    if not unstable:
        return commands | {"again": run(cases)}
    # Only an update tries other days and machines, which no number of repeats would show.
    flags = ["--update"] if any(case.refusal for case in cases) else ["--repeat", "10"]
    return commands | {"again": run(cases, *flags)}


def _difference_lines(difference: Difference, mode: str, run: RunResult | None, whole: bool = False) -> Iterator[Line]:
    old, new = visible(difference.expected_name), visible(difference.actual_name)
    if difference.kind == "missing":
        what = visible(output_title(difference.output or "the screen"))
        yield [("", f"  there is no golden at {old}; {what} was{'' if difference.actual.size else ' empty'}")]
        yield from tail_lines(difference.actual, mode if difference.output is None else "", whole)
        return
    sides = "" if difference.kind == "golden" else f"{old} (-) against {new} (+): "
    yield [("", f"  {sides}{location(difference, run)}")]
    for path, value in itertools.zip_longest(difference.paths, difference.values):
        yield [("", f"    at {visible(path)}")]
        for name in lookalikes.in_value(value, difference.values) if value else ():
            yield [("dim", f"      {name}")]
    if mode == "screen" and difference.output is None:
        yield from screen_lines(difference)
    if not difference.paths and (whole or not difference.frame):
        yield from diff_lines(difference, whole)
    if difference.hint:
        yield [("warn", f"  hint: {visible(difference.hint)}")]


def contrast_sentence(contrast: Contrast) -> str:
    """How a port differs, with the filters that cure it or the first words that show it."""
    other = visible(contrast.against or "the golden")
    if contrast.kind != "layout":
        old, new = visible(contrast.expected), visible(contrast.actual)
        return f'differs in {contrast.kind}: "{new}", where {other} has "{old}"'
    text = f"differs from {other} only in layout"
    if not contrast.filters:
        return text
    return f"{text}; they are equal with filters: [{visible(', '.join(contrast.filters))}]"


def shown_problems(run: RunResult) -> list[Problem]:
    """The problems worth telling. After a slide, the advice to add or remove steps at the end would be wrong."""
    unsaid = ("needs-input", "unread-input") if "wrong-prompt" in run.reasons else ()
    return [one for one in run.problems if one.reason not in unsaid]


def _run_lines(run: RunResult, mode: str, whole: bool, brief: bool = False) -> list[Line]:
    problems = shown_problems(run)
    lines: list[Line] = [[("bad", f"  {visible(reason)}: "), ("", visible(text))] for reason, text in problems]
    notes: list[Line] = [[("warn", f"  note: {visible(note)}")] for note in run.shown_notes]
    if run.contrast:
        lines.append([("", f"  {contrast_sentence(run.contrast)}")])
        if brief:
            return lines + notes
    repeats = [difference for difference in run.differences if difference.kind == "repeat"]
    for difference in repeats or run.differences:
        lines += _difference_lines(difference, mode, run, whole)
    if run.screen and run.screen.data and {"build", "setup"} & set(run.reasons):
        is_short = run.screen.data.count(b"\n") < MAX_BUILD_LINES
        if not is_short:
            lines.append([("", f"  {visible(first_error(run.screen))}")])
        lines += [[("", "  it printed")], *tail_lines(run.screen, "", whole=is_short)]
    elif run.screen and run.screen.data and run.problems:
        lines += [[("", "  the screen ended with")], *tail_lines(run.screen, mode)]
    return lines + notes


def accepted_changes(case: CaseResult) -> list[Line]:
    """How the new goldens of an updated case differ from the unused ones that it may have had."""
    differences = dict.fromkeys(one for run in case.runs for one in run.differences if one.kind == "unused")
    return [line for one in differences for line in _difference_lines(one, case.mode, None)]


def agreement(case: CaseResult) -> str | None:
    """Who agrees with whom, where three or more implementations ran and they do not all agree."""
    groups: dict[int, list[str]] = {}
    for run in case.runs:
        if run.group is not None:
            name = f"{run.implementation} (as declared)" if run.differs else run.implementation
            groups.setdefault(run.group, []).append(visible(name))
    if len(groups) < 2 or sum(map(len, groups.values())) < 3:
        return None
    return f"{len(groups)} different outputs: " + " | ".join(map(", ".join, groups.values()))


def piped_input(case: CaseResult) -> str | None:
    """A pipe echoes nothing, so the transcript does not show it."""
    if not case.input:
        return None
    more = case.input_steps - MAX_INPUT_SHOWN
    shown = visible("input: " + ", ".join(case.input[:MAX_INPUT_SHOWN]))
    return f"{shown}, and {more:,} more" if more > 0 else shown


def details(case: CaseResult, whole: bool = False) -> list[Line]:
    """Implementations that failed alike are explained once. `whole` leaves out no change."""
    groups: list[tuple[list[RunResult], list[Line]]] = []
    brief = not whole and len({run.group for run in case.runs if run.contrast}) > MAX_DIFFS
    for run in case.explained:
        lines = _run_lines(run, case.mode, whole, brief)
        same = (runs for runs, theirs in groups if theirs == lines and (brief or runs[0].group == run.group))
        if alike := next(same, None):
            alike.append(run)
        else:
            groups.append(([run], lines))
    out: list[Line] = [[("", f"  {text}")] for text in filter(None, [agreement(case), piped_input(case)])]
    for runs, lines in groups:
        out += [[("bold", f"  under {_names(runs)}:")], *lines] if len(groups) > 1 else lines
    if brief:
        out.append([("dim", "  to see each diff, add --html FILE")])
    for conflict in () if brief else filter(None, (case.conflict, *case.more_conflicts)):
        out += _difference_lines(conflict, case.mode, None)
    if case.updated:
        out.append([("good", "  wrote "), ("", visible(case.written_goldens))])
    if case.locked and not case.refusal:
        out.append([("warn", f"  {LOCKED}")])
    if case.obstacle:
        out.append([("warn", f"  before an update: {visible(case.obstacle)}")])
    if case.refusal:
        out.append([("bad", "  not updated: "), ("", visible(case.refusal))])
    return out


def explain(case: CaseResult, same_as: str | None = None) -> list[Line]:
    """The whole account. `same_as` names an earlier case that showed the same change, which is then left out."""
    head: Line = [("bad", "FAIL "), ("bold", visible(case.id)), ("", f"  {headline(case)}")]
    if same_as is None:
        body = details(case)
    elif case.slides or any(run.failed_build for run in case.runs):
        return [[*head, ("", f", as in {visible(same_as)}")]]
    else:
        run = next(run for run in case.runs if run.differences)
        body = [[("", f"  the same change as in {visible(same_as)}; {location(run.differences[0], run)}")]]
    commands: list[Line] = [[("dim", f"  {label}: "), ("", text)] for label, text in next_commands(case).items()]
    return [head, *body, *commands]
