"""A failure in one short line, for a card that is closed."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from harness.model.results import CaseResult, Difference, Excerpt, ValueChange
from harness.model.status import ending
from harness.model.text import ANSI, common_ends, decode, visible
from harness.model.wordings import Wording, identify
from harness.report.formats.html.marks import paired
from harness.report.formats.html.panels import Data
from harness.report.text.causes import exception, first_error
from harness.report.text.diff import lines_of
from harness.report.text.failure import worst_reason

MAX_CONTEXT = 30
MAX_CHANGED = 60
MAX_SENTENCE = 160
MAX_CAUSE = 240

_ESCAPE = re.compile(ANSI.decode())
# What a change is widened to. Chinese has no spaces, so each of its characters stands alone.
_WORD = re.compile(ANSI.decode() + r"|[^\W\u2e80-\U0010ffff]+")


class _Change(NamedTuple):
    identity: object
    """Equal wherever the same change is seen."""
    difference: Difference
    part: Wording | ValueChange | None = None


def gists(groups: Sequence[Sequence[CaseResult]]) -> dict[str, Data]:
    """The gist of each case, by its id. Of several changes, it shows the one that the fewest other cards have.

    `old` gave way to `new`, between `before` and `after`, and there are `more` changes. Any may be absent.
    """
    cases = [case for group in groups for case in group]
    identities = iter(identify([one.wordings for case in cases for one in _differences(case)]))
    changes = {
        case.id: [change for one in _differences(case) for change in _changes(one, next(identities))] for case in cases
    }
    cards = Counter(identity for group in groups for identity in {one.identity for one in changes[group[0].id]})
    holders = Counter(identity for some in changes.values() for identity in {one.identity for one in some})
    # Only one of the cases that a build has stopped holds its output.
    builds = {run.failed_build: run.screen for case in cases for run in case.runs if run.failed_build and run.screen}
    found = {}
    for case in cases:
        rarest = min(changes[case.id], key=lambda one: (cards[one.identity], holders[one.identity]), default=None)
        if any(run.problems for run in case.explained):
            found[case.id] = _of_problem(case, builds)
        elif rarest:
            found[case.id] = _of_change(rarest, len({change.identity for change in changes[case.id]}) - 1)
        else:
            notes = [note for run in case.explained for note in run.shown_notes]
            found[case.id] = {"before": _start(notes[0], MAX_SENTENCE)} if notes else {}
    return found


def _differences(case: CaseResult) -> list[Difference]:
    differences = [*(one for run in case.explained for one in run.differences), case.conflict]
    return [one for one in differences if one and one.kind != "missing"]


def _changes(difference: Difference, identities: Sequence[str]) -> list[_Change]:
    changes = [_Change((difference.output, value), difference, value) for value in difference.values]
    for identity, wording in zip(identities, difference.wordings, strict=True):
        changes.append(_Change((difference.output, identity), difference, wording))
    return changes or [_Change(difference.signature, difference)]


def _of_problem(case: CaseResult, builds: Mapping[str, Excerpt]) -> Data:
    """The problem that the headline names, with its cause in the program's own words."""
    problems = [(run, problem) for run in case.explained for problem in run.problems]
    worst = worst_reason(case)
    run, (reason, text) = min(problems, key=lambda pair: pair[1].reason != worst)
    cause = ""
    if reason in ("build", "setup"):
        cause = first_error(builds.get(run.failed_build or "") or run.screen or Excerpt())
    elif reason == "exit":
        cause = exception(run, case.mode)
        text = ending(run.exit) if cause or len(run.problems) > 1 else text
    return {"before": _start(text, MAX_SENTENCE), "cause": _start(cause, MAX_CAUSE)}


def _of_change(change: _Change, more: int) -> Data:
    match change.part:
        case ValueChange(path, old, new):
            shown = _of_lines(old or "", new or "", f"{_start(path, MAX_CHANGED)}: ") | {"more": more}
        case Wording(expected, actual, above=above):
            shown = _of_text(decode(expected), decode(actual)) | {"more": more}
            if above:
                shown["after"] = f' after "{_start(decode(above), MAX_CHANGED)}"'
        case _:
            shown = _of_first_edit(change.difference)
    if change.difference.kind in ("peer", "repeat"):
        shown["betweenRuns"] = True
    if change.difference.kind == "unused":
        golden = _end(change.difference.expected_name, MAX_CHANGED)
        shown["before"] = f"against the unused {golden}: {shown.get('before', '')}"
    return shown


def _of_first_edit(difference: Difference) -> Data:
    if difference.frame and difference.frame.changes:
        return {"before": _start(difference.frame.changes[0], MAX_SENTENCE)}
    if not difference.edits:
        return {}
    edit = difference.edits[0]
    removed = lines_of(difference.expected)[edit.expected_start : edit.expected_end]
    added = lines_of(difference.actual)[edit.actual_start : edit.actual_end]
    a, b = paired(removed, added)[0]
    lines = sum(max(end - start, last - first) for start, end, first, last in difference.edits)
    return _of_text("" if a is None else removed[a], "" if b is None else added[b]) | {"more": lines - 1}


def _of_text(old: str, new: str) -> Data:
    if not (old and new):
        # A line's end is spelt out only if the line holds nothing else.
        old, new = old.removesuffix("\n") or old, new.removesuffix("\n") or new
    return _of_lines(old, new)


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
