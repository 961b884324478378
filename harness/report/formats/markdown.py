"""Markdown for a pull request. Text from outside is only ever in code, where no markup, link or mention acts."""

from collections.abc import Iterable, Iterator, Sequence

from harness.model.grouping import same_changes
from harness.model.results import CaseResult, Results, Standing
from harness.model.text import counted, visible
from harness.report.formats.account import account, clipped
from harness.report.overview import Changes, Overview
from harness.report.text.failure import headline

LIMIT = 60_000
"""In bytes. A GitHub comment holds 65,536 characters, which leaves room for a heading of the user's."""
MAX_LINES = 60
MAX_LISTED = 10

_MARKS = {"passed": "✅", "failed": "❌", "incomplete": "⚠️", "skipped": "⚠️", "not run": "⚠️"}


def render(overview: Overview) -> str:
    blocks = [f"## {_MARKS[overview.verdict]} Transcripts {overview.verdict}: {overview.summary}"]
    if overview.gaps:
        blocks += ["**These results are incomplete.**", _list(overview.gaps)]
    if overview.results.standings:
        blocks += _fitting([_standings(overview.results)], LIMIT // 4)
    if overview.changes:
        blocks += _fitting(_changes(overview.changes), LIMIT // 4)
    groups = same_changes(overview.results.failed)
    # A tenth of the room is kept for naming the failures that are not explained.
    explained = _fitting(map(_failure, groups), LIMIT * 9 // 10 - _size(blocks))
    blocks += explained
    if rest := [case.id for group in groups[len(explained) :] for case in group]:
        blocks += [f"### {counted(len(rest), 'more failure')}", "The HTML report explains them all."]
        blocks += _fitting([_list(rest)], LIMIT - _size(blocks))
    return "\n\n".join(blocks) + "\n"


def _size(blocks: Iterable[str]) -> int:
    return sum(len(block.encode()) + 2 for block in blocks)


def _fitting(blocks: Iterable[str], room: int) -> list[str]:
    kept = []
    for block in blocks:
        room -= _size([block])
        if room < 0:
            break
        kept.append(block)
    return kept


def _code(text: str) -> str:
    return "`" + (clipped(visible(text)).replace("`", r"\x60") or " ") + "`"


def _list(items: Sequence[str]) -> str:
    more = [f"- and {len(items) - MAX_LISTED:,} more"] if len(items) > MAX_LISTED else []
    return "\n".join([f"- {_code(item)}" for item in items[:MAX_LISTED]] + more)


def _standings(results: Results) -> str:
    standings = results.standings
    is_disputed = any(counts[Standing.DISPUTED] for counts in standings.values())
    columns = [one for one in Standing if is_disputed or one is not Standing.DISPUTED]
    rows = [["Implementation", *map(str.capitalize, columns)], ["---"] * (len(columns) + 1)]
    for name, counts in standings.items():
        cells = {word: str(counts[word]) for word in columns}
        if kinds := results.contrasts(name):
            cells[Standing.FAIL] += f" ({kinds})"
        rows.append([_code(name).replace("|", r"\x7c"), *cells.values()])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _changes(changes: Changes) -> Iterator[str]:
    yield f"Against the older results: {changes.summary}."
    if changes.older_gaps:
        yield f"**The older results are incomplete.**\n\n{_list(changes.older_gaps)}"
    for label, ids in changes.labelled.items():
        if ids:
            yield f"**{label.capitalize()}**\n\n{_list(ids)}"


def _failure(group: list[CaseResult]) -> str:
    case, *others = group
    text = "\n".join([f"failed: {clipped(headline(case))}", *account(case, MAX_LINES)])
    # Only a line of nothing but backticks could close the fence, and an account has none.
    blocks = [f"### {_code(case.id)}", f"```diff\n{text}\n```"]
    if others:
        blocks += [f"The same change is in {counted(len(others), 'other case')}:", _list([one.id for one in others])]
    return "\n\n".join(blocks)
