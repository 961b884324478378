"""Makes a copy of the project, and puts back what each run changed in it, so that it serves the next."""

import glob
import os
import shutil
import stat
import time

from harness.drive import temporary
from harness.drive.launch.project_copy import repository
from harness.drive.launch.project_copy.entries import Entry, File, Folder, Link, Written
from harness.drive.launch.project_copy.inotify import Watcher
from harness.drive.launch.project_copy.plan import plan
from harness.drive.launch.project_copy.scope import Scope
from harness.model.case import relative_path
from harness.model.errors import Refusal, cause
from harness.model.text import visible

MAX_COPIES = 4
"""A worker keeps this many, for cases that need different things copied."""
_BYTECODE = "__pycache__"
"""It stays between runs. Python checks it against its source's time, which the copy keeps."""

_copies: dict[tuple[Scope, bool], "Copy"] = {}
"""The one used longest ago comes first."""


def take(scope: Scope, for_screen: bool, built_at: float) -> "Copy":
    """This worker's copy of the scope, made after the time at which the run's build ended. Raises Refusal."""
    copy = _copies.pop((scope, for_screen), None)
    if copy and copy.is_clean and copy.made_at > built_at:
        copy.start_watching()
    else:
        if copy:
            temporary.remove(copy.top)
        copy = Copy(scope, for_screen)
    _copies[scope, for_screen] = copy
    if len(_copies) > MAX_COPIES:
        temporary.remove(_copies.pop(next(iter(_copies))).top)
    copy.is_clean = False
    return copy


def _stamp(status: os.stat_result) -> tuple[int, ...]:
    """Changes whenever the file does. For a folder it leaves out what it holds, which is compared one by one."""
    if stat.S_ISDIR(status.st_mode):
        return status.st_ino, status.st_mode, status.st_uid, status.st_gid
    return status.st_ino, status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns


