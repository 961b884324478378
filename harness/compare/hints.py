"""Recognises what editors and git do to a golden, and what makes an output vary."""

import codecs
import re
import unicodedata
from collections.abc import Callable

from harness.model.escapes import moves_cursor
from harness.model.results import Difference
from harness.model.text import decode, encode

MAX_BYTES = 16 << 20

_EDITOR = "restore it, and keep editors off goldens with the .editorconfig that `harness init` writes"
_GIT = 'put "*.screen -text" in .gitattributes and restore it'


def _without_mark(data: bytes) -> bytes:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace").encode()
    return data.removeprefix(codecs.BOM_UTF8)


_CAUSES: dict[str, Callable[[bytes], bytes]] = {
    "a byte order mark": _without_mark,
    "line endings": lambda data: data.replace(b"\r\n", b"\n").replace(b"\r", b"\n"),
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
    remedy = _GIT if "line endings" in needed else _EDITOR
    return f"they differ only in {' and '.join(needed)}; if git or an editor changed the golden, {remedy}"


def steadying_hint(difference: Difference, follows_clock: bool, pins: tuple[str, ...]) -> str:
    """What would make two runs agree, judged by the text around their first difference."""
    at = difference.offset - difference.actual.offset
    data = difference.actual.data
    near = data[max(data.rfind(b"\n", 0, at) + 1, at - 40) : at + 40].partition(b"\n")[0]
    hide = "" if difference.output else ", or hide that part with a filter such as {replace: REGEX, with: TEXT}"
    if not difference.output and moves_cursor(data):
        cause = "it draws with cursor movements, whose bytes can vary while the screen stays the same"
        if "system" in pins:
            return f"{cause}; set mode: screen"
        return f"{cause}; set mode: screen, and pin: system if that is not enough"
    if "pid" in pins:
        return f"its clock and ids are pinned, so look for a race between threads, an address or a file's time{hide}"
    if "system" in pins:
        return f"its clock and entropy are pinned, so it may use its process id; set pin: [system, pid]{hide}"
    if follows_clock:
        cause = "the clock is the likely cause, since runs in one second agree"
        return f"{cause}; set pin: system{hide}. If run 1 left a file behind, set files: [] for a fresh folder"
    if re.search(rb"0x[0-9a-f]{6}|\b(?i:pid|process)\b", near):
        return f"it looks like an address or a process id; for an id, set pin: [system, pid]{hide}"
    if re.search(rb"\d:\d\d|\b\d{4}-\d\d(?![0-9a-f])|\b1\d{9}|\d ?(?:[mnu]?s|sec|seconds)\b", near):
        return f"it looks like a time from the clock; set pin: system{hide}"
    return f"the clock or a random seed is the likely cause; give the program $HARNESS_SEED, set pin: system{hide}"
