"""Writes the reports that a call asks for. A format's module is imported only when it is wanted."""

import importlib
import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from harness.files import write
from harness.model.errors import HarnessError, cause
from harness.model.results import Results
from harness.model.text import visible
from harness.report.overview import Overview
from harness.report.text.changes import change_lines
from harness.report.text.console import Console
from harness.workflows import results as stored

PAGE = "index.html"
STDOUT, STDERR = 1, 2
SUMMARY_LIMIT = 1 << 20
"""GitHub drops a step's whole summary if it is larger."""


class Plan(NamedTuple):
    files: Mapping[str, str]
    """The file for each format, by the name of its module in `harness.report.formats`."""
    old: Results | None = None

    @property
    def takes_stdout(self) -> bool:
        """Whether a report goes to standard output, so that all else must go to standard error."""
        return any(_stream(path) == STDOUT for path in self.files.values())


def read(paths: Sequence[str]) -> Overview:
    # Late: a run merges nothing without --against.
    from harness.report.merge import merge

    return merge([(path, stored.read(path)) for path in paths])


def plan(files: Mapping[str, str | None], against: Sequence[str], results: Sequence[str]) -> Plan:
    """Finds a wrong call before anything runs, and reads the older results before a run can replace them."""
    wanted = {name: path for name, path in files.items() if path is not None}
    taken = {os.path.realpath(_results_file(path)): "the results" for path in (*results, *against)}
    for name, path in wanted.items():
        if os.path.isdir(path) or not os.path.basename(path):
            raise HarnessError(f'--{name} needs the name of a file, and "{visible(path)}" is a folder')
        place = "-" if _stream(path) == STDOUT else os.path.realpath(path)
        if place in taken and place != os.devnull:
            raise HarnessError(f"--{name} and {taken[place]} would both be in {visible(path)}; give another file")
        taken[place] = f"--{name}"
    old = read(against).results if against else None
    for path in wanted.values():
        try:
            os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        except OSError as error:
            problem = "a file is in the place of its folder" if isinstance(error, FileExistsError) else cause(error)
            raise HarnessError(f"cannot write {visible(path)}: {problem}") from None
    return Plan(wanted, old)


def _results_file(path: str) -> str:
    return path if os.path.isfile(path) else os.path.join(path, stored.NAME)


def publish(plan: Plan, overview: Overview, console: Console) -> None:
    if plan.old is not None:
        # Late: deepdiff is slow to import.
        from harness.report import against

        changes = against.compare(plan.old, overview)
        console.write(change_lines(changes))
        overview = overview._replace(changes=changes)
    if os.environ.get("GITHUB_ACTIONS") == "true":
        _tell_github(overview, console)
    for name, path in plan.files.items():
        _write(path, importlib.import_module(f"harness.report.formats.{name}").render(overview).encode())


def _stream(path: str) -> int | None:
    """The standard stream that a path names. It may lead to a regular file, which must then not be replaced."""
    if path == "-":
        return STDOUT
    if path == os.devnull:
        return None
    try:
        return next((fd for fd in (STDOUT, STDERR) if os.path.samestat(os.stat(path), os.fstat(fd))), None)
    except OSError:
        return None


def _write(path: str, content: bytes) -> None:
    stream = _stream(path)
    if stream is None and (os.path.isfile(path) or not os.path.exists(path)):
        write({path: content}, durable=False)
        return
    try:
        with open(path if stream is None else os.dup(stream), "wb") as file:
            file.write(content)
    except BrokenPipeError:
        # The reader has had enough, as after `| head`. The status still has the verdict to give.
        pass
    except OSError as error:
        raise HarnessError(f"cannot write {visible(path)}: {cause(error)}") from None


def _tell_github(overview: Overview, console: Console) -> None:
    # Late: only a run on GitHub pays for these formats.
    from harness.report.formats import github, markdown

    folder = os.path.relpath(os.getcwd(), os.path.realpath(os.environ.get("GITHUB_WORKSPACE") or "."))
    console.raw(github.annotations(overview, "" if folder.split(os.sep)[0] == os.pardir else folder))
    if not (path := os.environ.get("GITHUB_STEP_SUMMARY")):
        return
    content = f"\n{markdown.render(overview)}".encode()
    try:
        with open(path, "ab") as file:
            if os.fstat(file.fileno()).st_size + len(content) <= SUMMARY_LIMIT:
                file.write(content)
            else:
                console.say("the step's summary is full, so these results are not in it", "warn")
    except OSError as error:
        console.say(f"cannot write the step's summary {visible(path)}: {cause(error)}", "warn")
