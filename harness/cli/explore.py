"""`harness explore`."""

import math

import click

from harness.cli import options
from harness.load import writing
from harness.model.case import Case, relative_path
from harness.model.policy import Policy
from harness.model.steps import Secret
from harness.model.text import counted, visible
from harness.report.text.console import Console
from harness.report.text.failure import details, headline
from harness.report.text.lines import command
from harness.workers.pool import Pool
from harness.workflows.explore import repeatability, saving
from harness.workflows.explore.keeping import Keeper, Kept, with_explored
from harness.workflows.explore.schedule import Schedule, Stage
from harness.workflows.explore.search import Search, require_confinement
from harness.workflows.explore.trial import Trial
from harness.workflows.running.select import Selection, select

DEFAULT_RUNS = 200


@click.command()
@options.targets
@click.option("--runs", type=click.IntRange(1), metavar="N", help=f"Sessions to play; {DEFAULT_RUNS} without --time.")
@click.option("--time", "seconds", type=options.Seconds(), help="End the whole command within this many seconds.")
@click.option("--seed", type=int, default=0, metavar="S", help="The same seed gives the same sessions.")
@click.option("--save", is_flag=True, help="Write each finding as a new case file.")
@click.option("--keep", is_flag=True, help="Save sessions that show what the cases do not, with their goldens.")
@click.option("--coverage", is_flag=True, help="With --keep, also keep a session for a new line of Python or EML.")
@click.option("--unconfined", is_flag=True, help="Let the program write to any file, and signal any process.")
@options.jobs
@options.timeout
@options.color
def explore(
    targets: tuple[str, ...],
    runs: int | None,
    seconds: float | None,
    seed: int,
    save: bool,
    keep: bool,
    coverage: bool,
    unconfined: bool,
    jobs: int | None,
    timeout: float | None,
    color: str,
) -> int:
    """Play generated sessions, to find crashes, hangs and disagreements.

    It starts from the given cases, and needs no golden. The status is 1 if it finds a fault, or a case
    cannot repeat.
    """
    if coverage and not keep:
        raise click.UsageError("--coverage says which sessions --keep saves; add --keep")
    console, schedule = Console(color), Schedule(seconds, keep)
    cases = select(Selection(targets))[0]
    if not unconfined and (shortfall := require_confinement()):
        console.say(f"note: {shortfall}", "warn")
    cases = with_explored(cases) if keep else cases
    cases = [case._replace(timeout=timeout or case.timeout, confined=not unconfined) for case in cases]
    runs = runs or (None if seconds else DEFAULT_RUNS)
    interrupted = is_unsteady = False

    def show_progress() -> None:
        console.show_activity(
            schedule.stage.label, f"{counted(search.sessions, 'session')} in {schedule.elapsed:.0f} s"
        )

    with Pool(jobs, tick=show_progress) as pool, console.progress("exploring", runs):
        search = Search(cases, seed, pool, Policy(coverage=coverage), schedule)
        keeper = Keeper(search)

        def played(trial: Trial, written: bool) -> None:
            console.advance(1)
            if keep:
                keeper.note(trial, written)

        try:
            faults = list(repeatability.faults(search, for_goldens=keep))
            for case, fault in faults:
                if fault:
                    is_unsteady = True
                    console.say(visible(f"{case.id} cannot repeat: {fault}"), "bad")
            if keep and all(fault for _, fault in faults):
                console.say("nothing was explored, since no session could be kept", "bad")
                return 1
            for finding in search.run(runs or math.inf, played):
                case = finding.case
                size = f"{counted(len(case.steps), 'step')}, shrunk from {finding.found_with}"
                title = f"{finding.kind} from {visible(case.id)}"
                console.write([[("bad", "FOUND "), ("bold", title), ("", f"  {size}; seed {case.seed}")]])
                _say_input(console, case)
                if len(finding.result.runs) > 1 and finding.kind != "disagreement":
                    console.say(f"  {headline(finding.result)}")
                console.write(details(finding.result))
                if save:
                    console.say(f"  saved; again: {command('run', relative_path(saving.save(finding)))}")
            if keep:
                with search.during(Stage.KEEPING):
                    kept = keeper.keep()
                is_unsteady |= not kept.written and any("unstable" in case.reasons for case in kept.refused)
                _say_kept(console, kept)
        except KeyboardInterrupt:
            interrupted = True
    for why in search.unmeasured:
        console.say(visible(f"not measured: {why}"), "warn")
    for case in search.unchecked:
        console.say(visible(f"there was no time to check that {case.id} repeats; raise --time"), "warn")
    if search.unplayed:
        console.say(f"there was no time to play {search.unplayed} of the given cases; raise --time", "warn")
    elif seconds and not interrupted and search.sessions == len(search.written) != runs:
        console.say("there was no time for any session beyond the given cases; raise --time", "warn")
    for kind, case in search.suspects:
        console.say(visible(f"no time to confirm a {kind} from {case.id}, seed {case.seed}; raise --time"), "warn")
        _say_input(console, case)
    # What seems to hang may only be slow, but a crash or a disagreement was seen.
    has_failed = bool(search.findings) or is_unsteady or any(kind != "hang" for kind, _ in search.suspects)
    if search.unconfirmed:
        suspects = counted(search.unconfirmed, "suspected fault")
        console.say(f"{suspects} did not repeat; `harness run --repeat 10` shows whether the program is steady", "warn")
    counts = zip(
        (search.sessions, search.screens, len(search.findings)), ("session", "distinct screen", "finding"), strict=True
    )
    if search.findings and not save:
        console.say("add --save to keep each finding as a case")
    summary = ", ".join(counted(*count) for count in counts)
    if interrupted:
        summary = f"interrupted: {summary}"
    console.say(summary, "bad" if has_failed else "good")
    if interrupted:
        return 130
    return 1 if has_failed else 0


def _say_input(console: Console, case: Case) -> None:
    steps = [step.with_value("...") if isinstance(step, Secret) else step for step in case.steps]
    console.say(f"  input: {visible(writing.flow(writing.steps(steps)))}")


def _say_kept(console: Console, kept: Kept) -> None:
    said: set[str] = set()
    for case in kept.written:
        console.write([[("good", "kept "), ("", visible(case.id))]])
        for note in dict.fromkeys(note for run in case.runs for note in run.notes):
            if note not in said:
                said.add(note)
                console.say(f"  note: {visible(note)}", "warn")
    for case in kept.refused:
        console.write([[("warn", "left out "), ("", visible(f"{case.id}: {case.refusal or headline(case)}"))]])
    if kept.refused:
        console.write(details(kept.refused[0]))
    if kept.late:
        console.say(f"there was no time to write the goldens of {counted(kept.late, 'session')}; raise --time", "warn")
    if kept.left_unshown:
        console.say("there was more than the kept cases show; run it again to add to them", "warn")
    console.say(
        f"kept {counted(len(kept.written), 'case')}"
        + ("; read what was kept before you commit it" if kept.written else "")
    )
