"""Reads the files of /proc. `proc_inspector.py` makes sense of them."""

import contextlib
import functools
import os
import resource
import stat
from collections.abc import Iterable

from harness.drive.program.system.processors import NAMES

# Positions in /proc/PID/stat, counted from the field after the name.
STATE, PARENT, GROUP, TERMINAL, FOREGROUND, THREADS, IGNORED, CAUGHT = 0, 1, 2, 4, 5, 17, 30, 31
STOP_CODE = 49
_FULL_PAGE = 4000
"""/proc hands out a page at a time, and ends it at a whole entry. After more bytes than this, others may follow."""
_MAX_KEPT_FILES = min(160, resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 4)


def read(path: str) -> bytes:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return read_all(descriptor)
    finally:
        os.close(descriptor)


def read_all(descriptor: int) -> bytes:
    data = part = os.pread(descriptor, 4096, 0)
    while len(part) > _FULL_PAGE:
        data += (part := os.pread(descriptor, 4096, len(data)))
    return data


def stat_fields(line: bytes, last: int = CAUGHT) -> list[bytes]:
    return line.rpartition(b")")[2].split(None, last + 1)


def is_channel(pid: int, descriptor: int) -> bool:
    with contextlib.suppress(OSError):
        return stat.S_IFMT(os.stat(f"/proc/{pid}/fd/{descriptor}").st_mode) in (stat.S_IFIFO, stat.S_IFSOCK)
    return False


def _own(name: str) -> str:
    return f"/proc/{os.getpid()}/task/{os.getpid()}/{name}"


@functools.cache
def tells() -> bool:
    """Whether this /proc has what an inspector needs, in terms that it knows. Some sandboxes leave it out."""
    try:
        read(_own("children"))
        return _is_table_right()
    except (OSError, ValueError, IndexError):
        return False


def _is_table_right() -> bool:
    """Check the table against a call of our own. Under emulation, /proc has the real processor's numbers."""
    with open("/proc/thread-self/syscall", "rb", buffering=0) as file:
        return NAMES.get(int(file.read(4096).split()[0])) == "read"


@functools.cache
def _stamp_file() -> str:
    """Both files change when a thread has run. The first is far quicker to read, and some kernels lack it."""
    with contextlib.suppress(OSError):
        if read(_own("schedstat")).split() != [b"0"] * 3:
            return "schedstat"
    return "status"


def own_children() -> list[int]:
    with contextlib.suppress(OSError):
        return [int(pid) for pid in read(_own("children")).split()]
    found = []
    with contextlib.suppress(OSError):
        for pid in filter(str.isdigit, os.listdir("/proc")):
            with contextlib.suppress(OSError, IndexError):
                if int(stat_fields(read(f"/proc/{pid}/stat"))[PARENT]) == os.getpid():
                    found.append(int(pid))
    return found


class ThreadFiles:
    """Opening costs more than reading, so the files of a thread that was there at the last look are kept open."""

    def __init__(self, root: int) -> None:
        self._root, self._stamp_file = root, _stamp_file()
        self.has_quick_stamps = self._stamp_file == "schedstat"
        self.kept: dict[tuple[int, str], int] = {}
        """Open files, by their thread and name."""
        self._lasting = {root}
        """The threads that the last full look found, and the program's first."""

    def close(self) -> None:
        for descriptor in self.kept.values():
            os.close(descriptor)

    def keep_those_of(self, tids: Iterable[int]) -> None:
        present = {self._root, *tids}
        if not self._lasting <= present:
            for key in [key for key in self.kept if key[0] not in present]:
                os.close(self.kept.pop(key))
        self._lasting = present

    def read(self, pid: int, tid: int, name: str) -> bytes:
        kept, key = self.kept, (tid, name)
        if key in kept:
            try:
                return read_all(kept[key])
            except OSError:
                os.close(kept.pop(key))
        path = f"/proc/{pid}/task/{tid}/{name}"
        if tid not in self._lasting or len(kept) >= _MAX_KEPT_FILES:
            return read(path)
        kept[key] = os.open(path, os.O_RDONLY)
        return read_all(kept[key])

    def stamp(self, pid: int, tid: int) -> bytes:
        """What changes whenever the thread has run."""
        text = self.read(pid, tid, self._stamp_file)
        return text if self.has_quick_stamps else text.partition(b"voluntary_ctxt_switches")[2]
