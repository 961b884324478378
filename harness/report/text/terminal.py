"""A run as it goes: a line for each case, an account of each failure, and a summary."""

from collections import deque

from harness.model.grouping import same_changes
from harness.model.results import CaseResult, Results, Standing
from harness.model.text import counted, visible
from harness.report.overview import Overview, not_run_again, summary
from harness.report.text.console import Console
from harness.report.text.failure import accepted_changes, explain
from harness.report.text.lines import Line

SLOWEST = 10
MAX_COMPARED = 20
"""With how many of the latest distinct failures a new one is compared."""


def standings(results: Results) -> dict[str, str]:
    """For each named implementation, how its cases went."""
    lines = {}
    for name, counts in results.standings.items():
        shown = (one for one in Standing if counts[one] or one in (Standing.CONFORM, Standing.FAIL))
        parts = {one: f"{counts[one]} {one}" for one in shown}
        if kinds := results.contrasts(name):
            parts[Standing.FAIL] += f" ({kinds})"
        lines[visible(name)] = ", ".join(parts.values())
    return lines


class Reporter:
    def __init__(self, console: Console, verbosity: int = 0) -> None:
        self.console = console
        self._verbosity = verbosity
        self._changes: dict[tuple[str, ...], str] = {}
        self._explained: deque[CaseResult] = deque(maxlen=MAX_COMPARED)
        self._notes: set[str] = set()

    def case(self, case: CaseResult) -> None:
        self.console.advance(1)
        self.console.write(self._failed(case) if case.status == "failed" else self._other(case))

    def _failed(self, case: CaseResult) -> list[Line]:
        first = self._first_with_change(case) if case.signature else case.id
        return explain(case, None if first == case.id or self._verbosity > 0 else first)

    def _first_with_change(self, case: CaseResult) -> str:
        """The id of the first case that showed the same change, as far as the cases so far can tell."""
        if case.signature not in self._changes:
            first = next(group[0] for group in same_changes([*self._explained, case]) if group[-1] is case)
            self._changes[case.signature] = first.id
            if first is case:
                self._explained.append(case)
        return self._changes[case.signature]

    def _other(self, case: CaseResult) -> list[Line]:
        name = visible(case.id)
        line: Line
        if case.status == "skipped":
            line = [("warn", "skip "), ("", name), ("dim", f"  {visible(case.skip or '')}")]
        else:
            remarks = [f"wrote {case.written_goldens}"] if case.updated else []
            if case.equal:
                remarks.append(
                    "equal: " + ", ".join(run.implementation for run in case.runs if run.standing is Standing.CONFORM)
                )
            remarks += [
                f"{run.implementation} differs: {run.differs}" for run in case.runs if run.standing is Standing.DIFFER
            ]
            remarks += [f"skipped: {run.implementation}" for run in case.runs if run.status == "skipped"]
            remarks += [f"{case.seconds:.2f} s"] if self._verbosity > 0 else []
            line = [("good", "ok   "), ("", name), ("dim", "".join(f"  {visible(remark)}" for remark in remarks))]
        notes = [note for note in dict.fromkeys(n for run in case.runs for n in run.notes) if note not in self._notes]
        # A note that holds for a whole suite is said once.
        self._notes.update(notes if self._verbosity <= 0 else ())
        if self._verbosity < 0:
            return [line, *accepted_changes(case)] if case.updated else []
        lines: list[Line] = [[("warn", f"  note: {visible(note)}")] for note in notes]
        return [line, *accepted_changes(case), *lines]

    def finish(self, results: Results) -> None:
        if self._verbosity > 0 and results.cases:
            self.console.say("\nslowest cases:", "bold")
            for case in sorted(results.cases, key=lambda case: -case.seconds)[:SLOWEST]:
                self.console.say(f"{case.seconds:8.2f} s  {visible(case.id)}")
        failed = results.failed
        shard = f" (shard {results.shard.number}/{results.shard.total})" if results.shard else ""
        text = f"{summary(results)} in {results.seconds:.1f} s{shard}"
        if results.interrupted:
            text = f"interrupted: {text}"
        if self._verbosity >= 0 or failed:
            self.console.write([[]])
        lines = standings(results)
        for name, counts in lines.items():
            self.console.say(f"  {name + ':':<{max(map(len, lines)) + 1}} {counts}")
        if results.still_failing and not results.not_run and results.shard is None:
            self.console.say(not_run_again(results.still_failing), "warn")
        if failed or results.interrupted:
            self.console.say(text, "bad")
        else:
            self.console.say(text, "good" if Overview(results).verdict == "passed" else "warn")
        if (count := sum(bool(case.slides) and not case.locked for case in failed)) > 1:
            self.console.say(f"next: harness mend, to fit {counted(count, 'case')} to the program's prompts")
        if (count := sum(case.acceptable and not case.obstacle for case in failed)) > 1:
            self.console.say(f"next: harness review, to accept or reject the output of {counted(count, 'case')}")
