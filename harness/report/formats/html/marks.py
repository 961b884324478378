"""Which changed lines stand side by side, and which of their characters differ."""

import functools
import itertools
import re
from collections.abc import Sequence

from rapidfuzz.distance import Indel

from harness.model.text import ANSI, common_ends

Spans = tuple[tuple[int, int], ...]
"""Ranges of characters in a line. An empty one is the place of something that only the other line has."""

MAX_SHIFTED = 20
MAX_TOKENS = 10_000

# An escape sequence is one token, so that a change of colour is marked whole. A very long word is several.
_TOKEN = re.compile(ANSI.decode() + "|[A-Za-z0-9]{1,40}|.", re.DOTALL)


def paired(old: Sequence[str], new: Sequence[str]) -> list[tuple[int | None, int | None]]:
    """The indexes of the lines on each row. The shorter block slides to where it is most like the longer one."""
    if len(old) > len(new):
        return [(a, b) for b, a in paired(new, old)]

    def likeness(shift: int) -> float:
        return sum(Indel.normalized_similarity(a[:200], b[:200]) for a, b in zip(old, new[shift:], strict=False))

    shift = max(range(len(new) - len(old) + 1), key=likeness) if len(new) <= MAX_SHIFTED else 0
    return [(index - shift if 0 <= index - shift < len(old) else None, index) for index in range(len(new))]


@functools.lru_cache(maxsize=1024)
def differing(old: str, new: str) -> tuple[Spans, Spans]:
    """Lines that are much alike are marked word by word; others from their first difference to their last."""
    tokens = [_TOKEN.findall(line) for line in (old, new)]
    starts = [[0, *itertools.accumulate(map(len, line))] for line in tokens]
    if max(map(len, tokens)) <= MAX_TOKENS and Indel.normalized_similarity(*tokens) >= 0.5:
        runs = itertools.groupby(Indel.opcodes(*tokens), lambda code: code.tag == "equal")
        groups = [list(codes) for equal, codes in runs if not equal]
        changes = [(g[0].src_start, g[-1].src_end, g[0].dest_start, g[-1].dest_end) for g in groups]
        bounds = [(starts[0][a], starts[0][b], starts[1][c], starts[1][d]) for a, b, c, d in changes]
    else:
        bounds = [(0, len(old), 0, len(new))]
    removed, added = [], []
    for a, b, c, d in bounds:
        before, after = common_ends(old[a:b], new[c:d])
        if "\x1b" in old[a:b] + new[c:d] and (b - a, d - c) != (len(old), len(new)):
            before = after = 0
        removed.append((a + before, b - after))
        added.append((c + before, d - after))
    return tuple(removed), tuple(added)
