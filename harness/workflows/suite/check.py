"""`check`: every invalid file of a suite, and every golden that no case uses."""

import contextlib
import fnmatch
import os
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from harness.goldens import store
from harness.load.project import suite_root
from harness.load.resolve import SUFFIXES, Loader, fold
from harness.load.suite import DEFAULT_TARGET, case_files, collisions, split_target, walk
from harness.load.survey import Survey
from harness.load.textfile import read_bytes
from harness.load.usage import named_in_script, usage, within
from harness.model.case import Case
from harness.model.errors import Fault, HarnessError, InvalidFiles
from harness.model.paths import is_golden, is_within, owner_stems, upwards
from harness.model.text import decode, visible

MAX_SCRIPT_BYTES = 4 << 20


class Checked(NamedTuple):
    cases: int
    faults: list[Fault]
    unused: list[str]
    awaited: Mapping[str, str]
    """The unused goldens that a case without one may have had, each with the id of such a case."""


def check(targets: Sequence[str]) -> Checked:
    paths = [split_target(target)[0] for target in targets or [DEFAULT_TARGET]]
    files = list(dict.fromkeys(file for path in paths for file in case_files(path)))
    if not files:
        raise HarnessError(f"no cases found in {visible(', '.join(targets) or DEFAULT_TARGET)}; try `harness init`")
    loader = Loader()
    cases = [case for file in files for case in loader.cases(file)]
    for root in {suite_root(path) for path in paths}:
        loader.check_programs_and_seeds(root)
    faults = loader.faults + collisions(cases)
    # What an invalid file uses cannot be known, so what lies in its usual places is not called unused.
    doubtful = tuple(os.path.splitext(os.path.abspath(fault.place.file))[0] + end for fault in faults for end in "./")
    found = [golden for path in paths for golden in _goldens(path) if not golden.startswith(doubtful)]
    awaited = {}
    if unused := _not_of(cases, found):
        survey = Survey(paths)
        unused = _unused(unused, [*cases, *survey.cases], set(survey.links.values()))
        faults += survey.doubts(unused)
        awaited = _awaited(unused, [*cases, *survey.cases])
    return Checked(len(cases), sorted(set(faults)), unused, awaited)


def unused_near(folder: str, cases: Sequence[Case]) -> list[str]:
    """The goldens under a folder that neither these cases nor others use, and that no invalid file may use."""
    if not (unused := _not_of(cases, _goldens(folder))):
        return []
    survey = Survey([folder])
    unused = _unused(unused, [*cases, *survey.cases], set(survey.links.values()))
    return [golden for golden in unused if not survey.doubts([golden])] if survey.doubts(unused) else unused


def lacks_golden(case: Case) -> bool:
    """Whether it has no golden, though its name gives it one."""
    return case.has_golden and not case.shares_golden and not os.path.lexists(case.golden)


def case_tree(case: Case) -> str:
    """How far a case is followed when it moves: the outermost folder in the suite's root that holds it, or the root."""
    folder, root = os.path.dirname(case.sources[0]), suite_root(case.sources[0])
    return next((one for one in upwards(folder) if os.path.dirname(one) == root), folder)


def _awaited(unused: list[str], cases: list[Case]) -> dict[str, str]:
    """Only a run tells what a case resembles, so any golden near it may be its own.

    A skipped case claims only those of its file, and an empty golden is claimed only from its own file.
    """
    lacking = {os.path.splitext(case.sources[0])[0]: case for case in cases if lacks_golden(case)}
    running = {case.sources[0]: case for case in cases if lacks_golden(case) and not case.skip}
    trees = {case_tree(case) for case in running.values()}
    by_tree = {tree: running[file] for tree in trees for file in walk(tree, strict=False) if file in running}
    awaited = {}
    for golden in unused:
        claimants = [lacking[stem] for stem in owner_stems(golden) if stem in lacking]
        if os.path.isfile(golden) and os.path.getsize(golden):
            claimants += [case for tree, case in by_tree.items() if is_within(golden, tree)]
        if claimants:
            awaited[golden] = claimants[0].id
    return awaited


def _not_of(cases: Sequence[Case], goldens: list[str]) -> list[str]:
    own = {fold(os.path.realpath(golden)) for case in cases for golden in case.all_goldens}
    return [golden for golden in dict.fromkeys(goldens) if fold(os.path.realpath(golden)) not in own]


def _goldens(path: str) -> list[str]:
    """Those under a folder, or those in the usual places of one case file. Links to folders are not followed."""
    if os.path.isdir(path):
        return [file for file in walk(path, strict=False, links=False) if is_golden(file)]
    stem = os.path.splitext(path)[0]
    return [golden for golden in _goldens(os.path.dirname(path)) if golden.startswith((stem + ".", stem + "/"))]


def _unused(goldens: list[str], cases: list[Case], linked: set[str]) -> list[str]:
    """When in doubt, a file is kept: if a link leads to it, a case reads or copies it, or a case's text names it."""
    used, texts = set(linked), set[str]()
    followed: set[tuple[str, ...]] = set()
    for case in cases:
        read, named, own_texts = usage(case)
        named |= _through_scripts(read | named, case, followed)
        # Every case's folder holds goldens, so to name that folder, or one above it, is not to use them all.
        used |= {path for path in named if not within(os.path.realpath(case.sources[0]), {path})}
        used |= read | set(map(os.path.realpath, case.all_goldens))
        texts.update(own_texts)
    for folder in list(filter(os.path.isdir, {one.source or "" for case in cases for one in case.files or ()})):
        used.update(map(os.path.realpath, walk(folder, lambda _: False, strict=False)))
    lines = (line for path in used for line in _script(path).splitlines())
    texts.update(line for line in lines if ".screen" in line or ".golden" in line)
    text = "\n".join(texts)
    # In `level-$n.screen` or `level-{n}.screen`, any text may take the variable's place.
    computed = re.findall(r"[\w.*?${}%-]*[*?$}%][\w.*?${}%-]*\.(?:screen|golden)", text)
    patterns = {re.sub(r"\$?\{\w*\}|\$\w+|%\w", "*", name) for name in computed}
    used = set(map(fold, used))
    # A locked case also keeps what it had before its seeds, languages or outputs changed.
    locked = tuple(case.stem + "." for case in cases if case.locked)
    return [
        golden
        for golden in goldens
        if not within(fold(os.path.realpath(golden)), used)
        and not golden.startswith(locked)
        and not re.search(rf"(?<![\w.-]){re.escape(os.path.basename(golden))}", text)
        and not any(fnmatch.fnmatchcase(os.path.basename(golden), pattern) for pattern in patterns)
    ]


def _through_scripts(paths: frozenset[str], case: Case, followed: set[tuple[str, ...]]) -> set[str]:
    """What these files name, and what those name in turn. `followed` spares the cases of a file from repeating that."""
    found, scripts = set[str](), list(paths)
    for script in scripts:
        if (key := (script, case.cwd, case.folder, case.lang)) not in followed:
            followed.add(key)
            if "\0" not in (text := _script(script)):
                scripts += (new := named_in_script(script, text, case) - found)
                found |= new
    return found


def _script(path: str) -> str:
    """The text of a program's own file."""
    if is_golden(path) or path.lower().endswith(SUFFIXES) or not os.path.isfile(path):
        return ""
    with contextlib.suppress(InvalidFiles):
        return decode(read_bytes(path, MAX_SCRIPT_BYTES))
    return ""


def prune(unused: list[str]) -> None:
    for path in unused:
        store.delete(path)
