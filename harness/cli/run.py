"""`harness run` and `harness list`."""

from collections.abc import Sequence
from typing import Any, Literal

import click

from harness.cli import options
from harness.cli.report import flags as report_flags
from harness.model.case import Case
from harness.model.errors import HarnessError
from harness.model.results import Results, Shard
from harness.model.text import visible
from harness.report.overview import NOTHING_TESTED, Overview
from harness.report.text.console import Console
from harness.report.text.coverage import table
from harness.report.text.lines import as_argument
from harness.report.text.terminal import Reporter
from harness.workers import shared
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


class _Run(click.Command):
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


@click.command(cls=_Run)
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
        from harness.workflows.running import runner as running
        from harness.workflows.running.earlier import still_failing
        from harness.workflows.running.select import Selection, require_reference, select
        from harness.workflows.suite import drafts

        selection = Selection(**chosen)
        for note in drafts.notes(selection.targets):
            console.say(note, "warn")
        takes_every_failure = last_failed and not (selection.targets or selection.flags or selection.shard or watch)
        if last_failed:
            if not (failed := stored.read(reports).failing):
                if stored.read_latest(reports).refusal:
                    raise HarnessError("the last run stopped with no results; run again without --last-failed")
                console.say("no case failed in the last run, so there is nothing to run")
                return 0
            selection = selection.only(failed)
        settings = running.Options(
            update, repeat, exitfirst, timeout, sync, selection.implementations, reference, coverage
        )

        def once(cases: Sequence[Case], shard: Shard | None) -> int:
            outcome.cases = cases
            if reference is not None:
                require_reference(reference, cases)
            shared.clear()
            reporting.prepare(plan, reports, cases, {case.sources[0] for case in cases})
            stored.prepare(reports, coverage)
            reporter = Reporter(console, verbose - quiet)
            with console.progress("running", len(cases)):
                results = running.run(cases, settings, pool, reporter.case)
            results = _with_coverage(results, cases, reports, console) if coverage else results
            # The workers clear up while the results are saved. Under --watch, their warm interpreters would miss edits.
            pool.dismiss()
            earlier = stored.last_run(reports) if last_failed or results.not_run else Results()
            results = results._replace(
                shard=shard,
                still_failing=still_failing(earlier, results.cases, takes_every_failure and not results.not_run),
                targets=tuple(case.id for case in cases) if last_failed or watch else selection.places,
                narrowed_by=selection.flags,
            )
            try:
                outcome.save(results)
            finally:
                reporter.finish(results)
            overview = Overview(results)
            reporting.publish(plan, overview, console)
            if results.interrupted:
                return 130
            if overview.verdict == "skipped" and shard is None and not last_failed:
                Console(color, errors=True).say(f"harness: {NOTHING_TESTED}", "bad")
                return 2
            return 1 if results.failed else 0

        if not watch:
            return once(*select(selection))
        # Late: watchfiles is slow to import.
        from harness.workflows.running.watch import watch as watch_cases

        written = [path for path in (reports, html, junit, markdown, tap) if path]
        watch_cases(selection, written, lambda cases: once(cases, None) != 130, outcome.refuse, console)
        return 130


def _with_coverage(results: Results, cases: Sequence[Case], reports: str, console: Console) -> Results:
    """Also prints the table, and writes the LCOV file."""
    # Late: coverage.py is an extra.
    from harness.workflows.coverage.analysis import analyse

    played = {case.id for case in results.cases}
    found = analyse([case for case in cases if case.id in played])
    console.write(table(found.coverage, found.stretches))
    stored.save_lcov(found.lcov, reports)
    return results._replace(coverage=found.coverage)


@click.command("list")
@options.selection
def list_(**chosen: Any) -> None:
    """Print the id of each case, one to a line."""
    # Late: PyYAML is slow to import, and `run` starts its worker first.
    from harness.workflows.running.select import Selection, select

    cases, _ = select(Selection(**chosen))
    Console().raw("".join(f"{visible(as_argument(case.id))}\n" for case in cases))
