"""Reads, writes, moves and deletes goldens."""

import contextlib
import os
import stat
from collections.abc import Mapping

from harness import files
from harness.goldens import git
from harness.model.case import Case, relative_path
from harness.model.errors import HarnessError, cause
from harness.model.text import visible


def read(path: str) -> bytes | None:
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise HarnessError(f"the golden {visible(relative_path(path))} is not a regular file; remove it")
        with open(path, "rb", buffering=0) as file:
            return file.readall()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise HarnessError(f"cannot read the golden {visible(relative_path(path))}: {cause(error)}") from None


def read_all(case: Case) -> dict[str | None, bytes | None]:
    return {output: read(path) for output, path in case.goldens.items()}


def write(goldens: Mapping[str, bytes], along_with: Mapping[str, bytes] | None = None) -> None:
    """Write the goldens, and any other files that must change with them, and keep git from altering the goldens."""
    with files.undisturbed():
        files.write({**(along_with or {}), **goldens})
        for path in goldens:
            git.keep_bytes(path)


def delete(path: str) -> None:
    try:
        os.unlink(path)
    except OSError as error:
        raise HarnessError(f"cannot delete {visible(relative_path(path))}: {cause(error)}") from None


def move(targets: Mapping[str, str]) -> None:
    """Move goldens to paths that are free, and remove the folders that this empties. All are copied before any goes."""
    contents = {}
    for source, target in targets.items():
        if os.path.lexists(target):
            raise HarnessError(f"{visible(relative_path(target))} is in the way; remove one of the two")
        if os.path.islink(source):
            raise HarnessError(f"{visible(relative_path(source))} is a link; move it by hand")
        if (content := read(source)) is None:
            raise HarnessError(f"{visible(relative_path(source))} is no longer there")
        contents[target] = content
    with files.undisturbed():
        write(contents)
        for source in targets:
            delete(source)
            with contextlib.suppress(OSError):
                os.removedirs(os.path.dirname(source))
