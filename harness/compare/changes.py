"""Says what an edit changed within its lines, so that one change is known again whatever stands beside it."""

import bisect
import itertools
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence

from harness.model.results import Edit
from harness.model.text import ANSI, decode

_WORD = r"[^\W\d_\u2e80-\U0010ffff]{2,}|[^\W\x00-\u2e7f]"
"""Scripts that have no spaces count a word for each character."""
_TOKEN = rf"(?s){ANSI.decode()}|-?\d+(?:[.,]\d+)*|{_WORD}|."


def edits_between(old: Sequence[Hashable], new: Sequence[Hashable], same: int = 0) -> tuple[Edit, ...]:
    """The first `same` items are known to match, so the first edit holds the first difference."""
    # Late: a passing run compares nothing.
    from rapidfuzz.distance import Levenshtein

    # rapidfuzz compares hashes; numbering the items makes it exact.
    numbers: dict[Hashable, int] = {}
    coded = [[numbers.setdefault(item, len(numbers)) for item in items[same:]] for items in (old, new)]
    edits = []
    for equal, group in itertools.groupby(Levenshtein.opcodes(*coded), lambda code: code.tag == "equal"):
        if not equal:
            codes = list(group)
            bounds = codes[0].src_start, codes[-1].src_end, codes[0].dest_start, codes[-1].dest_end
            edits.append(Edit(*(same + bound for bound in bounds)))
    return tuple(edits)


def essence(edits: Iterable[Edit], old: Sequence[bytes], new: Sequence[bytes], marks: Iterable[int] = ()) -> object:
    """Equal for two differences that are the same change.

    A rewording is one change however often it is printed. An added line could be anywhere, so its count matters.
    A new prompt, with its answer, is one change in however many rounds it comes. `marks` are the offsets in `new` at
    which steps were sent.
    """
    prompts = _prompt_lines(new, marks)
    asked: set[tuple[bytes, ...]] = set()
    reworded: set[tuple[str, str, str]] = set()
    moved: Counter[tuple[bytes, bytes]] = Counter()
    for edit in edits:
        removed, added = old[edit.expected_start : edit.expected_end], new[edit.actual_start : edit.actual_end]
        rows = range(edit.actual_start, edit.actual_end)
        if not removed and any(row in prompts for row in rows):
            # Where the lines around it are alike, an edit may start at any line of the round.
            asked.add(tuple(sorted(prompts.get(row, new[row]) for row in rows)))
        elif not removed or not added:
            moved[b"".join(removed), b"".join(added)] += 1
        elif len(removed) == len(added):
            reworded.update(*map(_within, removed, added))
        else:
            reworded.update(_within(b"".join(removed), b"".join(added)))
    return sorted(reworded), sorted(moved.items()), sorted(asked)


def _prompt_lines(lines: Sequence[bytes], marks: Iterable[int]) -> dict[int, bytes]:
    """Each line in which a step was sent, by its index, and with the numbers in its prompt made alike."""
    starts = [0, *itertools.accumulate(map(len, lines))]
    found = {}
    for mark in marks:
        if 0 <= mark < starts[-1]:
            row = bisect.bisect_right(starts, mark) - 1
            column = mark - starts[row]
            found[row] = re.sub(rb"\d+", b"0", lines[row][:column]) + lines[row][column:]
    return found


def _within(removed: bytes, added: bytes) -> Iterator[tuple[str, str, str]]:
    """Each stretch that differs. A number, a sign or a lone letter says little, so it comes with its place."""
    old, new = re.findall(_TOKEN, decode(removed)), re.findall(_TOKEN, decode(added))
    for edit in edits_between(old, new):
        gone, come = old[edit.expected_start : edit.expected_end], new[edit.actual_start : edit.actual_end]
        place = (
            ""
            if any(map(_is_word, gone + come))
            else _place(old[max(0, edit.expected_start - 200) : edit.expected_start])
        )
        yield place, "".join(gone), "".join(come)


def _is_word(token: str) -> bool:
    return re.fullmatch(_WORD, token) is not None


def _place(before: list[str]) -> str:
    """The last word before it or, as on a board, all that is before it."""
    return next(filter(_is_word, reversed(before)), None) or re.sub(r"\d+", "0", "".join(before))
