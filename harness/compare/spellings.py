"""A regex for a text in each way that programs spell it: as it is, URL-quoted, escaped, wrapped or in base64."""

import base64
import functools
import math
import re

from harness.model.text import encode

_ESCAPES = dict(zip("\0\a\b\t\n\v\f\r\x1b\x85\xa0\u2028\u2029", "0abtnvfreN_LP", strict=True))
_ENTITIES = {"&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos"}
_OTHERS = {" ": (rb"\+", rb"\r?\n *"), "'": (b"''", rb"'\\''", b"'\"'\"'"), '"': (b'""',)}
_MARGIN = "(?:[ \t|]|\u2502|\u2503|\u2551)*".encode()
"""Indentation, the sides of a box, and the bar before each line in a folder's listing."""
_BREAK = rb"(?:%s\r*\n%s)" % (_MARGIN, _MARGIN)
_FOLD = rb"(?:\\\r?\n\|? *)?"
"""Where YAML breaks a long quoted line."""
_WRAP = rb"(?:\\?%s|(?:\\r)?\\n)?" % _BREAK
"""Where a line is broken at a fixed width, even inside a quoted string."""
_BASE64_SIGNS = {"+": rb"(?:[+-]|%2[Bb])", "/": rb"(?:\\?/|_|%2[Ff])"}

MIN_WRAPPED = 8
"""A shorter secret, such as a PIN, might stand by chance at the end of one line and the start of the next."""
MIN_ENCODED = 4
"""In bytes. The base64 of less is too short to be told from other text."""


def _character(character: str) -> bytes:
    data, code = encode(character), ord(character)
    if character.isascii() and character.isalnum():
        return data
    units = character.encode("utf-16-be", "surrogatepass")
    numbers = [
        "".join(f"%(?:25)?{byte:02x}" for byte in data),
        f"%{code:02x}",
        "".join(rf"\\x{byte:02x}" for byte in data),
        "".join(rf"\\\\?{byte:03o}" for byte in data),
        "".join(rf"\\\\?u{units[at : at + 2].hex()}" for at in range(0, len(units), 2)),
        rf"\\[xu]0*{code:x}|\\[xu]\{{0*{code:x}\}}|&#x0*{code:x};|&#0*{code};",
    ]
    # The longer spellings come first, so that a match takes in the whole of its last character.
    forms = [f"(?i:{'|'.join(numbers)})".encode(), *_OTHERS.get(character, ())]
    forms += [rb"\\\\?" + _ESCAPES[character].encode()] if character in _ESCAPES else []
    forms += [f"&{_ENTITIES[character]};".encode()] if character in _ENTITIES else []
    return b"(?:%s)" % b"|".join([*forms, rb"\\{1,3}" + re.escape(data), re.escape(data)])


def _written(secret: str) -> bytes:
    forms = list(map(_character, secret))
    for at in range(1, len(secret) - 1):
        if secret[at] in " \n":
            forms[at] = b"(?:%s|%s)" % (_BREAK, forms[at])
    return (_WRAP if len(secret) >= MIN_WRAPPED else _FOLD).join(forms)


def _in_base64(data: bytes, offset: int) -> bytes:
    """The digits that depend on these bytes alone, when `offset` others come before them in their group of three."""
    digits = base64.b64encode(bytes(offset) + data).decode()
    own = digits[math.ceil(offset * 8 / 6) : (offset + len(data)) * 8 // 6]
    return _WRAP.join(_BASE64_SIGNS.get(digit, digit.encode()) for digit in own)


@functools.lru_cache(maxsize=64)
def of_secrets(secrets: tuple[str, ...]) -> re.Pattern[bytes]:
    """A regex for any of them. With no secrets, it matches nothing."""
    forms = []
    for secret in sorted(secrets, key=len, reverse=True):
        forms.append(_written(secret))
        if len(data := encode(secret)) >= MIN_ENCODED:
            forms += [_in_base64(data, offset) for offset in range(3)]
    return re.compile(b"|".join(forms) or b"(?!)")


def of_path(path: str) -> bytes:
    plain = {"/": rb"(?:/|%2[Ff])", ".": rb"\.", "-": b"-", "_": b"_"}
    return b"".join(plain.get(one) or _character(one) for one in path)
