"""`harness show`."""

import contextlib
import os
import shutil
import sys
import termios
import time
import tty
from collections.abc import Iterator, Sequence

import click

from harness.cli import options
from harness.model.case import Case
from harness.model.errors import HarnessError
from harness.model.escapes import undoing
from harness.model.text import visible
from harness.report.text.console import Console
from harness.report.text.failure import explain
from harness.report.text.lines import as_argument
from harness.workflows.reporting import destinations
from harness.workflows.reporting import show as workflow
from harness.workflows.running.select import Selection, narrowed, select

LAST_LOOK = 1.5
"""Seconds for which a full screen stays, before the user's own comes back."""


@click.command()
@click.argument("target", metavar="ID", type=click.Path(readable=False))
@click.option("--cast", type=click.Path(dir_okay=False), metavar="FILE", help="Write an asciicast v2 file instead.")
@click.option("--implementation", metavar="NAME", help="Show this implementation, and not the first.")
@options.color
def show(target: str, cast: str | None, implementation: str | None, color: str) -> int:
    """Play one case on this terminal, at a pace that can be followed.

    If the run fails, its report follows, and the status is 1.
    """
    names = [implementation] if implementation else []
    (case, *others), _ = select(Selection([target], implementations=names))
    if others:
        example = visible(as_argument(case.id))
        raise HarnessError(f"{visible(target)} has {len(others) + 1} cases; name one, such as {example}")
    if cast:
        destinations.require_free("cast", cast, "--cast")
        destinations.require_unused({"--cast": cast}, [case], case.sources[:1])
    console = Console(color, errors=True)
    result, events = workflow.showing(narrowed(case, names))
    if events is not None and cast:
        destinations.write(cast, workflow.as_cast(case, events))
        console.write([[("good", "wrote "), ("", visible(cast))]])
    elif events is not None:
        _play(case, events)
        (columns, rows), own = case.size, shutil.get_terminal_size()
        if case.mode == "screen" and sys.stdout.isatty() and (own.columns < columns or own.lines < rows):
            console.say(f"this terminal is smaller than the case's {columns}x{rows}, so it may have looked wrong")
    if result.status == "failed":
        console.write(explain(result))
        return 1
    return 0


@contextlib.contextmanager
def _ignoring_keys() -> Iterator[None]:
    """What is typed or clicked meanwhile neither shows nor reaches the shell. Ctrl-C still stops it."""
    display = sys.stdout.fileno()
    saved, quiet = termios.tcgetattr(display), termios.tcgetattr(display)
    quiet[tty.OFLAG] &= ~termios.OPOST
    quiet[tty.LFLAG] &= ~termios.ECHO
    termios.tcsetattr(display, termios.TCSADRAIN, quiet)
    try:
        yield
    finally:
        termios.tcsetattr(display, termios.TCSAFLUSH, saved)


def _play(case: Case, events: Sequence[workflow.Event]) -> None:
    """Into a pipe or a file, it all goes at once."""
    out, pieces = Console(), [event for event in events if event.kind == "o"]
    if not os.isatty(1):
        out.raw("".join(piece.text for piece in pieces))
        return
    shown = ["\x1b[H\x1b[2J"] if case.mode == "screen" else []
    with _ignoring_keys():
        try:
            out.raw("".join(shown))
            started = time.monotonic()
            for piece in pieces:
                time.sleep(max(0.0, started + piece.seconds - time.monotonic()))
                shown.append(piece.text)
                out.raw(piece.text)
            if case.mode == "screen":
                time.sleep(LAST_LOOK)
        finally:
            whole = "".join(shown)
            out.raw(undoing(whole.encode()).decode())
            if whole and not whole.endswith("\n"):
                out.raw("\r\n")
