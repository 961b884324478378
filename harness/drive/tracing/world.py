"""What the tracer knows of a run: its processes, their threads and their timers."""

import contextlib
import os
import re
import resource
import struct
from collections.abc import Callable
from typing import NamedTuple, Protocol

from harness.drive.program.system.snapshot import Modes
from harness.drive.tracing import vdso
from harness.drive.tracing.file_times import FileTimes
from harness.drive.tracing.listing import Listing
from harness.drive.tracing.schedule import Place, Schedule, Timer
from harness.drive.tracing.streams import Streams
from harness.model.worlds import Asked

SECOND = 10**9
WALL_CLOCKS = (0, 5, 8, 11)
_STEADY_CLOCKS = (1, 4, 6, 7, 9)
_LAST_CLOCK = 11
_EVERY_STACK = range(1 << 63)
_NEAR_ON_STACK = 4096
"""No other thread's stack pointer comes this close to a thread's own."""
_BUILDERS = ("make", "gmake", "bmake", "ninja", "cargo", "cmake")
# In /proc/PID/maps: the interpreter's writable part, and any nameless one right after it, which starts as zeros.
_PYTHON_DATA = re.compile(rb"(?m)^(\w+)-(\w+) rw.*/(?:lib)?python[^/\n]*\n(?:\2-(\w+) rw-p 0+ 00:00 0 *$)?")


Site = tuple[str, int, int]
"""Where a call is made: its name, the instruction and the stack."""


class Pins(NamedTuple):
    """All that a run is shown in place of the real machine. Each value can be varied by itself."""

    entropy_seed: int
    start: int
    """The wall clock at the launch, in seconds."""
    pid_seed: int | None
    """None leaves the process ids real."""
    folder: str
    """A folder that the tracer may make, for its own files."""
    home: str
    own_folders: tuple[str, ...]
    """Those whose files show program times."""
    host: str = "testhost"
    user: str = "player"
    cores: int = 2
    uptime: int = 1000
    """What the monotonic clocks show at the launch, in seconds."""
    nanoseconds: int = 0
    """How far every clock is past its whole second at the launch."""
    fixed_file_time: int | None = None
    """A file with this real time keeps it, in seconds. A fixture has it on any day, with no pin."""

    @property
    def pids(self) -> bool:
        return self.pid_seed is not None


class InputSide(Protocol):
    """The input side of the run's terminal."""

    device: int

    def modes(self) -> Modes: ...

    def has_unread_input(self) -> bool: ...


class Countdown:
    """A timer that a program sets and reads, and that may repeat. `ring` is told how often it has expired."""

    def __init__(self, schedule: Schedule, origin: int | None, ring: Callable[[int], bool]) -> None:
        """`origin` is what its clock showed at the launch. `ring` says whether anyone still listens."""
        self._schedule, self.origin, self._ring = schedule, origin, ring
        self._timer: Timer | None = None
        self.interval = 0

    @property
    def left(self) -> int:
        return max(1, self._timer.deadline - self._schedule.now) if self._timer else 0

    def stop(self) -> None:
        self._schedule.cancel(self._timer)
        self._timer, self.interval = None, 0

    def start(self, deadline: int, interval: int, place: Place, pid: int) -> None:
        def expire() -> None:
            count = 1 + (self._schedule.now - deadline) // interval if interval else 1
            self._timer = None
            if self._ring(count) and interval:
                self.start(deadline + count * interval, interval, place, pid)

        self.stop()
        self._timer, self.interval = self._schedule.add(deadline, place, pid, expire), interval


_WITH_OPEN_MEMORY: list["TracedProcess"] = []


