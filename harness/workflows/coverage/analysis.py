"""Sets the lines that were reached against those that could be. coverage.py knows Python's, and the toolchain EML's."""

import itertools
import os
import warnings
from collections.abc import Sequence, Set
from typing import NamedTuple

import coverage

from harness.drive.launch import secrets
from harness.eml.api import EmlError, statement_lines
from harness.model.case import Case, relative_path
from harness.model.results import Coverage, FileCoverage, Unmeasured
from harness.report.formats import lcov
from harness.workflows.coverage import ledger
from harness.workflows.coverage.source import with_source


class Analysis(NamedTuple):
    coverage: Coverage
    stretches: dict[str, list[tuple[int, int]]]
    """For each file, the first and last line of each run of missed ones."""
    lcov: bytes


def analyse(cases: Sequence[Case]) -> Analysis:
    """For cases that have been played with `Policy(coverage=True)`."""
    reach = ledger.total(case.id for case in cases)
    gaps = [Unmeasured(*gap) for gap in dict.fromkeys(reach.gaps)]
    # A project's own settings for coverage.py describe its unit tests, and may name plugins and data files.
    python = coverage.Coverage(data_file=None, config_file=False)
    files, records, stretches = [], [], {}
    for name, path in sorted((relative_path(path), path) for path in reach.lines):
        try:
            lines, missed = (
                _of_eml(path, reach.lines[path])
                if path.endswith(".eml")
                else _of_python(python, path, reach.lines[path])
            )
        except (coverage.CoverageException, EmlError, OSError, SyntaxError, ValueError):
            gaps.append(Unmeasured(name, "after the run, the file was gone or could not be parsed"))
            continue
        if lines:
            files.append(FileCoverage(name, len(lines), len(lines) - len(missed), tuple(missed)))
            stretches[name] = _stretches(lines, set(missed))
            records.append(lcov.record(name, lines, set(missed)))
    return Analysis(Coverage.of(with_source(files, _secrets(cases)), gaps), stretches, b"".join(records))


def _secrets(cases: Sequence[Case]) -> tuple[str, ...]:
    """Those of the whole suite, since a line that these cases miss may be one that another case's password is for."""
    known = (secrets.of_run(case, (*case.steps, *case.suite_secrets), os.environ) for case in cases)
    return tuple(dict.fromkeys(itertools.chain.from_iterable(known)))


def _of_eml(path: str, reached: Set[int]) -> tuple[list[int], list[int]]:
    """The lines that count, and those of them that were missed."""
    lines = statement_lines(path)
    return lines, [line for line in lines if line not in reached]


def _of_python(python: coverage.Coverage, path: str, reached: Set[int]) -> tuple[list[int], list[int]]:
    python.get_data().add_lines({path: reached})
    # Parsing repeats the warnings that the program's own Python has given.
    with warnings.catch_warnings(action="ignore"):
        _, lines, _, missed, _ = python.analysis2(path)
    return lines, missed


def _stretches(lines: list[int], missed: Set[int]) -> list[tuple[int, int]]:
    runs = [list(run) for is_missed, run in itertools.groupby(lines, missed.__contains__) if is_missed]
    return [(run[0], run[-1]) for run in runs]
