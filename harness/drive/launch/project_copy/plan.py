"""Reads the real project, and lists all that its copy will hold. It writes nothing."""

import collections
import contextlib
import os
import re
import stat
from collections.abc import Callable
from typing import NamedTuple

from harness.drive.launch.project_copy import left_out, repository
from harness.drive.launch.project_copy.entries import Entry, File, Folder, Link
from harness.drive.launch.project_copy.scope import DEPENDENCY_MARKS, Scope
from harness.model.case import relative_path
from harness.model.errors import Refusal
from harness.model.paths import is_temporary, is_within, upwards
from harness.model.text import counted, visible

MAX_FILES, MAX_BYTES = 20_000, 1 << 30
MOST_COUNTED = 3 * MAX_FILES
"""Counting goes on past the limit, so that the refusal can name the largest folders, but not for long."""
_CACHE = re.compile(r"\.(?:cache|vite|vite-temp|pnpm-task-run-state.*)")
"""The folders in `node_modules` that tools write to as they run, and make again if they are absent."""


class Plan(NamedTuple):
    top: Folder
    overlooked: dict[str, list[str]]
    """For each work tree, by its place in the copy, the paths in it that were left out or linked."""
    levels: dict[str, str]
    """The real path of each folder above a root, by its place."""
    linked: list[str]
    """The real paths of the dependencies, and of what is shared."""


def plan(scope: Scope) -> Plan:
    """Raises Refusal if the project is too large, and OSError if it cannot be read."""
    planner = _Planner(scope)
    for root in scope.roots:
        planner.add_root(root)
    planner.check_size()
    return Plan(planner.top(), planner.finish_repositories(), planner.levels, planner.linked)


