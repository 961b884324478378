"""Has `random` draw from the stream that all languages share. Goldens hold its numbers, so they must never change."""

import os

from .imports import drop_frame, hide_path
from .seeds import spare_tempfile

hide_path()

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .imports import Patcher

_MODULUS = 2147483647
_BITS_IN_A_DRAW = 16


class _Stream:
    def __init__(self, state: int) -> None:
        self._state = state
        self._log = os.environ.get("HARNESS_PIN_DRAWS", "")
        self._left_to_log = int(os.environ.get("HARNESS_PIN_DRAWS_LIMIT", 0))
        self._append(b"")

    def fraction(self) -> float:
        state = self._state = self._state * 48271 % _MODULUS
        if self._left_to_log > 0:
            self._left_to_log -= 1
            self._append(b".")
        return state / _MODULUS

    def below(self, count: int) -> int:
        fraction = self.fraction()
        if count > 2**53:
            return self._state * count // _MODULUS
        return int(fraction * count)

    def _append(self, mark: bytes) -> None:
        """The log is not kept open, since the program might close it and give its number to a file of its own."""
        try:
            log = os.open(self._log, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o644)
            try:
                os.write(log, mark)
            finally:
                os.close(log)
        except OSError:
            self._left_to_log = 0


def pin(state: int, patcher: "Patcher") -> None:
    stream = _Stream(state)
    patcher.after_import("random", lambda random: _patch_random(random, stream))
    patcher.after_import("tempfile", spare_tempfile)


def _patch_random(module: "Any", stream: _Stream) -> None:
    """The module builds all its other functions on these four."""
    real_bits, real_sample = module.Random.getrandbits, module.Random.sample

    def random(self: "Any") -> float:
        return stream.fraction()

    def _randbelow(self: "Any", n: int) -> int:
        return stream.below(n)

    def getrandbits(self: "Any", k: int) -> int:
        try:
            real_bits(self, k)
        except BaseException as error:
            drop_frame(error)
            raise
        bits = 0
        for done in range(0, k, _BITS_IN_A_DRAW):
            width = min(_BITS_IN_A_DRAW, k - done)
            bits = bits << width | stream.below(1 << width)
        return bits

    def sample(self: "Any", population: "Any", k: int, **options: "Any") -> "Any":
        is_plain = isinstance(population, module._Sequence) and options in ({}, {"counts": None})
        if is_plain and isinstance(k, int) and 0 <= k <= len(population):
            return [population[place] for place in _places(self, len(population), k, module._bisect)]
        # It raises the usual error, or turns `counts` into a plain sample.
        try:
            return real_sample(self, population, k, **options)
        except BaseException as error:
            drop_frame(error)
            raise

    for method in (random, _randbelow, getrandbits, sample):
        setattr(module.Random, method.__name__, method)
    for name in ("random", "getrandbits", "sample"):
        setattr(module, name, getattr(module._inst, name))


def _places(generator: "Any", size: int, count: int, bisect: "Any") -> "list[int]":
    """Where the items of a sample stand. Each is one of those still left, which may be too many to list."""
    places: list[int] = []
    taken: list[int] = []
    for left in range(size, size - count, -1):
        place = rank = generator._randbelow(left)
        while place != (moved := rank + bisect(taken, place)):
            place = moved
        taken.insert(place - rank, place)
        places.append(place)
    return places
