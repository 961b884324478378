"""A folder of `outputs` as one text, so that it has one golden, and a file too many shows as a difference."""

import re
from collections.abc import Iterable

from harness.model.text import decode, split_lines, visible

HEADER = b"harness folder, format 1\n"


def as_text(entries: Iterable[tuple[str, bytes]]) -> bytes:
    """Each entry is a title, such as a file's name, and its content."""
    lines = [HEADER]
    for title, content in entries:
        lines += [f"== {visible(title)}\n".encode(), *(b"|" + line for line in split_lines(content))]
        lines.append(b"\nno newline at the end\n" if content[-1:] not in (b"", b"\n") else b"")
    return b"".join(lines)


def entry_at(text: bytes, offset: int) -> str | None:
    """The title of the entry whose content holds that byte."""
    if not text.startswith(HEADER) or text.startswith(b"== ", text.rfind(b"\n", 0, offset) + 1) or offset >= len(text):
        return None
    titles = re.findall(rb"\n== (.*)", text[:offset])
    return decode(titles[-1]) if titles else None
