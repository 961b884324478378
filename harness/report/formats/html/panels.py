"""The outputs of a failed run as data for the page. Places in a line count characters, not bytes."""

import bisect
import itertools
from collections.abc import Sequence
from typing import Any

from harness.model.case import output_title
from harness.model.results import Difference, Excerpt, FileCoverage, RunResult, SentStep, ValueChange
from harness.model.screens import MAX_SIDE, Pair, Picture, StoredFrame, pair_at, paired_frames, read_frames
from harness.model.text import decode, split_lines, visible
from harness.report.formats.html.marks import differing, paired
from harness.report.text import lookalikes
from harness.report.text.coverage import percent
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
            is_screen = {"build", "setup"}.isdisjoint(run.reasons)
            title = "the screen ended with" if is_screen else "it printed"
            panels.append(self._output(title, run.screen, is_screen and mode == "screen", run.sent))
        return panels

    def of_difference(self, difference: Difference, mode: str, run: RunResult | None = None) -> Data:
        frames = mode == "screen" and difference.output is None
        sent = run.sent if run and difference.output is None else ()
        if difference.kind == "missing":
            what = f"{output_title(difference.output)} holds" if difference.output else "the screen was"
            title = f"there is no golden at {difference.expected_name}; {what}"
            if not difference.actual.size:
                title += " empty"
            return self._output(visible(title), difference.actual, frames, sent)
        panel: Data = {"title": location(difference, run), "hint": visible(difference.hint or "")}
        if difference.paths:
            panel["paths"] = list(map(visible, difference.paths))
            panel["values"] = [self._value(change, difference.values) for change in difference.values]
            if not difference.edits:
                return panel | {"kind": "paths"}
        return panel | {
            "kind": "diff",
            "golden": difference.kind == "golden",
            "names": [visible(difference.expected_name), visible(difference.actual_name)],
            "expected": self._pane(difference.expected),
            "actual": self._pane(difference.actual),
            "edits": _edits(difference),
            "partial": difference.partial,
            "step": difference.step,
            "steps": _steps(difference.actual, sent),
            "frames": frames and self._compared_frames(difference),
        }

    def of_text(self, title: str, excerpt: Excerpt) -> Data:
        """The start of a text that is no session, such as a saved file."""
        return {"title": visible(title) + how_cut(excerpt), "actual": self._pane(excerpt)}

    def of_file(self, file: FileCoverage) -> Data:
        return {
            "path": visible(file.path),
            "total": file.lines,
            "reached": file.reached,
            "percent": percent(file.reached, max(1, file.lines)),
            "missed": file.missed,
            "numbers": [line.number for line in file.source],
            "lines": self._numbered([line.text.expandtabs(4) for line in file.source]),
        }

    def _value(self, change: ValueChange, changes: Sequence[ValueChange]) -> Data:
        """A side that lacks the value has no line."""
        old, new = change.expected, change.actual
        lines = [None if side is None else self._numbered([side])[0] for side in (old, new)]
        value: Data = {"path": visible(change.path), "lines": lines, "lookalikes": lookalikes.in_value(change, changes)}
        if old is None or new is None:
            return value
        return value | {"marks": differing(old, new)}

    def _output(self, title: str, excerpt: Excerpt, frames: bool, sent: Sequence[SentStep]) -> Data:
        steps = _steps(excerpt, sent)
        screens = frames and self._frames([(None, frame) for frame in read_frames(excerpt)])
        return {"kind": "output", "title": title, "actual": self._pane(excerpt), "steps": steps, "frames": screens}

    def _compared_frames(self, difference: Difference) -> Data:
        pairs, frame = paired_frames(difference.expected, difference.actual), difference.frame
        first = pair_at(pairs, frame.line if frame else difference.line)
        changes = [*map(visible, frame.changes), *lookalikes.in_frames(pairs[first])] if frame and pairs else []
        return self._frames(pairs) | {"first": first, "changes": changes}

    def _frames(self, pairs: Sequence[Pair]) -> Data:
        """Each distinct picture is numbered, since most frames repeat another's."""
        pictures: dict[Picture, int] = {}

        def of_frame(frame: StoredFrame) -> Data:
            return {
                "title": visible(frame.title),
                "line": frame.line,
                "picture": pictures.setdefault(frame.picture, len(pictures)),
                "scrolled": self._numbered(frame.scrolled),
                "bells": frame.bells,
                "remarks": frame.remarks,
                "stray": list(map(visible, frame.stray[:1])),
                "cut": frame.cut,
                "hasTop": frame.has_top_row,
                "hasEnd": not frame.lacks_end,
            }

        frames = [[frame and of_frame(frame) for frame in pair] for pair in pairs]
        return {"pairs": frames, "pictures": list(map(self._picture, pictures))}

    def _picture(self, picture: Picture) -> Data:
        return {
            "rows": self._numbered(picture.rows[:MAX_SIDE]),
            "styles": picture.styles,
            "size": picture.size and [min(side, MAX_SIDE) for side in picture.size],
            "cursor": picture.cursor,
            "title": visible(picture.window_title),
        }

    def _numbered(self, lines: Sequence[str]) -> list[int]:
        return [self.lines.setdefault(line, len(self.lines)) for line in lines]

    def _pane(self, excerpt: Excerpt) -> Data:
        return {
            "lines": self._numbered(lines_of(excerpt)),
            "number": excerpt.line,
            "starts": excerpt.offset == 0,
            "ends": excerpt.reaches_end,
        }


def how_cut(start: Excerpt) -> str:
    """What to add to the title of an output's start."""
    return "" if start.reaches_end else f", cut to the first {len(start.data):,} of its {start.size:,} bytes"


def _edits(difference: Difference) -> list[Data]:
    """Each row holds the index of an expected line and of an actual one, the marks in each, and any look-alikes.

    Each pair of look-alikes is named once.
    """
    old, new = lines_of(difference.expected), lines_of(difference.actual)
    edits, marked = [], 0
    named: set[str] = set()
    for edit in difference.edits:
        rows = []
        removed, added = old[edit.expected_start : edit.expected_end], new[edit.actual_start : edit.actual_end]
        for a, b in paired(removed, added):
            row: list[Any] = [None if a is None else edit.expected_start + a]
            row.append(None if b is None else edit.actual_start + b)
            if a is not None and b is not None and marked < MAX_MARKED:
                marked += 1
                row += differing(removed[a], added[b])
                if names := [name for name in lookalikes.in_lines(removed[a], added[b]) if name not in named]:
                    named.update(names)
                    row.append(names)
            rows.append(row)
        edits.append({"bounds": edit, "rows": rows})
    return edits


def _steps(excerpt: Excerpt, sent: Sequence[SentStep]) -> list[Data]:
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
