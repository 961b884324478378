"""`seeds find`: the lowest seed whose screen matches a regex, and its place among the named seeds."""

import os
import re
import time
from collections.abc import Callable

from harness.drive.time_limit import OutOfTime, time_limit
from harness.files import locked, write
from harness.load import editing
from harness.load.project import seeds_path
from harness.load.resolve import Loader
from harness.load.suite import load
from harness.load.textfile import TextFile, read_text_or_empty
from harness.load.values import integer, name_problem
from harness.model.case import Case, relative_path
from harness.model.errors import HarnessError, InvalidFiles
from harness.model.policy import Policy
from harness.model.text import counted, decode, quoted, visible
from harness.workers.answers import Lost
from harness.workers.pool import Pool, Task
from harness.workflows.play import await_second_after, longest_seconds
from harness.workflows.transcribing import transcribe_any


def one_case(target: str) -> Case:
    cases = load([target])
    distinct = {(case.place, case.lang) for case in cases}
    if len(distinct) != 1:
        example = f", such as {cases[0].id}" if cases else ""
        raise HarnessError(visible(f"{target} names {counted(len(cases), 'case')}; give the id of one{example}"))
    return cases[0]


def matches(case: Case, policy: Policy, pattern: str) -> bool:
    """Under the first implementation that is there. The case's input need not fit every seed's game."""
    transcript = transcribe_any(case, policy)
    # Such a seed might have matched, so no later one could be called the lowest.
    for reason, text in transcript.problems:
        if reason in ("launch", "build", "setup", "server", "timeout", "output-limit"):
            raise HarnessError(text)
    try:
        with time_limit(case.timeout):
            return re.search(pattern, decode(transcript.screen), re.MULTILINE) is not None
    except OutOfTime:
        raise HarnessError("--match used up the timeout; simplify it, such as by removing nested repeats") from None


def find(case: Case, pattern: str, limit: int, pool: Pool, tried: Callable[[], None]) -> int | None:
    def task(seed: int, cold: bool = False) -> Task[bool]:
        return Task(matches, (case._replace(seed=seed, after=()), Policy(cold=cold), pattern), longest_seconds([case]))

    def checked(seed: int, value: bool | Lost) -> bool:
        if isinstance(value, Lost):
            raise HarnessError(visible(f"seed {seed}: {value.why}"))
        return value

    tasks = (task(seed) for seed in range(limit + 1))
    values = pool.ordered(tasks)
    for seed, value in enumerate(values):
        tried()
        if checked(seed, value):
            await_second_after(time.time())
            if checked(seed, pool.one(task(seed, cold=True))):
                return seed
            raise HarnessError(f"seed {seed} matched once and not again; give the program $HARNESS_SEED, or use pin")
    return None


class SeedFile:
    """Made before the search, so that a name that cannot be saved is refused at once."""

    def __init__(self, case: Case, name: str, force: bool) -> None:
        self.path = seeds_path(case.sources[0], case.program)
        self._name, self._force = name, force
        if problem := name_problem(name) or (integer(name) is not None and "a seed's name cannot be a number"):
            raise HarnessError(problem)
        self._read()

    def _read(self) -> TextFile:
        saved = read_text_or_empty(self.path)
        loader = Loader()
        named = loader.seeds(self.path, saved.text)
        if loader.faults:
            raise InvalidFiles(loader.faults)
        if self._name in named and not self._force:
            where = visible(relative_path(self.path))
            raise HarnessError(f"{where} already has a seed {quoted(self._name)}; choose another name, or use --force")
        return saved

    def save(self, seed: int, case: Case, pattern: str) -> None:
        comment = visible(f"in {case.name or os.path.basename(case.place.file)}, the screen matches {pattern}")
        with locked(self.path):
            saved = self._read()
            text = editing.with_settings(saved.text, relative_path(self.path), None, {self._name: seed}, comment)
            write({self.path: saved.saved(text)})
