"""What every format reports: the results, whatever is missing from them, and what changed since older ones."""

from typing import Literal, NamedTuple

from harness.model.results import Results
from harness.model.text import counted, visible

NOTHING_TESTED = "every case was skipped, so nothing was tested; select a case that can run, or remove a skip"


def summary(results: Results) -> str:
    counts = results.summary
    parts = [f"{counts['passed']} passed", f"{counts['failed']} failed"]
    extra = {"skipped": counts["skipped"], "updated": counts["updated"], "not run": results.not_run}
    return ", ".join(parts + [f"{count} {word}" for word, count in extra.items() if count])


def not_run_again(ids: tuple[str, ...]) -> str:
    others = f" and {counted(len(ids) - 1, 'other case')}" if ids[1:] else ""
    return f"what failed earlier in {visible(ids[0])}{others} was not run again"


class Changes(NamedTuple):
    """Case ids, by what happened to them since the older results."""

    newly_failing: tuple[str, ...] = ()
    """Added cases that fail are here too."""
    fixed: tuple[str, ...] = ()
    newly_skipped: tuple[str, ...] = ()
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    not_compared: tuple[str, ...] = ()
    """They look changed or added, but one of the runs left out the case, or an implementation that failed."""
    older_gaps: tuple[str, ...] = ()
    """Why the older results are not the whole of a run."""

    @property
    def labelled(self) -> dict[str, tuple[str, ...]]:
        return {name.replace("_", " "): ids for name, ids in self._asdict().items() if name != "older_gaps"}

    @property
    def summary(self) -> str:
        counts = [f"{len(ids)} {label}" for label, ids in self.labelled.items() if ids]
        return ", ".join(counts) or "no case changed its status"


class Overview(NamedTuple):
    results: Results
    faults: tuple[str, ...] = ()
    """Why merged results do not make one whole run, in sentences that are already visible text."""
    changes: Changes | None = None

    @property
    def gaps(self) -> tuple[str, ...]:
        """Every reason why this is not the whole of a run."""
        results = self.results
        gaps = list(self.faults)
        if results.refusal:
            gaps += [f"the run stopped with no results: {visible(line)}" for line in results.refusal.split("\n")]
        if results.interrupted or results.not_run:
            how = "was interrupted" if results.interrupted else "stopped early"
            left = f", with {counted(results.not_run, 'case')} not run" if results.not_run else ""
            gaps.append(f"the run {how}{left}")
        # A shard leaves earlier failures to the other shards.
        elif results.still_failing and results.shard is None:
            gaps.append(not_run_again(results.still_failing))
        return tuple(gaps)

    @property
    def verdict(self) -> Literal["passed", "failed", "incomplete", "skipped", "not run"]:
        if self.results.failed or self.gaps:
            return "failed" if self.results.failed else "incomplete"
        if not self.results.cases:
            return "not run"
        return "skipped" if {case.status for case in self.results.cases} == {"skipped"} else "passed"

    @property
    def summary(self) -> str:
        shard = self.results.shard
        return summary(self.results) + (f" (shard {shard.number}/{shard.total})" if shard else "")
