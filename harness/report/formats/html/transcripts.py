"""The transcripts of passing runs as data for the page, as many as its budget allows."""

import itertools

from harness.model.case import output_title
from harness.model.results import SOLE_IMPLEMENTATION, CaseResult, PortTranscript, RunResult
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
        """`ports` has the runs that passed or were skipped. `lack` is a key of LACKS, which many cases share."""
        lines = self._panels.lines
        known = len(lines)
        ports = [self._of_port(one, case.mode) for one in case.passing_transcripts]
        is_shown = any("panels" in port for port in ports)
        fields: Data = {
            "ports": ports,
            "input": piped(case, self._panels) if is_shown and case.status == "passed" else None,
        }
        if is_shown:
            added = list(itertools.islice(reversed(lines), len(lines) - known))
            self._room -= len(embedded([fields, added]).encode())
        skipped = (run for run in case.runs if run.status == "skipped")
        ports += [{"names": [visible(run.implementation)], "skipped": visible(run.why_skipped)} for run in skipped]
        return fields

    def _of_port(self, port: PortTranscript, mode: str) -> Data:
        names = [visible(name) for name in port.implementations if port.implementations != (SOLE_IMPLEMENTATION,)]
        excerpt = port.transcript
        if excerpt is None:
            return {"names": names, "lack": "results"}
        if self._room <= 0:
            return {"names": names, "lack": "page"}
        whose = f" of {', '.join(names)}" if names else ""
        panels = self._panels.of_run(RunResult("", "passed", screen=excerpt, sent=port.sent), mode)
        return {
            "names": names,
            "panels": [panel | {"title": f"transcript{whose}{how_cut(excerpt)}"} for panel in panels],
            "outputs": [
                self._panels.of_text(f"output{whose}: {output_title(name)}", text) for name, text in port.outputs
            ],
        }
