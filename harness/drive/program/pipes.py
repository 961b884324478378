"""A program on pipes, as with `program < input.txt 2>&1`."""

import contextlib
import fcntl
import os
import termios

from harness.drive.program.process import Start
from harness.drive.program.system import system
from harness.drive.program.system.snapshot import Modes


class Pipes:
    device: int | None = None

    def __init__(self, first: bytes, is_all: bool, start: Start, splits: bool = False) -> None:
        """What fits of `first` is there before the launch, as with a file, so a program that peeks always finds it.

        `splits`: stderr has a pipe of its own.
        """
        stdin, self.sink = os.pipe()
        self.inode = os.fstat(stdin).st_ino
        self._read_end = None if system.COUNTS_AT_WRITE_END else os.dup(stdin)
        """A copy of the program's end, where only that tells how much is unread."""
        self.source, stdout = os.pipe()
        self.error_source, stderr = os.pipe() if splits else (-1, stdout)
        try:
            os.set_blocking(self.sink, False)
            os.set_blocking(self.source, False)
            self.left_over = memoryview(first)[os.write(self.sink, first) :]
            if is_all and not self.left_over:
                self.end_input()
            self.process = start((stdin, stdout, stderr) if splits else (stdin, stdout))
        except BaseException:
            self._disconnect()
            raise
        finally:
            for descriptor in {stdin, stdout, stderr}:
                os.close(descriptor)

    def receive(self) -> bytes | None:
        try:
            return os.read(self.source, 1 << 16) or None
        except BlockingIOError:
            return b""

    def transmit(self, data: bytes) -> int:
        try:
            return os.write(self.sink, data)
        except BlockingIOError:
            # With our copy open, a full pipe would never show that the program has closed its input.
            self._close_read_end()
            raise

    def modes(self) -> Modes:
        return Modes(echo=False)

    def has_unread_input(self) -> bool:
        end = self.sink if self._read_end is None else self._read_end
        with contextlib.suppress(OSError, ValueError):
            return fcntl.ioctl(end, termios.FIONREAD, bytes(4)) != bytes(4)
        return False

    def foreground(self) -> int:
        return self.process.pid

    def _close_read_end(self) -> None:
        if self._read_end is not None:
            os.close(self._read_end)
            self._read_end = None

    def end_input(self) -> None:
        self._close_read_end()
        if self.sink >= 0:
            os.close(self.sink)
            self.sink = -1

    def _disconnect(self) -> None:
        self.end_input()
        os.close(self.source)
        if self.error_source >= 0:
            os.close(self.error_source)

    def close(self) -> None:
        self.process.end(self._disconnect)
