"""Knows the program time at which each file in the run's own folders was written.

The kernel stamps files by the real clock, in coarse ticks that cannot be mapped back. So before the run's clock moves,
the files that may have changed are looked at, and each change gets the time that is about to end. No file is altered.
"""

import contextlib
import os
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

from harness.model.case import FILE_AGE

_CLOCK_OF_FILES = 5
"""CLOCK_REALTIME_COARSE."""
_NAP = 0.0005


class Times(NamedTuple):
    """In nanoseconds since 1970."""

    accessed: int
    modified: int
    changed: int


class _Version(NamedTuple):
    """A file as it was last seen, and the times that it shows while it stays so."""

    real_time: int
    size: int
    shown: Times


def _outwait(real_time: int) -> None:
    """Wait, for one tick at most, until the kernel would give a file a later time than this."""
    while time.clock_gettime_ns(_CLOCK_OF_FILES) <= real_time <= time.time_ns():
        time.sleep(_NAP)


class FileTimes:
    def __init__(
        self, folders: Iterable[str], start: int, processes: Callable[[], Iterable[int]], fixed_time: int | None = None
    ) -> None:
        """`start` is the wall clock at the launch. `processes` gives the ids of those that may hold files open."""
        self._folders = tuple({os.fsencode(path) + b"/" for one in folders for path in (one, os.path.realpath(one))})
        self._start, self._processes, self._launched = start, processes, time.time_ns()
        self._before = start - FILE_AGE * 10**9
        """The time of every file from before the run."""
        self._fixed_time = fixed_time
        self.stamp = start
        """The time that a change gets now."""
        self.last_writer: int | None = None
        self._versions: dict[tuple[int, int], _Version] = {}
        self._suspects: set[bytes] = set()
        """The paths that calls have named since the last look."""
        self._held: set[bytes] = set()
        """The paths that were open then. They can change with no call that the tracer sees."""

    def owns(self, path: bytes) -> bool:
        """Python's bytecode is left out, since only the first of several runs writes it."""
        return (path + b"/").startswith(self._folders) and b"/__pycache__" not in path

    def shown(self, path: bytes, status: os.stat_result) -> Times:
        version = self._versions.get((status.st_dev, status.st_ino))
        if version and (version.real_time, version.size) == (status.st_mtime_ns, status.st_size):
            return version.shown
        if status.st_mtime == self._fixed_time:
            return Times(status.st_mtime_ns, status.st_mtime_ns, status.st_mtime_ns)
        if self._launched < status.st_mtime_ns <= time.time_ns():
            self._suspects.add(path)
            return Times(self.stamp, self.stamp, self.stamp)
        return Times(self._before, self._before, self._before)

    def with_real_age(self, status: os.stat_result) -> Times | None:
        """The times of a file from before the run, in their real order. None for any other file.

        If all had one age, `make` would take an old build for fresh, and the case would test that build.
        """
        version = self._versions.get((status.st_dev, status.st_ino))
        if status.st_mtime_ns > self._launched or (version and version.shown.changed != self._before):
            return None
        aged = max(0, self._before - (self._launched - status.st_mtime_ns))
        return Times(aged, aged, aged)

    def keep(self, status: os.stat_result, times: Times) -> None:
        self._versions[status.st_dev, status.st_ino] = _Version(status.st_mtime_ns, status.st_size, times)

    def before_change(self, pid: int) -> None:
        """What another process writes next is newer by a nanosecond, so that `make` sees the order with no sleep."""
        _outwait(self._launched)
        if self.last_writer not in (None, pid):
            self.look()
            self.stamp += 1
        self.last_writer = pid

    def may_change(self, path: bytes) -> None:
        self._suspects.add(path)

    def may_change_in_place(self, path: bytes) -> None:
        """Its size may stay, so only its real time will tell."""
        self._suspects.add(path)
        with contextlib.suppress(OSError):
            _outwait(os.lstat(path).st_mtime_ns)

    def has_changed(self, path: bytes) -> None:
        self._suspects.add(path)
        with contextlib.suppress(OSError):
            status = os.lstat(path)
            self._versions.pop((status.st_dev, status.st_ino), None)

    def move_to(self, now: int) -> None:
        """The run's clock is about to show this time since the launch."""
        if self._start + now > self.stamp:
            self.look()
            self.stamp, self.last_writer = self._start + now, None

    def look(self) -> None:
        """Give the present time to all that has changed since the last look."""
        if not self._suspects and not self._held:
            return
        paths = self._suspects | self._held
        if self._suspects:
            self._held = self._open_files()
        for path in paths | self._held:
            with contextlib.suppress(OSError):
                self._look_at(path)
        self._suspects.clear()

    def _look_at(self, path: bytes) -> None:
        status = os.lstat(path)
        earlier = self._versions.get((status.st_dev, status.st_ino))
        self.keep(status, self.shown(path, status))
        is_rewritten = earlier and earlier.size == status.st_size and earlier.real_time != status.st_mtime_ns
        if is_rewritten and path in self._held:
            _outwait(status.st_mtime_ns)

    def _open_files(self) -> set[bytes]:
        paths = set()
        for pid in self._processes():
            with contextlib.suppress(OSError):
                for descriptor in os.listdir(folder := b"/proc/%d/fd/" % pid):
                    with contextlib.suppress(OSError):
                        paths.add(os.readlink(folder + descriptor))
        return set(filter(self.owns, paths))
