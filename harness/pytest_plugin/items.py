"""Each case as a pytest item."""

import contextlib
import functools
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from harness.load.resolve import Loader
from harness.load.suite import case_files, collisions, is_case_file, split_target
from harness.load.survey import is_meant_as_cases
from harness.model.case import Case
from harness.model.errors import HarnessError, InvalidFiles
from harness.model.paths import upwards
from harness.model.policy import Policy
from harness.model.results import CaseResult
from harness.model.text import visible
from harness.report.overview import NOTHING_TESTED
from harness.report.text.failure import explain
from harness.report.text.lines import plain
from harness.workers import shared
from harness.workers.answers import Lost
from harness.workers.pool import Later, Pool, Task
from harness.workflows.running.later_notes import LaterNotes
from harness.workflows.running.runner import Advisor, Options, batches, outcome
from harness.workflows.suite.renamed import Renames
from harness.workflows.updating import steadiness, update
from harness.workflows.updating.sharing import Group, Sharing

# As markers, these would change how pytest runs the case; xfail would even hide its failure.
_PYTESTS_OWN = frozenset({"skip", "skipif", "xfail", "parametrize", "usefixtures", "filterwarnings", "timeout"})


class Cases:
    """The hooks that are in force once cases have been asked for."""

    def __init__(self, config: pytest.Config, targets: list[str], other_arguments: list[str]) -> None:
        """The other arguments may hold Python tests and any YAML, so only files that are meant as cases count."""
        try:
            self._files = {file for target in targets for file in case_files(split_target(target)[0])}
            for path in (split_target(argument)[0] for argument in other_arguments):
                if os.path.isdir(path) or (os.path.isfile(path) and is_case_file(os.path.basename(path))):
                    self._files.update(filter(is_meant_as_cases, case_files(path)))
        except HarnessError as error:
            raise pytest.UsageError(str(error)) from None
        if not self._files:
            raise pytest.UsageError(f"no cases found in {visible(', '.join(targets))}")
        self._folders = {folder for file in self._files for folder in upwards(os.path.dirname(file))}
        self._updating = bool(config.getoption("harness_update"))
        self._updated: list[str] = []
        self._root = config.rootpath
        self._skipped_a_case = self._ran_a_test = False
        if builds := getattr(config, "workerinput", {}).get("harness_builds"):
            shared.borrow(builds)
        # xdist's workers have threads, so forking is not safe here.
        self._pool = Pool(1, fork=False)
        self._begun: dict[str, list[CaseResult] | Later[list[CaseResult]] | Lost] = {}
        self._later_notes = LaterNotes()
        self.loader = Loader()
        self.collected: list[Case] = []
        self.markers: set[str] = set()

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        """pytest would pass over a folder of cases that is named `build` or `dist`."""
        return False if str(collection_path) in self._folders else None

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        return CaseFile.from_parent(parent, path=file_path) if str(file_path) in self._files else None

    def pytest_collection_modifyitems(self) -> None:
        if faults := collisions({case.id: case for case in self.collected}.values()):
            raise pytest.UsageError(str(InvalidFiles(faults)))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._updated += [
            str(value) for name, value in report.user_properties if name == "updated" and report.when == "call"
        ]
        if report.skipped and not hasattr(report, "wasxfail"):
            self._skipped_a_case |= os.path.abspath(self._root / report.location[0]) in self._files
        elif report.when == "call" or report.failed:
            self._ran_a_test = True

    @property
    def _tested_nothing(self) -> bool:
        return self._skipped_a_case and not self._ran_a_test

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        """A worker of xdist sees only some of the items, so it is for the controller to say."""
        if self._tested_nothing and session.exitstatus == 0 and not hasattr(session.config, "workerinput"):
            session.exitstatus = 2

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        for golden in dict.fromkeys(self._updated):
            terminalreporter.write_line(f"wrote {visible(golden)}")
        if self._tested_nothing:
            terminalreporter.write_line(f"harness: {NOTHING_TESTED}", red=True)

    def pytest_unconfigure(self) -> None:
        self._pool.close()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        """With no tracer, make all first runs now, so that the confirming runs need not each wait for another second.

        A worker of xdist does not know which items it will get.
        """
        plays_all = not (session.config.option.collectonly or hasattr(session.config, "workerinput"))
        if self._updating and plays_all and not steadiness.has_tracer():
            cases = [item.case for item in session.items if isinstance(item, CaseItem) and not item.case.skip]
            with contextlib.suppress(HarnessError):
                for case in cases:
                    self._begun[case.id] = self._pool.begin(self._update_task(case))

    @functools.cached_property
    def _cases(self) -> list[Case]:
        return list({case.id: case for case in self.collected}.values())

    @functools.cached_property
    def _groups(self) -> dict[str, Group]:
        groups = map(Renames(self._cases).with_unused, Sharing(self._cases).groups(self._cases))
        return {case.id: group for group in groups for case in group.cases}

    @functools.cached_property
    def _advisor(self) -> Advisor:
        return Advisor(self._cases, self._updating)

    def _update_task(self, case: Case) -> Task[list[CaseResult]]:
        """Each item also plays the cases that share its golden, so whichever writes it writes what all agree on."""
        group = self._groups[case.id]
        others = tuple(other for other in (*group.cases, *group.others) if other.id != case.id and not other.skip)
        return update.task(group._replace(cases=(case,), others=others), Policy())

    def _play(self, case: Case) -> list[CaseResult] | Lost:
        if not self._updating:
            return self._pool.one(batches([case], Options())[0][1])
        begun = self._begun.pop(case.id, None)
        if isinstance(begun, Later):
            time.sleep(max(0, begun.time - time.time()))
            return self._pool.one(begun.task)
        # A case that could not pass before the tests began may need what an earlier test makes.
        return (
            begun
            if isinstance(begun, list) and begun[0].status == "passed"
            else self._pool.one(self._update_task(case))
        )

    def run(self, item: "CaseItem") -> str | None:
        """The account of the item's failure, or None."""
        # The advisor must see which goldens are missing before any is written.
        case, advisor = item.case, self._advisor
        (result,) = outcome([case], self._play(case))
        result = self._later_notes.added(case, advisor.advised(case, {case.id: result}))
        if result.status == "skipped":
            pytest.skip(visible(result.skip or ""))
        if result.updated:
            item.user_properties.append(("updated", result.written_goldens))
        for note in dict.fromkeys(note for run in result.runs for note in run.notes):
            item.warn(pytest.PytestWarning(visible(note)))
        return plain(explain(result)) if result.status == "failed" else None


