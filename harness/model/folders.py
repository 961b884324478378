"""A folder of `outputs` as one text, its listing, so that it has one golden and a file too many is a difference.

A listing can be read back whole, so no two folders share one.
"""

import enum
import io
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from harness.model.text import decode, encode

_ANY_HEADER = b"harness folder, format "
HEADER = _ANY_HEADER + b"2\n"
_NO_NEWLINE = b"\nno newline at the end\n"
_CHUNK = 1 << 20

# A fixed list, since what Python calls printable depends on its version.
_ESCAPED = re.compile(r'["\\\x00-\x1f\x7f-\xa0\xad\u200b-\u200f\u2028-\u202f\u2060-\u206f\ufeff\udc80-\udcff]')
_LIKE_A_LABEL = re.compile(r"->| \(|\A[ (]| \Z")
_SHORT_ESCAPES = {'"': r"\"", "\\": r"\\", "\n": r"\n", "\r": r"\r", "\t": r"\t"}
_UNESCAPED = {escape: character for character, escape in _SHORT_ESCAPES.items()}
_NAME = r'"(?:[^"\\]|\\.)*"|.*?'
_TITLE = re.compile(rf"(?P<name>{_NAME})(?:(?P<slash>/)| -> (?P<target>{_NAME})| \((?P<labels>[a-z, ]+)\))?")


class Kind(enum.Enum):
    FILE = "file"
    EXECUTABLE = "executable"
    EMPTY_FOLDER = "empty folder"
    LINK = "link"
    PIPE = "named pipe"
    SOCKET = "socket"
    DEVICE = "device"


class Entry(NamedTuple):
    name: str
    """Its path within the folder."""
    kind: Kind = Kind.FILE
    content: bytes = b""
    """A file's bytes, or a link's target."""


def is_listing(content: bytes) -> bool:
    return content.startswith(_ANY_HEADER)


def as_text(entries: Iterable[Entry]) -> bytes:
    """The listing: a title for each entry, and under it the lines of a file."""
    listing = io.BytesIO()
    listing.write(HEADER)
    for entry in entries:
        listing.write(encode(f"== {_title(entry)}\n"))
        if entry.kind is not Kind.LINK:
            listing.writelines(barred(_without_nuls(entry.content)))
    return listing.getvalue()


def barred(content: bytes) -> Iterator[bytes]:
    """A file's lines with a bar before each, in pieces that are small however large the file is."""
    if not content:
        return
    is_ended = content.endswith(b"\n")
    end = len(content) - 1 if is_ended else len(content)
    yield b"|"
    for start in range(0, end, _CHUNK):
        yield content[start : min(start + _CHUNK, end)].replace(b"\n", b"\n|")
    yield b"\n" if is_ended else _NO_NEWLINE


def entries_of(listing: bytes) -> Iterator[Entry]:
    """The entries from which `as_text` made a listing."""
    for found in re.finditer(rb"\n== (.*)", listing):
        title = _parts(found[1])
        name, labels = _unquoted(title["name"]), (title["labels"] or "").split(", ")
        if title["slash"]:
            yield Entry(name, Kind.EMPTY_FOLDER)
        elif title["target"]:
            yield Entry(name, Kind.LINK, encode(_unquoted(title["target"])))
        else:
            kind = next((kind for kind in Kind if kind.value in labels), Kind.FILE)
            content = _content_at(listing, found.end() + 1)
            yield Entry(name, kind, _with_nuls(content) if "binary" in labels else content)


def entry_at(listing: bytes, offset: int) -> str | None:
    """The name of the file whose content holds that byte."""
    line = listing.rfind(b"\n", 0, offset) + 1
    title = listing.rfind(b"\n== ", 0, offset)
    if not is_listing(listing) or listing.startswith(b"== ", line) or offset >= len(listing) or title < 0:
        return None
    return _parts(listing[title + len(b"\n== ") : listing.find(b"\n", title + 1)])["name"]


def _title(entry: Entry) -> str:
    name = _quoted(entry.name)
    if entry.kind is Kind.EMPTY_FOLDER:
        return f"{name}/"
    if entry.kind is Kind.LINK:
        return f"{name} -> {_quoted(decode(entry.content))}"
    labels = [] if entry.kind is Kind.FILE else [entry.kind.value]
    if b"\0" in entry.content:
        labels.append("binary")
    return f"{name} ({', '.join(labels)})" if labels else name


def _parts(title: bytes) -> re.Match[str]:
    parts = _TITLE.fullmatch(decode(title))
    assert parts, "any line can be a name"
    return parts


def _quoted(name: str) -> str:
    """The name as it is, or in quotes if it could be misread."""

    def escape(found: re.Match[str]) -> str:
        code = ord(found[0])
        if found[0] in _SHORT_ESCAPES:
            return _SHORT_ESCAPES[found[0]]
        return f"\\x{code & 0xFF:02x}" if code < 0x80 or 0xDC80 <= code <= 0xDCFF else f"\\u{code:04x}"

    if _ESCAPED.search(name) or _LIKE_A_LABEL.search(name):
        return f'"{_ESCAPED.sub(escape, name)}"'
    return name


def _unquoted(name: str) -> str:
    def character(found: re.Match[str]) -> str:
        if found["byte"]:
            return decode(bytes.fromhex(found["byte"]))
        return chr(int(found["code"], 16)) if found["code"] else _UNESCAPED[found[0]]

    if not name.startswith('"'):
        return name
    return re.sub(
        r'\\(?:x(?P<byte>[0-9a-f]{2})|u(?P<code>20[0-9a-f]{2}|00[0-9a-f]{2}|feff)|["\\nrt])', character, name[1:-1]
    )


def _content_at(listing: bytes, start: int) -> bytes:
    if not listing.startswith(b"|", start):
        return b""
    end = listing.find(b"\n== ", start) + 1 or len(listing)
    if listing.endswith(_NO_NEWLINE, start, end):
        end -= len(_NO_NEWLINE)
    return listing[start + 1 : end].replace(b"\n|", b"\n")


def _without_nuls(content: bytes) -> bytes:
    r"""A binary file with \0 for a NUL and \{N NULs} for a long run, since one NUL makes git hide a whole diff.

    A backslash is doubled only where it could be misread, so that an escaped secret or path is still recognised.
    """
    if b"\0" not in content:
        return content
    content = re.sub(rb"\\(?<!\\\\)\\*+(?=[0{\0])", lambda found: found[0] * 2, content)
    content = re.sub(rb"\0\0{15,}", lambda found: rb"\{%d NULs}" % (found.end() - found.start()), content)
    return content.replace(b"\0", rb"\0")


def _with_nuls(text: bytes) -> bytes:
    def restored(found: re.Match[bytes]) -> bytes:
        pairs, is_escape = divmod(len(found["backslashes"]), 2)
        return b"\\" * pairs + (bytes(int(found["count"] or 1)) if is_escape else found["rest"])

    return re.sub(rb"(?P<backslashes>\\(?<!\\\\)\\*+)(?P<rest>0|\{(?:(?P<count>\d+) NULs\})?)", restored, text)
