"""Keeps results.json and coverage.lcov in the reports folder."""

import os
from collections.abc import Iterable

from harness.files import write
from harness.goldens import git
from harness.model.case import relative_path
from harness.model.errors import HarnessError, cause
from harness.model.results import Results
from harness.model.text import visible
from harness.report import results_file
from harness.workflows.reporting import destinations

FOLDER = "reports"
NAME = "results.json"
LCOV = "coverage.lcov"
REFUSED = "refused.json"
"""Stands for a run that stopped with no results. Those of the run before stay, for `review` and `--last-failed`."""
_OWN_FILES = {"results": NAME, "lcov": LCOV}


def prepare(folder: str, coverage: bool = False) -> None:
    """Fail before the run, not after it, if its results could not be kept or would replace a file of the user's."""
    destinations.require_free("results", os.path.join(folder, NAME), "--reports")
    if coverage:
        destinations.require_free("lcov", os.path.join(folder, LCOV), "--reports")
    try:
        os.makedirs(folder, exist_ok=True)
        problem = None if os.access(folder, os.W_OK | os.X_OK) else "permission denied"
    except OSError as error:
        problem = "a file is in its place" if isinstance(error, FileExistsError) else cause(error)
    if problem:
        raise HarnessError(
            f"cannot write in the reports folder {visible(folder)}: {problem}; give another with --reports"
        )


def hide_from_git(folder: str, reports: Iterable[str] = ()) -> None:
    """Have git ignore what the harness keeps in the folder, with those of the reports that lie in it."""
    names = [name for kind, name in _OWN_FILES.items() if destinations.is_free(kind, os.path.join(folder, name))]
    git.ignore_reports(folder, names, reports)


def save(results: Results, folder: str) -> None:
    write({os.path.join(folder, NAME): results_file.dumps(results)}, durable=False)
    hide_from_git(folder)


def save_refusal(refused: Results, folder: str) -> None:
    """Only beside earlier results, which would otherwise pass for those of this run."""
    path = os.path.join(folder, REFUSED)
    is_free = not os.path.lexists(path) or _refusal_in(folder)
    if is_free and destinations.holds_report("results", os.path.join(folder, NAME)):
        write({path: results_file.dumps(refused)}, durable=False)
        hide_from_git(folder, [path])


def forget_refusal(folder: str) -> None:
    if _refusal_in(folder):
        os.remove(os.path.join(folder, REFUSED))


def _refusal_in(folder: str) -> Results | None:
    """What a refused run has left in the folder. Any other file of that name is the user's."""
    if not destinations.holds_report("results", path := os.path.join(folder, REFUSED)):
        return None
    try:
        found = read(path)
    except HarnessError:
        return None
    return found if found.refusal else None


def save_lcov(content: bytes, folder: str) -> None:
    write({os.path.join(folder, LCOV): content}, durable=False)


def read(path: str) -> Results:
    """From a results file, or the folder that holds one."""
    path = os.path.join(path, NAME) if os.path.isdir(path) or path == FOLDER else path
    try:
        with open(path, "rb") as file:
            return results_file.loads(file.read(), relative_path(path))
    except OSError as error:
        raise HarnessError(f"cannot read {visible(path)}: {cause(error)}; `harness run` writes it") from None


def read_latest(path: str) -> Results:
    """The same, unless a later run into that folder stopped with no results."""
    results = read(path)
    folder, name = (path, NAME) if os.path.isdir(path) else os.path.split(path)
    if name == NAME and (refused := _refusal_in(folder)) and refused.started >= results.started:
        return refused
    return results


def last_run(folder: str) -> Results:
    """Empty if there are no results to read."""
    try:
        return read(os.path.join(folder, NAME))
    except HarnessError:
        return Results()