class TracedProcess:
    def __init__(self, pid: int) -> None:
        self.pid = pid
        self.alarm: Countdown | None = None
        self.timers: dict[int, Countdown] = {}
        """Its POSIX timers, by their ids."""
        self.overruns: dict[int, int] = {}
        """For each of those, how often it has expired beyond the signal that it last sent."""
        self.last_senders: dict[int, Countdown] = {}
        """For each signal, the timer that last sent it."""
        self.stops_at_writes = False
        self.has_called_time = False
        self.executable = ""
        """The path of what it last called exec on, or else of what its parent had."""
        self.latest_file_time = 0
        """Its wall clock shows no less, or a file that it has seen would lie in the future."""
        self._memory = -1
        self._is_java: bool | None = None
        self._is_builder: bool | None = None
        self._python_data: list[range] | None = None
        self.loan: vdso.Loan | None = None
        """Where it can be lent the time."""
        self.has_had_threads = False

    @property
    def is_python(self) -> bool:
        return os.path.basename(self.executable).startswith("python")

    @property
    def is_java(self) -> bool:
        if self._is_java is None:
            with open(f"/proc/{self.pid}/maps", "rb") as file:
                self._is_java = b"/libjvm.so" in file.read()
        return self._is_java

    @property
    def is_builder(self) -> bool:
        """Whether it decides by the times of files what must be built again."""
        if self._is_builder is None:
            self._is_builder = os.path.basename(os.readlink(f"/proc/{self.pid}/exe")) in _BUILDERS
        return self._is_builder

    def is_pythons_own(self, address: int) -> bool:
        """Whether it lies in CPython's static data, as the GIL does, and no lock of a program's."""
        return any(address in area for area in self.python_data)

    @property
    def python_data(self) -> list[range]:
        if self._python_data is None:
            with open(f"/proc/{self.pid}/maps", "rb") as file:
                found = _PYTHON_DATA.findall(file.read())
            self._python_data = [range(int(start, 16), int(zeros or end, 16)) for start, end, zeros in found]
        return self._python_data

    @property
    def memory(self) -> int:
        """An open file, which stays readable if the process later forbids inspection."""
        if self._memory < 0:
            # With many processes, the latest take turns, so that the worker never runs out of descriptors.
            if len(_WITH_OPEN_MEMORY) >= resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 4:
                _WITH_OPEN_MEMORY[-1].close_memory()
            self._memory = os.open(f"/proc/{self.pid}/mem", os.O_RDWR)
            _WITH_OPEN_MEMORY.append(self)
        return self._memory

    def close_memory(self) -> None:
        if self._memory >= 0:
            os.close(self._memory)
            self._memory = -1
            _WITH_OPEN_MEMORY.remove(self)

    def forget_image(self) -> None:
        """At an exec or the exit. An alarm outlives an exec."""
        for timer in self.timers.values():
            timer.stop()
        self.timers.clear()
        self.has_called_time = False
        self._is_java = self._is_builder = self._python_data = self.loan = None
        self.has_had_threads = False
        self.close_memory()


class TracedThread:
    def __init__(self, tid: int, process: TracedProcess, place: Place, entropy: Streams) -> None:
        self.tid, self.process, self.place = tid, process, place
        self.children = 0
        self.entropy = entropy
        self.affinity = 0
        """The mask of cores that it has set for itself or inherited, if any."""
        self.timer: Timer | None = None
        """That of the wait that it is in."""
        self.call_name = ""
        self.arguments: tuple[int, ...] = ()
        """Those of its latest call, as the program gave them. At the call's end, a register may hold something else."""
        self.on_exit: Callable[[], None] | None = None
        """What is to be done when its current call ends."""
        self.changed: dict[int, int] = {}
        """The registers that were changed for its current call, with their own values."""
        self.restarting: tuple[Site, int] | None = None
        """A wait that a signal broke into and that the kernel will start again, with its deadline."""
        self.spins = 0
        """How much it has looked at the clock or polled since it last waited."""
        self.stack_at_clock = 0
        """Its stack pointer when it last stopped to read the clock."""
        self.back_offs = (0, 0)
        """The time of its latest sleep that took no time, and how many it has had at that time."""
        self.missed_child: tuple[int, int] | None = None
        """The child that it last looked for, without waiting, while that still ran; and the time of that look."""
        self.is_spinner = self.is_released = False


