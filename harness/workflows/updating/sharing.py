"""Which cases must be updated together, since they share a golden, and which goldens are not ours to write."""

import functools
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from harness.load.suite import collisions
from harness.load.survey import Survey, identity
from harness.load.usage import usage
from harness.model.case import Case, relative_path
from harness.model.errors import InvalidFiles
from harness.model.paths import is_golden
from harness.model.results import CaseResult


class Group(NamedTuple):
    """The cases that share a golden. One task takes them all, so they never race."""

    cases: tuple[Case, ...]
    others: tuple[Case, ...] = ()
    """Those that were not selected. They must agree, and are not reported."""
    protected: tuple[tuple[str, str], ...] = ()
    """The real paths of goldens that must not be written, each with the reason."""
    unused: tuple[str, ...] = ()
    """The goldens that a case without one may have had under another name."""


def _paths(case: Case) -> list[str]:
    return list(map(os.path.realpath, case.all_goldens))


class Sharing:
    """`cases` take the place of those that the suite's files give."""

    def __init__(self, cases: Sequence[Case]) -> None:
        files = {case.sources[0] for case in cases}
        self._survey = Survey(files, superseded=files)
        self._given = {identity(case): case for case in cases}
        self._sharers: dict[str, tuple[Case, ...]] = {}
        self._obstacles: dict[str, str | None] = {}
        self._users: dict[str, list[Case]] = {}
        for case in ({identity(case): case for case in self._survey.cases} | self._given).values():
            for path in _paths(case):
                self._users.setdefault(path, []).append(case)

    def sharers(self, case: Case) -> tuple[Case, ...]:
        """The case, those that share one of its goldens, and those that share one of theirs."""
        if case.id not in self._sharers:
            found, paths, seen = {case.id: case}, _paths(case), set()
            for path in paths:
                if path not in seen:
                    seen.add(path)
                    new = {one.id: one for one in self._users.get(path, ()) if one.id not in found}
                    found |= new
                    paths += [path for one in new.values() for path in _paths(one)]
            self._sharers |= dict.fromkeys(found, (*found.values(),))
        return self._sharers[case.id]

    def groups(self, cases: Sequence[Case]) -> list[Group]:
        """Raises if an invalid file may share a golden, since nothing can then be said about who uses it."""
        if faults := self._survey.doubts(path for case in cases for path in case.all_goldens):
            raise InvalidFiles(faults)
        order = {case.id: number for number, case in enumerate(cases)}
        groups, done = [], set[str]()
        for case in cases:
            if case.id not in done:
                sharers = self.sharers(case)
                done.update(one.id for one in sharers)
                members = tuple(cases[number] for number in sorted(order[one.id] for one in sharers if one.id in order))
                others = tuple(one for one in sharers if one.id not in order and not one.skip)
                if others and (faults := collisions([*members, *others])):
                    raise InvalidFiles(faults)
                groups.append(Group(members, others, tuple(self._protected(sharers).items())))
        return groups

    def _protected(self, sharers: Iterable[Case]) -> dict[str, str]:
        """A case may read another's golden. But a file with no golden's name is first of all somebody's input."""
        protected = {}
        for case in sharers:
            stranded = self._stranded(case) if case.locked and not os.path.exists(case.golden) else None
            for path, golden in zip(_paths(case), case.all_goldens, strict=True):
                if stranded:
                    protected[path] = f"{relative_path(stranded)} is locked, and would go unused; rename it first"
                if case.locked and os.path.exists(path):
                    protected[path] = f"{relative_path(golden)} is locked by {case.id}; fix the program"
                is_plain = not case.shares_golden and not os.path.islink(golden)
                own = golden in case.sources or (not is_plain and path in _inputs(case))
                reader = None if is_golden(path) else self._readers.get(path)
                if own:
                    reader = case.id
                if reader:
                    protected[path] = (
                        f"{relative_path(golden)} is also an input of {reader}; give the golden another name"
                    )
        return protected

    def _stranded(self, case: Case) -> str | None:
        """A golden that the case had under another name, and that a new one would take the place of."""
        found = filter(os.path.isfile, case.former_goldens)
        return next((path for path in found if os.path.realpath(path) not in self._users), None)

    @functools.cached_property
    def _readers(self) -> dict[str, str]:
        return {path: case.id for case in (*self._survey.cases, *self._given.values()) for path in _inputs(case)}

    def obstacle(self, case: Case, results: Mapping[str, CaseResult]) -> str | None:
        """Why an update of a failed case would be refused, or might be, given the results that are known."""
        sharers = self.sharers(case)
        if sharers[0].id not in self._obstacles:
            self._obstacles[sharers[0].id] = self._obstacle([one for one in sharers if not one.skip], results)
        return self._obstacles[sharers[0].id]

    def _obstacle(self, sharers: list[Case], results: Mapping[str, CaseResult]) -> str | None:
        if faults := self._survey.doubts(path for case in sharers for path in case.all_goldens):
            return f"{faults[-1].place.file} is invalid and may share the golden; mend that file first"
        changing = {path for case in sharers if case.id in results for path in _changes(results[case.id])}
        if why := next((why for path, why in self._protected(sharers).items() if path in changing), None):
            return why
        first_users: dict[str, tuple[str, str | None]] = {}
        for case in sharers:
            if (result := results.get(case.id)) is None:
                return f"{case.id} shares the golden and did not run; an update needs it to give this output too"
            if result.status == "failed" and not result.acceptable:
                return f"{case.id} shares the golden and has a fault of its own; mend that first"
            changes = _changes(result)
            for path in _paths(case):
                first, change = first_users.setdefault(path, (case.id, changes.get(path)))
                if change != changes.get(path):
                    return f"{first} and {case.id} share the golden, and they disagree"
        return None


def _inputs(case: Case) -> frozenset[str]:
    read, named, _ = usage(case)
    return read | named


def _changes(result: CaseResult) -> dict[str, str]:
    differences = (one for run in result.runs for one in run.differences)
    return {os.path.realpath(one.expected_name): one.actual_digest for one in differences}
