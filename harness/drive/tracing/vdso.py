"""The vDSO lets a program read the clock with no system call. This turns each of its functions into the real call.

Most stops are reads of a clock that stands still. So the tracer may lend a process the time for a few reads, which the
new `clock_gettime` then answers by itself, until the loan is used up or the clock moves. That spares a short Python
program seven stops in eight.

Threads must not race for the reads, since their number decides when a thread counts as watching the clock. So a loan
holds only on a given part of a stack.
"""

import ctypes
import errno
import functools
import struct
from collections.abc import Callable, Iterator
from typing import NamedTuple

from harness.drive.program.system.libc import LIBC
from harness.drive.program.system.processors import NUMBERS
from harness.drive.tracing import ptrace

KEY = 33
"""Its key in the auxiliary vector."""
TERMS = struct.Struct("2Q4q")
"""The start and the size of the part of a stack, and the times of the first two clocks."""
_SYMBOL_TABLE, _SECTION_SIZE = 11, 64
_CLOCK_CALLS = ("gettimeofday", "time")


class Loan(NamedTuple):
    """The addresses in a process at which it is lent the time."""

    terms: int
    counter: int

    @property
    def size_of_stack(self) -> int:
        """A zero here ends the loan. The counter would not do, since a running thread may be writing to it."""
        return self.terms + 8


def _symbols(base: int) -> Iterator[tuple[bytes, int]]:
    start, count = struct.unpack("40xQ12xH", ctypes.string_at(base, 62))
    sections = list(struct.iter_unpack("4xI16xQQI20x", ctypes.string_at(base + start, count * _SECTION_SIZE)))
    for kind, offset, size, link in sections:
        if kind == _SYMBOL_TABLE:
            for name, value in struct.iter_unpack("I4xQ8x", ctypes.string_at(base + offset, size)):
                yield ctypes.string_at(base + sections[link][1] + name), value


@functools.cache
def _layout() -> tuple[dict[str, int], int]:
    """The offsets of the functions, by call, and of the section headers, which no loader reads.

    Every process gets the same vDSO as this one.
    """
    LIBC.getauxval.restype = ctypes.c_ulong
    if not (base := LIBC.getauxval(ctypes.c_ulong(KEY))):
        return {}, 0
    functions = {name.decode().removeprefix(ptrace.abi().vdso_prefix): offset for name, offset in _symbols(base)}
    return functions, struct.unpack("40xQ", ctypes.string_at(base, 48))[0]


def patch(write: Callable[[int, bytes], None], base: int, counter: int) -> Loan:
    """Rewrite the vDSO at `base`, or raise OSError. `counter` is the address of eight writable zeros."""
    abi, (functions, spare) = ptrace.abi(), _layout()
    if (entry := functions.get("clock_gettime")) is None:
        raise OSError(errno.ENOENT, "the vDSO has no clock_gettime")
    write(base + spare, bytes(TERMS.size) + abi.code_reading_loan(counter))
    write(base + entry, abi.code_jumping(spare + TERMS.size - entry))
    for name in functions.keys() & _CLOCK_CALLS:
        write(base + functions[name], abi.code_calling(NUMBERS[name]))
    if "getrandom" in functions:
        # Its callers then make the system call themselves.
        write(base + functions["getrandom"], abi.code_returning(-errno.ENOSYS))
    return Loan(base + spare, counter)
