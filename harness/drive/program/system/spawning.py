"""Starts a program through the C library's posix_spawn, since not every build of Python exposes all of it.

On a terminal, the program is a foreground job of a session that this process leads, as under a shell. If it led the
session itself, its exit would hang up on its helpers, and `exec > >(tee log)` would lose its last lines in some runs.
"""

import ctypes
import fcntl
import os
import signal
import termios
from collections.abc import Iterable, Mapping, Sequence

from harness.drive.program.system.libc import LIBC
from harness.drive.program.system.portable import fork_and_exec

SPAWNS_JOBS = hasattr(LIBC, "posix_spawn_file_actions_addtcsetpgrp_np")
"""A job must own its terminal before its first instruction. Only glibc, from 2.35, does that without a fork."""
_SETPGROUP, _SETSIGDEF, _SETSIGMASK, _SETSCHEDULER, _SETSID = 0x02, 0x04, 0x08, 0x20, 0x80
_OPAQUE = ctypes.c_long * 128
"""Larger than any of the structures that posix_spawn takes."""


def take_usual_scheduler(wanted: bool) -> None:
    if wanted:
        os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))


def become_job(terminal: int, usual_scheduler: bool) -> None:
    """In a forked child."""
    take_usual_scheduler(usual_scheduler)
    os.setpgid(0, 0)
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    os.tcsetpgrp(terminal, os.getpid())


def on_terminal(path: str, argv: Sequence[str], env: Mapping[str, str], terminal: str, usual_scheduler: bool) -> int:
    descriptor = os.open(terminal, os.O_RDWR | os.O_NOCTTY)
    try:
        fcntl.ioctl(descriptor, termios.TIOCSCTTY, 0)
        if SPAWNS_JOBS:
            return spawn(path, argv, env, [descriptor] * 3, usual_scheduler, as_job=True)
        return fork_and_exec(path, argv, env, (descriptor, descriptor), lambda: become_job(descriptor, usual_scheduler))
    finally:
        os.close(descriptor)


def _strings(texts: Iterable[str]) -> "ctypes.Array[ctypes.c_char_p]":
    encoded = list(map(os.fsencode, texts))
    if any(b"\0" in text for text in encoded):
        raise ValueError("embedded null byte")
    return (ctypes.c_char_p * (len(encoded) + 1))(*encoded, None)


def spawn(
    path: str,
    argv: Sequence[str],
    env: Mapping[str, str],
    descriptors: Sequence[int],
    usual_scheduler: bool,
    as_job: bool = False,
) -> int:
    """`descriptors` become 0, 1 and so on. A job takes the first for its terminal; any other leads a new session."""
    words, variables = _strings(argv), _strings(f"{name}={value}" for name, value in env.items())
    actions, attributes, signals, pid = _OPAQUE(), _OPAQUE(), _OPAQUE(), ctypes.c_int()
    # Zeroed attributes are the defaults: a group of its own, no blocked signals, and the usual scheduler.
    LIBC.posix_spawnattr_init(attributes)
    LIBC.sigfillset(signals)
    LIBC.posix_spawnattr_setsigdefault(attributes, signals)
    flags = (_SETPGROUP if as_job else _SETSID) | _SETSIGDEF | _SETSIGMASK | _SETSCHEDULER * usual_scheduler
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
