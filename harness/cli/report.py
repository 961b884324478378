"""`harness report`, and the report flags that it shares with `harness run`."""

import os

import click

from harness.cli import options
from harness.model.text import visible
from harness.report.overview import NOTHING_TESTED
from harness.report.text.console import Console
from harness.workflows.reporting import report as reporting
from harness.workflows.reporting import results as stored

_FILE = click.Path(readable=False, allow_dash=True)

flags = options.together(
    click.option("--html", type=_FILE, metavar="FILE", help="Write a page to open in a browser."),
    click.option("--junit", type=_FILE, metavar="FILE", help="Write JUnit XML."),
    click.option("--markdown", type=_FILE, metavar="FILE", help="Write Markdown for a pull request."),
    click.option("--tap", type=_FILE, metavar="FILE", help="Write TAP. Any FILE may be -, for standard output."),
    click.option(
        "--against", type=click.Path(), multiple=True, metavar="OLD", help="Say what changed since these results."
    ),
)


@click.command()
@click.argument("results", nargs=-1, type=click.Path(), metavar="[RESULTS]...")
@flags
@options.color
@options.reports
def report(results: tuple[str, ...], against: tuple[str, ...], color: str, reports: str, **files: str | None) -> int:
    """Merge results, and render them as HTML, JUnit, Markdown or TAP.

    It reads reports/results.json unless it is given other files, and writes reports/index.html unless it is given a
    format. The status is 0 if all cases passed, 1 if one failed, and 2 for a wrong call, incomplete results or a run
    that skipped every case.
    """
    overview = reporting.read(results or [os.path.join(reports, stored.NAME)])
    if all(path is None for path in files.values()):
        files["html"] = os.path.join(reports, reporting.PAGE)
    plan = reporting.plan(files, against, results or [reports])
    case_files = {case.file for case in overview.results.cases if case.file}
    reporting.prepare(plan, reports, [], filter(os.path.exists, {"cases", *case_files}))
    console = Console(color, errors=plan.takes_stdout)
    reporting.publish(plan, overview, console)
    for path in plan.files.values():
        if path != "-":
            console.say(f"wrote {visible(path)}", "dim")
    label = "incomplete: " if overview.gaps else ""
    console.say(label + overview.summary, "good" if overview.verdict == "passed" else "bad")
    for gap in overview.gaps:
        Console(color, errors=True).say(f"harness: {gap}", "bad")
    if overview.verdict == "skipped":
        Console(color, errors=True).say(f"harness: {NOTHING_TESTED}", "bad")
    if overview.faults or overview.verdict not in ("passed", "failed"):
        return 2
    return 1 if overview.verdict == "failed" else 0
