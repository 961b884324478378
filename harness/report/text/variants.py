"""The lines that count as one change though their words differ. A reader may see a fault among them."""

from collections.abc import Sequence

from harness.model.results import CaseResult
from harness.model.text import decode, visible
from harness.model.wordings import Wording

MAX_VARIANTS = 40
MAX_WIDTH = 160


def variants(group: Sequence[CaseResult]) -> list[str]:
    """Each changed line of the later cases that has other words than any before it, apart from what was typed."""
    known: set[str] = set()
    found = []
    for case in group:
        for wording in (wording for run in case.runs for one in run.differences for wording in one.wordings):
            if case is not group[0] and known.isdisjoint(wording.readings):
                found.append(_described(wording))
            known.update(wording.readings)
    found = sorted(set(found))
    more = [f"and {len(found) - MAX_VARIANTS:,} more"] if found[MAX_VARIANTS:] else []
    return found[:MAX_VARIANTS] + more


def _described(wording: Wording) -> str:
    if wording.expected and wording.actual:
        return _start(wording.actual)
    place = f'after "{_start(wording.above)}"' if wording.above else "in another place"
    return f'"{_start(wording.actual or wording.expected)}" {place}'


def _start(line: bytes) -> str:
    text = decode(line).strip()
    return visible(text[:MAX_WIDTH]) + ("..." if text[MAX_WIDTH:] else "")
