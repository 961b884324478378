"""A folder's entries in the order of their names, as the records that `getdents64` gives."""

import bisect
import ctypes
import os
import struct

from harness.drive.program.system import libc
from harness.drive.program.system.processors import NUMBERS

_POSITION, _LENGTH, _NAME = 8, 16, 19
"""Where these stand in a record."""
_FIRST = {b".": b"", b"..": b"\0"}
_BUFFER_SIZE = 1 << 16


def _records(path: str) -> dict[bytes, bytes]:
    """Each under the key by which it is sorted."""
    records, buffer = {}, ctypes.create_string_buffer(_BUFFER_SIZE)
    descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
    try:
        while size := libc.syscall(NUMBERS["getdents64"], descriptor, ctypes.addressof(buffer), _BUFFER_SIZE):
            data, start = ctypes.string_at(buffer, size), 0
            while start < size:
                end = start + (data[start + _LENGTH] | data[start + _LENGTH + 1] << 8)
                name = data[start + _NAME : data.index(0, start + _NAME)]
                records[_FIRST.get(name, name)] = data[start:end]
                start = end
    finally:
        os.close(descriptor)
    return records


class Listing:
    """A position stands for the name that was read last, so it holds while entries come and go. 0 is the start."""

    def __init__(self) -> None:
        self._records: dict[bytes, bytes] = {}
        self._order: list[bytes] = []
        self._positions: dict[bytes, int] = {}
        self._names: list[bytes] = []
        """That of each position, from 1 on."""

    def refresh(self, path: str) -> None:
        self._records = _records(path)
        self._order = sorted(self._records)
        for name in self._order:
            if name not in self._positions:
                self._names.append(name)
                self._positions[name] = len(self._names)

    def knows(self, position: int) -> bool:
        return position <= len(self._names)

    def read(self, position: int, room: int) -> tuple[bytes, int]:
        """The next records that fit, and the position after them. Raises ValueError if not even one fits."""
        first = bisect.bisect_right(self._order, self._names[position - 1]) if position else 0
        data = bytearray()
        for index in range(first, len(self._order)):
            name, start = self._order[index], len(data)
            if start + len(self._records[name]) > room:
                if not data:
                    raise ValueError
                break
            position = self._positions[name]
            data += self._records[name]
            struct.pack_into("q", data, start + _POSITION, position)
        return bytes(data), position
