"""`pin: pid`: shows each process an id that follows the seed, and translates it in the calls that take or give one."""

import ctypes
import hashlib
import re
import struct

from harness.drive.tracing import files, ptrace, waits
from harness.drive.tracing.call import Handler, TracedCall
from harness.drive.tracing.schedule import Place
from harness.drive.tracing.seccomp import GET_FOREGROUND, SET_FOREGROUND, SET_OWNER
from harness.drive.tracing.world import World

FIRST_ID, LAST_ID = 4_200_000, 9_999_999
"""Above every real id, and still of seven digits, so that a real one fits in its place in a path."""
_SENDER_IN_SIGINFO = 16


def assign(world: World, pid: int, place: Place) -> None:
    digest = hashlib.sha256(repr((world.pins.pid_seed, place)).encode()).digest()
    shown = FIRST_ID + int.from_bytes(digest) % (LAST_ID - FIRST_ID - 100_000)
    while shown in world.real_ids:
        shown += 1
    world.shown_ids[pid], world.real_ids[shown] = shown, pid


def _translated(ids: dict[int, int], value: int) -> int:
    """A negative id names a process group."""
    return ids.get(value, value) if value >= 0 else -ids.get(-value, -value)


def show_result(call: TracedCall) -> None:
    if call.result > 0:
        call.set_result(_translated(call.world.shown_ids, call.result))


def _translate_in_memory(call: TracedCall, address: int, ids: dict[int, int]) -> None:
    if address:
        (value,) = struct.unpack("i", call.read(address, 4))
        call.write(address, struct.pack("i", _translated(ids, value)))


def show_sender(world: World, tid: int) -> None:
    """At the delivery of a signal that a process sent, or of SIGCHLD."""
    info = (ctypes.c_int * 32)()
    ptrace.request(ptrace.GETSIGINFO, tid, ctypes.addressof(info))
    if (sender := info[_SENDER_IN_SIGINFO // 4]) in world.shown_ids:
        info[_SENDER_IN_SIGINFO // 4] = world.shown_ids[sender]
        ptrace.request(ptrace.SETSIGINFO, tid, ctypes.addressof(info))


def _taking(*indexes: int, then: Handler = lambda call: None) -> Handler:
    def handle(call: TracedCall) -> None:
        for index in indexes:
            call.change_argument(index, _translated(call.world.real_ids, call.integer(index)))
        call.at_exit(then)

    return handle


def _own_id(call: TracedCall) -> None:
    process = call.thread.process
    # Python asks for its thread's id as it starts.
    if call.name != "gettid" or not process.is_python:
        call.world.asked.add("shell-pid" if process.executable.endswith("/dash") else "pid")
    call.at_exit(show_result)


def _show_child(call: TracedCall) -> None:
    if call.result == 0 and call.argument(2):
        _translate_in_memory(call, call.argument(2) + _SENDER_IN_SIGINFO, call.world.shown_ids)


def _ioctl(call: TracedCall) -> None:
    address = call.argument(2)
    if call.integer(1) == SET_FOREGROUND:
        _translate_in_memory(call, address, call.world.real_ids)
    if call.integer(1) in (GET_FOREGROUND, SET_FOREGROUND):
        call.at_exit(lambda call: _translate_in_memory(call, address, call.world.shown_ids))
    waits.ioctl(call)


def _fcntl(call: TracedCall) -> None:
    if call.integer(1) == SET_OWNER:
        _taking(2)(call)


def _with_path(index: int) -> Handler:
    def handle(call: TracedCall) -> None:
        address = call.argument(index)
        found = re.match(rb"/proc/\d{7}(?:/task/\d{7})?(?=[/\0])", call.read(address, 32)) if address else None
        if found:
            # More slashes make up for a shorter number.
            real = re.sub(
                rb"\d+", lambda id_: (b"%d" % _translated(call.world.real_ids, int(id_[0]))).rjust(7, b"/"), found[0]
            )
            call.write(address, real)
            call.at_exit(lambda call: call.write(address, found[0]))
        elif otherwise := files.HANDLERS.get(call.name):
            otherwise(call)

    return handle


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(("getpid", "getppid", "getpgrp", "setsid", "gettid"), _own_id),
    **dict.fromkeys(("wait4", "getpgid", "getsid"), _taking(0, then=show_result)),
    **dict.fromkeys(("kill", "tkill", "rt_sigqueueinfo", "prlimit64", "pidfd_open"), _taking(0)),
    **dict.fromkeys(("sched_setparam", "sched_getparam", "sched_setscheduler", "sched_getscheduler"), _taking(0)),
    **dict.fromkeys(("setpgid", "tgkill", "rt_tgsigqueueinfo"), _taking(0, 1)),
    **dict.fromkeys(("getpriority", "setpriority"), _taking(1)),
    "waitid": _taking(1, then=_show_child),
    "ioctl": _ioctl,
    "fcntl": _fcntl,
    **dict.fromkeys(("open", "stat", "lstat", "access", "chdir", "readlink"), _with_path(0)),
    **dict.fromkeys(("openat", "newfstatat", "readlinkat", "faccessat", "statx", "faccessat2"), _with_path(1)),
}
