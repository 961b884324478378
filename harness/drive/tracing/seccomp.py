"""The filter that sends some system calls to the tracer, and lets all others run at full speed."""

import ctypes
import errno
import struct
from collections.abc import Iterable

from harness.drive.program.system import libc
from harness.drive.program.system.processors import NUMBERS
from harness.drive.tracing import ptrace

UNTRACED = 0x00800000
"""The flag by which a leak checker starts a thread that no tracer follows."""
COUNT_INPUT, GET_FOREGROUND, SET_FOREGROUND, SET_OWNER = 0x541B, 0x540F, 0x5410, 8
_REFUSED = ("io_uring_setup",)
"""We could not see its timeouts. Programs do without it on older kernels too."""

_LOAD, _IF_EQUAL, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x45, 0x06
_ALLOW, _TRACE, _NOT_IMPLEMENTED = 0x7FFF0000, 0x7FF00000, 0x50000 | errno.ENOSYS
_NUMBER, _PROCESSOR, _FIRST_ARGUMENT, _SECOND_ARGUMENT, _FOURTH_ARGUMENT = 0, 4, 16, 24, 40
_SET_SECCOMP, _FILTER, _NO_NEW_PRIVILEGES = 22, 2, 38

# These calls are frequent and seldom matter. Each stops only if one of its tests holds: a place, a test and a value.
_ONLY_IF = {
    # It has a timeout.
    "futex": [(_FOURTH_ARGUMENT + half, _IF_ANY_BIT, 0xFFFFFFFF) for half in (0, 4)],
    "clone": [(_FIRST_ARGUMENT, _IF_ANY_BIT, UNTRACED)],
    "ioctl": [(_SECOND_ARGUMENT, _IF_EQUAL, request) for request in (COUNT_INPUT, GET_FOREGROUND, SET_FOREGROUND)],
    "fcntl": [(_SECOND_ARGUMENT, _IF_EQUAL, SET_OWNER)],
}


def _program(names: Iterable[str]) -> list[tuple[int, int, int, int]]:
    """Each row is an operation, the rows to skip if it holds and if it does not, and its operand."""
    ours = ptrace.abi().audit_id
    rows = [(_LOAD, 0, 0, _PROCESSOR), (_IF_EQUAL, 1, 0, ours), (_RETURN, 0, 0, _ALLOW), (_LOAD, 0, 0, _NUMBER)]
    verdicts = dict.fromkeys(names, _TRACE) | dict.fromkeys(_REFUSED, _NOT_IMPLEMENTED)
    for name, verdict in verdicts.items():
        # Newer processors lack some of the older calls.
        if name not in NUMBERS:
            continue
        body = []
        for place, test, value in _ONLY_IF.get(name, ()):
            body += [(_LOAD, 0, 0, place), (test, 0, 1, value), (_RETURN, 0, 0, verdict)]
        body.append((_RETURN, 0, 0, _ALLOW if body else verdict))
        rows += [(_IF_EQUAL, 0, len(body), NUMBERS[name]), *body]
    return [*rows, (_RETURN, 0, 0, _ALLOW)]


def packed(names: Iterable[str], address: int) -> bytes:
    """A filter as the kernel takes it, to be put at this address: a header, and then the rows."""
    rows = _program(names)
    header = struct.pack("HP", len(rows), address + struct.calcsize("HP"))
    return header + b"".join(struct.pack("HBBI", *row) for row in rows)


class SeccompFilter:
    """It is built before the fork, so that the child has little to do."""

    def __init__(self, names: Iterable[str]) -> None:
        rows = _program(names)
        self._code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *row) for row in rows))
        self._header = ctypes.create_string_buffer(struct.pack("HP", len(rows), ctypes.addressof(self._code)))

    def install(self) -> None:
        libc.prctl(_NO_NEW_PRIVILEGES, 1)
        libc.prctl(_SET_SECCOMP, _FILTER, ctypes.addressof(self._header))
