"""Reads goldens as they are, and replaces files so that a kill or a full disk leaves the old ones whole."""

import contextlib
import os
import signal
import stat
from collections.abc import Mapping

from harness.model.case import Case, shown
from harness.model.errors import HarnessError, cause
from harness.model.text import visible


def is_golden(path: str) -> bool:
    """By its name. Other tools write NAME.golden, and ours for a saved file is always CASE.FILE.golden."""
    return path.endswith(".screen") or (path.endswith(".golden") and os.path.basename(path).count(".") > 1)


def read(path: str) -> bytes | None:
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise HarnessError(f"the golden {visible(shown(path))} is not a regular file; remove it")
        with open(path, "rb", buffering=0) as file:
            return file.readall()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise HarnessError(f"cannot read the golden {visible(shown(path))}: {cause(error)}") from None


def read_all(case: Case) -> dict[str | None, bytes | None]:
    return {output: read(path) for output, path in case.goldens.items()}


def write(files: Mapping[str, bytes], *, durable: bool = True) -> None:
    """Write every file beside its place, and only then move them all in. A link is written through."""
    staged: dict[str, str] = {}
    path = ""
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM, signal.SIGHUP))
    try:
        for path, content in files.items():
            target = os.path.realpath(path)
            if os.path.exists(target) and not os.path.isfile(target):
                raise HarnessError(f"cannot write {visible(shown(path))}: it is not a regular file")
            os.makedirs(os.path.dirname(target), exist_ok=True)
            temporary = os.path.join(os.path.dirname(target), f".harness-{os.urandom(6).hex()}.tmp")
            staged[temporary] = target
            with open(temporary, "xb") as file:
                file.write(content)
                file.flush()
                if durable:
                    os.fsync(file.fileno())
            with contextlib.suppress(FileNotFoundError):
                os.chmod(temporary, stat.S_IMODE(os.stat(target).st_mode))
        for temporary, path in staged.items():
            os.replace(temporary, path)
    except OSError as error:
        raise HarnessError(f"cannot write {visible(shown(path))}: {cause(error)}") from None
    finally:
        for temporary in staged:
            with contextlib.suppress(OSError):
                os.unlink(temporary)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def delete(path: str) -> None:
    try:
        os.unlink(path)
    except OSError as error:
        raise HarnessError(f"cannot delete {visible(shown(path))}: {cause(error)}") from None
