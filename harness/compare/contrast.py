"""Sorts a difference between two runs by its kind: only in layout, in words, or in numbers."""

import functools
import itertools
from collections.abc import Mapping, Sequence

from harness.compare.marked import Marked
from harness.compare.normalise import filtered
from harness.compare.words import Token, tokens, without_escapes
from harness.model.case import STREAMS, Filter
from harness.model.results import Contrast, Excerpt
from harness.model.screens import read_frames
from harness.model.text import decode

MAX_BYTES = 1 << 20
"""Larger outputs are not sorted."""
MILD_FILTERS = ("ansi", "crlf", "trailing-space", "spaces", "blank-lines", "lowercase")
"""In the order in which they work together. `sort` is not here, since the order of lines is more than layout."""
BEFORE, AFTER, LONGEST_WORD = 3, 3, 30
"""How many words are quoted around the first that differs, and how much of each."""

Pairs = Mapping[str | None, tuple[bytes, bytes]]
"""What was expected and what came, for each output that differs. They are keyed as `Case.goldens` is."""


def contrast(pairs: Pairs, is_screen: bool) -> Contrast | None:
    """How the outputs differ. Where both words and numbers do, it is in words."""
    if not pairs or any(len(side) > MAX_BYTES for pair in pairs.values() for side in pair):
        return None
    takes_filters = all(output is None or output in STREAMS for output in pairs)
    if takes_filters and (cure := _mildest_cure(pairs)):
        return Contrast("layout", cure)
    old: list[Token] = []
    new: list[Token] = []
    for output, (expected, actual) in pairs.items():
        old += _tokens(expected, is_screen and output is None)
        new += _tokens(actual, is_screen and output is None)
    if _parting(old, new) is None:
        is_cured = takes_filters and not is_screen and _cures(["words"], pairs)
        return Contrast("layout", ("words",) if is_cured else ())
    old_words, new_words = ([at for at, one in enumerate(side) if one.kind != "number"] for side in (old, new))
    word = _parting([old[at] for at in old_words], [new[at] for at in new_words])
    if word is None:
        at = _parting(old, new) or 0
        return Contrast("numbers", expected=_around(old, at), actual=_around(new, at))
    old_at, new_at = [*old_words, len(old)][word], [*new_words, len(new)][word]
    return Contrast("words", expected=_around(old, old_at), actual=_around(new, new_at))


def _cures(names: Sequence[str], pairs: Pairs) -> bool:
    def after(data: bytes) -> bytes:
        return functools.reduce(filtered, map(Filter, names), Marked(data)).data

    return all(after(expected) == after(actual) for expected, actual in pairs.values())


def _mildest_cure(pairs: Pairs) -> tuple[str, ...]:
    """The fewest of the mild filters that make the two sides equal, if any do."""
    if not _cures(MILD_FILTERS, pairs):
        return ()
    sets = (names for size in range(len(MILD_FILTERS)) for names in itertools.combinations(MILD_FILTERS, size + 1))
    return next(names for names in sets if _cures(names, pairs))


def _tokens(data: bytes, has_frames: bool) -> list[Token]:
    if has_frames:
        frames = read_frames(Excerpt(data, size=len(data)))
        return list(tokens("\n".join(row for frame in frames for row in frame.picture.rows)))
    return list(tokens(decode(without_escapes(Marked(data)).data)))


def _parting(old: Sequence[Token], new: Sequence[Token]) -> int | None:
    """The index of the first token that differs, or that one side lacks."""
    pairs = itertools.zip_longest((one.text for one in old), (one.text for one in new))
    return next((index for index, (was, now) in enumerate(pairs) if was != now), None)


def _around(side: Sequence[Token], index: int) -> str:
    return " ".join(one.text[:LONGEST_WORD] for one in side[max(0, index - BEFORE) : index + AFTER])
