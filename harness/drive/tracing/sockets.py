"""Keeps the timeouts of sockets (SO_RCVTIMEO and SO_SNDTIMEO) from the kernel, and counts them by the run's clock."""

import errno
import os
import socket
import stat
import struct

from harness.drive.tracing import seccomp, waits
from harness.drive.tracing.call import Handler, TracedCall

_OPTIONS = {20: "receive", 21: "send", 66: "receive", 67: "send"}
"""Each has an older and a newer number."""
_TIMEVAL_SIZE, _MICROSECOND = 16, 1000
_ADD_FILTER, _FOR_ALL_THREADS = 1, 1

_ACCEPTS = ("accept", "accept4")
_SOCKET_CALLS = (*_ACCEPTS, "recvfrom", "recvmsg", "recvmmsg", "connect", "sendto", "sendmsg", "sendmmsg")
_WRITES = ("write", "writev")
"""These are too frequent to stop in every program. They stop in one that has set a timeout to send."""
_USES: dict[str, list[tuple[int, str]]] = {
    **{name: [(0, "receive")] for name in ("read", "readv", *_ACCEPTS, "recvfrom", "recvmsg", "recvmmsg")},
    **{name: [(0, "send")] for name in (*_WRITES, "connect", "sendto", "sendmsg", "sendmmsg", "sendfile")},
    "splice": [(0, "receive"), (2, "send")],
}
"""For each call, the arguments that may be a socket, each with the timeout that then applies."""


def _inode(call: TracedCall, descriptor: int) -> int | None:
    file = call.file(descriptor)
    return file.st_ino if file and stat.S_ISSOCK(file.st_mode) else None


def _is_unix(call: TracedCall) -> bool:
    return os.getxattr(f"/proc/{call.thread.tid}/fd/{call.integer(0)}", "system.sockprotoname").startswith(b"UNIX")


def _timeout_option(call: TracedCall) -> tuple[int, str] | None:
    """The socket and the timeout that a call of setsockopt or getsockopt is about."""
    if call.integer(1) != socket.SOL_SOCKET or call.integer(2) not in _OPTIONS:
        return None
    inode = _inode(call, call.integer(0))
    return None if inode is None else (inode, _OPTIONS[call.integer(2)])


def _setsockopt(call: TracedCall) -> None:
    if not (option := _timeout_option(call)) or call.integer(4) < _TIMEVAL_SIZE:
        return
    inode, direction = option
    seconds, microseconds = struct.unpack("qq", call.read(call.argument(3), _TIMEVAL_SIZE))
    if not 0 <= microseconds < 10**6:
        return
    timeouts = call.world.socket_timeouts.setdefault(inode, {})
    if seconds or microseconds:
        # A negative timeout is over at once.
        timeouts[direction] = max(0, seconds * 10**6 + microseconds) * _MICROSECOND
    else:
        timeouts.pop(direction, None)
    if "send" in timeouts and not call.thread.process.stops_at_writes:
        _stop_at_writes(call)
    else:
        call.answer(0)


def _stop_at_writes(call: TracedCall) -> None:
    """In place of its call, have the process add a filter, which its children inherit."""
    size = len(seccomp.packed(_WRITES, 0))
    address = call.scratch - size
    own = call.read(address, size)
    call.write(address, seccomp.packed(_WRITES, address))
    call.replace("seccomp", _ADD_FILTER, _FOR_ALL_THREADS, address)

    def finish(call: TracedCall) -> None:
        call.thread.process.stops_at_writes = True
        call.set_result(0)
        call.write(address, own)

    call.at_exit(finish)


def _getsockopt(call: TracedCall) -> None:
    if not (option := _timeout_option(call)):
        return
    timeout = call.world.socket_timeouts.get(option[0], {}).get(option[1], 0)

    def finish(call: TracedCall) -> None:
        if call.result == 0:
            (size,) = struct.unpack("i", call.read(call.argument(4), 4))
            call.write(call.argument(3), struct.pack("qq", *divmod(timeout // _MICROSECOND, 10**6))[:size])

    call.at_exit(finish)


def _hand_down(call: TracedCall, timeouts: dict[str, int]) -> None:
    """An accepted connection has the timeouts of its listener, unless it is a Unix socket."""
    if call.name in _ACCEPTS and call.result >= 0 and not _is_unix(call) and (inode := _inode(call, call.result)):
        call.world.socket_timeouts[inode] = dict(timeouts)


def _wait(call: TracedCall, descriptor: int, direction: str) -> bool:
    """Give the call the socket's timeout. False if it has none."""
    timeouts = call.world.socket_timeouts.get(_inode(call, descriptor) or 0, {})
    if direction not in timeouts:
        if timeouts and call.name in _ACCEPTS:
            call.at_exit(lambda call: _hand_down(call, timeouts))
        return False
    error = errno.EINPROGRESS if call.name == "connect" and not _is_unix(call) else errno.EAGAIN
    waits.wait(call, call.world.schedule.now + timeouts[direction], lambda call, *_: _hand_down(call, timeouts), -error)
    return True


def _timed(uses: list[tuple[int, str]], otherwise: Handler | None) -> Handler:
    def handle(call: TracedCall) -> None:
        if call.world.socket_timeouts and any(_wait(call, call.integer(index), way) for index, way in uses):
            return
        if otherwise:
            otherwise(call)

    return handle


def with_timeouts(handlers: dict[str, Handler]) -> dict[str, Handler]:
    """The handlers, of which each that may get a socket first looks for its timeout."""
    return handlers | {name: _timed(uses, handlers.get(name)) for name, uses in _USES.items()}


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(_SOCKET_CALLS, lambda call: None),
    "setsockopt": _setsockopt,
    "getsockopt": _getsockopt,
}
