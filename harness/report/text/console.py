"""Writes to the user's terminal or a CI log: colour where it is wanted, and a progress bar where it can move."""

import contextlib
import os
import sys
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from harness.report.text.lines import Line, Style

if TYPE_CHECKING:
    from rich.progress import Progress

_CODES: dict[Style, str] = {
    "dim": "2",
    "bold": "1",
    "good": "32",
    "bad": "1;31",
    "warn": "33",
    "removed": "31",
    "added": "32",
    "removed-part": "7;31",
    "added-part": "7;32",
}
REFRESH = 0.1
LOG_INTERVAL = 10.0


class Console:
    def __init__(self, color: str = "auto", *, errors: bool = False) -> None:
        self._stream = sys.stderr if errors else sys.stdout
        self._terminal = bool(self._stream) and self._stream.isatty() and os.environ.get("TERM") != "dumb"
        wanted = not os.environ.get("NO_COLOR") and (self._terminal or bool(os.environ.get("FORCE_COLOR")))
        self._color = color == "always" or (color == "auto" and wanted)
        self._bar: Progress | None = None
        self._refreshed = 0.0
        self._logged = time.monotonic()

    def say(self, text: str, style: Style = "") -> None:
        self.write([[(style, text)]])

    def write(self, lines: list[Line]) -> None:
        text = "".join("".join(map(self._painted, line)) + "\n" for line in lines)
        if self._bar and text:
            from rich.text import Text

            self._bar.console.print(Text.from_ansi(text.removesuffix("\n")), soft_wrap=True)
        else:
            self.raw(text)

    def raw(self, text: str) -> None:
        if not self._stream:
            return
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError:
            # The reader has gone, as after `| head`. The run still has its results and its status to give.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())

    def _painted(self, part: tuple[Style, str]) -> str:
        style, text = part
        return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if self._color and style and text else text

    @contextlib.contextmanager
    def progress(self, label: str, total: int | None) -> Iterator[None]:
        if not self._terminal or os.environ.get("CI", "").lower() not in ("", "0", "false"):
            yield
            return
        from rich import console, progress

        self._bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            *([] if total is None else [progress.MofNCompleteColumn(), progress.TimeElapsedColumn()]),
            console=console.Console(file=self._stream, color_system="standard" if self._color else None),
            # A refresh thread would make it unsafe to fork workers.
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._bar.add_task(label, total=total)
        try:
            with self._bar:
                yield
        finally:
            self._bar = None

    def show_activity(self, label: str, detail: str) -> None:
        """Say what is under way: as the bar's label, or with no bar, now and then in a line on standard error."""
        if self._bar:
            has_counts = self._bar.tasks[0].total is not None
            self._bar.update(self._bar.task_ids[0], description=label if has_counts else f"{label}: {detail}")
            self.advance()
        elif (now := time.monotonic()) - self._logged >= LOG_INTERVAL:
            self._logged = now
            Console(errors=True).say(f"{label}: {detail}")

    def advance(self, count: int = 0) -> None:
        """Move the bar on. With no count, it only keeps its clock running."""
        if self._bar:
            self._bar.advance(self._bar.task_ids[0], count)
            if (now := time.monotonic()) - self._refreshed >= REFRESH:
                self._refreshed = now
                self._bar.refresh()
