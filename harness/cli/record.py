"""`harness record` and `harness review`: the two ways in which a person approves a golden."""

import sys
from collections.abc import Sequence

import click

from harness.cli import options
from harness.load.values import integer
from harness.load.writing import Value
from harness.model.case import relative_path
from harness.model.grouping import same_changes
from harness.model.results import CaseResult
from harness.model.text import counted, visible
from harness.report.text.console import Console
from harness.report.text.failure import details, explain, headline, next_commands
from harness.report.text.lines import command as command_line
from harness.workers.pool import Pool
from harness.workflows.recording import record as workflow
from harness.workflows.running.review import Review

MAX_NAMED = 10


def _setting(key: str, given: str | tuple[str, ...]) -> Value:
    if isinstance(given, tuple):
        return _setting(key, given[0]) if len(given) == 1 else [_setting(key, one) for one in given]
    return number if key in ("seed", "exit") and (number := integer(given)) is not None else given


@click.command()
@click.argument("file", type=click.Path(dir_okay=False))
@click.argument("command", nargs=-1, type=click.Path(readable=False), metavar="[-- COMMAND...]")
@click.option("--name", help="Add a case of this name to FILE, with FILE's program.")
@click.option("--seed", multiple=True, callback=options.listed, help="An integer, or a named seed. Repeatable.")
@click.option("--lang", multiple=True, callback=options.listed, help="A language code. Repeatable.")
@click.option("--program", help="A folder in programs/, in place of a command.")
@click.option("--mode", type=click.Choice(["pty", "pipe", "screen"]), help="Use this mode, and do not choose one.")
@click.option("--exit", metavar="STATUS", help="The status, or the signal, with which the program rightly ends.")
@click.option("--pin", multiple=True, callback=options.listed, help="Use this pin, and do not choose one. Repeatable.")
@click.option("--timing", is_flag=True, help="Keep your pauses as steps, even if nothing depends on them.")
@click.option("--unconfined", is_flag=True, help="Let the program write anywhere, now and in the saved case.")
@click.option("--force", is_flag=True, help="Replace the case if it exists.")
@options.color
def record(
    file: str,
    command: tuple[str, ...],
    name: str | None,
    timing: bool,
    unconfined: bool,
    force: bool,
    color: str,
    **flags: str | tuple[str, ...] | None,
) -> int:
    """Play a program by hand, and save the case and its golden.

    When stdin is not a terminal, the lines come from it. The case is the simplest one whose replay shows what you
    saw: its mode, its pins and its pauses are chosen for you.
    """
    console = Console(color)
    settings = {key: _setting(key, given) for key, given in flags.items() if given is not None and given != ()}
    request = workflow.Request(file, name, command, settings, force, timing, confined=not unconfined)
    results, written, warnings, variables, program_wrote, chosen, refusal = workflow.record(request, console)
    if refusal:
        console.write([[("bad", "not saved "), ("bold", visible(relative_path(file))), ("", f"  {refusal}")]])
    if chosen:
        console.say(chosen)
    for case in results:
        if case.status == "failed":
            console.write([[("bad", "not saved "), ("bold", visible(case.id)), ("", f"  {headline(case)}")]])
            console.write(details(case))
            if "exit" in case.reasons:
                console.say("  if that ending is right, record again with --exit")
    for path in written:
        console.write([[("good", "wrote "), ("", visible(relative_path(path)))]])
    for warning in warnings:
        console.say(f"warning: {visible(warning)}", "warn")
    if program_wrote:
        named = ", ".join(map(visible, program_wrote[:MAX_NAMED]))
        if len(program_wrote) > MAX_NAMED:
            named += f" and {len(program_wrote) - MAX_NAMED:,} more"
        console.say(f"the program wrote {named}, in its own copy of the project; to check a file, list it in outputs")
    if variables:
        console.say("the secrets that you typed are not saved; before a run, set each of these to its text:")
        for variable in variables:
            console.say(f"  export {variable}=...")
    if written:
        console.say(f"next: {command_line('run', relative_path(file) + ('' if name is None else f'::{name}'))}")
    return 0 if written else 1


@click.command()
@options.jobs
@options.color
@options.reports
def review(jobs: int | None, color: str, reports: str) -> int:
    """Accept or reject the differences of the last run.

    A change that many cases share is shown once. The status is 0 if no failure is left.
    """
    with Pool(jobs) as pool, Review(reports, pool) as session:
        return _review(session, Console(color))


def _review(session: Review, console: Console) -> int:
    pending = session.pending()
    for cases in same_changes([case for case in session.results.failed if case.slides]):
        _show_slide(console, cases)
    for case in session.results.failed:
        if not (case.slides or (case.acceptable and case.signature)):
            console.write([[("bad", "cannot be accepted "), ("", f"{visible(case.id)}  {headline(case)}")]])
    for number, cases in enumerate(pending, 1):
        _show(console, cases, f"change {number} of {len(pending)}")
        answer = _ask(console)
        if answer == "quit":
            break
        if answer == "reject":
            session.reject(cases)
            console.say(f"rejected; {counted(len(cases), 'case')} will fail until the program is mended")
        elif answer == "accept":
            for case in session.accept(cases):
                _say_outcome(console, case)
    left = len(session.results.failed)
    if not pending:
        console.say("review goes by the last run; if you have changed anything since, `harness run` comes first", "dim")
    console.say(f"{'' if pending else 'nothing to review; '}{counted(left, 'failed case')} left")
    return 1 if left else 0


def _show_slide(console: Console, cases: Sequence[CaseResult]) -> None:
    first, *others = cases
    names = visible(first.id) + (f" and {counted(len(others), 'more case')}" if others else "")
    console.write([[("bad", "cannot be accepted "), ("", f"{names}  {headline(first)}")]])
    console.say(f"  wrong-prompt: {visible(first.slides[0])}")
    if mend := next_commands(*cases).get("mend"):
        console.write([[("dim", "  mend: "), ("", mend)]])


def _show(console: Console, cases: Sequence[CaseResult], title: str) -> None:
    console.write([[], [("bold", f"{title}: {visible(cases[0].id)}")], *details(cases[0], whole=True)])
    if any(difference.partial for run in cases[0].runs for difference in run.differences):
        console.say("  warning: there are more changes than can be shown, and accepting takes them all", "warn")
        console.say("  to see the rest, accept, and read `git diff` before you commit", "warn")
    if others := cases[1:]:
        console.say(f"  the same change is in {counted(len(others), 'more case')}:")
        console.write([[("", f"    {visible(case.id)}")] for case in others[:MAX_NAMED]])
        if len(others) > MAX_NAMED:
            console.say("    ...", "dim")


def _ask(console: Console) -> str:
    while True:
        console.raw("[a]ccept, [r]eject, [s]kip or [q]uit? ")
        line = sys.stdin.buffer.readline() if sys.stdin else b""
        if not line or not sys.stdin.isatty():
            console.raw("\n")
        word = line.decode("utf-8-sig", "replace").strip().lower() if line else "quit"
        for answer in ("accept", "reject", "skip", "quit"):
            if word in (answer, answer[0]):
                return answer


def _say_outcome(console: Console, case: CaseResult) -> None:
    if case.status != "failed":
        console.write([[("good", "accepted " if case.updated else "nothing to write for "), ("", visible(case.id))]])
    elif case.refusal and all(run.acceptable for run in case.runs) and not case.conflict:
        console.write([[("bad", "refused "), ("", visible(f"{case.id}: {case.refusal}"))]])
    else:
        console.write(explain(case))
