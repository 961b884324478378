"""How deeply a program may nest. Each limit alone lies within what CPython can compile."""

import sys

MAX_BRACKETS = 100
MAX_INDENTS = 99
MAX_DEPTH = 1000
TOO_DEEP = f"nested too deeply: the limit is {MAX_DEPTH} levels of operators and branches; name some of the parts"


class Headroom:
    """Lets the recursive passes reach `MAX_DEPTH`, however deep their caller already is."""

    _FRAMES = 12 * MAX_DEPTH

    def __enter__(self) -> None:
        sys.setrecursionlimit(sys.getrecursionlimit() + self._FRAMES)

    def __exit__(self, *exception: object) -> None:
        sys.setrecursionlimit(sys.getrecursionlimit() - self._FRAMES)
