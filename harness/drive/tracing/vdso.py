"""The vDSO lets a program read the clock with no system call. This turns each of its functions into the real call.

Most stops are reads of a clock that stands still. So the tracer may lend a process the time for a few reads, which the
new `clock_gettime` then answers by itself, until the loan is used up or the clock moves.
"""

import ctypes
import errno
import functools
import struct
from collections.abc import Callable, Iterator
from typing import NamedTuple

from harness.drive.program.system.libc import LIBC

KEY = 33
"""Its key in the auxiliary vector."""
_SYMBOL_TABLE, _SECTION_SIZE, _TIMES_SIZE, _JUMP = 11, 64, 32, b"\xe9"
_LOAD_RESULT, _LOAD_WIDE_RESULT, _SYSCALL, _RETURN = b"\xb8", b"\x48\xc7\xc0", b"\x0f\x05", b"\xc3"


def _calling(number: int) -> bytes:
    return _LOAD_RESULT + struct.pack("i", number) + _SYSCALL + _RETURN


_CODE = {
    b"__vdso_gettimeofday": _calling(96),
    b"__vdso_time": _calling(201),
    # Its callers then make the system call themselves.
    b"__vdso_getrandom": _LOAD_WIDE_RESULT + struct.pack("i", -errno.ENOSYS) + _RETURN,
}


def _symbols(base: int) -> Iterator[tuple[bytes, int]]:
    start, count = struct.unpack("40xQ12xH", ctypes.string_at(base, 62))
    sections = list(struct.iter_unpack("4xI16xQQI20x", ctypes.string_at(base + start, count * _SECTION_SIZE)))
    for kind, offset, size, link in sections:
        if kind == _SYMBOL_TABLE:
            for name, value in struct.iter_unpack("I4xQ8x", ctypes.string_at(base + offset, size)):
                yield ctypes.string_at(base + sections[link][1] + name), value


def _clock_gettime(counter: int) -> bytes:
    """It stands after the two times that it copies from. `counter` is the address of the number of reads left."""
    copy = bytes.fromhex("89f9 c1e104 488b1408 488916 488b540808 48895608 31c0 c3")  # *rsi = rax[edi]; return 0
    point = bytes.fromhex("488d05") + struct.pack("i", -(_TIMES_SIZE + 5 + 15 + 7))  # rax = the times
    count = b"\x48\xb8" + struct.pack("Q", counter) + bytes.fromhex("48ff08 78")  # if --*counter < 0, make the call
    count += bytes([len(point + copy)])
    check = bytes.fromhex("83ff01 77") + bytes([len(count + point + copy)])  # so too for any other clock
    return check + count + point + copy + _calling(228)


class Loan(NamedTuple):
    """The addresses in a process at which it is lent the time."""

    times: int
    counter: int


@functools.cache
def _layout() -> tuple[dict[bytes, int], int]:
    """The offsets of the functions, and of the section headers, which no loader reads. Every process gets the same."""
    LIBC.getauxval.restype = ctypes.c_ulong
    base = LIBC.getauxval(ctypes.c_ulong(KEY))
    return (dict(_symbols(base)), struct.unpack("40xQ", ctypes.string_at(base, 48))[0]) if base else ({}, 0)


def patch(write: Callable[[int, bytes], None], base: int, counter: int) -> Loan:
    """`counter` is the address of eight bytes of zeros that the process can write. Raises OSError on failure."""
    functions, spare = _layout()
    if (entry := functions.get(b"__vdso_clock_gettime")) is None:
        raise OSError(errno.ENOENT, "the vDSO has no clock_gettime")
    write(base + spare, bytes(_TIMES_SIZE) + _clock_gettime(counter))
    write(base + entry, _JUMP + struct.pack("i", spare + _TIMES_SIZE - (entry + 5)))
    for name in _CODE.keys() & functions.keys():
        write(base + functions[name], _CODE[name])
    return Loan(base + spare, counter)
