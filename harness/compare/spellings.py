"""A regex for a text in each way that programs spell it: as it is, URL-quoted, or escaped for a file or a shell."""

import functools
import re

from harness.model.text import encode

_ESCAPES = dict(zip("\0\a\b\t\n\v\f\r\x1b\x85\xa0\u2028\u2029", "0abtnvfreN_LP", strict=True))
_ENTITIES = {"&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos"}
_OTHERS = {" ": (rb"\+", rb"\r?\n *"), "'": (b"''", rb"'\\''", b"'\"'\"'"), '"': (b'""',)}
_FOLD = rb"(?:\\\r?\n *)?"
"""Where YAML breaks a long quoted line."""


def _character(character: str) -> bytes:
    data, code = encode(character), ord(character)
    if character.isascii() and character.isalnum():
        return data
    units = character.encode("utf-16-be", "surrogatepass")
    numbers = [
        "".join(f"%(?:25)?{byte:02x}" for byte in data),
        f"%{code:02x}",
        "".join(rf"\\x{byte:02x}" for byte in data),
        "".join(rf"\\{byte:03o}" for byte in data),
        "".join(rf"\\\\?u{units[at : at + 2].hex()}" for at in range(0, len(units), 2)),
        rf"\\[xu]0*{code:x}|\\[xu]\{{0*{code:x}\}}|&#x0*{code:x};|&#0*{code};",
    ]
    # The longer spellings come first, so that a match takes in the whole of its last character.
    forms = [f"(?i:{'|'.join(numbers)})".encode(), *_OTHERS.get(character, ())]
    forms += [rb"\\\\?" + _ESCAPES[character].encode()] if character in _ESCAPES else []
    forms += [f"&{_ENTITIES[character]};".encode()] if character in _ENTITIES else []
    return b"(?:%s)" % b"|".join([*forms, rb"\\{1,3}" + re.escape(data), re.escape(data)])


@functools.lru_cache(maxsize=64)
def of_secrets(secrets: tuple[str, ...]) -> re.Pattern[bytes]:
    """With no secrets, it matches nothing."""
    each = (_FOLD.join(map(_character, secret)) for secret in sorted(secrets, key=len, reverse=True))
    return re.compile(b"|".join(each) or b"(?!)")


def of_path(path: str) -> bytes:
    plain = {"/": rb"(?:/|%2[Ff])", ".": rb"\.", "-": b"-", "_": b"_"}
    return b"".join(plain.get(one) or _character(one) for one in path)
