"""The transcripts of passing cases as data for the page, as many as its budget allows."""

import itertools

from harness.model.case import output_title
from harness.model.results import CaseResult, RunResult
from harness.model.text import visible
from harness.report.formats.html.embedding import embedded
from harness.report.formats.html.panels import Data, Panels, how_cut

BUDGET_MIB = 3
"""No transcript is added once they take this much of the page. Each run has a budget too, but shards add up."""

LACKS = {
    "results": "The results do not hold this transcript.",
    "page": f"This transcript was left out, since the page keeps only {BUDGET_MIB} MiB of them.",
}


def piped(case: CaseResult, panels: Panels) -> Data | None:
    """A pipe echoes nothing, so the transcript does not show the input."""
    if case.stdin:
        return panels.of_text("piped input", case.stdin)
    if not case.input:
        return None
    return {"labels": list(map(visible, case.input)), "more": max(0, case.input_steps - len(case.input))}


class Transcripts:
    def __init__(self, panels: Panels) -> None:
        self._panels = panels
        self._room = BUDGET_MIB << 20

    def of_case(self, case: CaseResult) -> Data:
        """The fields to add to a passing case. `lack` is a key of LACKS, which many cases share."""
        excerpt, lines = case.transcript, self._panels.lines
        if excerpt is None:
            return {"lack": "results"}
        if self._room <= 0:
            return {"lack": "page"}
        known = len(lines)
        panels = self._panels.of_run(RunResult("", "passed", screen=excerpt, sent=case.sent), case.mode)
        fields = {
            "transcript": [panel | {"title": f"transcript{how_cut(excerpt)}"} for panel in panels],
            "input": piped(case, self._panels),
            "outputs": [
                self._panels.of_text(f"output: {output_title(name)}", content) for name, content in case.outputs
            ],
        }
        added = list(itertools.islice(reversed(lines), len(lines) - known))
        self._room -= len(embedded([fields, added]).encode())
        return fields
