"""Which folders are copied for a case, and where each real path lies in the copy."""

import functools
import os
import re
from typing import NamedTuple

from harness.model.case import Case, Implementation
from harness.model.paths import is_within, upwards

LEVELS_ABOVE = 6
"""How many folders above a copied one are mirrored, so that `..` finds what lies there."""
LEVEL_NAME, ROOT_NAME = "_", "_project"
DEPENDENCY_MARKS = frozenset({"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "CMakeCache.txt"})
MAX_SCRIPT_BYTES = 1 << 20

_GOLDEN_NAME = re.compile(r"(?<![\w.*?${}%-])[\w.*?${}%-]+\.(?:screen|golden)\b")
_PLACEHOLDER = re.compile(r"\$?\{\w*\}|\$\w+|%\w")


class Scope(NamedTuple):
    """Cases with equal scopes can use one copy. All paths are real paths."""

    roots: tuple[str, ...]
    """The folders to copy, of which none holds another. The one with the project comes first."""
    shared: frozenset[str]
    needed: frozenset[str]
    """Folders of dependencies that are copied all the same, since the run works in them."""
    goldens_read: frozenset[str]
    """Shell patterns for the names of the goldens that the case reads."""

    def place_of_root(self, root: str) -> str:
        """Its path within the copy, which has one length wherever the folder lies."""
        top = str(number) if (number := self.roots.index(root)) else LEVEL_NAME
        return os.path.join(top, *[LEVEL_NAME] * (LEVELS_ABOVE - 1), ROOT_NAME)

    def place_of(self, path: str) -> str | None:
        """The path within the copy for a real one. None if that is not copied."""
        if any(is_within(path, shared) for shared in self.shared):
            return None
        for root in self.roots:
            if is_within(path, root):
                return os.path.normpath(os.path.join(self.place_of_root(root), os.path.relpath(path, root)))
        return None


def scope_of(case: Case, implementation: Implementation) -> Scope:
    typed = "\n".join(step.text for step in case.steps if ".screen" in step.text or ".golden" in step.text)
    if case.after:
        implementation = implementation._replace(setup=(*implementation.setup, case.after))
    return _scope(case.root, case.folder, case.cwd, case.shared, implementation, typed)


@functools.lru_cache(maxsize=256)
def _scope(
    project: str, folder: str, cwd: str, shared: tuple[str, ...], implementation: Implementation, typed: str
) -> Scope:
    cwd = os.path.realpath(cwd)
    wanted = [path for path in (project, folder, cwd) if not any(is_within(path, one) for one in shared)]
    outermost = (min((other for other in wanted if is_within(path, other)), key=len) for path in wanted)
    needed = {above for path in wanted for above in upwards(path) if holds_dependencies(above)}
    return Scope(
        tuple(dict.fromkeys(outermost)),
        frozenset(shared),
        frozenset(needed),
        _goldens_read(implementation, typed, folder, cwd),
    )


def holds_dependencies(folder: str) -> bool:
    if os.path.basename(folder) == "node_modules":
        return True
    return any(os.path.exists(os.path.join(folder, mark)) for mark in DEPENDENCY_MARKS)


def _goldens_read(implementation: Implementation, typed: str, folder: str, cwd: str) -> frozenset[str]:
    """The names of goldens that stand in the case's commands, variables and steps, or in a script that those name."""
    commands = (implementation.command, implementation.server, *implementation.setup)
    texts = [typed, *(word for words in commands for word in words), *(value for _, value in implementation.env)]
    words = {word for text in texts for word in (text, *re.findall(r"[^\s\"'`;|&<>()=,:]+", text))}
    paths = {os.path.join(cwd, re.sub(r"\A\$\{?HARNESS_DIR\}?", lambda _: folder, word)) for word in words}
    texts += map(_script, paths)
    mentions = (text for text in texts if ".screen" in text or ".golden" in text)
    return frozenset(_PLACEHOLDER.sub("*", name) for text in mentions for name in _GOLDEN_NAME.findall(text))


def _script(path: str) -> str:
    """The text of a small file. Empty for anything else."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK) or os.path.getsize(path) > MAX_SCRIPT_BYTES:
        return ""
    with open(path, encoding="utf-8", errors="replace") as file:
        return file.read()
