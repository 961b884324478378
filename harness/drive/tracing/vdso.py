"""The vDSO lets a program read the clock with no system call. This turns each of its functions into the real call."""

import ctypes
import errno
import functools
import struct
from collections.abc import Callable, Iterator

from harness.drive.program.system.libc import LIBC
from harness.drive.program.system.processors import NUMBERS
from harness.drive.tracing import ptrace

KEY = 33
"""Its key in the auxiliary vector."""
_SYMBOL_TABLE, _SECTION_SIZE = 11, 64
_CLOCK_CALLS = ("clock_gettime", "gettimeofday", "time")


def _symbols(base: int) -> Iterator[tuple[bytes, int]]:
    start, count = struct.unpack("40xQ12xH", ctypes.string_at(base, 62))
    sections = list(struct.iter_unpack("4xI16xQQI20x", ctypes.string_at(base + start, count * _SECTION_SIZE)))
    for kind, offset, size, link in sections:
        if kind == _SYMBOL_TABLE:
            for name, value in struct.iter_unpack("I4xQ8x", ctypes.string_at(base + offset, size)):
                yield ctypes.string_at(base + sections[link][1] + name), value


@functools.cache
def _functions() -> dict[str, int]:
    """The offset of each function, by the name of its call. Every process gets the same vDSO as this one."""
    LIBC.getauxval.restype = ctypes.c_ulong
    if not (base := LIBC.getauxval(ctypes.c_ulong(KEY))):
        return {}
    return {name.decode().removeprefix(ptrace.abi().vdso_prefix): offset for name, offset in _symbols(base)}


def patch(write: Callable[[int, bytes], None], base: int) -> None:
    """Rewrite the vDSO that a process has at `base`. Raises OSError on failure."""
    abi, functions = ptrace.abi(), _functions()
    if "clock_gettime" not in functions:
        raise OSError(errno.ENOENT, "the vDSO has no clock_gettime")
    for name in functions.keys() & _CLOCK_CALLS:
        write(base + functions[name], abi.code_calling(NUMBERS[name]))
    if "getrandom" in functions:
        # Its callers then make the system call themselves.
        write(base + functions["getrandom"], abi.code_returning(-errno.ENOSYS))
