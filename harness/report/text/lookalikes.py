"""Names the characters that differ though the eye might not tell them apart, such as a Latin and a Cyrillic "a"."""

import itertools
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from harness.model.results import ValueChange
from harness.model.screens import Pair
from harness.model.text import character_name
from harness.report.text.lines import columns

MAX_NAMED = 20
"""For one line, value or screen. More than this is a text in another alphabet."""
_ALIKE_IN_ASCII = {"0O", "O0", "1l", "l1", "1I", "I1", "lI", "Il"}


def in_lines(old: str, new: str) -> list[str]:
    """A phrase for each distinct pair of look-alikes, in the order of the line."""
    return _named(_swaps(old, new))


def in_frames(pair: Pair) -> list[str]:
    """The same for two screens, row by row."""
    old, new = pair
    rows = zip(old.picture.rows, new.picture.rows, strict=False) if old and new else ()
    return _named(swap for was, now in rows for swap in _swaps(was, now))


def in_value(change: ValueChange, changes: Sequence[ValueChange]) -> list[str]:
    """Those in a changed value. For an added one, those that set its key apart from a key that was removed."""
    if change.expected is not None:
        return [] if change.actual is None else in_lines(change.expected, change.actual)
    removed = (other.path for other in changes if other.actual is None)
    return next((in_lines(path, change.path) for path in removed if _read_alike(path, change.path)), [])


def _read_alike(old: str, new: str) -> bool:
    old, new = unicodedata.normalize("NFKC", old), unicodedata.normalize("NFKC", new)
    return len(old) == len(new) and all(a == b or _look_alike(a, b) for a, b in zip(old, new, strict=True))


def _named(swaps: Iterable[tuple[str, str]]) -> list[str]:
    pairs = [pair for pair in dict.fromkeys(swaps) if _look_alike(*pair)]
    names = [f"expected {character_name(old)}, got {character_name(new)}" for old, new in pairs[:MAX_NAMED]]
    return [*names, f"and {len(pairs) - MAX_NAMED:,} more"] if len(pairs) > MAX_NAMED else names


def _swaps(old: str, new: str) -> Iterator[tuple[str, str]]:
    """The characters that took one another's place. Of changed stretches of unequal lengths, only the first."""
    # Late: a passing run compares no characters.
    from rapidfuzz.distance import Levenshtein

    for is_equal, group in itertools.groupby(Levenshtein.opcodes(old, new), lambda code: code.tag == "equal"):
        if not is_equal:
            codes = list(group)
            was, now = old[codes[0].src_start : codes[-1].src_end], new[codes[0].dest_start : codes[-1].dest_end]
            yield from zip(was, now, strict=True) if len(was) == len(now) else zip(was[:1], now[:1], strict=False)


def _look_alike(old: str, new: str) -> bool:
    """True unless a reader surely tells them apart: most of ASCII, letters of one alphabet, or a letter and a space."""
    pair = old + new
    if old == new or "\n" in pair:
        return False
    bare = "".join(unicodedata.normalize("NFD", one)[0] for one in pair)
    # A backslash may be taken for the start of a character that is spelt out.
    if "\\" in pair or bare[0] == bare[1] or pair in _ALIKE_IN_ASCII:
        return True
    if bare.isascii() or (" " in pair and pair.strip().isalnum()):
        return False
    if not pair.isalpha():
        return True
    alphabets = {unicodedata.name(one, "").partition(" ")[0] for one in pair}
    # Beyond their accents, Latin letters have variants such as the dotless i.
    return columns(pair) < 4 and (len(alphabets) > 1 or alphabets == {"LATIN"})
