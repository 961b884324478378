"""The recursion limit as a program sees it: CPython's, not counting the frames that the toolchain adds."""

from __future__ import annotations

import sys
from sys import setrecursionlimit

DEFAULT_LIMIT = 1000
MAX_LIMIT = 2**31 - 1
# CPython 3.11 counts a call of a C function towards the limit, including the call that sets the limit.
C_CALL_COST = 1 if sys.version_info < (3, 12) else 0


def deeper_than(depth: int) -> bool:
    """Whether the caller's depth, as CPython counts it, exceeds this. If not, the caller must set the limit anew.

    CPython does not tell the depth, but it refuses a limit that the depth has already reached.
    """
    try:
        setrecursionlimit(max(1, min(depth + C_CALL_COST + 2, MAX_LIMIT)))
    except RecursionError:
        return True
    return False


class RecursionLimit:
    """`value` is the program's limit. The process's is higher by `base`, which is the launcher's frames."""

    def __init__(self) -> None:
        self.value = DEFAULT_LIMIT
        self.base = 0

    def install(self) -> None:
        """Make the next function that the caller calls the first level of the program's stack."""
        depth = 1
        while deeper_than(depth):
            depth += 1
        self.base = depth - 1
        self.apply()
        vars(sys).update(getrecursionlimit=lambda: self.value, setrecursionlimit=self._change)

    def apply(self) -> None:
        setrecursionlimit(min(self.value + self.base, MAX_LIMIT))

    def _change(self, limit: int, /) -> None:
        if not isinstance(limit, int) or not 0 < limit <= MAX_LIMIT:
            # CPython has the right error for each bad value.
            setrecursionlimit(limit)
        self.value = int(limit)
        self.apply()
