"""Starts a program as a shell starts a foreground job, on a terminal whose session this process leads.

If the program led the session itself, its exit would hang up on its helpers, and `exec > >(tee log)` would lose its
last lines in some runs and not in others.
"""

import ctypes
import fcntl
import os
import signal
import termios
from collections.abc import Iterable, Mapping, Sequence

_LIBC = ctypes.CDLL(None)
_SETPGROUP, _SETSIGDEF, _SETSIGMASK, _SETSCHEDULER = 0x02, 0x04, 0x08, 0x20
_OPAQUE = ctypes.c_long * 128
"""Larger than any of the structures that posix_spawn takes."""


def start(path: str, argv: Sequence[str], env: Mapping[str, str], terminal: str, usual_scheduler: bool) -> int:
    descriptor = os.open(terminal, os.O_RDWR | os.O_NOCTTY)
    try:
        fcntl.ioctl(descriptor, termios.TIOCSCTTY, 0)
        # The job must own the terminal before its first instruction. Only glibc, from 2.35, does that without a fork.
        launch = _spawn if hasattr(_LIBC, "posix_spawn_file_actions_addtcsetpgrp_np") else _fork
        return launch(path, argv, env, descriptor, usual_scheduler)
    finally:
        os.close(descriptor)


def _strings(texts: Iterable[str]) -> "ctypes.Array[ctypes.c_char_p]":
    encoded = list(map(os.fsencode, texts))
    if any(b"\0" in text for text in encoded):
        raise ValueError("embedded null byte")
    return (ctypes.c_char_p * (len(encoded) + 1))(*encoded, None)


def _spawn(path: str, argv: Sequence[str], env: Mapping[str, str], terminal: int, usual_scheduler: bool) -> int:
    words, variables = _strings(argv), _strings(f"{name}={value}" for name, value in env.items())
    actions, attributes, signals, pid = _OPAQUE(), _OPAQUE(), _OPAQUE(), ctypes.c_int()
    # Zeroed attributes are glibc's defaults: a group of its own, no blocked signals, and the usual scheduler.
    _LIBC.posix_spawnattr_init(attributes)
    _LIBC.sigfillset(signals)
    _LIBC.posix_spawnattr_setsigdefault(attributes, signals)
    _LIBC.posix_spawnattr_setflags(attributes, _SETPGROUP | _SETSIGDEF | _SETSIGMASK | _SETSCHEDULER * usual_scheduler)
    _LIBC.posix_spawn_file_actions_init(actions)
    try:
        error = _LIBC.posix_spawn_file_actions_addtcsetpgrp_np(actions, terminal)
        for target in (0, 1, 2):
            error = error or _LIBC.posix_spawn_file_actions_adddup2(actions, terminal, target)
        error = error or _LIBC.posix_spawn(ctypes.byref(pid), os.fsencode(path), actions, attributes, words, variables)
    finally:
        _LIBC.posix_spawn_file_actions_destroy(actions)
    if error:
        raise OSError(error, os.strerror(error))
    return pid.value


def _fork(path: str, argv: Sequence[str], env: Mapping[str, str], terminal: int, usual_scheduler: bool) -> int:
    from harness.drive.system.portable import fork_and_exec

    def prepare() -> None:
        if usual_scheduler:
            os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))
        os.setpgid(0, 0)
        signal.signal(signal.SIGTTOU, signal.SIG_IGN)
        os.tcsetpgrp(terminal, os.getpid())

    return fork_and_exec(path, argv, env, (terminal, terminal), prepare)
