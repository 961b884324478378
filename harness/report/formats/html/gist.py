"""A failure in one short line, for a card that is closed."""

import re

from harness.model.results import CaseResult, Difference
from harness.model.text import ANSI, common_ends, visible
from harness.report.formats.html.marks import paired
from harness.report.formats.html.panels import Data
from harness.report.text.diff import lines_of

MAX_CONTEXT = 30
MAX_CHANGED = 60
MAX_SENTENCE = 160

_ESCAPE = re.compile(ANSI.decode())
# What a change is widened to. Chinese has no spaces, so each of its characters stands alone.
_WORD = re.compile(ANSI.decode() + r"|[^\W\u2e80-\U0010ffff]+")


def gist(case: CaseResult) -> Data:
    """`old` gave way to `new`, between `before` and `after`, and `more` other changes follow. Any may be absent."""
    for run in case.runs:
        for _, text in run.problems:
            return {"before": _start(text, MAX_SENTENCE)}
    differences = [*(one for run in case.explained for one in run.differences), case.conflict]
    first = next((one for one in differences if one and one.kind != "missing"), None)
    return _of_difference(first) if first else {}


def _of_difference(difference: Difference) -> Data:
    if difference.values:
        path, old, new = difference.values[0]
        return _of_lines(old or "", new or "", f"{_start(path, MAX_CHANGED)}: ") | {"more": len(difference.values) - 1}
    if not difference.edits:
        return {}
    edit, frame = difference.edits[0], difference.frame
    removed = lines_of(difference.expected)[edit.expected_start : edit.expected_end]
    added = lines_of(difference.actual)[edit.actual_start : edit.actual_end]
    a, b = paired(removed, added)[0]
    old, new = "" if a is None else removed[a], "" if b is None else added[b]
    if frame and frame.changes:
        if not (old.startswith("|") and new.startswith("|")):
            return {"before": _start(frame.changes[0], MAX_SENTENCE)}
        old, new = old[1:], new[1:]
    if not (old and new):
        # A line's end is spelt out only if the line holds nothing else.
        old, new = old.removesuffix("\n") or old, new.removesuffix("\n") or new
    lines = sum(max(end - start, last - first) for start, end, first, last in difference.edits)
    return _of_lines(old, new) | {"more": lines - 1}


def _of_lines(old: str, new: str, label: str = "") -> Data:
    head, tail = common_ends(old, new)
    for line in (old, new):
        for start, end in (word.span() for word in _WORD.finditer(line)):
            head = start if start < head < end else head
            tail = len(line) - end if start < len(line) - tail < end else tail
    before, after = _ESCAPE.sub("", old[:head]).lstrip(), _ESCAPE.sub("", old[len(old) - tail :]).rstrip()
    return {
        "before": label + _end(before, MAX_CONTEXT),
        "old": _start(old[head : len(old) - tail], MAX_CHANGED),
        "new": _start(new[head : len(new) - tail], MAX_CHANGED),
        "after": _start(after, MAX_CONTEXT),
    }


def _start(text: str, limit: int) -> str:
    return f"{visible(text[:limit])}…" if len(text) > limit else visible(text)


def _end(text: str, limit: int) -> str:
    return f"…{visible(text[-limit:])}" if len(text) > limit else visible(text)
