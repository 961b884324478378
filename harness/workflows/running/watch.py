"""`run --watch`: runs the cases, and then those that each change touches."""

import contextlib
import os
import time
from collections.abc import Callable, Sequence

import watchfiles

from harness.load.project import suite_root
from harness.load.suite import DEFAULT_TARGET, is_case_file, split_target, walk
from harness.load.usage import usage
from harness.model.case import Case
from harness.model.errors import HarnessError
from harness.model.paths import is_golden, is_within_any
from harness.report.text.console import Console
from harness.workflows.running.select import Selection, select


def _own_files(case: Case) -> set[str]:
    return set(map(os.path.realpath, (*case.sources, *case.all_goldens)))


def _program_paths(case: Case) -> set[str]:
    """Where the program's files may lie: its folders, what it is given, and beside each script that it names."""
    read, named, _ = usage(case)
    root = {os.path.realpath(suite_root(case.sources[0]))}
    scripts = {os.path.dirname(path) if is_within_any(path, root) else path for path in named if os.path.isfile(path)}
    return {os.path.realpath(case.folder), os.path.realpath(case.cwd)} | (read - _own_files(case)) | scripts


def _reaches(places: set[str], changes: list[str]) -> bool:
    return any(is_within_any(path, places) for path in changes)


def touched(cases: Sequence[Case], known: set[str], changes: set[str]) -> list[Case]:
    """The cases that are not `known`, and those whose own files or whose program's are among the changes."""
    owned = {path for case in cases for path in _own_files(case)}
    loose = [p for p in changes - owned if not is_case_file(os.path.basename(p)) and not is_golden(p)]
    return [
        case
        for case in cases
        if case.id not in known or changes & _own_files(case) or (loose and _reaches(_program_paths(case), loose))
    ]


def watch(
    selection: Selection,
    ignored: Sequence[str],
    run: Callable[[list[Case]], bool],
    refuse: Callable[[HarnessError], None],
    console: Console,
) -> None:
    """Goes on until it is interrupted, or `run` gives False. `refuse` is told why a round could not be run."""
    cases = select(selection)[0]
    roots = {suite_root(split_target(target)[0]) for target in selection.targets or [DEFAULT_TARGET]}
    roots = set(map(os.path.realpath, roots))
    roots |= {path for case in cases for path in _program_paths(case) | _own_files(case) if os.path.exists(path)}
    skipped = set(map(os.path.realpath, ignored))
    usual = watchfiles.DefaultFilter()

    def matters(change: watchfiles.Change, path: str) -> bool:
        return usual(change, path) and not is_within_any(path, skipped) and ".harness-" not in path

    batches = watchfiles.watch(
        *(root for root in roots if not is_within_any(root, roots - {root})),
        watch_filter=matters,
        rust_timeout=200,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
    # Asking for a batch starts the watcher, so that no change made during the first run is missed.
    next(batches)
    chosen, known = cases, {case.id for case in cases}
    written_last_time: set[str] = set()
    written_by_programs: set[str] = set()
    while True:
        if chosen:
            if not run(chosen):
                return
            console.say("watching for changes; Ctrl-C ends it", "dim")
        finished = time.time()
        changes: set[str] = set()
        for batch in batches:
            changes = {file for change, path in batch for file in _files(change, path) if matters(change, file)}
            during = {path for path in changes if _changed_at(path) <= finished}
            # A file that changes during two runs in a row is the program's own doing, and must not start a third.
            written_by_programs |= during & written_last_time
            if changes := changes - (during & written_by_programs):
                written_last_time = during
                break
        try:
            cases = select(selection)[0]
            chosen, known = touched(cases, known, changes), {case.id for case in cases}
        except HarnessError as error:
            refuse(error)
            console.say(str(error), "bad")
            chosen, known = [], set()


def _files(change: watchfiles.Change, path: str) -> list[str]:
    """The system does not report the files that a new folder already holds."""
    if not os.path.isdir(path):
        return [path]
    if change is not watchfiles.Change.added:
        return []
    return list(walk(path, skip=lambda _: False, strict=False, links=False))


def _changed_at(path: str) -> float:
    """For a file that has gone, when its folder last changed."""
    for candidate in (path, os.path.dirname(path)):
        with contextlib.suppress(OSError):
            return os.stat(candidate).st_ctime
    return 0.0
