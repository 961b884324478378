"""The filter `words`: reduces an output to its words and numbers, and sets them in lines that depend on them alone."""

import re
import unicodedata
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from harness.compare.marked import Marked
from harness.model.text import ANSI, decode, encode

# Goldens hold these line breaks, so the three figures must never change.
SHORT_LINE, LONG_LINE = 30, 90
ENDS_A_LINE = 5
"""One word in so many ends a line that is no longer short."""

_MOVES_CURSOR = rb"\x1b(?:\[[\d;]*[A-HIZ`adef]|[DEM8])"
# Thai, Lao, Myanmar, Khmer, kana and Han are written with no spaces, and a line may break anywhere in them.
_UNSPACED = (
    r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f"
    r"\U00020000-\U0003ffff"
)
# A byte that is not UTF-8 may be a letter of another encoding.
_LETTER = rf"(?:[^\W\d_{_UNSPACED}]|[\udc80-\udcff])"
_STARTS = rf"(?<!\d)(?<!{_LETTER})"
_NUMBER = rf"(?:{_STARTS}[-+−－＋][$£€¥]?)?(?:{_STARTS}(?<!\.)\.)?\d+(?:[.．٫]\d+)*(?:[eE][-+]?\d+)?"
_PLAIN = str.maketrans("−－＋．", "--+.", "'’$£€¥")


class Token(NamedTuple):
    text: str
    kind: str | None
    """`number`, `word`, or `character` for one of a script that has no spaces."""
    start: int
    """Where it stood, in characters."""


def tokens(text: str) -> Iterator[Token]:
    """The words and numbers of a text that has no escape sequences."""
    # Python's regexes have no class for accents and vowel signs.
    accents = "".join(sorted(one for one in set(text) if unicodedata.category(one).startswith("M")))
    accent = f"[{accents}]" if accents else "(?!)"
    word = rf"{_LETTER}(?:{_LETTER}|{accent}|['\u2019](?={_LETTER}))*+"
    pattern = rf"(?P<number>{_NUMBER})|(?P<word>{word})|(?P<character>[^\W_]{accent}*)"
    for found in re.finditer(pattern, text):
        yield Token(unicodedata.normalize("NFC", found[0].lower().translate(_PLAIN)), found.lastgroup, found.start())


def without_escapes(output: Marked) -> Marked:
    """The output with a space for each move of the cursor, and nothing for any other escape sequence."""
    return output.sub(_MOVES_CURSOR, lambda _: b" ").sub(ANSI, lambda _: b"")


def only_words(output: Marked) -> Marked:
    """The filtered output. Each step's mark goes to the first word that starts after it."""
    output = without_escapes(output)
    text = decode(output.data)
    waiting = _in_characters(output)[::-1]
    written, marks = bytearray(), []
    last, width = None, 0
    for token in tokens(text):
        gap = _gap(last, token, width) if last else ""
        written += encode(gap)
        while waiting and waiting[-1] <= token.start:
            waiting.pop()
            marks.append(len(written))
        written += encode(token.text)
        width = len(token.text) if gap == "\n" else width + len(gap) + len(token.text)
        last = token
    if written:
        written += b"\n"
    return Marked(bytes(written), (*marks, *[len(written)] * len(waiting)))


def _gap(last: Token, following: Token, width: int) -> str:
    """What stands between two tokens. The words choose the breaks, so that a change does not reflow all after it."""
    if last.kind == "number" and following.kind != "number":
        return "\n"
    if width >= LONG_LINE or (width >= SHORT_LINE and zlib.crc32(encode(last.text)) % ENDS_A_LINE == 0):
        return "\n"
    return "" if last.kind == following.kind == "character" else " "


def _in_characters(output: Marked) -> list[int]:
    """The marks, counted in characters."""
    counts, count, start = [], 0, 0
    for mark in output.marks:
        count += len(decode(output.data[start:mark]))
        counts.append(count)
        start = mark
    return counts
