"""Which files a case uses, as far as its settings tell."""

import glob
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from harness.model.case import Case, Implementation
from harness.model.variables import VARIABLE

MAX_PATTERN = 4096


class Usage(NamedTuple):
    """All paths are real paths."""

    read: frozenset[str]
    """What the harness reads for it: its YAML files, its input and its fixtures."""
    named: frozenset[str]
    """The files and folders that its commands, variables and steps name, also within a shell's script."""
    texts: tuple[str, ...]
    """Those commands, variables and steps, with the values of the case's own variables."""


def _words(implementation: Implementation) -> Iterator[str]:
    yield from (
        word for command in (implementation.command, implementation.server, *implementation.setup) for word in command
    )
    yield from (value for _, value in implementation.env)
    build = implementation.build
    while build:
        yield from build.command
        build = build.after


def _expanded(text: str, case: Case) -> str:
    """The text with the variables that need no run replaced, even after "$$", which a shell may yet replace."""
    known = {"HARNESS_DIR": case.folder, "HARNESS_ROOT": case.root}
    known |= {"HARNESS_SEED": str(case.seed), "HARNESS_LANG": case.lang}
    return re.sub(VARIABLE, lambda found: known.get(found[2] or found[3], found[0]), text)


def _words_in(text: str, case: Case) -> set[str]:
    # The folder's own path may hold spaces or quotes, so it stays whole while the rest is cut into words.
    word = rf"(?:{re.escape(case.folder)}|{re.escape(case.root)}|\\ |[^\s\"'`;|&<>()=,:\0])+"
    return {found.replace("\\ ", " ") for found in re.findall(word, text)}


def _existing(words: set[str], folder: str) -> set[str]:
    """The real paths that the words name, as they are or as a shell's patterns."""
    patterns = (word for word in words if re.search(r"[*?[]", word) and len(word) < MAX_PATTERN)
    names = words.union(*(glob.glob(pattern, root_dir=folder) for pattern in patterns))
    return set(map(os.path.realpath, filter(os.path.exists, (os.path.join(folder, name) for name in names))))


def usage(case: Case) -> Usage:
    written = [text for one in case.implementations for text in _words(one)]
    written += [step.text for step in case.steps[:1000] if len(step.text) < 1000]
    written += case.after
    written += [fixture.text for fixture in case.files or ()]
    texts = tuple(_expanded(text, case) for text in set(written))
    words = {part for text in texts for part in (text, *_words_in(text, case)) if part and "\0" not in part}
    read = (*case.sources, *(fixture.source for fixture in case.files or () if fixture.source))
    return Usage(frozenset(map(os.path.realpath, read)), frozenset(_existing(words, case.cwd)), texts)


def named_in_script(path: str, text: str, case: Case) -> set[str]:
    """The real paths that one of a case's scripts may name. Source code is full of words and stars that are no path."""
    words = {word for word in _words_in(_expanded(text, case), case) if re.search(r"\w[./]|[./]\w", word)}
    # What stands before a slash may be a variable or a command that gives the script's folder.
    words = {
        re.sub(rf"\A(?!{re.escape(case.folder)}|{re.escape(case.root)})(?:\$\{{?\w+\}}?)?/+", "", word)
        for word in words
    }
    return _existing(words, case.cwd) | _existing(words, os.path.dirname(path))
