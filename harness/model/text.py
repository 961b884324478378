"""Bytes as text: losslessly for matching, and harmlessly for display."""

import re
import unicodedata

# Control sequences, strings (OSC, DCS and the like, each on one line), and the short escapes.
ANSI = rb"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])"
SURROGATE = r"[\ud800-\udfff]"
"""A regex for what cannot be saved as UTF-8: a stray byte after `decode`, or half a pair."""
MAX_QUOTED = 60
"""How many characters of a text a message quotes."""

_NAMED = {"\n": r"\n", "\r": r"\r", "\t": r"\t", "\x1b": r"\e"}
# These count as printable, and draw nothing: joiners, Hangul fillers, variation selectors, the empty Braille cell.
_BLANK = frozenset("\u034f\u115f\u1160\u2800\u3164\uffa0") | frozenset(map(chr, range(0xFE00, 0xFE10)))
_UNPRINTABLE = re.compile(
    # Controls, and all spaces and separators but the plain space.
    r"[\x00-\x1f\x7f-\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
    # Format characters.
    r"\xad\u0600-\u0605\u061c\u06dd\u070f\u0890\u0891\u08e2\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufeff"
    r"\U000110bd\U000110cd\U00013430-\U0001343f\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
    # Surrogates, private use, what is no character, and the planes that hold none but tags.
    r"\ud800-\uf8ff\ufdd0-\ufdef\ufff0-\ufffb\ufffe\uffff\U0001fffe\U0001ffff\U0002fffe\U0002ffff"
    r"\U0003fffe-\U000e00ff\U000e01f0-\U0010ffff]"
)


def is_printable(text: str) -> bool:
    """Like `str.isprintable`, but the same in every Python: a character too new for its tables is printable."""
    return text.isprintable() or not _UNPRINTABLE.search(text)


def decode(data: bytes | bytearray) -> str:
    """One character for each UTF-8 sequence or stray byte, so that `encode` gives the same bytes back."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def visible_character(character: str) -> str:
    if is_printable(character) and character not in _BLANK:
        return character
    code = ord(character)
    if character in _NAMED:
        return _NAMED[character]
    if code < 0x80 or 0xDC80 <= code <= 0xDCFF:
        return f"\\x{code & 0xFF:02x}"
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"


def visible(text: str | bytes) -> str:
    """One line in which every character can be seen, and nothing acts on a terminal or a CI log."""
    if isinstance(text, bytes):
        text = decode(text)
    if not (text.isascii() and text.isprintable()):
        text = "".join(map(visible_character, text))
    # CI services obey ##[error], ##vso[...] and ##teamcity[...] anywhere in a line.
    return re.sub(r"##(\w{0,8})\[", r"##\1\\x5b", text) if "##" in text else text


def character_name(character: str) -> str:
    code = ord(character)
    if 0xDC80 <= code <= 0xDCFF:
        return f"the byte 0x{code & 0xFF:02x}"
    return f"U+{code:04X} {unicodedata.name(character, visible_character(character))}"


def split_lines(data: bytes) -> list[bytes]:
    """Lines with their ends kept, split on LF alone."""
    return re.findall(rb"[^\n]*\n|[^\n]+", data)


def quoted(text: str, limit: int = MAX_QUOTED) -> str:
    return '"' + visible(text[:limit]) + ('..."' if len(text) > limit else '"')


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def common_ends(old: str, new: str) -> tuple[int, int]:
    """How many characters two lines share at their start, and then at their end."""
    limit = min(len(old), len(new))
    start = next((index for index in range(limit) if old[index] != new[index]), limit)
    return start, next((count for count in range(limit - start) if old[~count] != new[~count]), limit - start)
