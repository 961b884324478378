"""Replaces files so that a kill, a full disk or another harness leaves each one whole."""

import contextlib
import fcntl
import os
import signal
import stat
from collections.abc import Iterator, Mapping

from harness.model.case import relative_path
from harness.model.errors import HarnessError, cause
from harness.model.text import visible


@contextlib.contextmanager
def undisturbed() -> Iterator[None]:
    """Put off Ctrl-C, SIGTERM and SIGHUP."""
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM, signal.SIGHUP))
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


@contextlib.contextmanager
def locked(path: str) -> Iterator[None]:
    """Keep other harnesses from editing a file between our reading and our writing it.

    The lock is on its folder, since the file is replaced and may not exist yet. Some network drives have no locks.
    """
    folder = os.path.dirname(os.path.realpath(path))
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):
            os.makedirs(folder, exist_ok=True)
            stack.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


def write(files: Mapping[str, bytes], *, durable: bool = True) -> None:
    """Write every file beside its place, and only then move them all in. A link is written through."""
    staged: dict[str, str] = {}
    path = ""
    with undisturbed():
        try:
            for path, content in files.items():
                target = os.path.realpath(path)
                if os.path.exists(target) and not os.path.isfile(target):
                    raise HarnessError(f"cannot write {visible(relative_path(path))}: it is not a regular file")
                os.makedirs(os.path.dirname(target), exist_ok=True)
                temporary = os.path.join(os.path.dirname(target), f".harness-{os.urandom(6).hex()}.tmp")
                staged[temporary] = target
                with open(temporary, "xb") as file:
                    file.write(content)
                    file.flush()
                    if durable:
                        os.fsync(file.fileno())
                _keep_rights(target, temporary)
            for temporary, path in staged.items():
                os.replace(temporary, path)
        except OSError as error:
            raise HarnessError(f"cannot write {visible(relative_path(path))}: {cause(error)}") from None
        finally:
            for temporary in staged:
                with contextlib.suppress(OSError):
                    os.unlink(temporary)


def require_writable(path: str) -> None:
    """Raise if `write` is bound to fail there."""
    target = os.path.realpath(path)
    folder = os.path.dirname(target)
    while not os.path.lexists(folder):
        folder = os.path.dirname(folder)
    if os.path.exists(target) and not os.path.isfile(target):
        problem = "it is not a regular file"
    elif not os.path.isdir(folder):
        problem = f"{relative_path(folder)} is not a folder"
    elif not os.access(folder, os.W_OK | os.X_OK):
        problem = "permission denied"
    else:
        return
    raise HarnessError(visible(f"cannot write {relative_path(path)}: {problem}"))


def _keep_rights(old: str, new: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        status = os.stat(old)
        # Only root may give a file away, and another user may still be able to keep its group.
        for owner in (-1, status.st_uid):
            with contextlib.suppress(OSError):
                os.chown(new, owner, status.st_gid)
        os.chmod(new, stat.S_IMODE(status.st_mode))
