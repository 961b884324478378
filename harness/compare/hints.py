"""Recognises what editors and git do to a golden."""

import codecs
import re
import unicodedata
from collections.abc import Callable

from harness.model.text import decode, encode

MAX_BYTES = 16 << 20

_LINE_ENDINGS = "line endings"
_EDITOR = "restore it, and keep editors off goldens with the .editorconfig that `harness init` writes"
_GIT = 'put "*.screen -text" in .gitattributes and restore it'


def _without_mark(data: bytes) -> bytes:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace").encode()
    return data.removeprefix(codecs.BOM_UTF8)


_CAUSES: dict[str, Callable[[bytes], bytes]] = {
    "a byte order mark": _without_mark,
    _LINE_ENDINGS: lambda data: data.replace(b"\r\n", b"\n").replace(b"\r", b"\n"),
    "trailing space": lambda data: re.sub(rb"(?<![ \t])[ \t]++(?=\r?\n|\Z)", b"", data),
    "the final newline": lambda data: data.rstrip(b"\n"),
    "Unicode normalisation": lambda data: encode(unicodedata.normalize("NFC", decode(data))),
}


def editor_hint(expected: bytes, actual: bytes) -> str | None:
    """Names the causes, if nothing else tells the two apart."""

    def explained_by(causes: list[str]) -> bool:
        old, new = expected, actual
        for name in causes:
            old, new = _CAUSES[name](old), _CAUSES[name](new)
        return old == new

    needed = list(_CAUSES)
    if max(len(expected), len(actual)) > MAX_BYTES or not explained_by(needed):
        return None
    for name in _CAUSES:
        if explained_by(others := [other for other in needed if other != name]):
            needed = others
    remedy = _GIT if _LINE_ENDINGS in needed else _EDITOR
    return f"they differ only in {' and '.join(needed)}; if git or an editor changed the golden, {remedy}"
