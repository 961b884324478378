"""A folder's entries in the order of their names, as the records that `getdents64` gives."""

import bisect
import ctypes
import functools
import os
import struct
from typing import NamedTuple

from harness.drive.program.system import libc
from harness.drive.program.system.processors import NUMBERS

_POSITION, _LENGTH, _NAME = 8, 16, 19
"""Where these stand in a record."""
_FIRST = {b".": b"", b"..": b"\0"}
_BUFFER_SIZE = 1 << 16


def _unsorted(path: str) -> bytes:
    data, buffer = b"", ctypes.create_string_buffer(_BUFFER_SIZE)
    descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
    try:
        while size := libc.syscall(NUMBERS["getdents64"], descriptor, ctypes.addressof(buffer), _BUFFER_SIZE):
            data += ctypes.string_at(buffer, size)
    finally:
        os.close(descriptor)
    return data


def _records(data: bytes) -> dict[bytes, bytes]:
    """Each under the key by which it is sorted."""
    records, start = {}, 0
    while start < len(data):
        end = start + (data[start + _LENGTH] | data[start + _LENGTH + 1] << 8)
        name = data[start + _NAME : data.index(0, start + _NAME)]
        records[_FIRST.get(name, name)] = data[start:end]
        start = end
    return records


class _Sorted(NamedTuple):
    data: bytes
    order: list[bytes]
    starts: list[int]
    """Where each name's record starts in the data, and then the data's end."""
    positions: dict[bytes, int]
    names: tuple[bytes, ...]
    """That of each position, from 1 on."""


@functools.lru_cache(maxsize=32)
def _sorted(unsorted: bytes, earlier_names: tuple[bytes, ...]) -> _Sorted:
    """Every run of a Python program lists the same large folders, so the answers are kept by the folders' content."""
    records = _records(unsorted)
    order = sorted(records)
    names = tuple(dict.fromkeys((*earlier_names, *order)))
    positions = {name: position for position, name in enumerate(names, 1)}
    data, starts = bytearray(), [0]
    for name in order:
        data += records[name]
        struct.pack_into("q", data, starts[-1] + _POSITION, positions[name])
        starts.append(len(data))
    return _Sorted(bytes(data), order, starts, positions, names)


class Listing:
    """A position stands for the name that was read last, so it holds while entries come and go. 0 is the start."""

    def __init__(self) -> None:
        self._entries = _sorted(b"", ())

    def refresh(self, path: str) -> None:
        self._entries = _sorted(_unsorted(path), self._entries.names)

    def knows(self, position: int) -> bool:
        return position <= len(self._entries.names)

    def read(self, position: int, room: int) -> tuple[bytes, int]:
        """The next records that fit, and the position after them. Raises ValueError if not even one fits."""
        data, order, starts, positions, names = self._entries
        first = bisect.bisect_right(order, names[position - 1]) if position else 0
        if first == len(order):
            return b"", position
        end = bisect.bisect_right(starts, starts[first] + room) - 1
        if end == first:
            raise ValueError
        return data[starts[first] : starts[end]], positions[order[end - 1]]
