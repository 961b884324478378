"""The vDSO lets a program read the clock with no system call. This turns each of its functions into the real call.

Hiding it from the auxiliary vector is not enough: the kernel keeps its own copy of that, which Rust's rustix reads.
"""

import ctypes
import errno
import functools
import struct
from collections.abc import Iterator

from harness.drive.program.system.libc import LIBC

KEY = 33
"""Its key in the auxiliary vector."""
_SYMBOL_TABLE, _SECTION_SIZE = 11, 64
_LOAD_RESULT, _LOAD_WIDE_RESULT, _SYSCALL, _RETURN = b"\xb8", b"\x48\xc7\xc0", b"\x0f\x05", b"\xc3"


def _calling(number: int) -> bytes:
    return _LOAD_RESULT + struct.pack("i", number) + _SYSCALL + _RETURN


_CODE = {
    b"__vdso_gettimeofday": _calling(96),
    b"__vdso_time": _calling(201),
    b"__vdso_clock_gettime": _calling(228),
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


@functools.cache
def patches() -> list[tuple[int, bytes]]:
    """Offsets in the vDSO, each with its new code. They come from our own, since every process gets the same."""
    LIBC.getauxval.restype = ctypes.c_ulong
    base = LIBC.getauxval(ctypes.c_ulong(KEY))
    return [(offset, _CODE[name]) for name, offset in _symbols(base) if name in _CODE] if base else []
