"""One folder that all workers of a command share, for builds and coverage. The first worker to need it makes it."""

import atexit
import os

from harness.drive import temporary

_folder: list[str] = []


def folder() -> str:
    if not _folder:
        _folder.append(temporary.new_shared_name())
        atexit.register(clear)
    return _folder[0]


def borrow(path: str) -> None:
    """Use that of another process, which clears it."""
    atexit.unregister(clear)
    _folder[:] = [path]


def clear() -> None:
    """No worker may be running. Whatever is needed next is built anew."""
    if _folder and os.path.lexists(_folder[0]):
        temporary.remove(_folder[0])