class Copy:
    """A *place* is a path within the copy, relative to `top`."""

    def __init__(self, scope: Scope, for_screen: bool) -> None:
        self.scope, self._for_screen = scope, for_screen
        self.top = temporary.new_path("0copy", for_screen)
        self.made_at = time.monotonic()
        self.is_clean = True
        self._folders: dict[str, Folder] = {}
        self._stamps: dict[str, tuple[int, ...]] = {}
        self._places: dict[str, str | None] = {}
        """Those of the real paths that runs have asked for."""
        self._watcher: Watcher | None = None
        try:
            planned = plan(scope)
            self._levels, self.linked = planned.levels, planned.linked
            self._make("", planned.top)
            for place, paths in planned.overlooked.items():
                self._overlook(place, paths)
        except OSError as error:
            temporary.remove(self.top)
            raise self._refusal(error) from None

    def _refusal(self, error: OSError) -> Refusal:
        path = os.fsdecode(error.filename or self.top)
        if error.filename2 or path.startswith(self.top):
            where = "" if self._for_screen else ", set TMPDIR to another place"
            advice = f"make room there{where}, or list large folders under shared in the case file"
            return Refusal(visible(f"cannot copy the project to {os.path.dirname(self.top)}: {cause(error)}; {advice}"))
        advice = "make it readable, or list it under shared in the case file"
        return Refusal(visible(f"cannot copy {relative_path(path)} for the run: {cause(error)}; {advice}"))

    def _overlook(self, work_tree: str, paths: list[str]) -> None:
        repository.overlook(self._path(work_tree), paths)
        if paths and os.path.isfile(index := self._path(place := f"{work_tree}/.git/index")):
            with open(index, "rb") as file:
                self._folders[os.path.dirname(place)].entries["index"] = Written(file.read())
            self._stamps[place] = _stamp(os.lstat(index))

    def path_of(self, real: str) -> str:
        """Where a run finds a real path."""
        if real not in self._places:
            self._places[real] = self.scope.place_of(os.path.realpath(real))
        place = self._places[real]
        return real if place is None else self._path(place)

    def real_paths(self) -> dict[str, str]:
        """The real folder that each of the copy's own stands for, with inner ones first."""
        roots = {self.scope.place_of_root(root): root for root in self.scope.roots}
        # A screen often shows a path cut short, which must not be taken for a folder above the project.
        levels = {} if self._for_screen else self._levels
        return {self._path(place): real for place, real in (roots | levels).items()}

    def move(self) -> None:
        """Give the copy a new path, so that output which depends on its path differs from that of the last run."""
        os.rename(self.top, path := temporary.new_path("0copy", self._for_screen))
        self.top = path

    def start_watching(self) -> None:
        """Watch for changes from now on. That pays only for a copy that is used again."""
        if self._watcher is None:
            self._watcher = Watcher()
            for place in self._folders:
                self._watcher.watch(self._path(place), place)

    def put_back(self) -> list[str]:
        """Undo all that a run did, and give the paths of the files that it wrote. Its processes must have ended."""
        suspects = self._watcher.changed() if self._watcher else None
        written: list[str] = []
        try:
            os.chmod(self.top, self._folders[""].mode)
            # A folder comes before those in it, which may have gone with it.
            for place in sorted(self._folders if suspects is None else suspects):
                written += self._put_back_folder(place)
        except OSError:
            # The next run gets a new copy.
            return written
        if self._watcher:
            self._watcher.changed()
        self.is_clean = True
        return written

    def _put_back_folder(self, place: str) -> list[str]:
        folder, path, written = self._folders[place], self._path(place), []
        found = {one.name: _stamp(one.stat(follow_symlinks=False)) for one in os.scandir(path)}
        for name in (found.keys() | folder.entries.keys()) - {_BYTECODE}:
            if found.get(name) != self._stamps.get(inner := os.path.join(place, name)):
                written += _files_at(self._path(inner))
                temporary.remove(self._path(inner))
                if name.endswith(".py"):
                    # Under `pin: system`, another run can write other source with the same time and size.
                    temporary.remove(os.path.join(path, _BYTECODE))
                if name in folder.entries:
                    self._make(inner, folder.entries[name])
        self._finish_folder(place, folder)
        return written

    def _make(self, place: str, entry: Entry) -> None:
        pending, folders = [(place, entry)], []
        while pending:
            place, entry = pending.pop()
            if isinstance(entry, Folder):
                os.mkdir(self._path(place), 0o700)
                folders.append((place, entry))
                pending += [(os.path.join(place, name), inner) for name, inner in entry.entries.items()]
            elif _make_file(self._path(place), entry):
                self._stamps[place] = _stamp(os.lstat(self._path(place)))
            else:
                self._stamps.pop(place, None)
        for place, folder in reversed(folders):
            os.chmod(self._path(place), folder.mode)
            self._stamps[place] = _stamp(os.lstat(self._path(place)))
            if _BYTECODE not in place.split(os.sep):
                self._folders[place] = folder
                self._finish_folder(place, folder)

    def _finish_folder(self, place: str, folder: Folder) -> None:
        if folder.modified is not None:
            os.utime(self._path(place), ns=(folder.modified, folder.modified))
        # A folder that a run has made anew can have the inode of the old one, and has lost its watch.
        if self._watcher:
            self._watcher.watch(self._path(place), place)

    def _path(self, place: str) -> str:
        return f"{self.top}/{place}" if place else self.top


def _make_file(path: str, entry: File | Link | Written) -> bool:
    """False if the real file has gone since the plan was made."""
    if isinstance(entry, Link):
        os.symlink(entry.text, path)
    elif isinstance(entry, Written):
        with open(path, "xb") as file:
            file.write(entry.content)
    else:
        try:
            shutil.copyfile(entry.source, path)
        except FileNotFoundError:
            return False
        # The copy of another user's setuid file would run with our rights.
        rights = 0o7777 if entry.status.st_uid == os.geteuid() else 0o777
        os.chmod(path, entry.status.st_mode & rights)
        os.utime(path, ns=(entry.status.st_atime_ns, entry.status.st_mtime_ns))
    return True


def _files_at(path: str) -> list[str]:
    """The path itself or, for a folder, the files in its first three levels."""
    if os.path.islink(path) or os.path.isfile(path):
        return [path]
    patterns = (os.path.join(glob.escape(path), *["*"] * depth) for depth in (1, 2, 3))
    return [file for pattern in patterns for file in glob.glob(pattern) if os.path.isfile(file)]
