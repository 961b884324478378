"""Asks Linux which folders have had a change, which is far quicker than looking through them all."""

import ctypes
import functools
import os
import struct

_LIBC = ctypes.CDLL(None)
_EVENT = struct.Struct("iIII")
_CHANGES = 0xFCE
"""Every event but those of reading. A write through mmap shows only as the file is closed."""
_OVERFLOW = 0x4000


@functools.cache
def _descriptor() -> int:
    """Negative where there is no inotify. A worker keeps it for life, since closing it takes up to 19 ms."""
    return int(_LIBC.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)) if hasattr(_LIBC, "inotify_init1") else -1


class Watcher:
    """Watches the folders of one copy. The watchers of a worker share one queue, as only one copy is in use at once."""

    def __init__(self) -> None:
        self._places: dict[int, str] = {}
        self._sees_all = _descriptor() >= 0

    def watch(self, path: str, place: str) -> None:
        if self._sees_all:
            number = _LIBC.inotify_add_watch(_descriptor(), os.fsencode(path), _CHANGES)
            self._places[number], self._sees_all = place, number >= 0

    def changed(self) -> set[str] | None:
        """The places of the folders that have changed since the last call. None if that is not known."""
        events = _events()
        if not self._sees_all or any(mask & _OVERFLOW for _, mask in events):
            return None
        return {self._places[number] for number, _ in events if number in self._places}


def _events() -> set[tuple[int, int]]:
    """Empty the queue, and give the watch and the mask of each event."""
    events = set()
    while _descriptor() >= 0:
        try:
            data, offset = os.read(_descriptor(), 1 << 16), 0
        except BlockingIOError:
            break
        while offset < len(data):
            number, mask, _, length = _EVENT.unpack_from(data, offset)
            events.add((number, mask))
            offset += _EVENT.size + length
    return events
