"""Limits what a program may write to and signal, with Linux's Landlock. Its children inherit the limits."""

import contextlib
import errno
import functools
import os
import struct
import sys
from collections.abc import Callable, Iterator, Sequence
from ctypes import addressof, create_string_buffer

from harness.drive.program.system import libc
from harness.model.command import LaunchError
from harness.model.errors import cause

# These have one number on every processor.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _RULE_PATH_BENEATH = 1
_PR_SET_NO_NEW_PRIVS = 38

_WRITE_FILE = 1 << 1
_REMOVE = 1 << 4 | 1 << 5
_MAKE_DEVICE = 1 << 6 | 1 << 11
_MAKE_OTHER = 1 << 7 | 1 << 8 | 1 << 9 | 1 << 10 | 1 << 12
"""A folder, a file, a socket, a named pipe or a symbolic link."""
_MOVE_ACROSS_FOLDERS, _TRUNCATE, _CONTROL_DEVICE = 1 << 13, 1 << 14, 1 << 15
_SCOPE_SIGNAL = 1 << 1

_TRUNCATE_VERSION, _SIGNAL_VERSION = 3, 6
_RIGHTS_SINCE = {
    1: _WRITE_FILE | _REMOVE | _MAKE_DEVICE | _MAKE_OTHER,
    2: _MOVE_ACROSS_FOLDERS,
    _TRUNCATE_VERSION: _TRUNCATE,
    5: _CONTROL_DEVICE,
}
"""What each version of Landlock added to the things that it can refuse."""
_ON_A_FILE = _WRITE_FILE | _TRUNCATE | _CONTROL_DEVICE
_IN_A_FOLDER = _ON_A_FILE | _REMOVE | _MAKE_OTHER | _MOVE_ACROSS_FOLDERS
"""No device can be made anywhere, since root could write to a disk through it."""
_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/tty", "/dev/ptmx", "/dev/pts", "/dev/shm")
_KERNEL_CONTROLS = ("/proc/sys/kernel/core_pattern", "/proc/sysrq-trigger")


@functools.cache
def _version() -> int:
    """Landlock's version. Without Landlock, it is the number of the error, negated."""
    if sys.platform != "linux":
        return -errno.ENOSYS
    try:
        return libc.syscall(_CREATE_RULESET, 0, 0, _ASK_VERSION)
    except OSError as error:
        return -(error.errno or errno.ENOSYS)


def why_unavailable() -> str | None:
    """Why no program can be confined here, as a clause. None if programs can be."""
    if _version() > 0:
        return None
    if _version() == -errno.ENOSYS:
        return "this system has no Landlock, which came with Linux 5.13"
    if _version() == -errno.EOPNOTSUPP:
        return "Landlock is turned off in this kernel"
    return "this system does not allow the use of Landlock"


def shortfall() -> str | None:
    """A note on what `confined` does not prevent here. None if it prevents all that it should."""
    if why := why_unavailable():
        return f"confined has no effect: {why}"
    if _version() < _TRUNCATE_VERSION:
        return "a confined program can still empty a file before Linux 6.2, and signal your other processes before 6.12"
    if _version() < _SIGNAL_VERSION:
        return "a confined program can still signal your other processes, since this Linux is older than 6.12"
    return None


def applies(writable: Sequence[str] | None) -> bool:
    """Whether a command with this `writable` is to be confined, and can be."""
    return writable is not None and why_unavailable() is None


@contextlib.contextmanager
def prepared(writable: Sequence[str] | None) -> Iterator[Callable[[], None] | None]:
    """Gives the function by which a thread or a forked child confines itself, or None unless confinement `applies`."""
    if not applies(writable):
        yield None
        return
    with contextlib.ExitStack() as stack:
        try:
            attributes, grants = rules(writable or ())
            stack.callback(os.close, ruleset := _new_ruleset(attributes))
            for path, rights in grants:
                _grant(ruleset, path, rights)
        except OSError as error:
            raise _cannot_confine(error) from None
        yield lambda: _restrict_self(ruleset)


def _cannot_confine(error: OSError) -> LaunchError:
    where = f": {error.filename}" if error.filename else ""
    return LaunchError(f"cannot confine the program: {cause(error)}{where}")


def _process_files() -> list[str]:
    """/proc, through which a debugger writes to its child. Landlock itself keeps it from the memory of others.

    Landlock cannot grant a folder without all that is in it, so a user who could change the kernel there gets none.
    """
    return [] if any(os.access(path, os.W_OK) for path in _KERNEL_CONTROLS) else ["/proc"]


def _known_rights() -> int:
    return sum(rights for version, rights in _RIGHTS_SINCE.items() if version <= _version())


def rules(writable: Sequence[str]) -> tuple[bytes, list[tuple[str, int]]]:
    """The attributes of a ruleset that refuses all that is not granted, and the rights to grant on each path.

    An older kernel accepts the attributes that it does not know, if they are 0.
    """
    scopes = _SCOPE_SIGNAL if _version() >= _SIGNAL_VERSION else 0
    grants = []
    for path in (*_DEVICES, *_process_files(), *writable):
        rights = _IN_A_FOLDER if os.path.isdir(path) else _ON_A_FILE
        grants.append((path, rights & _known_rights()))
    return struct.pack("=QQQ", _known_rights(), 0, scopes), grants


def _new_ruleset(attributes: bytes) -> int:
    buffer = create_string_buffer(attributes)
    return libc.syscall(_CREATE_RULESET, addressof(buffer), len(attributes), 0)


def _grant(ruleset: int, path: str, rights: int) -> None:
    """Allow writes to a file, or to all that is in a folder. A path that leads nowhere grants nothing."""
    try:
        descriptor = os.open(path, os.O_PATH)
    except FileNotFoundError:
        return
    try:
        rule = create_string_buffer(struct.pack("=Qi", rights, descriptor))
        libc.syscall(_ADD_RULE, ruleset, _RULE_PATH_BENEATH, addressof(rule), 0)
    finally:
        os.close(descriptor)


def _restrict_self(ruleset: int) -> None:
    try:
        libc.prctl(_PR_SET_NO_NEW_PRIVS, 1)
        libc.syscall(_RESTRICT_SELF, ruleset, 0)
    except OSError as error:
        raise _cannot_confine(error) from None
