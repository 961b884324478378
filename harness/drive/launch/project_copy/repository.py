"""Gives a copied work tree a git repository of its own, which reads the real one's objects and never writes to it."""

import os
import re
import shutil
import subprocess
from collections.abc import Collection
from typing import NamedTuple

from harness.drive.launch.project_copy.entries import Folder, Written

NOT_COPIED = frozenset({"objects", "lfs", "modules", "worktrees", "commondir", "gitdir", "locked", "index.lock"})
"""What is large, what belongs to other work trees, and what leads back to the real one."""
_WORK_TREES_OWN = frozenset({"HEAD", "index", "config.worktree"})
# A copied file has a new inode and change time, and git must not take that for an edit.
_CONFIG = b"\n[core]\n\tcheckStat = minimal\n\ttrustctime = false\n\tfsmonitor = false\n"


class Repository(NamedTuple):
    own: str
    """The folder with the work tree's HEAD and index."""
    common: str
    """The folder with the objects. It is another only for a linked work tree."""

    def sources(self) -> dict[str, str]:
        """The real path of each entry to copy, by its name."""
        common = {name: os.path.join(self.common, name) for name in os.listdir(self.common)}
        own = {name: os.path.join(self.own, name) for name in os.listdir(self.own)}
        # A linked work tree has a `refs` and a `logs` of its own, but the branches are in the common ones.
        sources = {name: path for name, path in common.items() if name not in _WORK_TREES_OWN}
        sources |= {name: path for name, path in own.items() if name not in ("refs", "logs") or name not in common}
        return {name: path for name, path in sources.items() if name not in NOT_COPIED}

    def make_private(self, copy: Folder, linked: Collection[str]) -> None:
        """Change the plan of its copy. `linked` are the paths in the work tree that are links only in the copy."""
        alternates = Written(os.fsencode(os.path.join(self.common, "objects")) + b"\n")
        copy.entries["objects"] = Folder({"info": Folder({"alternates": alternates}), "pack": Folder({})})
        copy.entries["config"] = Written(_for_the_copy(os.path.join(self.common, "config")) + _CONFIG)
        if "config.worktree" in copy.entries:
            copy.entries["config.worktree"] = Written(_for_the_copy(os.path.join(self.own, "config.worktree")))
        # The pattern `node_modules/` does not match a link.
        patterns = b"".join(b"\n/" + re.sub(rb"[*?[\\]", rb"\\\g<0>", os.fsencode(path)) for path in linked)
        if isinstance(info := copy.entries.setdefault("info", Folder({})), Folder):
            info.entries["exclude"] = Written(_read(os.path.join(self.common, "info", "exclude")) + patterns + b"\n")


def find(dot_git: str) -> Repository | None:
    """The repository that a `.git` stands for. In a linked work tree or a submodule, that is a file which names it."""
    own = dot_git
    if os.path.isfile(dot_git):
        own = os.path.join(os.path.dirname(dot_git), os.fsdecode(_read(dot_git).removeprefix(b"gitdir:").strip()))
    if not os.path.isfile(os.path.join(own, "HEAD")):
        return None
    common = os.path.join(own, os.fsdecode(_read(os.path.join(own, "commondir")).strip()))
    return Repository(os.path.realpath(own), os.path.realpath(common))


def overlook(work_tree: str, paths: Collection[str]) -> None:
    """Have git in a copy take what was left out or linked for unchanged. Otherwise it would list that as deleted."""
    if not paths or not (git := shutil.which("git")):
        return

    def run(*words: str, names: bytes = b"") -> bytes:
        command = [git, "--git-dir=.git", "-c", "core.hooksPath=/dev/null", *words]
        return subprocess.run(command, cwd=work_tree, env={}, input=names, capture_output=True, check=False).stdout

    absent = set(map(os.fsencode, paths))

    def is_absent(path: bytes) -> bool:
        return bool(path) and (path in absent or is_absent(os.path.dirname(path)))

    if tracked := list(filter(is_absent, run("ls-files", "-z").split(b"\0"))):
        run("update-index", "--skip-worktree", "-z", "--stdin", names=b"\0".join(tracked))


def _for_the_copy(config: str) -> bytes:
    """A repository's settings, without those that put its work tree elsewhere."""
    return re.sub(rb"(?im)^[ \t]*(?:worktree[ \t]*=|bare[ \t]*=[ \t]*true).*\n?", b"", _read(config))


def _read(path: str) -> bytes:
    if not os.path.isfile(path):
        return b""
    with open(path, "rb") as file:
        return file.read()
