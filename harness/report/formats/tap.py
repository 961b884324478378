"""The Test Anything Protocol, version 13: a test point for each case, with a failure's account in comments."""

from collections.abc import Iterator

from harness.model.results import CaseResult
from harness.model.text import visible
from harness.report.formats.account import account
from harness.report.overview import Overview
from harness.report.text.failure import headline


def render(overview: Overview) -> str:
    results = overview.results
    lines = ["TAP version 13", f"1..{len(results.cases) + results.not_run}"]
    for number, case in enumerate(results.cases, 1):
        lines += _point(number, case)
    lines.append(f"# {overview.summary}")
    if overview.gaps:
        lines.append(f"Bail out! {'; '.join(overview.gaps)}")
    return "\n".join(lines) + "\n"


def _point(number: int, case: CaseResult) -> Iterator[str]:
    # Not every reader honours "\#", and a directive in an id could excuse its failure.
    name = visible(case.id).replace("#", r"\x23")
    if case.status == "failed":
        yield f"not ok {number} - {name}"
        yield f"# failed: {headline(case)}"
        yield from (f"# {line}" for line in account(case))
    elif case.status == "skipped":
        yield f"ok {number} - {name} # SKIP {visible(case.skip or '')}".rstrip()
    else:
        yield f"ok {number} - {name}"
    for run in case.runs:
        if run.status == "skipped":
            yield f"# {visible(run.implementation)} was skipped: {visible(run.why_skipped)}"
