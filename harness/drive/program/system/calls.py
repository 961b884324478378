"""Decodes a blocked system call: what the thread waits for, and for how long."""

import contextlib
import os
import re
import select
import stat
import struct
import time
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from harness.drive.program.system.snapshot import WaitKind

# What these wait for is not in their arguments.
OPAQUE = ("restart_syscall", "io_uring_enter")

_KINDS = {
    "read": WaitKind.READ,
    "readv": WaitKind.READ,
    "write": WaitKind.WRITE,
    "wait4": WaitKind.CHILD,
    "waitid": WaitKind.CHILD,
    "rt_sigsuspend": WaitKind.SIGNAL,
    "pause": WaitKind.PAUSE,
    "futex": WaitKind.LOCK,
}

_INPUT_ARGUMENT = {
    "read": 0,
    "readv": 0,
    "preadv2": 0,
    "splice": 0,
    "sendfile": 1,
    "recvfrom": 0,
    "recvmsg": 0,
    "recvmmsg": 0,
    "connect": 0,
}
_SENDS = ("write", "writev", "sendto", "sendmsg", "sendmmsg")
_REPEATABLE = ("futex", "ppoll", "epoll_wait", "epoll_pwait", "epoll_pwait2")
"""No argument of these is a descriptor, but for an epoll instance. One that points to memory rules a call out too."""
_INNER_WAITS = (WaitKind.CHILD, WaitKind.SIGNAL, WaitKind.PAUSE, WaitKind.LOCK)
_INNER_FILES = ("pipe:", *(f"anon_inode:[{name}]" for name in ("eventfd", "eventpoll", "timerfd", "signalfd", "pidfd")))
_READABLE = select.POLLIN | select.POLLRDNORM
_MAX_DESCRIPTORS = 1 << 16
_TIMER_ABSTIME = 1
_FUTEX_WAIT, _FUTEX_COMMAND, _FUTEX_CLOCK_REALTIME = 0, 0x7F, 0x100


class Awaited(NamedTuple):
    """Whether a call waits on the terminal, and for how long at most."""

    reading: bool = False
    timeout: float | None = None


