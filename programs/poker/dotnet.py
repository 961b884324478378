"""The two parts of .NET that show on the screen: the seeded `System.Random`, and what `Int32.Parse` accepts."""

INT32_MIN = -(2**31)
INT32_MAX = 2**31 - 1

_GOLDEN_RATIO_DIGITS = 161803398
_TABLE_SIZE = 55


def to_int32(value: int) -> int:
    """Wrap around as 32-bit arithmetic does."""
    return (value - INT32_MIN) % 2**32 + INT32_MIN


def parse_int32(text: str) -> int | None:
    """The value of `Int32.Parse(text)`, or None where that would throw."""
    number = text.rstrip("\0").strip(" \t\n\v\f\r")
    digits = number[1:] if number.startswith(("+", "-")) else number
    if not (digits.isascii() and digits.isdigit()):
        return None
    significant = digits.lstrip("0") or "0"
    if len(significant) > len(str(INT32_MAX)):  # int() refuses very long numbers
        return None
    value = -int(significant) if number.startswith("-") else int(significant)
    return value if INT32_MIN <= value <= INT32_MAX else None


def _subtract(left: int, right: int) -> int:
    # Large seeds overflow here in .NET, and their sequences depend on it.
    difference = to_int32(left - right)
    return difference + INT32_MAX if difference < 0 else difference


class DotNetRandom:
    """Knuth's subtractive generator, with the lags that .NET gives it."""

    def __init__(self, seed: int) -> None:
        table = [0] * _TABLE_SIZE
        previous = table[-1] = _GOLDEN_RATIO_DIGITS - min(abs(to_int32(seed)), INT32_MAX)
        current = 1
        for step in range(1, _TABLE_SIZE):
            table[21 * step % _TABLE_SIZE - 1] = current
            previous, current = current, _subtract(previous, current)
        for _ in range(4):
            for index in range(_TABLE_SIZE):
                table[index] = _subtract(table[index], table[(index + 31) % _TABLE_SIZE])
        self._table = table
        self._index = 0

    def raw(self) -> int:
        """The value of `Next()`."""
        table, index = self._table, self._index
        value = to_int32(table[index] - table[(index + 21) % _TABLE_SIZE])
        if value == INT32_MAX:
            value -= 1
        elif value < 0:
            value += INT32_MAX
        table[index] = value
        self._index = (index + 1) % _TABLE_SIZE
        return value

    def between(self, low: int, high: int) -> int:
        """The value of `Next(low, high)`, which is never `high`."""
        # Dividing, in place of multiplying by the reciprocal, would round differently.
        return low + int(self.raw() * (1.0 / INT32_MAX) * (high - low))
