"""The kernel's tracing calls, and the numbers that they use on x86-64."""

import ctypes

from harness.drive.program.system.libc import LIBC, checked

CONT, GETREGS, SETREGS, SYSCALL = 7, 12, 13, 24
GETEVENTMSG, GETSIGINFO, SETSIGINFO, SEIZE, INTERRUPT, LISTEN = 0x4201, 0x4202, 0x4203, 0x4206, 0x4207, 0x4208
EVENT_FORK, EVENT_VFORK, EVENT_CLONE, EVENT_EXEC, EVENT_SECCOMP, EVENT_STOP = 1, 2, 3, 4, 7, 128
CALL_EXIT = 0x80 | 5
"""The signal number of the stop at the end of a system call."""
ALL_CHILDREN = 0x40000000
"""Has waitpid report threads too."""

_MARK_CALL_EXITS, _KILL_WITH_TRACER = 1, 1 << 20
_EVENTS = (EVENT_FORK, EVENT_VFORK, EVENT_CLONE, EVENT_EXEC, EVENT_SECCOMP)
OPTIONS = _MARK_CALL_EXITS | _KILL_WITH_TRACER | sum(1 << event for event in _EVENTS)

# Places among the registers.
RESULT, NUMBER, INSTRUCTION, CODE_SEGMENT, STACK = 10, 15, 16, 17, 19
ARGUMENTS = (14, 13, 12, 7, 9, 8)
REGISTER_COUNT = 27
SEGMENT_OF_64_BITS = 0x33

_ptrace = LIBC.ptrace
_ptrace.argtypes = (ctypes.c_long,) * 4
_ptrace.restype = ctypes.c_long


def request(what: int, tid: int, data: int = 0) -> None:
    """Raises ProcessLookupError if the thread has been killed meanwhile."""
    if _ptrace(what, tid, 0, data):
        checked(-1)


def event_message(tid: int) -> int:
    message = ctypes.c_ulong()
    request(GETEVENTMSG, tid, ctypes.addressof(message))
    return message.value