class World:
    def __init__(self, pins: Pins) -> None:
        self.pins = pins
        self.asked: set[Asked] = set()
        """What the run may have drawn on. What Python asks for in every run is left out."""
        self.file_times = FileTimes(pins.own_folders, pins.start * SECOND, self._process_ids, pins.fixed_file_time)
        self.listings: dict[tuple[int, int], Listing] = {}
        """The folders that were listed, by their device and inode."""
        self.schedule = Schedule(self.file_times.move_to)
        self.threads: dict[int, TracedThread] = {}
        self.keyboard: InputSide | None = None
        self.peeked = False
        """Since the last input, the program has looked for a key and found none."""
        self.timer_files: dict[tuple[int, int], tuple[str, Countdown]] = {}
        """What stands in for each timerfd, by its device and inode."""
        self.socket_timeouts: dict[int, dict[str, int]] = {}
        """For a socket's inode, its timeouts to "receive" and to "send". The kernel is not told of them."""
        self.ending: set[int] = set()
        """The processes that have asked to exit, and whose end their parents cannot see yet."""
        self.borrowers: set[TracedProcess] = set()
        self.borrowing_thread: TracedThread | None = None
        """The one thread among several that has been lent the time, and whose reads are still to be counted."""
        self._reads_lent_to_thread = 0
        self.shown_ids: dict[int, int] = {}
        self.real_ids: dict[int, int] = {}

    def _process_ids(self) -> set[int]:
        return {thread.process.pid for thread in self.threads.values()}

    def keep_clock_past(self, process: TracedProcess, file_time: int) -> None:
        """Files that are written at one moment differ by nanoseconds, and so can be ahead of the clock."""
        if file_time > max(process.latest_file_time, self.pins.start * SECOND + self.schedule.now):
            process.latest_file_time = file_time
            self.recall_time(process)

    def origin(self, clock: int) -> int | None:
        """What a clock showed at the launch. None for one that counts CPU time. Raises ValueError for no clock."""
        if clock > _LAST_CLOCK:
            raise ValueError
        if clock in WALL_CLOCKS:
            return self.pins.start * SECOND + self.pins.nanoseconds
        return self.pins.uptime * SECOND + self.pins.nanoseconds if clock in _STEADY_CLOCKS else None

    def lend_time(self, process: TracedProcess, reads: int, stack: range = _EVERY_STACK) -> bool:
        """Let it read the clock that often with no stop. Says whether it can."""
        if not process.loan or process.latest_file_time > self.pins.start * SECOND + self.schedule.now:
            return False
        since = self.pins.nanoseconds + self.schedule.now
        wall, steady = self.pins.start * SECOND + since, self.pins.uptime * SECOND + since
        terms = vdso.TERMS.pack(stack.start, stack.stop - stack.start, *divmod(wall, SECOND), *divmod(steady, SECOND))
        self.borrowers.add(process)
        os.pwrite(process.memory, terms, process.loan.terms)
        os.pwrite(process.memory, struct.pack("q", reads), process.loan.counter)
        return True

    def lend_time_to_thread(self, thread: TracedThread, reads: int) -> None:
        """The same for one thread among several, until its next stop."""
        stack = range(thread.stack_at_clock - _NEAR_ON_STACK, thread.stack_at_clock + _NEAR_ON_STACK)
        if self.borrowing_thread is None and self.lend_time(thread.process, reads, stack):
            self.borrowing_thread, self._reads_lent_to_thread = thread, reads

    def settle_with_thread(self) -> None:
        """End the loan to a thread that is not running, and count the reads that it has made."""
        thread, self.borrowing_thread = self.borrowing_thread, None
        if thread and (loan := thread.process.loan):
            self.recall_time(thread.process)
            with contextlib.suppress(OSError, struct.error):
                (left,) = struct.unpack("q", os.pread(thread.process.memory, 8, loan.counter))
                thread.spins += self._reads_lent_to_thread - max(0, left)

    def recall_time(self, process: TracedProcess, copy: TracedProcess | None = None) -> None:
        """`copy` has just been forked from it, with what was left of the loan."""
        # Another thread's loan may have ended between the fork and now.
        if process.loan and (process in self.borrowers or process.has_had_threads):
            for holder in filter(None, (process, copy)):
                with contextlib.suppress(OSError):
                    os.pwrite(holder.memory, bytes(8), process.loan.size_of_stack)
        self.borrowers.discard(process)

    def begin_turn(self) -> None:
        self.peeked = False
        self.settle_with_thread()
        for thread in self.threads.values():
            thread.spins = 0


def has_signal(tid: int, which: str, number: int) -> bool:
    """Whether the signal is in one of the thread's sets, named as in /proc: SigCgt, SigPnd or ShdPnd."""
    with open(f"/proc/{tid}/status", "rb") as file:
        found = re.search(rb"%s:\s*(\w+)" % which.encode(), file.read())
    return found is not None and bool(int(found[1], 16) >> number - 1 & 1)
