"""Finds the unused golden that a case without one may have had under another name, and shows how the two differ."""

import contextlib
import functools
import os
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from harness.compare import diff, verdict
from harness.compare.resemblance import SHORTLIST, GoldenIndex
from harness.compare.secrets import hide
from harness.drive.launch import secrets
from harness.goldens import store
from harness.model.case import Case, relative_path
from harness.model.errors import HarnessError
from harness.model.paths import YAML_SUFFIXES, owner_stems
from harness.model.results import CaseResult, Difference, RunResult
from harness.workflows.suite.unused import case_tree, lacks_golden, unused_near
from harness.workflows.updating.sharing import Group

ALIKE_IN_ONE_FILE = 0.5
ALIKE_ELSEWHERE = 0.75


class Match(NamedTuple):
    """An unused golden, and what speaks for its having been a certain case's."""

    is_equal: bool
    is_former: bool
    """Only a list of seeds or languages makes its name another."""
    has_same_name: bool
    """It is named after the case, and its case file is gone."""
    similarity: float
    is_of_same_file: bool
    path: str

    @property
    def likelihood(self) -> tuple[float, ...]:
        """The greater of two is the likelier."""
        return self.is_equal, self.is_former, self.has_same_name, self.similarity, self.is_of_same_file


class _Tree:
    """The unused goldens under one folder of cases."""

    def __init__(self, unused: list[str]) -> None:
        self.unused = set(unused)
        self.screens: set[str] = set()
        self._by_stem: dict[str, list[str]] = {}
        self._orphans: dict[str, list[str]] = {}
        self._index = GoldenIndex(self._read(unused))

    def _read(self, unused: list[str]) -> Iterator[tuple[str, bytes]]:
        has_case_file = functools.cache(lambda stem: any(os.path.exists(stem + end) for end in YAML_SUFFIXES))
        for path in unused:
            if not path.endswith(".screen") or ".differs-" in os.path.basename(path):
                continue
            with contextlib.suppress(HarnessError):
                if (content := store.read(path)) is not None:
                    yield path, content
                    self.screens.add(path)
                    stems = list(filter(has_case_file, owner_stems(path)))
                    for stem in stems:
                        self._by_stem.setdefault(stem, []).append(path)
                    if not stems:
                        self._orphans.setdefault(os.path.basename(path), []).append(path)

    def named_like(self, case: Case) -> list[str]:
        """Those of the case's own file, and those with its name whose file is gone."""
        of_file = self._by_stem.get(os.path.splitext(case.sources[0])[0], [])
        return [*of_file, *self._orphans.get(os.path.basename(case.golden), [])]

    def candidates(self, case: Case, output: bytes, output_digest: str, taken: Container[str]) -> list[Match]:
        stem = os.path.splitext(case.sources[0])[0]
        of_file = self._by_stem.get(stem, [])
        former = [path for path in case.former_goldens if path in self.screens]
        same_name = self._orphans.get(os.path.basename(case.golden), [])
        equal = [path for path in self._index.equal_to(output_digest) if path not in taken]
        shortlist = [*former, *same_name[:SHORTLIST], *equal[:SHORTLIST], *of_file[:SHORTLIST]]
        found = []
        for path, similarity in self._index.similarity(output, shortlist).items():
            if path in taken:
                continue
            is_own = stem in owner_stems(path)
            one = Match(path in equal, path in former, path in same_name, similarity, is_own, path)
            is_alike = similarity >= (ALIKE_IN_ONE_FILE if is_own else ALIKE_ELSEWHERE)
            if one.is_equal or one.is_former or one.has_same_name or is_alike or of_file == [path]:
                found.append(one)
        return sorted(sorted(found, key=lambda one: one.path), key=lambda one: one.likelihood, reverse=True)