class BlockedCall:
    """One blocked call. Decoding raises OSError or struct.error if the thread has moved on."""

    def __init__(
        self,
        task: str,
        name: str,
        arguments: Sequence[int],
        is_terminal: Callable[[int, int], bool],
        input_pipe: int | None = None,
    ) -> None:
        """`input_pipe`: the inode of the pipe that stands in for the terminal."""
        self._input_pipe = input_pipe
        self._are_inner: list[bool] = []
        self.task = task
        self.name = name
        self._arguments = arguments
        self.is_terminal = is_terminal
        self.sockets: list[int] = []
        """The inodes of the sockets that it waits on, once `awaited` has been called."""
        self.is_repeatable = name in _REPEATABLE
        """The same arguments would be decoded alike again, for as long as `watch_list` and `links` hold."""
        self.watch_list: bytes | None = None
        """The fdinfo of the epoll instance that it waits on. That names each watched file by its inode."""
        self.links: dict[str, str] = {}
        """The target of each watched descriptor that has no inode of its own, by its path."""

    @property
    def kind(self) -> WaitKind:
        # Not every processor has `pause`, and a poll of nothing with no timeout does the same.
        if self.name == "ppoll" and not self.integer(1) and not self.argument(2):
            return WaitKind.PAUSE
        return _KINDS.get(self.name, WaitKind.OTHER)

    @property
    def is_enclosed(self) -> bool:
        """Whether nothing outside the run can end it, once `awaited` has been called."""
        if self.kind in _INNER_WAITS:
            return True
        return bool(self._are_inner) and all(self._are_inner) and not self.sockets

    def argument(self, index: int) -> int:
        return self._arguments[index]

    def integer(self, index: int) -> int:
        """An argument that is a C int, whose register may hold anything in its upper half."""
        return ((self.argument(index) & 0xFFFFFFFF) ^ 0x80000000) - 0x80000000

    def awaited(self) -> Awaited:
        name = self.name
        if name in _INPUT_ARGUMENT:
            return self._on([self.integer(_INPUT_ARGUMENT[name])], None)
        if name in _SENDS:
            self._note_sockets([self.integer(0)])
        if name in ("select", "pselect6"):
            count = min(self.integer(0), _MAX_DESCRIPTORS) if self.argument(1) else 0
            bits = int.from_bytes(self._memory(1, (count + 7) // 8), "little")
            wanted = (fd for fd in range(min(count, bits.bit_length())) if bits >> fd & 1)
            if self.argument(2):
                out = int.from_bytes(self._memory(2, (min(self.integer(0), _MAX_DESCRIPTORS) + 7) // 8), "little")
                self._note_sockets(fd for fd in range(out.bit_length()) if out >> fd & 1)
            return self._on(wanted, self._span(4, 1e6 if name == "select" else 1e9))
        if name in ("poll", "ppoll"):
            entries = list(struct.iter_unpack("ihh", self._memory(0, 8 * min(self.integer(1), _MAX_DESCRIPTORS))))
            self._note_sockets(fd for fd, events, _ in entries if events & select.POLLOUT)
            wanted = (fd for fd, events, _ in entries if fd >= 0 and events & _READABLE)
            return self._on(wanted, self._milliseconds(2) if name == "poll" else self._span(2))
        if name.startswith("epoll"):
            return self._on([self.integer(0)], self._span(3) if name == "epoll_pwait2" else self._milliseconds(3))
        if name == "clock_nanosleep":
            return self._sleep(2, self.integer(0) if self.integer(1) & _TIMER_ABSTIME else None)
        if name in ("nanosleep", "rt_sigtimedwait"):
            return Awaited(timeout=self._span(0 if name == "nanosleep" else 2))
        if name == "futex" and self.argument(3):
            clock = time.CLOCK_REALTIME if self.integer(1) & _FUTEX_CLOCK_REALTIME else time.CLOCK_MONOTONIC
            return self._sleep(3, None if self.integer(1) & _FUTEX_COMMAND == _FUTEX_WAIT else clock)
        return Awaited()

    def _sleep(self, index: int, clock: int | None) -> Awaited:
        """With a clock, the argument is a moment on it, and otherwise a length."""
        span = self._span(index) or 0.0
        return Awaited(timeout=span if clock is None else max(0.0, span - time.clock_gettime(clock)))

    def _on(self, descriptors: Iterable[int], timeout: float | None, depth: int = 0) -> Awaited:
        reading = False
        timeouts = [] if timeout is None else [timeout]
        for descriptor in descriptors:
            try:
                inner = self._descriptor(descriptor, depth)
            except FileNotFoundError:
                self.is_repeatable = False
                continue
            reading |= inner.reading
            if inner.timeout is not None:
                timeouts.append(inner.timeout)
        return Awaited(reading, min(timeouts, default=None))

    def _note_sockets(self, descriptors: Iterable[int]) -> None:
        """For those that it waits to write to, as while a connection is being made."""
        for descriptor in descriptors:
            with contextlib.suppress(OSError):
                if stat.S_ISSOCK((status := os.stat(f"{self.task}/fd/{descriptor}")).st_mode):
                    self.sockets.append(status.st_ino)

    def _descriptor(self, descriptor: int, depth: int) -> Awaited:
        path = f"{self.task}/fd/{descriptor}"
        status = os.stat(path)
        if status.st_rdev:
            reading = stat.S_ISCHR(status.st_mode) and self.is_terminal(descriptor, status.st_rdev)
            self._are_inner.append(reading)
            return Awaited(reading)
        if stat.S_ISSOCK(status.st_mode):
            self.sockets.append(status.st_ino)
            return Awaited()
        kind = os.readlink(path)
        self._are_inner.append(kind.startswith(_INNER_FILES))
        if kind == f"pipe:[{self._input_pipe}]":
            return Awaited(reading=True)
        if depth and kind.startswith("anon_inode:"):
            self.links[path] = kind
        if kind not in ("anon_inode:[eventpoll]", "anon_inode:[timerfd]") or depth > 3:
            return Awaited()
        with open(f"{self.task}/fdinfo/{descriptor}", "rb", buffering=0) as file:
            info = file.readall()
        if depth:
            self.is_repeatable = False
        else:
            self.watch_list = info
        if timer := re.search(rb"it_value: \((\d+), (\d+)\)", info):
            return Awaited(timeout=int(timer[1]) + int(timer[2]) / 1e9 or None)
        watched = re.findall(rb"tfd:\s*(\d+) events:\s*(\w+)", info)
        self._note_sockets(int(fd) for fd, events in watched if not int(events, 16) & _READABLE)
        return self._on((int(fd) for fd, events in watched if int(events, 16) & _READABLE), None, depth + 1)

    def _memory(self, index: int, length: int) -> bytes:
        if length <= 0:
            return b""
        self.is_repeatable = False
        memory = os.open(f"{self.task}/mem", os.O_RDONLY)
        try:
            return os.pread(memory, length, self.argument(index))
        finally:
            os.close(memory)

    def _span(self, index: int, per_second: float = 1e9) -> float | None:
        if not self.argument(index):
            return None
        seconds, fraction = struct.unpack("qq", self._memory(index, 16))
        return float(seconds + fraction / per_second)

    def _milliseconds(self, index: int) -> float | None:
        value = self.integer(index)
        return None if value < 0 else value / 1000
