"""`harness seeds find`."""

import click

from harness.cli import options
from harness.load.values import regex_problem
from harness.model.case import relative_path
from harness.model.text import visible
from harness.report.text.console import Console
from harness.workers.pool import Pool
from harness.workflows.suite import seeds as seeding


@click.group()
def seeds() -> None:
    """Find seeds that bring out a given screen."""


@seeds.command()
@click.argument("target", type=click.Path(readable=False), metavar="ID")
@click.option("--match", "pattern", required=True, metavar="REGEX", help="What the screen must hold.")
@click.option(
    "--limit", type=click.IntRange(0), default=10_000, metavar="N", help="The last seed to try; 10000 by default."
)
@click.option("--save", metavar="NAME", help="Add the seed to seeds/ under this name.")
@click.option("--force", is_flag=True, help="Replace a seed of that name.")
@options.jobs
def find(target: str, pattern: str, limit: int, save: str | None, force: bool, jobs: int | None) -> int:
    """Print the lowest seed, from 0, for which a case's screen matches.

    The status is 1 if there is none.
    """
    if problem := regex_problem(pattern):
        raise click.BadParameter(problem, param_hint="--match")
    case = seeding.one_case(target)
    file = None if save is None else seeding.SeedFile(case, save, force)
    aside = Console(errors=True)
    with Pool(jobs, tick=aside.advance) as pool, aside.progress("searching", limit + 1):
        seed = seeding.find(case, pattern, limit, pool, lambda: aside.advance(1))
    if seed is None:
        aside.say(f"no seed from 0 to {limit} gives a screen that matches; raise --limit, or check the regex")
        return 1
    Console().say(str(seed))
    if file:
        file.save(seed, case, pattern)
        aside.say(visible(f"saved as {save} in {relative_path(file.path)}"))
    return 0