class Renames:
    """Looks at the suite only once it is asked about a case that has no golden."""

    def __init__(self, cases: Sequence[Case], updating: bool = False) -> None:
        self._cases = cases
        self._trees: dict[str, _Tree] = {}
        # After an update, nothing else tells a new golden from a changed one.
        self._new = {case.id for case in cases if lacks_golden(case)} if updating else set()

    def _tree(self, case: Case) -> _Tree:
        if (folder := case_tree(case)) not in self._trees:
            self._trees[folder] = _Tree(unused_near(folder, self._cases))
        return self._trees[folder]

    def has_unused(self, case: Case) -> bool:
        return bool(self._tree(case).screens)

    def with_unused(self, group: Group) -> Group:
        """The group, with the goldens that its cases may have had before."""
        lacking = (case for case in group.cases if case.steps and case.mode != "pipe" and lacks_golden(case))
        return group._replace(unused=tuple(path for case in lacking for path in self._tree(case).named_like(case)))

    def moves(self, case: Case, old: str) -> dict[str, str]:
        """Where an unused golden would go, and with it those of the outputs, of `after` and of `differs`."""
        pairs = zip(case._replace(golden=old).all_goldens, case.all_goldens, strict=True)
        return {source: target for source, target in pairs if source in self._tree(case).unused}

    def candidates(self, case: Case, result: CaseResult, taken: Container[str] = ()) -> list[Match]:
        """The goldens that the case may have had, with the likeliest first."""
        if result.updated and case.id in self._new:
            if not self.has_unused(case):
                return []
            written = store.read(case.golden) or b""
            return self._tree(case).candidates(case, written, diff.digest(written), taken)
        for run in result.runs:
            for one in run.differences:
                if one.kind == "missing" and one.output is None and not run.differs and not case.shares_golden:
                    if not self.has_unused(case):
                        return []
                    return self._tree(case).candidates(case, one.actual.data, one.actual_digest, taken)
        return []

    def shown(self, case: Case, result: CaseResult) -> CaseResult:
        """The result, with its differences from the golden that the case most likely had."""
        if not (candidates := self.candidates(case, result)):
            return result
        old = case._replace(golden=candidates[0].path)
        return result._replace(runs=tuple(_compared(case, old, run, result.updated) for run in result.runs))


def _compared(case: Case, old: Case, run: RunResult, updated: bool) -> RunResult:
    old_paths = old.with_goldens_of(run.implementation).goldens
    if updated and run.status == "passed":
        written = store.read_all(case.with_goldens_of(run.implementation))
        outputs = {name: (data, diff.digest(data)) for name, data in written.items() if data is not None}
    else:
        outputs = {one.output: (one.actual.data, one.actual_digest) for one in run.differences if one.kind == "missing"}
    if not outputs:
        return run
    differences, is_same = [], True
    for output, (data, digest) in outputs.items():
        golden = store.read(old_paths[output])
        if golden is None or diff.digest(golden) == digest or verdict.same(output, golden, data):
            continue
        is_same = False
        if found := _difference(case, run, output, old_paths[output], golden, data, digest):
            differences.append(found)
    name = relative_path(old.golden)
    note = f"the unused golden {name} holds the same output" if is_same else f"it differs from the unused golden {name}"
    if updated and is_same:
        return run
    if updated:
        note += "; if the case had that one before, make sure that the change is right"
    elif case.locked:
        note += "; if the case had that one before, rename the file"
    else:
        note += "; if the case had that one before, `harness mend` moves it"
    return run._replace(differences=(*run.differences, *differences), notes=(*run.notes, note))


def _difference(
    case: Case, run: RunResult, output: str | None, path: str, golden: bytes, data: bytes, digest: str
) -> Difference | None:
    """`data` is only the start of a large output. None if the difference lies beyond it."""
    expected, is_cut = hide(golden, secrets.of_run(case, case.steps, os.environ)), diff.digest(data) != digest
    if is_cut:
        expected = expected[: len(data)]
    if expected == data:
        return None
    marks = [step.offset for step in run.sent] if run.sent and output is None and case.mode != "pipe" else None
    has_frames = output is None and case.mode == "screen"
    found = diff.difference("unused", (relative_path(path), "this run"), expected, data, marks, has_frames)
    return found._replace(
        output=output, partial=found.partial or is_cut, expected_digest=diff.digest(golden), actual_digest=digest
    )
