"""What can be said of a result only in the light of earlier ones."""

import re

from harness.goldens import store
from harness.model.case import Case
from harness.model.results import CaseResult, RunResult


class LaterNotes:
    def __init__(self) -> None:
        self._failed_builds: dict[str, str] = {}
        """The case under which each was shown."""
        self._languages: dict[tuple[str, int], Case] = {}
        """For a case with a list of languages, the first that gave each screen."""

    def added(self, case: Case, result: CaseResult) -> CaseResult:
        if result.status == "failed":
            return result._replace(runs=tuple(self._build_once(case, run) for run in result.runs))
        if result.status == "passed" and (note := self._same_screen(case)):
            return result._replace(runs=tuple(run.noted(note) for run in result.runs))
        return result

    def _build_once(self, case: Case, run: RunResult) -> RunResult:
        if not run.failed_build or not run.screen or not run.screen.data:
            return run
        first = self._failed_builds.setdefault(run.failed_build, case.id)
        return run if first == case.id else run._replace(screen=None, notes=(f"its output is under {first}",))

    def _same_screen(self, case: Case) -> str | None:
        """A passing case gave its golden. Languages that share one are meant to be alike."""
        others, count = re.subn(r"(?<=[\[,])lang=.*\]\Z", "", case.id)
        if not count or case.shares_golden or not case.has_golden:
            return None
        screen = store.read(case.golden)
        first = self._languages.setdefault((others, hash(screen)), case)
        if first is case:
            return None
        return f"{case.lang} gives the very same screen as {first.lang} in {first.id}; a translation may be missing"