def _plugin(config: pytest.Config) -> Cases:
    plugin = config.pluginmanager.get_plugin("harness-cases")
    assert isinstance(plugin, Cases)
    return plugin


class CaseFile(pytest.File):
    def collect(self) -> Iterator["CaseItem"]:
        plugin = _plugin(self.config)
        cases = plugin.loader.cases(str(self.path))
        if faults := plugin.loader.faults:
            # A new loader reports the faults of a program again, for each file that names it.
            plugin.loader = Loader()
            raise self.CollectError(str(InvalidFiles(faults)))
        plugin.collected += cases
        for case in cases:
            rest = case.id.removeprefix(case.place.file)
            item = CaseItem.from_parent(self, name=rest[2:] if case.name else self.path.stem + rest, case=case)
            for tag in case.tags:
                item.extra_keyword_matches.add(tag)
                if tag in _PYTESTS_OWN or not tag[:1].isalnum() or not set(tag).isdisjoint(":()\n"):
                    continue
                if tag not in plugin.markers:
                    plugin.markers.add(tag)
                    self.config.addinivalue_line("markers", f"{tag}: a tag of harness cases")
                item.add_marker(tag)
            if case.skip:
                item.add_marker(pytest.mark.skip(reason=visible(case.skip)))
            yield item


class CaseFailed(Exception):
    pass


class CaseItem(pytest.Item):
    def __init__(self, *, case: Case, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.case = case

    def runtest(self) -> None:
        if failure := _plugin(self.config).run(self):
            raise CaseFailed(failure)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, CaseFailed | HarnessError):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.case.place.line - 1, visible(self.case.id)
