"""Keeps results.json and coverage.lcov in the reports folder."""

import os

from harness.files import write
from harness.model.case import relative_path
from harness.model.errors import HarnessError, cause
from harness.model.results import Results
from harness.model.text import visible
from harness.report import results_file

FOLDER = "reports"
NAME = "results.json"
LCOV = "coverage.lcov"


def prepare(folder: str) -> None:
    """Fail before the run, not after it, if its results could not be kept."""
    try:
        os.makedirs(folder, exist_ok=True)
        problem = None if os.access(folder, os.W_OK | os.X_OK) else "permission denied"
    except OSError as error:
        problem = "a file is in its place" if isinstance(error, FileExistsError) else cause(error)
    if problem:
        raise HarnessError(
            f"cannot write in the reports folder {visible(folder)}: {problem}; give another with --reports"
        )


def save(results: Results, folder: str) -> None:
    write({os.path.join(folder, NAME): results_file.dumps(results)}, durable=False)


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


def last_failures(folder: str) -> list[str]:
    try:
        return read(os.path.join(folder, NAME)).failing
    except HarnessError:
        return []
