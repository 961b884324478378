"""The part of `java.util.Random` that Bagels needs, so that a seed gives the same secrets as on the JVM."""

LONG_MIN = -(2**63)
LONG_MAX = 2**63 - 1

_MULTIPLIER = 0x5DEECE66D
_INCREMENT = 11
_STATE_SIZE = 2**48


class JavaRandom:
    def __init__(self, seed: int) -> None:
        self._state = (seed ^ _MULTIPLIER) % _STATE_SIZE

    def digit(self) -> int:
        """The value of `nextLong(0, 10)`."""
        while True:
            value = (self._next_long() % 2**64) >> 1
            digit = value % 10
            # The last run of ten values is incomplete, and would favour the low digits.
            if value - digit + 9 <= LONG_MAX:
                return digit

    def _next_long(self) -> int:
        high = self._next_int()
        return (high << 32) + self._next_int()

    def _next_int(self) -> int:
        self._state = (self._state * _MULTIPLIER + _INCREMENT) % _STATE_SIZE
        bits = self._state >> 16
        return bits - 2**32 if bits >= 2**31 else bits


def parse_long(text: str) -> int | None:
    """The value of `Long.parseLong(text)`, or None where that would throw."""
    # int() alone would also take spaces and underscores.
    digits = text[1:] if text.startswith(("+", "-")) else text
    if not digits.isdecimal():
        return None
    try:
        value = int(text)
    except ValueError:  # more digits than Python will convert
        return None
    return value if LONG_MIN <= value <= LONG_MAX else None
