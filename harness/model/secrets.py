"""Tells from a variable's name whether it holds a secret."""

import re

_SECRET_WORD = re.compile(
    r"\w*(?:token|secret|password|passwd|passphrase)s?|(?:api|access|secret|private|auth|license|ssh)?keys?"
)
_ABOUT_A_SECRET = {"file", "path", "dir", "folder", "name", "id", "type", "length", "size", "prompt", "endpoint"}
"""Last words that make a name describe a secret, or say where it is."""


def names_a_secret(name: str) -> bool:
    """Whether a whole word of a variable's name says that it holds one."""
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
    return any(map(_SECRET_WORD.fullmatch, words)) and words[-1] not in _ABOUT_A_SECRET and "public" not in words
