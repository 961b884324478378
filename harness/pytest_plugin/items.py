"""Each case as a pytest item."""

import functools
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from harness.load.resolve import Loader, upwards
from harness.load.suite import case_files, collisions, split_target
from harness.model.case import Case
from harness.model.errors import HarnessError, InvalidFiles
from harness.model.text import visible
from harness.report.failure import explain
from harness.report.lines import plain
from harness.workflows import update
from harness.workflows.pool import Pool
from harness.workflows.run import Options, batches, outcome

# As markers, these would change how pytest runs the case; xfail would even hide its failure.
_PYTESTS_OWN = frozenset({"skip", "skipif", "xfail", "parametrize", "usefixtures", "filterwarnings", "timeout"})


class Cases:
    """The hooks that are in force once cases have been asked for."""

    def __init__(self, config: pytest.Config, targets: list[str]) -> None:
        try:
            self._files = {file for target in targets for file in case_files(split_target(target)[0])}
        except HarnessError as error:
            raise pytest.UsageError(str(error)) from None
        if not self._files:
            raise pytest.UsageError(f"no cases found in {visible(', '.join(targets))}")
        self._folders = {folder for file in self._files for folder in upwards(os.path.dirname(file))}
        self._updating = bool(config.getoption("harness_update"))
        self._updated: list[str] = []
        # xdist's workers have threads, so forking is not safe here.
        self._pool = Pool(1, fork=False)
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

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        for golden in dict.fromkeys(self._updated):
            terminalreporter.write_line(f"wrote {visible(golden)}")

    def pytest_unconfigure(self) -> None:
        self._pool.close()

    @functools.cached_property
    def _sharers(self) -> dict[str, tuple[Case, ...]]:
        groups = update.groups(list({case.id: case for case in self.collected}.values()))
        return {case.id: (*group.cases, *group.others) for group in groups for case in group.cases}

    def run(self, item: "CaseItem") -> str | None:
        """The account of the item's failure, or None."""
        case = item.case
        if self._updating:
            # Each item also plays the cases that share its golden, so whichever writes it writes what all agree on.
            others = tuple(other for other in self._sharers[case.id] if other.id != case.id and not other.skip)
            task = update.task(update.Group((case,), others))
        else:
            ((_, task),) = batches([case], Options())
        (result,) = outcome([case], self._pool.one(task))
        if result.updated:
            item.user_properties.append(("updated", result.golden))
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
