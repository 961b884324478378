"""What every format reports: the results, whatever is missing from them, and what changed since older ones."""

from typing import Literal, NamedTuple

from harness.model.results import Results
from harness.model.text import counted

NOTHING_TESTED = "every case was skipped, so nothing was tested; select a case that can run, or remove a skip"


def summary(results: Results) -> str:
    counts = results.summary
    parts = [f"{counts['passed']} passed", f"{counts['failed']} failed"]
    extra = {"skipped": counts["skipped"], "updated": counts["updated"], "not run": results.not_run}
    return ", ".join(parts + [f"{count} {word}" for word, count in extra.items() if count])


class Changes(NamedTuple):
    """Case ids, by what happened to them since the older results."""

    newly_failing: tuple[str, ...] = ()
    """Added cases that fail are here too."""
    fixed: tuple[str, ...] = ()
    newly_skipped: tuple[str, ...] = ()
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()

    @property
    def labelled(self) -> dict[str, tuple[str, ...]]:
        return {name.replace("_", " "): ids for name, ids in zip(self._fields, self, strict=True)}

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
        if not results.interrupted and not results.not_run:
            return self.faults
        how = "was interrupted" if results.interrupted else "stopped early"
        left = f", with {counted(results.not_run, 'case')} not run" if results.not_run else ""
        return (*self.faults, f"the run {how}{left}")

    @property
    def verdict(self) -> Literal["passed", "failed", "incomplete", "skipped"]:
        if self.results.failed or self.gaps:
            return "failed" if self.results.failed else "incomplete"
        return "skipped" if {case.status for case in self.results.cases} == {"skipped"} else "passed"

    @property
    def summary(self) -> str:
        shard = self.results.shard
        return summary(self.results) + (f" (shard {shard.number}/{shard.total})" if shard else "")
