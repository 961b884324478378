"""Finds the goldens that no case uses. When in doubt, a golden counts as used."""

import contextlib
import fnmatch
import os
import re
from collections.abc import Sequence

from harness.load.project import suite_root
from harness.load.resolve import fold
from harness.load.suite import walk
from harness.load.survey import Survey
from harness.load.textfile import read_bytes
from harness.load.usage import named_in_script, usage
from harness.model.case import Case
from harness.model.errors import InvalidFiles
from harness.model.paths import YAML_SUFFIXES, is_golden, is_within, is_within_any, owner_stems, upwards
from harness.model.text import decode

MAX_SCRIPT_BYTES = 4 << 20


def unused_near(folder: str, cases: Sequence[Case]) -> list[str]:
    """The goldens under a folder that neither these cases nor others use, and that no invalid file may use."""
    if not (unused := not_owned_by(cases, goldens_at(folder))):
        return []
    survey = Survey([folder])
    unused = unused_among(unused, cases, survey)
    return [golden for golden in unused if not survey.doubts([golden])] if survey.doubts(unused) else unused


def lacks_golden(case: Case) -> bool:
    """Whether it has no golden, though its name gives it one."""
    return case.has_golden and not case.shares_golden and not os.path.lexists(case.golden)


def case_tree(case: Case) -> str:
    """How far a case is followed when it moves: the outermost folder in the suite's root that holds it, or the root."""
    folder, root = os.path.dirname(case.sources[0]), suite_root(case.sources[0])
    return next((one for one in upwards(folder) if os.path.dirname(one) == root), folder)


def claimed(unused: list[str], cases: list[Case]) -> dict[str, str]:
    """The goldens that a case without one may have had, each with the id of such a case.

    Only a run tells what a case resembles, so it claims any golden near it. A skipped case claims only those of its
    file, and an empty golden is claimed only from its own file.
    """
    lacking = {os.path.splitext(case.sources[0])[0]: case for case in cases if lacks_golden(case)}
    running = {case.sources[0]: case for case in cases if lacks_golden(case) and not case.skip}
    trees = {case_tree(case) for case in running.values()}
    by_tree = {tree: running[file] for tree in trees for file in walk(tree, strict=False) if file in running}
    claims = {}
    for golden in unused:
        claimants = [lacking[stem] for stem in owner_stems(golden) if stem in lacking]
        if os.path.isfile(golden) and os.path.getsize(golden):
            claimants += [case for tree, case in by_tree.items() if is_within(golden, tree)]
        if claimants:
            claims[golden] = claimants[0].id
    return claims


def not_owned_by(cases: Sequence[Case], goldens: list[str]) -> list[str]:
    own = {fold(os.path.realpath(golden)) for case in cases for golden in case.all_goldens}
    return [golden for golden in dict.fromkeys(goldens) if fold(os.path.realpath(golden)) not in own]


def goldens_at(path: str) -> list[str]:
    """The goldens under a folder, or in the usual places of one case file. Links to folders are not followed."""
    if os.path.isdir(path):
        return [file for file in walk(path, strict=False, links=False) if is_golden(file)]
    stem = os.path.splitext(path)[0]
    return [golden for golden in goldens_at(os.path.dirname(path)) if golden.startswith((stem + ".", stem + "/"))]


def unused_among(goldens: list[str], cases: Sequence[Case], survey: Survey) -> list[str]:
    """Those to which no link leads, and which no case, given or surveyed, reads, copies or names."""
    cases = [*cases, *survey.cases]
    used, texts = set(survey.links.values()), set[str]()
    followed: set[tuple[str, ...]] = set()
    for case in cases:
        read, named, own_texts = usage(case)
        named |= _through_scripts(read | named, case, followed)
        # Every case's folder holds goldens, so to name that folder, or one above it, is not to use them all.
        used |= {path for path in named if not is_within_any(os.path.realpath(case.sources[0]), {path})}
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
        if not is_within_any(fold(os.path.realpath(golden)), used)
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
    if is_golden(path) or path.lower().endswith(YAML_SUFFIXES) or not os.path.isfile(path):
        return ""
    with contextlib.suppress(InvalidFiles):
        return decode(read_bytes(path, MAX_SCRIPT_BYTES))
    return ""
