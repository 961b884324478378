"""Writes the reports that a call asks for. A format's module is imported only when it is wanted."""

import importlib
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from harness.model.case import Case
from harness.model.errors import HarnessError, cause
from harness.model.text import visible
from harness.report.formats import github
from harness.report.merge import merge
from harness.report.overview import Overview
from harness.report.text.changes import change_lines
from harness.report.text.console import Console
from harness.workflows.reporting import destinations
from harness.workflows.reporting import results as stored

PAGE = "index.html"
SUMMARY_LIMIT = 1 << 20
"""GitHub drops a step's whole summary if it is larger."""


class ReportPlan(NamedTuple):
    files: Mapping[str, str]
    """The file for each format, by the name of its module in `harness.report.formats`."""
    old: Overview | None = None

    @property
    def takes_stdout(self) -> bool:
        """Whether a report goes to standard output, so that all else must go to standard error."""
        return any(destinations.stream(path) == destinations.STDOUT for path in self.files.values())


def read(paths: Sequence[str]) -> Overview:
    return merge([(path, stored.read_latest(path)) for path in paths])


def plan(files: Mapping[str, str | None], against: Sequence[str], results: Sequence[str]) -> ReportPlan:
    """Finds a wrong call before anything runs, and reads the older results before a run can replace them."""
    wanted = {name: path for name, path in files.items() if path is not None}
    taken = {os.path.realpath(_results_file(path)): "the results" for path in (*results, *against)}
    for name, path in wanted.items():
        if os.path.isdir(path) or not os.path.basename(path):
            raise HarnessError(f'--{name} needs the name of a file, and "{visible(path)}" is a folder')
        place = "-" if destinations.stream(path) == destinations.STDOUT else os.path.realpath(path)
        if place in taken and place != os.devnull:
            raise HarnessError(f"--{name} and {taken[place]} would both be in {visible(path)}; give another file")
        taken[place] = f"--{name}"
        destinations.require_free(name, path, f"--{name}")
    old = merge([(path, stored.read(path)) for path in against]) if against else None
    return ReportPlan(wanted, old)


def prepare(plan: ReportPlan, folder: str, cases: Sequence[Case], near: Iterable[str]) -> None:
    """Refuse a report in the place of a case's own file, and make the reports' folders.

    Outside reports/, that goes for every case of the suites around the paths in `near`, selected or not.
    """
    paths = {f"--{name}": path for name, path in plan.files.items() if destinations.stream(path) is None}
    inside = os.path.join(os.path.realpath(folder), "")
    kept_inside = [path for path in paths.values() if os.path.realpath(path).startswith(inside)]
    is_usual = folder == stored.FOLDER and len(kept_inside) == len(paths)
    destinations.require_unused(paths, cases, () if is_usual else near)
    for path in paths.values():
        try:
            os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        except OSError as error:
            problem = "a file is in the place of its folder" if isinstance(error, FileExistsError) else cause(error)
            raise HarnessError(f"cannot write {visible(path)}: {problem}") from None
    if kept_inside:
        stored.hide_from_git(folder, kept_inside)


def _results_file(path: str) -> str:
    return path if os.path.isfile(path) else os.path.join(path, stored.NAME)


def publish(plan: ReportPlan, overview: Overview, console: Console) -> None:
    if plan.old is not None:
        # Late: deepdiff is slow to import.
        from harness.report import against

        changes = against.compare(plan.old, overview)
        console.write(change_lines(changes))
        overview = overview._replace(changes=changes)
    if os.environ.get("GITHUB_ACTIONS") == "true":
        _annotate(overview, console)
        summary = os.environ.get("GITHUB_STEP_SUMMARY")
        if summary and not destinations.is_step_summary(plan.files.get("markdown", "-")):
            _add_to_summary(summary, rendered("markdown", overview), console)
    for name, path in plan.files.items():
        if destinations.is_step_summary(path):
            _add_to_summary(path, rendered(name, overview), console)
        else:
            destinations.write(path, rendered(name, overview))


def rendered(name: str, overview: Overview) -> bytes:
    text: str = importlib.import_module(f"harness.report.formats.{name}").render(overview)
    return text.encode()


def _annotate(overview: Overview, console: Console) -> None:
    folder = os.path.relpath(os.getcwd(), os.path.realpath(os.environ.get("GITHUB_WORKSPACE") or "."))
    console.raw(github.annotations(overview, "" if folder.split(os.sep)[0] == os.pardir else folder))


def _add_to_summary(path: str, report: bytes, console: Console) -> None:
    """Append to the summary of a step on GitHub, which may hold what other commands wrote."""
    content = b"\n" + report
    try:
        with open(path, "ab") as file:
            if os.fstat(file.fileno()).st_size + len(content) <= SUMMARY_LIMIT:
                file.write(content)
            else:
                console.say("the step's summary is full, so these results are not in it", "warn")
    except OSError as error:
        console.say(f"cannot write the step's summary {visible(path)}: {cause(error)}", "warn")
