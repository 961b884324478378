"""What a copy is made of."""

import os
from typing import NamedTuple


class File(NamedTuple):
    source: str
    status: os.stat_result


class Link(NamedTuple):
    text: str


class Written(NamedTuple):
    """A file that the copy has in place of the real one."""

    content: bytes


class Folder(NamedTuple):
    entries: dict[str, "Entry"]
    mode: int = 0o755
    modified: int | None = None
    """In nanoseconds."""


Entry = File | Link | Written | Folder
