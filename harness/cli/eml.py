"""`harness eml`, as click lists and completes it. The toolchain parses its own arguments."""

import click

from harness.eml.cli import main


@click.command(add_help_option=False, context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.Path())
def eml(arguments: tuple[str, ...]) -> int:
    """Run, transpile or check an EML program."""
    return main(arguments, "harness eml")
