"""The outputs of a failed run as data for the page. Places in a line count characters, not bytes."""

import bisect
import itertools
from collections.abc import Sequence
from typing import Any

from harness.model.results import Difference, Excerpt, RunResult, Sent
from harness.model.text import decode, split_lines, visible
from harness.report.formats.html.marks import differing, paired
from harness.report.text.diff import lines_of
from harness.report.text.failure import location

Data = dict[str, Any]

MAX_MARKED = 200
"""How many pairs of lines in one difference have their characters compared."""


class Panels:
    """Numbers each distinct line, since goldens and failures repeat most of theirs."""

    def __init__(self) -> None:
        self.lines: dict[str, int] = {}

    def of_run(self, run: RunResult, mode: str) -> list[Data]:
        repeats = [difference for difference in run.differences if difference.kind == "repeat"]
        panels = [self.of_difference(difference, mode, run) for difference in repeats or run.differences]
        if run.screen and run.screen.data:
            panels.append(self._output("the screen ended with", run.screen, mode == "screen", run.sent))
        return panels

    def of_difference(self, difference: Difference, mode: str, run: RunResult | None = None) -> Data:
        frames = mode == "screen" and difference.output is None
        sent = run.sent if run and difference.output is None else ()
        if difference.kind == "missing":
            what = f"{difference.output} holds" if difference.output else "the screen was"
            title = f"there is no golden at {difference.expected_name}; {what}{' empty' * (not difference.actual.size)}"
            return self._output(visible(title), difference.actual, frames, sent)
        panel: Data = {"title": location(difference, run), "hint": visible(difference.hint or "")}
        if difference.paths:
            return panel | {"kind": "paths", "paths": list(map(visible, difference.paths))}
        return panel | {
            "kind": "diff",
            "golden": difference.kind == "golden",
            "names": [visible(difference.expected_name), visible(difference.actual_name)],
            "expected": self._pane(difference.expected),
            "actual": self._pane(difference.actual),
            "edits": _edits(difference),
            "partial": difference.partial,
            "first": difference.line - difference.actual.line,
            "step": difference.step,
            "steps": _steps(difference.actual, sent),
            "frames": frames,
        }

    def _output(self, title: str, excerpt: Excerpt, frames: bool, sent: Sequence[Sent]) -> Data:
        steps = _steps(excerpt, sent)
        return {"kind": "output", "title": title, "actual": self._pane(excerpt), "steps": steps, "frames": frames}

    def _pane(self, excerpt: Excerpt) -> Data:
        return {
            "lines": [self.lines.setdefault(line, len(self.lines)) for line in lines_of(excerpt)],
            "number": excerpt.line,
            "starts": excerpt.offset == 0,
            "ends": excerpt.reaches_end,
        }


def _edits(difference: Difference) -> list[Data]:
    """Each row holds the index of an expected line and of an actual one, and then the marks in each."""
    old, new = lines_of(difference.expected), lines_of(difference.actual)
    edits, marked = [], 0
    for edit in difference.edits:
        rows = []
        removed, added = old[edit.expected_start : edit.expected_end], new[edit.actual_start : edit.actual_end]
        for a, b in paired(removed, added):
            row: list[Any] = [None if a is None else edit.expected_start + a]
            row.append(None if b is None else edit.actual_start + b)
            if a is not None and b is not None and marked < MAX_MARKED:
                marked += 1
                row += differing(removed[a], added[b])
            rows.append(row)
        edits.append({"bounds": edit, "rows": rows})
    return edits


def _steps(excerpt: Excerpt, sent: Sequence[Sent]) -> list[Data]:
    """The steps that were sent within an excerpt, each at its line and column."""
    data, steps = excerpt.data, []
    starts = [0, *itertools.accumulate(len(line) for line in split_lines(data) if line.endswith(b"\n"))]
    for step in sent:
        offset = step.offset - excerpt.offset
        if 0 <= offset <= len(data):
            line = bisect.bisect_right(starts, offset) - 1
            column, echo = len(decode(data[starts[line] : offset])), len(decode(data[offset : offset + step.echo]))
            label = visible(step.label)
            steps.append({"number": step.number, "label": label, "line": line, "column": column, "echo": echo})
    return steps
