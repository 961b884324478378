"""`harness review`."""

import sys
from collections.abc import Sequence

import click

from harness.cli import options
from harness.model.grouping import same_changes
from harness.model.results import CaseResult
from harness.model.text import counted, visible
from harness.report.text.console import Console
from harness.report.text.failure import details, explain, headline, next_commands
from harness.report.text.variants import variants
from harness.workers.pool import Pool
from harness.workflows.running.review import Review

MAX_NAMED = 10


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
    if lines := variants(cases):
        console.say("  there it is also in these lines:")
        console.write([[("", f"    {line}")] for line in lines])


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
