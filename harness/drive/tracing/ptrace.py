"""The kernel's tracing calls."""

import ctypes

from harness.drive.program.system import processors
from harness.drive.program.system.libc import LIBC, checked
from harness.drive.program.system.processors.types import Abi

CONT, SYSCALL, _GETREGSET, _SETREGSET = 7, 24, 0x4204, 0x4205
GETEVENTMSG, GETSIGINFO, SETSIGINFO, SEIZE, INTERRUPT, LISTEN = 0x4201, 0x4202, 0x4203, 0x4206, 0x4207, 0x4208
EVENT_FORK, EVENT_VFORK, EVENT_CLONE, EVENT_EXEC, EVENT_SECCOMP, EVENT_STOP = 1, 2, 3, 4, 7, 128
CALL_EXIT = 0x80 | 5
"""The signal number of the stop at the end of a system call."""
ALL_CHILDREN = 0x40000000
"""Has waitpid report threads too."""

_GENERAL_REGISTERS = 1
_MARK_CALL_EXITS, _KILL_WITH_TRACER = 1, 1 << 20
_EVENTS = (EVENT_FORK, EVENT_VFORK, EVENT_CLONE, EVENT_EXEC, EVENT_SECCOMP)
OPTIONS = _MARK_CALL_EXITS | _KILL_WITH_TRACER | sum(1 << event for event in _EVENTS)

_ptrace = LIBC.ptrace
_ptrace.argtypes = (ctypes.c_long,) * 4
_ptrace.restype = ctypes.c_long


def request(what: int, tid: int, data: int = 0, address: int = 0) -> None:
    """Raises ProcessLookupError if the thread has been killed meanwhile."""
    if _ptrace(what, tid, address, data):
        checked(-1)


def event_message(tid: int) -> int:
    message = ctypes.c_ulong()
    request(GETEVENTMSG, tid, ctypes.addressof(message))
    return message.value


def set_call_number(tid: int, register_set: int, number: int) -> None:
    """Change the call that a thread is about to make, where its number has a register set of its own."""
    value = ctypes.c_int(number)
    vector = (ctypes.c_size_t * 2)(ctypes.addressof(value), ctypes.sizeof(value))
    request(_SETREGSET, tid, ctypes.addressof(vector), register_set)


def abi() -> Abi:
    """This processor's conventions. The pin is refused before the launch where there are none."""
    assert processors.ABI is not None
    return processors.ABI


class Registers:
    """A copy of a stopped thread's general registers."""

    def __init__(self) -> None:
        self.values = (ctypes.c_long * abi().register_count)()
        self._size = ctypes.sizeof(self.values)
        self._vector = (ctypes.c_size_t * 2)(ctypes.addressof(self.values), self._size)
        self._address = ctypes.addressof(self._vector)

    def load(self, tid: int) -> None:
        self._vector[1] = self._size
        request(_GETREGSET, tid, self._address, _GENERAL_REGISTERS)

    def store(self, tid: int) -> None:
        request(_SETREGSET, tid, self._address, _GENERAL_REGISTERS)

    @property
    def are_64_bit(self) -> bool:
        """The kernel gives a shorter set for a 32-bit program."""
        return bool(self._vector[1] == self._size)
