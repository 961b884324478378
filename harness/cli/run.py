"""`harness run` and `harness list`."""

from collections.abc import Sequence
from typing import Any, Literal

import click

from harness.cli import options
from harness.cli.report import flags as report_flags
from harness.model.case import Case
from harness.model.errors import HarnessError
from harness.model.results import Shard
from harness.model.text import visible
from harness.report.overview import NOTHING_TESTED, Overview
from harness.report.text.console import Console
from harness.report.text.lines import as_argument
from harness.workers.pool import Pool
from harness.workflows.coverage import require
from harness.workflows.reporting import report as reporting
from harness.workflows.reporting import results as stored
from harness.workflows.reporting.outcome import RunOutcome


@click.command(context_settings={"ignore_unknown_options": True}, add_help_option=False)
@options.targets
@options.reports
@report_flags
def _destinations(**_: object) -> None:
    """The flags of `run` that say where it writes. They can be read from a call that is otherwise wrong."""


class _RunCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A call that cannot be parsed is a refused run too, so the last run's reports must not stand for it."""
        try:
            return super().parse_args(ctx, list(args))
        except click.UsageError as error:
            if not set(args).isdisjoint(ctx.help_option_names):
                raise
            given = _destinations.make_context("run", args, resilient_parsing=True).params
            files = {name: given[name] for name in ("html", "junit", "markdown", "tap")}
            outcome = RunOutcome(files, given["reports"] or stored.FOLDER, given["targets"] or ())
            outcome.refuse(HarnessError(error.format_message()))
            raise


@click.command(cls=_RunCommand)
@options.selection
@options.jobs
@click.option("-x", "--exitfirst", is_flag=True, help="Stop at the first failure.")
@click.option("--last-failed", is_flag=True, help="Only the cases that failed in the last run.")
@click.option("--repeat", type=click.IntRange(1), default=1, metavar="N", help="Run each case N times; all must agree.")
@options.timeout
@options.sync
@click.option("--update", is_flag=True, help="Write the goldens of sound, stable runs.")
@click.option("--from", "reference", metavar="NAME", help="With --update, take the goldens from this implementation.")
@click.option("--coverage", is_flag=True, help="Show the lines of Python and EML that no case reaches.")
@click.option("--watch", is_flag=True, help="Go on, and rerun the cases that each change touches.")
@click.option("-q", "--quiet", is_flag=True, help="Show only failures and the summary.")
@click.option("-v", "--verbose", is_flag=True, help="Also show times and the slowest cases.")
@options.color
@options.reports
@report_flags
def run(
    jobs: int | None,
    exitfirst: bool,
    last_failed: bool,
    repeat: int,
    timeout: float | None,
    sync: Literal["auto", "quiet"],
    update: bool,
    reference: str | None,
    coverage: bool,
    watch: bool,
    quiet: bool,
    verbose: bool,
    color: str,
    reports: str,
    html: str | None,
    junit: str | None,
    markdown: str | None,
    tap: str | None,
    against: tuple[str, ...],
    **chosen: Any,
) -> int:
    """Run cases and compare their screens with the goldens.

    With no path, it runs cases/. The status is 0 if all passed or were updated, 1 if a case failed, 2 for a wrong
    call, an invalid file or a run that skipped every case, and 130 if interrupted.
    """
    files = {"html": html, "junit": junit, "markdown": markdown, "tap": tap}
    with RunOutcome(files, reports, chosen["targets"]) as outcome:
        if watch and update:
            raise click.UsageError("--watch with --update would accept every change unseen; use `harness review`")
        if reference is not None and not update:
            raise click.UsageError("--from says where --update takes its goldens from; add --update")
        if coverage:
            require()
        plan = reporting.plan(files, against, [reports])
    console = Console(color, errors=plan.takes_stdout)
    # The watcher has a thread, so its workers cannot be forks.
    with outcome, Pool(jobs, fork=not watch, tick=console.advance) as pool:
        pool.prepare()
        # Late: PyYAML is slow to import, and the worker loads pexpect meanwhile.
        from harness.workflows.running import reported, runner
        from harness.workflows.running.select import Selection, select
        from harness.workflows.suite import drafts

        selection = Selection(**chosen)
        for note in drafts.notes(selection.targets):
            console.say(note, "warn")
        choice = reported.HowChosen(selection, last_failed, watch)
        if last_failed:
            if not (failed := _last_failures(reports)):
                console.say("no case failed in the last run, so there is nothing to run")
                return 0
            selection = selection.only(failed)
        settings = runner.Options(
            update, repeat, exitfirst, timeout, sync, selection.implementations, reference, coverage
        )
        destinations = reported.Destinations(console, verbose - quiet, reports, plan, outcome)

        def once(cases: Sequence[Case], shard: Shard | None) -> int:
            overview = reported.run(cases, shard, choice, settings, pool, destinations)
            return _status(overview, may_test_nothing=shard is not None or last_failed, color=color)

        if not watch:
            return once(*select(selection))
        # Late: watchfiles is slow to import.
        from harness.workflows.running.watch import watch as watch_cases

        written = [path for path in (reports, html, junit, markdown, tap) if path]
        watch_cases(selection, written, lambda cases: once(cases, None) != 130, outcome.refuse, console)
        return 130


def _last_failures(reports: str) -> Sequence[str]:
    failed = stored.read(reports).failing
    if not failed and stored.read_latest(reports).refusal:
        raise HarnessError("the last run stopped with no results; run again without --last-failed")
    return failed


def _status(overview: Overview, may_test_nothing: bool, color: str) -> int:
    if overview.results.interrupted:
        return 130
    if overview.verdict == "skipped" and not may_test_nothing:
        Console(color, errors=True).say(f"harness: {NOTHING_TESTED}", "bad")
        return 2
    return 1 if overview.results.failed else 0


@click.command("list")
@options.selection
def list_(**chosen: Any) -> None:
    """Print the id of each case, one to a line."""
    # Late: PyYAML is slow to import, and `run` starts its worker first.
    from harness.workflows.running.select import Selection, select

    cases, _ = select(Selection(**chosen))
    Console().raw("".join(f"{visible(as_argument(case.id))}\n" for case in cases))
