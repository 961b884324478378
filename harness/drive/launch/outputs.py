"""Reads the files and folders that a program had to leave in its folder."""

import os
import stat
from collections.abc import Iterator

from harness.model import folders
from harness.model.case import Case
from harness.model.errors import cause
from harness.model.text import counted, quoted
from harness.model.transcript import Problem


class _Unfit(Exception):
    """Holds the problem."""


def collect(case: Case, work: str, problems: list[Problem]) -> list[tuple[str, bytes]]:
    found = []
    for name in case.outputs:
        path = os.path.join(work, name)
        try:
            if os.path.isdir(path):
                found.append((name, folders.as_text(_entries(path, name, case.max_output))))
            else:
                found.append((name, _content(path, name, case.max_output, case.max_output)))
        except _Unfit as error:
            problems += error.args
        except OSError as error:
            problems.append(Problem("bad-output", f"did not leave the output {quoted(name)}: {cause(error)}"))
    return found


def _content(path: str, name: str, room: int, limit: int) -> bytes:
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):
        raise _Unfit(Problem("bad-output", f"the output {quoted(name)} is not a regular file"))
    if status.st_size > room:
        raise _Unfit(Problem("output-limit", f"{quoted(name)} is over {counted(limit, 'byte')}; raise max_output"))
    with open(path, "rb") as file:
        return file.read()


def _raise(error: OSError) -> None:
    raise error


def _entries(top: str, name: str, limit: int) -> Iterator[tuple[str, bytes]]:
    """In the order of their names. A link is not followed, and a folder is listed only if it is empty."""
    room = limit
    paths = [
        os.path.join(folder, one) for folder, inner, files in os.walk(top, onerror=_raise) for one in inner + files
    ]
    for path in sorted(paths, key=os.fsencode):
        title = os.path.relpath(path, top)
        if os.path.islink(path):
            yield f"{title} -> {os.readlink(path)}", b""
        elif not os.path.isdir(path):
            yield title, (content := _content(path, f"{name}/{title}", room, limit))
            room -= len(content)
        elif not os.listdir(path):
            yield f"{title}/", b""
