"""Runs the chosen cases, and prints and saves what came of them. Under `--watch`, it does so for each change."""

from collections.abc import Sequence
from typing import NamedTuple

from harness.model.case import Case
from harness.model.results import Results, Shard
from harness.report.overview import Overview
from harness.report.text.console import Console
from harness.report.text.coverage import table
from harness.report.text.terminal import Reporter
from harness.workers import shared
from harness.workers.pool import Pool
from harness.workflows.reporting import report as reporting
from harness.workflows.reporting import results as stored
from harness.workflows.reporting.outcome import RunOutcome
from harness.workflows.running import runner
from harness.workflows.running.earlier import still_failing
from harness.workflows.running.select import Selection, require_reference


class Destinations(NamedTuple):
    """Where a run's results go."""

    console: Console
    verbosity: int
    folder: str
    plan: reporting.ReportPlan
    outcome: RunOutcome


class HowChosen(NamedTuple):
    """How the cases were chosen, which the results must say."""

    selection: Selection
    last_failed: bool
    watch: bool

    @property
    def takes_every_failure(self) -> bool:
        selection = self.selection
        return self.last_failed and not (selection.targets or selection.flags or selection.shard or self.watch)


def run(
    cases: Sequence[Case], shard: Shard | None, choice: HowChosen, options: runner.Options, pool: Pool, to: Destinations
) -> Overview:
    to.outcome.cases = cases
    if options.reference is not None:
        require_reference(options.reference, cases)
    shared.clear()
    reporting.prepare(to.plan, to.folder, cases, {case.sources[0] for case in cases})
    stored.prepare(to.folder, options.coverage)
    reporter = Reporter(to.console, to.verbosity)
    with to.console.progress("running", len(cases)):
        results = runner.run(cases, options, pool, reporter.case)
    if options.coverage:
        results = _with_coverage(results, cases, to)
    # The workers clear up while the results are saved. Under --watch, their warm interpreters would miss edits.
    pool.dismiss()
    earlier = stored.last_run(to.folder) if choice.last_failed or results.not_run else Results()
    results = results._replace(
        shard=shard,
        still_failing=still_failing(earlier, results.cases, choice.takes_every_failure and not results.not_run),
        targets=tuple(case.id for case in cases) if choice.last_failed or choice.watch else choice.selection.places,
        narrowed_by=choice.selection.flags,
    )
    try:
        to.outcome.save(results)
    finally:
        reporter.finish(results)
    overview = Overview(results)
    reporting.publish(to.plan, overview, to.console)
    return overview


def _with_coverage(results: Results, cases: Sequence[Case], to: Destinations) -> Results:
    """Also prints the table, and writes the LCOV file."""
    # Late: coverage.py is an extra.
    from harness.workflows.coverage.analysis import analyse

    played = {case.id for case in results.cases}
    found = analyse([case for case in cases if case.id in played])
    to.console.write(table(found.coverage, found.stretches))
    stored.save_lcov(found.lcov, to.folder)
    return results._replace(coverage=found.coverage)
