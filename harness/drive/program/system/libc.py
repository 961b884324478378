"""Calls into the C library, for what some builds of Python leave out of `os`."""

import ctypes
import os

LIBC = ctypes.CDLL(None, use_errno=True)
LIBC.syscall.restype = ctypes.c_long

# These have one number on every processor.
PIDFD_OPEN, PIDFD_GETFD = 434, 438


def checked(result: int) -> int:
    if result == -1:
        raise OSError(number := ctypes.get_errno(), os.strerror(number))
    return result


def syscall(*words: int) -> int:
    return checked(LIBC.syscall(*map(ctypes.c_long, words)))


def prctl(option: int, *values: int) -> int:
    return checked(LIBC.prctl(option, *map(ctypes.c_ulong, (*values, 0, 0, 0, 0)[:4])))
