"""Arguments and flags that several commands share."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

import click

from harness.model.results import Shard

F = TypeVar("F", bound=Callable[..., Any])


def together(*decorators: Callable[[F], F]) -> Callable[[F], F]:
    def apply(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def _shard(context: click.Context, parameter: click.Parameter, value: str | None) -> Shard | None:
    if value is None:
        return None
    found = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", value)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise click.BadParameter("write it as I/N, with I from 1 to N, such as 2/4")
    return Shard(int(found[1]), int(found[2]))


def listed(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    """A flag may be repeated, or hold several values with commas between."""
    return tuple(dict.fromkeys(word.strip() for value in values for word in value.split(",")))


class Seconds(click.types.FloatParamType):
    name = "seconds"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        seconds = float(super().convert(value, param, ctx))
        if not 0 < seconds <= 86_400:
            self.fail("give a number of seconds, above 0 and at most 86,400", param, ctx)
        return seconds


targets = click.argument("targets", nargs=-1, type=click.Path(readable=False), metavar="[PATH or ID]...")
selection = together(
    targets,
    click.option("-k", "keywords", multiple=True, metavar="TEXT", help="Only cases whose id holds this text."),
    click.option("--tag", "tags", multiple=True, metavar="TAG", help="Only cases with this tag."),
    click.option(
        "--implementation", "implementations", multiple=True, metavar="NAME", help="Only this implementation."
    ),
    click.option("--lang", "langs", multiple=True, callback=listed, metavar="LANG", help="Only this language."),
    click.option("--seed", "seeds", multiple=True, callback=listed, metavar="SEED", help="Only this seed."),
    click.option("--shard", callback=_shard, metavar="I/N", help="Only part I of N."),
)
jobs = click.option("-j", "--jobs", type=click.IntRange(1, 1024), metavar="N", help="Workers; by default, one a core.")
color = click.option(
    "--color",
    type=click.Choice(["auto", "always", "never"]),
    default="auto",
    is_flag=False,
    flag_value="always",
    help="By default, on a terminal unless NO_COLOR is set.",
)
reports = click.option(
    "--reports", type=click.Path(), default="reports", metavar="DIR", help="The folder of results.json."
)
timeout = click.option("--timeout", type=Seconds(), help="Seconds for one run, in place of each case's own.")
sync = click.option(
    "--sync",
    type=click.Choice(["auto", "quiet"]),
    default="auto",
    help="quiet: type at the prompt or after silence, without asking the kernel.",
)
