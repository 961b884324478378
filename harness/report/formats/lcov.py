"""Coverage as an LCOV tracefile."""

from collections.abc import Sequence, Set

from harness.model.text import encode


def record(path: str, lines: Sequence[int], missed: Set[int]) -> bytes:
    """One file. A line's count is 1 if any case reached it."""
    counts = [f"DA:{line},{int(line not in missed)}" for line in lines]
    # The format has no way to quote a line break.
    rows = ["SF:" + path.replace("\n", r"\n"), *counts, f"LF:{len(lines)}", f"LH:{len(lines) - len(missed)}"]
    return encode("\n".join([*rows, "end_of_record\n"]))
