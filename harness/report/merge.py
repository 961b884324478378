"""Joins the results of several runs, and says where they do not add up to one."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from harness.model.results import CaseResult, Coverage, FileCoverage, Results, Shard
from harness.model.text import counted, visible
from harness.report.overview import Overview

MAX_NAMED = 20

Part = tuple[str, Results]
"""A file's name, and what it holds."""


def merge(parts: Sequence[Part]) -> Overview:
    """Each case appears once. Of a case that was given twice, a failure is kept over a pass."""
    cases: dict[str, CaseResult] = {}
    for _, results in parts:
        for case in results.cases:
            if case.id not in cases or case.status == "failed":
                cases[case.id] = case
    runs = [results for _, results in parts]
    merged = Results(
        # Sorted, so that the order of the files does not show in the reports.
        cases=tuple(sorted(cases.values(), key=lambda c: (c.file, c.line, c.id)) if runs[1:] else cases.values()),
        started=min((run.started for run in runs if run.started), default=""),
        seconds=max(run.seconds for run in runs),
        interrupted=any(run.interrupted for run in runs),
        not_run=sum(run.not_run for run in runs),
        still_failing=_still_failing(runs),
        coverage=_coverage(runs),
        targets=_joined(run.targets for run in runs) if all(run.targets for run in runs) else (),
        narrowed_by=_joined(run.narrowed_by for run in runs),
        refusal=next((run.refusal for run in runs if run.refusal), None),
    )
    faults = list(_shard_faults(parts)) or list(_repeated_cases(parts))
    return Overview(merged, tuple(map(visible, faults)))


def _joined(lists: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
    return tuple(sorted(set(itertools.chain.from_iterable(lists))))


def _still_failing(runs: Sequence[Results]) -> tuple[str, ...]:
    """The earlier failures that none of the runs tried again."""
    tried: set[str] = set()
    for run in runs:
        tried |= {case.id for case in run.cases} - set(run.still_failing)
    return tuple(name for name in _joined(run.still_failing for run in runs) if name not in tried)


def _coverage(runs: Sequence[Results]) -> Coverage | None:
    """A line is missed if every run that loaded its file missed it. There are no totals unless all were measured."""
    parts = [run.coverage for run in runs if run.coverage]
    if len(parts) < len(runs):
        return None
    files: dict[str, FileCoverage] = {}
    for file in sorted(file for part in parts for file in part.files):
        earlier = files.get(file.path, file)
        missed = tuple(sorted(set(file.missed).intersection(earlier.missed)))
        joined = file._replace(reached=file.lines - len(missed), missed=missed)
        source, shown = {line.number: line for line in (*earlier.source, *file.source)}, joined.lines_to_show
        files[file.path] = joined._replace(source=tuple(source[number] for number in sorted(shown & source.keys())))
    return Coverage.of(list(files.values()), sorted({gap for part in parts for gap in part.unmeasured}))


def _shard_faults(parts: Sequence[Part]) -> Iterator[str]:
    files: dict[Shard, list[str]] = {}
    selections: dict[tuple[int, str], str] = {}
    for name, results in parts:
        if shard := results.shard:
            files.setdefault(shard, []).append(name)
            selections.setdefault((shard.total, shard.suite), f"{name} ({shard.number}/{shard.total})")
    for shard, names in files.items():
        if len(names) > 1:
            yield f"shard {shard.number}/{shard.total} is repeated: it is in {_listed(names)}"
    if len(selections) > 1:
        yield f"{_listed(list(selections.values()))} are shards of different selections of cases"
    elif selections:
        [(total, suite)] = selections
        absent = (f"{n}/{total}" for n in range(1, total + 1) if Shard(n, total, suite) not in files)
        if missing := list(itertools.islice(absent, MAX_NAMED)):
            count = total - len(files)
            yield f"shards {_listed(missing, count)} are missing" if missing[1:] else f"shard {missing[0]} is missing"


def _repeated_cases(parts: Sequence[Part]) -> Iterator[str]:
    files: dict[str, list[str]] = {}
    for name, results in parts:
        for case in results.cases:
            files.setdefault(case.id, []).append(name)
    if repeated := [case for case, names in files.items() if len(names) > 1]:
        others = f", and {counted(len(repeated) - 1, 'other case')} likewise" if repeated[1:] else ""
        yield f"the case {repeated[0]} is repeated: it is in {_listed(files[repeated[0]])}{others}"


def _listed(names: list[str], count: int = 0) -> str:
    shown = names[:MAX_NAMED]
    if (more := max(count, len(names)) - len(shown)) > 0:
        shown.append(f"{more:,} more")
    return f"{', '.join(shown[:-1])} and {shown[-1]}"
