"""The filter that sends some system calls to the tracer, and lets all others run at full speed."""

import ctypes
import errno
import struct
from collections.abc import Iterable

from harness.drive.program.system import libc

FUTEX = 202
_REFUSED = (425, 449)
"""io_uring_setup and futex_waitv, whose timeouts we could not see. Programs do without them on older kernels too."""

_LOAD, _IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_ALLOW, _TRACE, _NOT_IMPLEMENTED = 0x7FFF0000, 0x7FF00000, 0x50000 | errno.ENOSYS
_NUMBER, _PROCESSOR, _FUTEX_TIMEOUT = 0, 4, 40
_X86_64 = 0xC000003E
_SET_SECCOMP, _FILTER, _NO_NEW_PRIVILEGES = 22, 2, 38


def _program(numbers: Iterable[int]) -> list[tuple[int, int, int, int]]:
    """Each row is an operation, the rows to skip if it holds and if it does not, and its operand."""
    rows = [(_LOAD, 0, 0, _PROCESSOR), (_IF_EQUAL, 1, 0, _X86_64), (_RETURN, 0, 0, _ALLOW), (_LOAD, 0, 0, _NUMBER)]
    verdicts = dict.fromkeys(numbers, _TRACE) | dict.fromkeys(_REFUSED, _NOT_IMPLEMENTED)
    for number, verdict in verdicts.items():
        rows += [(_IF_EQUAL, 0, 1, number), (_RETURN, 0, 0, verdict)] if number != FUTEX else []
    # Locks call futex all the time, and only a call with a timeout matters.
    rows += [(_IF_EQUAL, 0, 4, FUTEX), (_LOAD, 0, 0, _FUTEX_TIMEOUT), (_IF_EQUAL, 0, 3, 0)]
    rows += [(_LOAD, 0, 0, _FUTEX_TIMEOUT + 4), (_IF_EQUAL, 0, 1, 0)]
    return [*rows, (_RETURN, 0, 0, _ALLOW), (_RETURN, 0, 0, _TRACE)]


class Filter:
    """It is built before the fork, so that the child has little to do."""

    def __init__(self, numbers: Iterable[int]) -> None:
        rows = _program(numbers)
        self._code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *row) for row in rows))
        self._header = ctypes.create_string_buffer(struct.pack("HP", len(rows), ctypes.addressof(self._code)))

    def install(self) -> None:
        libc.prctl(_NO_NEW_PRIVILEGES, 1)
        libc.prctl(_SET_SECCOMP, _FILTER, ctypes.addressof(self._header))
