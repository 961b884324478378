"""Where implementations disagree with no golden and no majority, the goldens of other cases may say who is wrong."""

from collections.abc import Hashable, Mapping, Sequence

from harness.model.case import Case
from harness.model.results import CaseResult


def _programs(case: Case) -> dict[str, Hashable]:
    """What each implementation is known by from case to case. Another program may have one of the same name."""
    return {one.name: (one.name, one.command, case.folder) for one in case.implementations}


class Ties:
    def __init__(self, cases: Sequence[Case]) -> None:
        self._cases = cases
        self._suspects: set[Hashable] | None = None

    def settled(self, case: Case, result: CaseResult, finished: Mapping[str, CaseResult]) -> CaseResult:
        """If only one side of a tie has no suspect in it, the runs of that side pass."""
        if self._suspects is None:
            self._suspects = self._suspects_in(finished)
        suspects = {name for name, program in _programs(case).items() if program in self._suspects}
        sound = {run.implementation for run in result.runs if run.reasons == ("mismatch",)}
        sides = [names for names in result.groups if sound.issuperset(names)]
        clear = [names for names in sides if suspects.isdisjoint(names)]
        if len(clear) != 1 or len(sides) < 2:
            return result
        runs = (run.as_passed() if run.implementation in clear[0] else run for run in result.runs)
        return result._replace(runs=tuple(run._replace(disputed=False) for run in runs))

    def _suspects_in(self, finished: Mapping[str, CaseResult]) -> set[Hashable]:
        """The implementations that failed a case whose golden another one matched."""
        suspects: set[Hashable] = set()
        for case in self._cases:
            runs = [run for run in finished[case.id].runs if not run.differs] if case.id in finished else []
            if case.has_golden and any(run.status == "passed" for run in runs):
                suspects |= {_programs(case)[run.implementation] for run in runs if run.status == "failed"}
        return suspects
