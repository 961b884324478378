"""The random bytes of one thread. They depend on what it asks for, and not on what else was drawn before."""

import hashlib
from collections import Counter
from collections.abc import Hashable

_BLOCK = 4096


class Streams:
    """Each kind of request is counted by itself, and for each executable by itself.

    So neither a C library's own draws nor a wrapper such as `env` changes what a program gets, while a program that
    calls exec on itself goes on to new numbers.
    """

    def __init__(self, seed: int, lineage: tuple[int, ...]) -> None:
        self._seed, self._lineage = seed, lineage
        self._executable: Hashable = None
        self._counts: Counter[tuple[Hashable, Hashable]] = Counter()
        self._openings = self._offset = 0

    def _next(self, request: Hashable) -> int:
        self._counts[self._executable, request] += 1
        return self._counts[self._executable, request]

    def _bytes(self, length: int, *key: object) -> bytes:
        return hashlib.shake_128(repr((self._seed, self._lineage, key)).encode()).digest(length)

    def for_child(self) -> "Streams":
        child = Streams(self._seed, (*self._lineage, self._next("child")))
        child._executable = self._executable
        return child

    def enter(self, executable: Hashable) -> None:
        """At an exec."""
        self._executable = executable
        self._openings, self._offset = -self._next("exec"), 0

    def draw(self, kind: str, length: int) -> bytes:
        return self._bytes(length, kind, length, self._next((kind, length)))

    def open_device(self) -> None:
        self._openings, self._offset = self._next("open"), 0

    def read_device(self, length: int) -> bytes:
        """One run of bytes from each opening on, since C libraries read ahead by different amounts."""
        first, skipped = divmod(self._offset, _BLOCK)
        self._offset += length
        blocks = range(first, (self._offset + _BLOCK - 1) // _BLOCK)
        data = b"".join(self._bytes(_BLOCK, "device", self._openings, block) for block in blocks)
        return data[skipped : skipped + length]
