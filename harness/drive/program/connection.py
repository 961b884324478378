"""Moves bytes to and from a program without ever blocking on it, and takes snapshots of what it is doing."""

import contextlib
import os
import select
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

from harness.drive.program.deadline import Deadline
from harness.drive.program.process import Process
from harness.drive.program.system.snapshot import Modes, Snapshot, Thread, WaitKind
from harness.drive.program.system.types import Inspector

TICK = 0.01


class TimedOut(Exception):
    pass


class TooMuchOutput(Exception):
    pass


class Channel(Protocol):
    """A terminal, or pipes."""

    source: int
    sink: int
    error_source: int
    """Negative, unless stderr is kept apart."""

    @property
    def process(self) -> Process: ...

    def receive(self) -> bytes | None:
        """What has been printed, which may be nothing. None once the output has ended."""

    def transmit(self, data: bytes) -> int: ...

    def modes(self) -> Modes: ...

    def has_unread_input(self) -> bool: ...

    def foreground(self) -> int:
        """The process group that a signal goes to."""

    def close(self) -> None:
        """End the program and all that it started."""


class Connection:
    def __init__(
        self,
        channel: Channel,
        inspector: Inspector | None,
        on_output: Callable[[bytes], None],
        timeout: float,
        max_output: int,
    ) -> None:
        self.channel, self.process, self.inspector = channel, channel.process, inspector
        self._listeners = [on_output]
        self._held: bytearray | None = None
        self._room = max_output
        self._births_and_ends: int | None = None
        self.last_input = self.last_output = self._started = time.monotonic()
        self.deadline = Deadline(timeout)
        self.unsent = memoryview(b"")
        self.errors = bytearray()
        self._sources = [source for source in (channel.source, channel.error_source) if source >= 0]
        """Those that have not ended."""
        # Like a read, a poll first has the kernel finish delivering what was printed. Finding nothing costs it less.
        self._poller = select.poll()
        for source in self._sources:
            self._poller.register(source, select.POLLIN)

    @property
    def output_ended(self) -> bool:
        return not self._sources

    @property
    def is_running(self) -> bool:
        return self.process.status is None

    def exchange(self, seconds: float | None = None) -> bool:
        """Wait for output or the exit, and move bytes. False if neither came in that time.

        By default it is a time that suits the next look: short just after an event, when another is most likely.
        """
        now, left = time.monotonic(), self.deadline.left
        if left <= 0:
            self.drain()
            raise TimedOut
        if seconds is None:
            seconds = min(TICK, max(0.0001, now - max(self.last_input, self.last_output)))
        ending = self.process.wakeup
        readable = self._sources if ending is None else [*self._sources, ending]
        ready, writable = self._select(readable, [self.channel.sink] if self.unsent else [], min(seconds, left))
        if writable:
            self._flush()
        for source in ready:
            if source != ending:
                self._read(source)
        if ending is None or ending in ready or (seconds >= TICK and not ready):
            self.process.poll()
        return bool(ready)

    def _select(self, readable: list[int], writable: list[int], seconds: float) -> tuple[list[int], list[int]]:
        """select's timeout is finer than poll's. It refuses high descriptors, which only a test's process can have."""
        try:
            return select.select(readable, writable, [], seconds)[:2]
        except ValueError:
            time.sleep(seconds)
            return list(readable), writable

    def note_input(self) -> None:
        self.last_input = time.monotonic()

    def send(self, data: bytes) -> None:
        self.unsent = memoryview(bytes(self.unsent) + data if self.unsent else data)
        self._flush()
        # If the program runs first, one read takes both the echo and its answer.
        os.sched_yield()

    def discard_unsent(self) -> None:
        self.unsent = memoryview(b"")

    def _flush(self) -> None:
        try:
            self.unsent = self.unsent[self.channel.transmit(self.unsent[: 1 << 16].tobytes()) :]
        except BlockingIOError:
            pass
        except OSError:
            self.discard_unsent()

    def drain(self) -> bool:
        """Read all that has been printed, and say whether there was any."""
        before = self._room
        # An endless printer must not keep the caller from its deadline.
        while (
            (ready := self._poller.poll(0)) and sum(self._read(fd) for fd, _ in ready) and before - self._room < 1 << 20
        ):
            pass
        return self._room < before

    def _read(self, source: int) -> bool:
        is_main = source == self.channel.source
        data = self.channel.receive() if is_main else os.read(source, 1 << 16) or None
        if data is None:
            self._sources.remove(source)
            self._poller.unregister(source)
        elif data and is_main:
            self.take_output(data)
        elif data:
            self.errors += data[: self._room]
            self._count(data)
        return bool(data)

    def add_listener(self, listener: Callable[[bytes], None]) -> None:
        """Tell it of each piece of output, before those that were added earlier."""
        self._listeners.insert(0, listener)

    @contextlib.contextmanager
    def holding_output(self) -> Iterator[bytearray]:
        """Gather the output, and tell no listener. It is dropped, unless the caller gives it to `deliver` later."""
        self._held = bytearray()
        try:
            yield self._held
        finally:
            self._held = None

    def deliver(self, data: bytes) -> None:
        for listener in self._listeners:
            listener(data)

    def take_output(self, data: bytes) -> None:
        """Treat the bytes as printed by the program."""
        if self._held is None:
            self.deliver(data[: self._room])
        else:
            self._held += data[: self._room]
        self._count(data)

    def _count(self, data: bytes) -> None:
        self._room -= len(data)
        self.last_output = time.monotonic()
        if self._room < 0:
            raise TooMuchOutput

    def snapshot(self, at_prompt: bool = False, drawing: bool = False, alarms: bool = False) -> Snapshot:
        """The flags come from the capture. Looking for `alarms` costs time, so it is done only when asked for."""
        # Unread input comes first: once it has gone, the program has at least been woken for it.
        unread = bool(self.unsent) or self.channel.has_unread_input()
        threads = self._look(self.inspector) if self.inspector else None
        server = [thread for thread in threads or () if thread.role == "server"]
        if threads and server:
            threads = [thread for thread in threads if thread.role != "server"]
        modes, now = self.channel.modes(), time.monotonic()
        if threads and modes.read_timeout is not None:
            threads = [_with_limit(thread, modes.read_timeout) for thread in threads]
        return Snapshot(
            now=now,
            threads=threads,
            modes=modes,
            last_input=self.last_input,
            last_output=self.last_output,
            time_left=self.deadline.left,
            unread=unread,
            exiting=threads is not None and (not threads or threads[0].pid != self.process.pid),
            untouched=self.last_input == self.last_output == self._started,
            at_prompt=at_prompt,
            drawing=drawing,
            alarm=alarms and self._has_alarm(threads or ()),
            server=server,
        )

    def _look(self, inspector: Inspector) -> list[Thread]:
        before, self._births_and_ends = self._births_and_ends, self.process.births_and_ends
        return inspector.look_again() if before is not None and before == self._births_and_ends else inspector.look()

    def _has_alarm(self, threads: Sequence[Thread]) -> bool:
        readers = {thread.pid for thread in threads if thread.reading}
        return self.inspector is not None and any(map(self.inspector.may_have_alarm, readers))

    def signal(self, name: str) -> None:
        with contextlib.suppress(OSError):
            if (group := self.channel.foreground()) > 1:
                os.killpg(group, signal.Signals[name])

    def close(self) -> None:
        self.channel.close()
        if self.inspector:
            self.inspector.close()


def _with_limit(thread: Thread, limit: float) -> Thread:
    return thread._replace(timeout=limit) if thread.reading and thread.waits_for is WaitKind.READ else thread
