"""The C library's posix_spawn, since not every build of Python exposes all of it."""

import ctypes
import os
from collections.abc import Iterable, Mapping, Sequence

from harness.drive.program.system.libc import LIBC

STARTS_JOBS = hasattr(LIBC, "posix_spawn_file_actions_addtcsetpgrp_np")
"""A job must own its terminal before its first instruction. Only glibc, from 2.35, does that without a fork."""
_SETPGROUP, _SETSIGDEF, _SETSIGMASK, _SETSID = 0x02, 0x04, 0x08, 0x80
_OPAQUE = ctypes.c_long * 128
"""Larger than any of the structures that posix_spawn takes."""


def _strings(texts: Iterable[str]) -> "ctypes.Array[ctypes.c_char_p]":
    encoded = list(map(os.fsencode, texts))
    if any(b"\0" in text for text in encoded):
        raise ValueError("embedded null byte")
    return (ctypes.c_char_p * (len(encoded) + 1))(*encoded, None)


def spawn(path: str, argv: Sequence[str], env: Mapping[str, str], descriptors: Sequence[int], as_job: bool) -> int:
    """Start a program. `descriptors` become 0, 1 and so on. A job takes the first for its terminal.

    Any other program leads a new session.
    """
    words, variables = _strings(argv), _strings(f"{name}={value}" for name, value in env.items())
    actions, attributes, signals, pid = _OPAQUE(), _OPAQUE(), _OPAQUE(), ctypes.c_int()
    # Zeroed attributes are the defaults: a group of its own, and no blocked signals.
    LIBC.posix_spawnattr_init(attributes)
    LIBC.sigfillset(signals)
    LIBC.posix_spawnattr_setsigdefault(attributes, signals)
    flags = (_SETPGROUP if as_job else _SETSID) | _SETSIGDEF | _SETSIGMASK
    LIBC.posix_spawn_file_actions_init(actions)
    try:
        error = LIBC.posix_spawnattr_setflags(attributes, flags)
        if as_job:
            error = error or LIBC.posix_spawn_file_actions_addtcsetpgrp_np(actions, descriptors[0])
        for target, descriptor in enumerate(descriptors):
            error = error or LIBC.posix_spawn_file_actions_adddup2(actions, descriptor, target)
        error = error or LIBC.posix_spawn(ctypes.byref(pid), os.fsencode(path), actions, attributes, words, variables)
    finally:
        LIBC.posix_spawn_file_actions_destroy(actions)
    if error:
        raise OSError(error, os.strerror(error))
    return pid.value
