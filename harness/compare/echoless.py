"""Finds the prompts in a golden that has no echo, by what a run of the same case stopped at and what it ran past."""

import re
from collections.abc import Sequence

_PIECE = re.compile(r"[^\n]*?(?:[?:>？：›»]+ *|[)\]$#=] +|\n|\Z)")
"""A line, or its text up to where a prompt could end."""
_LIKE_A_PROMPT = r"[?:>›»] +$|[？：] *$"
"""Only such text is known to end where it is answered. A question with a line of its own may be mere output."""


def _key(piece: str) -> str:
    return " ".join(re.sub(r"\d+", "", piece).split())


def prompt_ends(golden: str, shown: Sequence[str], count: int, ends_at_one: bool) -> list[int] | None:
    """The offsets at which the golden's `count` steps were sent, or None unless it has just that many prompts.

    `shown` is what the run printed before each step, and then to its end. `ends_at_one`: the golden's last prompt
    got no step.
    """
    blanks_after: dict[str, str] = {}
    passed: set[str] = set()
    for number, text in enumerate(shown, 1):
        pieces = [piece for piece in _PIECE.finditer(text) if piece[0].strip()]
        passed.update(_key(piece[0]) for piece in pieces[:-1])
        if pieces and re.search(_LIKE_A_PROMPT, pieces[-1][0]):
            blanks_after[_key(pieces[-1][0])] = text[pieces[-1].end() :]
        elif number < len(shown):
            return None
    if not passed.isdisjoint(blanks_after):
        return None
    ends, known = [], 0
    for piece in _PIECE.finditer(golden):
        if (key := _key(piece[0])) in blanks_after:
            blanks = blanks_after[key]
            ends.append(piece.end() + (len(blanks) if golden.startswith(blanks, piece.end()) else 0))
            known = len(ends)
        elif key not in passed and re.search(_LIKE_A_PROMPT, piece[0]):
            ends.append(piece.end())
    # Labels after the last prompt, such as "Total:", are new to a run that did not get so far.
    asked = count + 1 if ends_at_one else count
    return ends[:count] if known <= asked <= len(ends) else None
