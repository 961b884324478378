"""Reads the files and folders that a program had to leave in its folder."""

import contextlib
import functools
import os
import stat
from collections.abc import Iterator

from harness.model.case import Case
from harness.model.errors import cause
from harness.model.folders import Entry, Kind, as_text
from harness.model.text import counted, quoted
from harness.model.transcript import Problem

_SPECIAL = {stat.S_IFIFO: Kind.PIPE, stat.S_IFSOCK: Kind.SOCKET, stat.S_IFCHR: Kind.DEVICE, stat.S_IFBLK: Kind.DEVICE}


class _Unfit(Exception):
    """Holds the problem."""


def collect(case: Case, work: str) -> tuple[list[tuple[str, bytes]], list[Problem]]:
    """The name and content of each output that could be read, and a problem for each of the others."""
    found = []
    problems: list[Problem] = []
    for name in case.outputs:
        path = os.path.join(work, name)
        try:
            if os.path.isdir(path):
                found.append((name, as_text(_entries(path, name, case.max_output))))
            else:
                found.append((name, _content(path, name, case.max_output)))
        except _Unfit as error:
            problems += error.args
        except OSError as error:
            problems.append(Problem("bad-output", f"did not leave the output {quoted(name)}: {cause(error)}"))
    return found, problems


def _over_limit(name: str, limit: int) -> _Unfit:
    return _Unfit(Problem("output-limit", f"{quoted(name)} is over {counted(limit, 'byte')}; raise max_output"))


def _content(path: str, name: str, limit: int) -> bytes:
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):
        raise _Unfit(Problem("bad-output", f"the output {quoted(name)} is not a regular file"))
    if status.st_size > limit:
        raise _over_limit(name, limit)
    with open(path, "rb") as file:
        return file.read()


class _Walk:
    """A place in a tree of folders. It holds one open folder and opens no long path, so any depth will do."""

    def __init__(self, top: str) -> None:
        self.folder = os.open(top, os.O_RDONLY | os.O_DIRECTORY)
        self._names: list[str] = []
        self._pending: list[list[str]] = []
        """For each level, the names that are still to come, with the next one last."""

    def __iter__(self) -> Iterator[str]:
        """Each name in `folder`, in order. After `enter`, those of the inner folder come first."""
        self._pending.append(self._listed(self.folder))
        while self._names or self._pending[-1]:
            if self._pending[-1]:
                yield self._pending[-1].pop()
            else:
                self._move_to(self._opened(".."))
                del self._names[-1], self._pending[-1]

    def enter(self, name: str) -> bool:
        """Go into a folder, unless it is empty."""
        inner = self._opened(name)
        if not (names := self._listed(inner)):
            os.close(inner)
            return False
        self._move_to(inner)
        self._names.append(name)
        self._pending.append(names)
        return True

    def path_of(self, name: str) -> str:
        return "/".join([*self._names, name])

    def close(self) -> None:
        os.close(self.folder)

    def _opened(self, name: str) -> int:
        return os.open(name, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=self.folder)

    def _move_to(self, folder: int) -> None:
        os.close(self.folder)
        self.folder = folder

    @staticmethod
    def _listed(folder: int) -> list[str]:
        return sorted(os.listdir(folder), key=os.fsencode, reverse=True)


def _entries(top: str, output: str, limit: int) -> Iterator[Entry]:
    """In the order of their names. A link is not followed, and a folder is listed only if it is empty."""
    room = limit
    with contextlib.closing(_Walk(top)) as walk:
        for name in walk:
            try:
                status = os.lstat(name, dir_fd=walk.folder)
                if stat.S_ISREG(status.st_mode) and (room := room - status.st_size) < 0:
                    raise _over_limit(f"{output}/{walk.path_of(name)}" if status.st_size > limit else output, limit)
                if not (stat.S_ISDIR(status.st_mode) and walk.enter(name)):
                    yield Entry(walk.path_of(name), *_read(walk.folder, name, status.st_mode))
            except OSError as error:
                path = quoted(f"{output}/{walk.path_of(name)}")
                raise _Unfit(Problem("bad-output", f"left {path}, which cannot be read: {cause(error)}")) from None


def _read(folder: int, name: str, mode: int) -> tuple[Kind, bytes]:
    if stat.S_ISDIR(mode):
        return Kind.EMPTY_FOLDER, b""
    if stat.S_ISLNK(mode):
        return Kind.LINK, os.readlink(os.fsencode(name), dir_fd=folder)
    if not stat.S_ISREG(mode):
        return _SPECIAL[stat.S_IFMT(mode)], b""
    with open(name, "rb", opener=functools.partial(os.open, dir_fd=folder)) as file:
        return Kind.EXECUTABLE if mode & stat.S_IXUSR else Kind.FILE, file.read()