class _Planner:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._tops: dict[str, Entry] = {}
        self.levels: dict[str, str] = {}
        self._pending: collections.deque[tuple[str, str, Folder]] = collections.deque()
        """Folders still to read: the real path, the place in the copy, and the folder that will hold it there."""
        self._files: list[File] = []
        self.linked: list[str] = []
        self._left_out: list[str] = []
        self._repositories: dict[str, tuple[repository.Repository, Folder]] = {}

    def top(self) -> Folder:
        """Other users may enter it only if they can reach the real folders."""
        above = (folder for root in self._scope.roots for folder in upwards(root))
        is_open = all(os.stat(folder).st_mode & stat.S_IXOTH for folder in above)
        return Folder(self._tops, 0o711 if is_open else 0o700)

    def add_root(self, root: str) -> None:
        place = self._scope.place_of_root(root)
        self._pending.append((root, place, self._mirror_above(root, place)))
        while self._pending and len(self._files) <= MOST_COUNTED:
            self._read_folder(*self._pending.popleft())

    def _mirror_above(self, root: str, place: str) -> Folder:
        """Plan the folders above a root, and give the one that holds it."""
        levels: list[Folder] = []
        real, below = root, place
        while place := os.path.dirname(place):
            real, child = os.path.dirname(real), real
            level = self._mirror(real, place, skipped=child)
            if child != real:
                level.entries[os.path.basename(child)] = Link(os.path.basename(below))
            if levels:
                level.entries[os.path.basename(below)] = levels[-1]
            levels.append(level)
            self.levels[place], below = real, place
        self._tops[below] = levels[-1]
        return levels[0]

    def _mirror(self, real: str, place: str, skipped: str = "") -> Folder:
        """A folder outside the project, as links to what it holds. It leads to the copy of each root in it."""
        mirror = Folder({})
        with contextlib.suppress(PermissionError):
            for name in os.listdir(real):
                path = os.path.join(real, name)
                if name == ".git" or path == skipped or is_temporary(name):
                    continue
                if path in self._scope.roots:
                    mirror.entries[name] = Link(os.path.relpath(self._scope.place_of_root(path), place))
                elif skipped != real and any(is_within(root, path) for root in self._scope.roots):
                    mirror.entries[name] = self._mirror(path, os.path.join(place, name))
                else:
                    mirror.entries[name] = Link(path)
        return mirror

    def _read_folder(self, real: str, place: str, parent: Folder) -> None:
        try:
            status, names = os.stat(real), set(os.listdir(real))
        except FileNotFoundError:
            return
        name, is_needed = os.path.basename(place), real in self._scope.roots or real in self._scope.needed
        if not is_needed and name == "node_modules":
            self.linked.append(real)
            parent.entries[name] = self._folder_of_links(real, place)
            return
        if not is_needed and not DEPENDENCY_MARKS.isdisjoint(names):
            parent.entries[name] = self._link_to_the_real(real)
            return
        own = left_out.own_files(real, names, self._scope.goldens_read)
        if not is_needed and left_out.is_own_folder(real, names, own):
            self._left_out.append(real)
            return
        self._left_out += [os.path.join(real, one) for one in own]
        parent.entries[name] = folder = Folder({}, stat.S_IMODE(status.st_mode), status.st_mtime_ns)
        for one in sorted(names - own):
            self._add(os.path.join(real, one), os.path.join(place, one), folder)

    def _add(self, real: str, place: str, parent: Folder) -> None:
        name = os.path.basename(place)
        if real in self._scope.shared:
            parent.entries[name] = self._link_to_the_real(real)
            return
        if name == ".git" and (found := repository.find(real)):
            parent.entries[name] = folder = Folder({})
            self._repositories[os.path.dirname(real)] = found, folder
            for one, source in found.sources().items():
                self._add(os.path.realpath(source), os.path.join(place, one), folder)
            return
        try:
            status = os.lstat(real)
        except FileNotFoundError:
            return
        if stat.S_ISREG(status.st_mode):
            parent.entries[name] = file = File(real, status)
            self._files.append(file)
        elif stat.S_ISLNK(status.st_mode):
            parent.entries[name] = self._copy_of_link(real, place)
        elif not stat.S_ISDIR(status.st_mode):
            # A socket or a named pipe is of use only as the real one.
            parent.entries[name] = Link(real)
        elif not is_temporary(name):
            self._pending.append((real, place, parent))

    def _link_to_the_real(self, real: str) -> Link:
        self.linked.append(real)
        return Link(real)

    def _folder_of_links(self, modules: str, place: str) -> Folder:
        """A `node_modules`. Its installed packages are the real ones, and a workspace's own are the copy's.

        With a link for each package, a tool that empties the folder, or makes a cache in it, changes only the copy.
        """
        folder = Folder({})
        for one in list(os.scandir(modules)):
            inner = os.path.join(place, one.name)
            if _CACHE.fullmatch(one.name) and not any(is_within(path, one.path) for path in self._scope.shared):
                continue
            if one.is_symlink():
                folder.entries[one.name] = self._copy_of_link(one.path, inner)
            elif one.name.startswith(("@", ".bin")) and one.is_dir():
                folder.entries[one.name] = self._folder_of_links(one.path, inner)
            else:
                folder.entries[one.name] = Link(one.path)
        return folder

    def _copy_of_link(self, link: str, place: str) -> Link:
        """A link that leads into the project leads into the copy. It keeps its text where that does so."""
        text = os.readlink(link)
        folder, name = os.path.split(os.path.join(os.path.dirname(link), text).rstrip("/"))
        named = os.path.normpath(os.path.join(os.path.realpath(folder), name))
        wanted = self._scope.place_of(named) or self._scope.place_of(os.path.realpath(link))
        if wanted is None:
            return Link(text if os.path.isabs(text) else named)
        if os.path.normpath(os.path.join(os.path.dirname(place), text)) == wanted:
            return Link(text)
        return Link(os.path.relpath(wanted, os.path.dirname(place)))

    def finish_repositories(self) -> dict[str, list[str]]:
        def inside(paths: list[str], work_tree: str) -> list[str]:
            start = os.path.join(work_tree, "")
            return [path.removeprefix(start) for path in paths if path.startswith(start)]

        overlooked = {}
        for work_tree, (found, folder) in self._repositories.items():
            found.make_private(folder, inside(self.linked, work_tree))
            if place := self._scope.place_of(work_tree):
                overlooked[place] = inside(self.linked + self._left_out, work_tree)
        return overlooked

    def check_size(self) -> None:
        if len(self._files) > MAX_FILES:
            limit = counted(MAX_FILES, "file")
            largest = [f"{name} ({counted(count, 'file')})" for name, count in self._largest(lambda _: 1)]
        elif sum(file.status.st_size for file in self._files) > MAX_BYTES:
            limit = f"{MAX_BYTES >> 30} GiB"
            largest = [f"{name} ({size >> 20:,} MiB)" for name, size in self._largest(lambda file: file.status.st_size)]
        else:
            return
        raise Refusal(
            visible(
                f"each run plays in a copy of {' and '.join(self._scope.roots)}, which holds more than {limit}; "
                f"the largest parts are {', '.join(largest)}; list what need not be copied under shared"
            )
        )

    def _largest(self, weight: Callable[[File], int]) -> list[tuple[str, int]]:
        """The heaviest of the entries at the top of the roots."""
        weights: collections.Counter[str] = collections.Counter()
        for file in self._files:
            for root in self._scope.roots:
                if is_within(file.source, root):
                    name = file.source.removeprefix(os.path.join(root, "")).partition(os.sep)[0]
                    weights[os.path.join(root, name)] += weight(file)
        return [(relative_path(path), total) for path, total in weights.most_common(3)]
