"""Moves the goldens of cases that have been renamed, or whose list of seeds or languages has come or gone."""

import os
from collections.abc import Callable, Sequence

from harness.goldens import store
from harness.model.case import Case, relative_path
from harness.model.errors import HarnessError
from harness.model.results import CaseResult
from harness.model.text import counted, visible
from harness.report.text.console import Console
from harness.report.text.failure import details
from harness.workers.pool import Pool
from harness.workflows.play import build_tasks
from harness.workflows.running.runner import Options, batches, outcome
from harness.workflows.suite.renamed import Match, Renames
from harness.workflows.suite.unused import lacks_golden

Ask = Callable[[str], bool]

MOST_TRIED = 3
"""How many goldens one case is played against."""


def follow_renames(cases: Sequence[Case], pool: Pool, console: Console, ask: Ask | None) -> bool:
    """Give each case with no golden the unused one that it passes against, and ask about one that it only resembles.

    The result is False if such a golden is left where it was.
    """
    renames = Renames(cases)
    lacking = [case for case in cases if lacks_golden(case) and not case.skip]
    mover = _Mover(renames, pool, console)
    for case in lacking:
        if case.locked and (old := next(filter(os.path.isfile, case.former_goldens), None)):
            mover.leave(case, old, "the case is locked; if the golden is its own, rename the file")
    lacking = [case for case in lacking if case.id not in mover.left and renames.has_unused(case)]
    list(pool.ordered(build_tasks(lacking)))
    played = list(zip(lacking, _played(lacking, pool), strict=True))
    mover.move_passing(played)
    mover.ask_about_the_rest(ask)
    return not mover.left


def _played(cases: Sequence[Case], pool: Pool) -> list[CaseResult]:
    values = pool.ordered(task for _, task in batches(cases, Options()))
    return [outcome([case], value)[0] for case, value in zip(cases, values, strict=True)]


class _Mover:
    def __init__(self, renames: Renames, pool: Pool, console: Console) -> None:
        self._renames, self._pool, self._console = renames, pool, console
        self._pairs: list[tuple[Case, Match]] = []
        self._results: dict[tuple[str, str], CaseResult] = {}
        self._settled: set[str] = set()
        """The ids of the cases that have their golden, and the paths of the goldens that are moved."""
        self.left: set[str] = set()

    def _open_pairs(self) -> list[tuple[Case, Match]]:
        """The likeliest first. Of variants that are alike, the default language and seed made the old golden."""
        pairs = [pair for pair in self._pairs if self._is_open(*pair)]
        return sorted(
            pairs, key=lambda pair: (pair[1].likelihood, pair[0].lang == "en", pair[0].seed == 0), reverse=True
        )

    def _is_open(self, case: Case, old: Match) -> bool:
        return case.id not in self._settled and old.path not in self._settled and case.id not in self.left

    def move_passing(self, played: Sequence[tuple[Case, CaseResult]]) -> None:
        """Each move frees a place among the candidates of the other cases, so those are then chosen anew."""
        settled = -1
        while settled < len(self._settled):
            settled = len(self._settled)
            self._pairs = [
                (case, one)
                for case, result in played
                if case.id not in self._settled
                for number, one in enumerate(self._renames.candidates(case, result, self._settled))
                if one.is_equal or number < MOST_TRIED
            ]
            self._try_pairs()

    def _try_pairs(self) -> None:
        """In rounds, each of which plays a case against one golden, and a golden against one case."""
        while trials := self._next_trials():
            results = _played([case._replace(golden=path) for case, path in trials], self._pool)
            for (case, path), result in zip(trials, results, strict=True):
                self._results[case.id, path] = result
                if result.status == "passed":
                    self._move(case, path)

    def _next_trials(self) -> list[tuple[Case, str]]:
        """A pair waits while a likelier one has its case or its golden."""
        trials, busy = [], set[str]()
        for case, old in self._open_pairs():
            if (case.id, old.path) not in self._results and busy.isdisjoint((case.id, old.path)):
                trials.append((case, old.path))
                busy |= {case.id, old.path}
        return trials

    def ask_about_the_rest(self, ask: Ask | None) -> None:
        declined: dict[str, tuple[Case, Match]] = {}
        for case, old in self._open_pairs():
            if not self._is_open(case, old) or (ask is None and case.id in declined):
                continue
            name = visible(relative_path(old.path))
            title = f"{visible(case.id)} has no golden, and does not pass against the unused {name}"
            self._console.write([[("bold", title)], *details(self._results[case.id, old.path])])
            if case.locked or (ask and ask(f"Move {name} to {visible(relative_path(case.golden))}?")):
                self._move(case, old.path)
            else:
                declined.setdefault(case.id, (case, old))
        why = "you declined" if ask else "to say whether it is the case's own, run `harness mend` on a terminal"
        for case, old in declined.values():
            if self._is_open(case, old):
                self.leave(case, old.path, why)

    def _move(self, case: Case, old: str) -> None:
        if case.locked:
            self._settled.add(old)
            self.leave(case, old, "the case is locked; if the golden is its own, rename the file")
            return
        moves = self._renames.moves(case, old)
        try:
            store.move(moves)
        except HarnessError as error:
            self.leave(case, old, str(error))
            return
        self._settled |= {case.id, old}
        more = f", with {counted(len(moves) - 1, 'more golden')}" if len(moves) > 1 else ""
        text = visible(f"{relative_path(old)} to {relative_path(case.golden)}{more}")
        self._console.write([[("good", "moved "), ("", text)]])

    def leave(self, case: Case, old: str, why: str) -> None:
        self.left.add(case.id)
        self._console.write([[("warn", "left "), ("", visible(f"{relative_path(old)}, for {case.id}: {why}"))]])
