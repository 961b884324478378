"""Names the temporary folders of a worker and of builds, and removes them however the harness ends.

The name of each of a worker's folders starts with that worker's random mark, by which its keeper finds them all.
"""

import contextlib
import functools
import hashlib
import os
import re
import shutil
import subprocess

from harness.model.case import Build
from harness.model.paths import upwards

_USUAL_PLACES = ("/tmp", "/var/tmp")
_CONSONANTS = str.maketrans("0123456789abcdef", "ghjklmnpqrstvwxz")
"""A piece of a random part is masked wherever it shows on a screen, so it must look like no word, number or hash."""
_NO_EXECUTING = getattr(os, "ST_NOEXEC", 0)

_mark = ""
_shared = ""


@functools.cache
def place(for_screen: bool = False) -> str:
    """The folder for temporary files. A screen's layout shows a path's length, so there TMPDIR comes last."""
    own = filter(None, [os.environ.get("TMPDIR")])
    candidates = [*_USUAL_PLACES, *own] if for_screen else [*own, *_USUAL_PLACES]
    writable = [os.path.realpath(one) for one in candidates if os.path.isdir(one) and os.access(one, os.W_OK | os.X_OK)]
    return next(filter(_suits_a_run, writable), writable[0] if writable else _USUAL_PLACES[0])


def _suits_a_run(folder: str) -> bool:
    """Programs must be able to start from it, and git must find no repository above it."""
    if os.statvfs(folder).f_flag & _NO_EXECUTING:
        return False
    return not any(os.path.lexists(os.path.join(above, ".git")) for above in upwards(folder))


def _random(length: int) -> str:
    return os.urandom(length // 2).hex().translate(_CONSONANTS)


def new_mark() -> str:
    """A mark for a new worker."""
    return _random(10)


def new_shared_name() -> str:
    """A path for the folder that all workers share. The text after a random part must be rare, as it too is masked."""
    return os.path.join(place(), f"harness-{_random(12)}-0builds")


def work_as(mark: str, shared: str) -> None:
    """Make this process's folders under that mark, and those of builds in `shared`."""
    global _mark, _shared
    _mark, _shared = mark, shared


def new_path(kind: str, for_screen: bool) -> str:
    """A path for a folder of this worker's. All of a kind have one length, so that they wrap alike in every run."""
    assert _mark, "work_as comes first"
    return os.path.join(place(for_screen), f"harness-{_mark}{_random(6)}-{kind}")


def shared_folder() -> str:
    return _shared


def build_folder(build: Build) -> str:
    """Its $HARNESS_BUILD."""
    name = hashlib.sha256(ascii(build).encode()).hexdigest()[:12].translate(_CONSONANTS)
    return os.path.join(_shared, f"build-{name}-0files")


def random_parts(path: str) -> list[str]:
    """The parts of one of these paths that differ from call to call, or from checkout to checkout."""
    return re.findall(r"(?:/harness|-0builds/build)-([g-z]{12,16})(?=-)", path)


def remove_all(mark: str) -> None:
    """Remove every folder of the worker with that mark."""
    for folder in {place(for_screen=False), place(for_screen=True)}:
        with contextlib.suppress(OSError):
            for name in os.listdir(folder):
                if name.startswith(f"harness-{mark}"):
                    remove(os.path.join(folder, name))


def remove(path: str) -> None:
    """Remove a file or a folder, if there is one."""
    if os.path.islink(path) or not os.path.isdir(path):
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)
        return
    try:
        shutil.rmtree(path)
    except (OSError, RecursionError):
        # The program has taken permissions away, or nested folders deeper than rmtree can go.
        for command in (["chmod", "-R", "u+rwx", path], ["rm", "-rf", path]):
            subprocess.run(command, capture_output=True, check=False, env={"PATH": os.defpath})
