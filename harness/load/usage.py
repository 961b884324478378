"""Which files a case uses, as far as its settings tell."""

import glob
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from harness.model.case import Case, Implementation
from harness.model.variables import VARIABLE


class Usage(NamedTuple):
    """All paths are real paths."""

    read: frozenset[str]
    """What the harness reads for it: its YAML files, its input and its fixtures."""
    named: frozenset[str]
    """The files and folders that its commands, variables and steps name, also within a shell's script."""
    texts: tuple[str, ...]
    """Those commands, variables and steps, with the values of the case's own variables."""


def _words(implementation: Implementation) -> Iterator[str]:
    yield from (word for command in (implementation.command, *implementation.setup) for word in command)
    yield from (value for _, value in implementation.env)
    build = implementation.build
    while build:
        yield from build.command
        build = build.after


def usage(case: Case) -> Usage:
    known = {"HARNESS_DIR": case.folder, "HARNESS_SEED": str(case.seed), "HARNESS_LANG": case.lang}
    written = [text for one in case.implementations for text in _words(one)]
    written += [step.text for step in case.steps[:1000] if len(step.text) < 1000]
    written += [fixture.text for fixture in case.files or ()]
    texts = tuple(
        re.sub(VARIABLE, lambda found: known.get(found[2] or found[3], found[0]), text) for text in set(written)
    )
    # The folder's own path may hold spaces or quotes, so it stays whole while the rest is cut into words.
    word = rf"(?:{re.escape(case.folder)}|[^\s\"'`;|&<>()=,:\0])+"
    words = {part for text in texts for part in (text, *re.findall(word, text)) if part and "\0" not in part}
    paths = {os.path.join(case.cwd, one) for one in words}
    paths |= {os.path.join(case.cwd, path) for one in words if "*" in one for path in glob.glob(one, root_dir=case.cwd)}
    read = (*case.sources, *(fixture.source for fixture in case.files or () if fixture.source))
    return Usage(
        frozenset(map(os.path.realpath, read)),
        frozenset(map(os.path.realpath, filter(os.path.exists, paths))),
        texts,
    )


def within(path: str, places: frozenset[str] | set[str]) -> bool:
    """Whether it is one of the places, or lies under one."""
    return path in places or (path != (parent := os.path.dirname(path)) and within(parent, places))
