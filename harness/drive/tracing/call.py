"""The system call that a thread has stopped in. Handlers see no register and no call's number, only this."""

import errno
import operator
import os
import struct
from collections.abc import Callable

from harness.drive.program.system.processors import NAMES, NUMBERS
from harness.drive.tracing import ptrace
from harness.drive.tracing.world import SECOND, Site, TracedThread, World

_SCRATCH_BELOW_STACK = 512
_NO_CALL = -1
_USUAL_PATH, _LONGEST_PATH = 256, 4096


class TracedCall:
    """One object serves every stop, since there are thousands."""

    def __init__(self, world: World) -> None:
        self.world = world
        self._abi = ptrace.abi()
        self.registers = ptrace.Registers()
        self._values = self.registers.values
        self._arguments_in = operator.itemgetter(*self._abi.arguments)
        self.thread: TracedThread
        self._is_changed = False
        self.hold: int | None = None
        """Set by a handler: keep the thread stopped for this long, and then handle the call again."""
        self.is_wait = False
        """Set by a handler: the thread is likely to fall asleep in this call."""

    def load(self, thread: TracedThread) -> None:
        self.thread, self._is_changed, self.hold, self.is_wait = thread, False, None, False
        self.registers.load(thread.tid)

    def load_start(self, thread: TracedThread) -> None:
        """Turn to a thread that has stopped at the start of a call."""
        self.load(thread)
        thread.call_name = NAMES.get(self._values[self._abi.number], "")
        thread.arguments = self._arguments_in(self._values)

    def load_end(self, thread: TracedThread) -> None:
        """Turn to a thread that has stopped at the end of a call, and give it back the registers that were changed."""
        self.load(thread)
        for register, value in thread.changed.items():
            if register != self._abi.result:
                self._set(register, value)
        thread.changed.clear()

    def at_exit(self, finish: Callable[["TracedCall"], None]) -> None:
        """Stop the thread again when the kernel has made the call, and finish it then."""
        self.thread.on_exit = lambda: finish(self)

    def resume(self) -> None:
        thread = self.thread
        if self._is_changed:
            self.registers.store(thread.tid)
        ptrace.request(ptrace.SYSCALL if thread.on_exit else ptrace.CONT, thread.tid)

    @property
    def name(self) -> str:
        return self.thread.call_name

    @property
    def result(self) -> int:
        return int(self._values[self._abi.result])

    @property
    def stack(self) -> int:
        return int(self._values[self._abi.stack])

    @property
    def site(self) -> Site:
        return self.name, self._values[self._abi.instruction], self.stack

    @property
    def scratch(self) -> int:
        """An address below the stack, where a call can be given a short text."""
        return self.stack - _SCRATCH_BELOW_STACK

    def argument(self, index: int) -> int:
        return self.thread.arguments[index]

    def integer(self, index: int) -> int:
        """An argument that is a C int, whose register may hold anything in its upper half."""
        return ((self.argument(index) & 0xFFFFFFFF) ^ 0x80000000) - 0x80000000

    def answer(self, result: int) -> None:
        """Skip the call, at its start, and give this result."""
        if self._abi.number_set is None:
            self._set(self._abi.number, _NO_CALL)
        else:
            ptrace.set_call_number(self.thread.tid, self._abi.number_set, _NO_CALL)
        self.set_result(result)

    def set_result(self, result: int) -> None:
        self._set(self._abi.result, result)

    def change_argument(self, index: int, value: int) -> None:
        """Change it for this call alone. That needs `at_exit`, before which the register gets its value back."""
        self._change(self._abi.arguments[index], value)

    def replace(self, name: str, *arguments: int) -> None:
        """Have the kernel make another call in its place. That needs `at_exit` too."""
        if self._abi.number_set is None:
            self._change(self._abi.number, NUMBERS[name])
        else:
            # The program's own register is left alone, so a restart makes the call that the program asked for.
            ptrace.set_call_number(self.thread.tid, self._abi.number_set, NUMBERS[name])
        for index, value in enumerate(arguments):
            self.change_argument(index, value)

    def repeat(self) -> None:
        """Have the thread make the call again, at its end."""
        abi = self._abi
        self._set(abi.instruction, self._values[abi.instruction] - abi.call_length)
        self._set(abi.requested_number, NUMBERS[self.name])
        self._set(abi.arguments[0], self.argument(0))

    def _set(self, register: int, value: int) -> None:
        self._values[register], self._is_changed = value, True

    def _change(self, register: int, value: int) -> None:
        self.thread.changed.setdefault(register, self._values[register])
        self._set(register, value)

    def read(self, address: int, length: int) -> bytes:
        return os.pread(self.thread.process.memory, length, address)

    def read_text(self, address: int) -> bytes:
        """A path, up to the zero that ends it."""
        text, end, _ = self.read(address, _USUAL_PATH).partition(b"\0")
        return text if end else self.read(address, _LONGEST_PATH).partition(b"\0")[0]

    def write(self, address: int, data: bytes) -> None:
        if os.pwrite(self.thread.process.memory, data, address) < len(data):
            raise OSError(errno.EFAULT, "the program's buffer is too short")

    def read_time(self, address: int, unit: int = 1) -> int:
        """A timespec or, with a `unit` of 1000, a timeval. Raises ValueError as the kernel gives EINVAL."""
        seconds, fraction = struct.unpack("qq", self.read(address, 16))
        if seconds < 0 or fraction < 0 or (unit == 1 and fraction >= SECOND):
            raise ValueError
        return int(seconds * SECOND + fraction * unit)

    def write_time(self, address: int, time: int, unit: int = 1) -> None:
        if address:
            self.write(address, struct.pack("qq", time // SECOND, time % SECOND // unit))

    def file(self, descriptor: int) -> os.stat_result | None:
        try:
            return os.stat(f"/proc/{self.thread.tid}/fd/{descriptor}")
        except PermissionError:
            raise
        except OSError:
            return None


Handler = Callable[[TracedCall], None]
