"""Reads a text file as people really save it: with a BOM, in UTF-16, or with CRLF."""

import json
import os
import stat
from typing import NamedTuple

from harness.model.case import relative_path
from harness.model.errors import Place, cause, invalid

MAX_YAML_BYTES = 32 << 20
MAX_INPUT_BYTES = 64 << 20


class TextFile(NamedTuple):
    text: str
    """With LF line ends, whatever the file has."""
    mark: bytes = b""
    encoding: str = "utf-8"
    newline: str = "\n"

    def saved(self, text: str) -> bytes:
        """New text for this file, in the form in which it was saved."""
        return self.mark + text.replace("\n", self.newline).encode(self.encoding)


def read_bytes(path: str, limit: int) -> bytes:
    try:
        # Without O_NONBLOCK, opening a named pipe would wait for a writer.
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK)) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise invalid(Place(relative_path(path)), "this is not a regular file; put a text file in its place")
            if status.st_size > limit:
                raise invalid(
                    Place(relative_path(path)), f"the file is over the size limit of {limit >> 20} MiB; split it"
                )
            return file.read()
    except OSError as error:
        raise invalid(Place(relative_path(path)), f"cannot read the file: {cause(error)}") from None


def read_text(path: str, limit: int = MAX_YAML_BYTES) -> TextFile:
    return decoded(read_bytes(path, limit), relative_path(path))


def read_text_or_empty(path: str) -> TextFile:
    """For a file that is about to be edited, and may be new."""
    return read_text(path) if os.path.lexists(path) else TextFile("")


def decoded(data: bytes, name: str) -> TextFile:
    encoding: str = json.detect_encoding(data)
    # A mark is kept apart, with the byte order that it gives, so that the file can be saved as it was.
    mark = data[: len("".encode(encoding))]
    encoding = encoding.removesuffix("-sig") + {b"\xff": "-le", b"\xfe": "-be", b"\0": "-be"}.get(mark[:1], "")
    data = data[len(mark) :]
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        before = data[: error.start].decode(encoding, "replace")
        if encoding == "utf-8":
            found = f"byte 0x{data[error.start]:02x} suggests another encoding, such as Latin-1, Windows-1252 or GBK"
        else:
            found = "it is cut short or damaged"
        message = f"the file is not valid {encoding.upper()}: {found}; save it as UTF-8"
        raise invalid(place_at(name, before, len(before)), message) from None
    newline = next((ending for ending in ("\r\n", "\n", "\r") if ending in text), "\n")
    return TextFile(text.replace(newline, "\n"), mark, encoding, newline)


def place_at(file: str, text: str, index: int) -> Place:
    return Place(file, text.count("\n", 0, index) + 1, index - text.rfind("\n", 0, index))


def lines_of(text: str) -> list[str]:
    """Split on LF alone; a final newline adds no line."""
    return text.removesuffix("\n").split("\n") if text else []
