"""Follows every thread of a run, and hands each stop to its handler."""

import contextlib
import ctypes
import errno
import os
import signal
import struct
from collections.abc import Callable

from harness.drive.program import process
from harness.drive.program.system import libc
from harness.drive.program.system.processors import NUMBERS
from harness.drive.tracing import (
    alarms,
    children,
    clocks,
    entropy,
    files,
    folders,
    machine,
    pids,
    ptrace,
    seccomp,
    sockets,
    waits,
)
from harness.drive.tracing.call import Handler, TracedCall
from harness.drive.tracing.schedule import Place
from harness.drive.tracing.streams import Streams
from harness.drive.tracing.world import Pins, TracedProcess, TracedThread, World, has_signal
from harness.model.command import CannotPin

MAX_STOPS_AT_ONCE = 200
"""After this many, the caller gets to read the output and look at its deadline."""
_GAP_BETWEEN_FILE_CALLS = 0.0005
_STOPPING = (signal.SIGSTOP, signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU)


def _take_stop() -> tuple[int, int]:
    """The id and the status of a thread that has stopped or ended. The id is 0 if there is none."""
    try:
        return os.waitpid(-1, os.WNOHANG | ptrace.ALL_CHILDREN)
    except ChildProcessError:
        return 0, 0


def _refuse_tracing(call: TracedCall) -> None:
    raise CannotPin("the program traces others, as a debugger or a leak checker does", "turn that off, or drop the pin")


def _clone(call: TracedCall) -> None:
    if call.argument(0) & seccomp.UNTRACED:
        _refuse_tracing(call)


def handlers(pins: Pins) -> dict[str, Handler]:
    own = clocks.HANDLERS | entropy.HANDLERS | waits.HANDLERS | alarms.HANDLERS
    own |= sockets.HANDLERS
    own |= files.HANDLERS | folders.HANDLERS | machine.HANDLERS
    own |= {"ptrace": _refuse_tracing, "clone": _clone}
    return children.added_to(own | pids.HANDLERS if pins.pids else own)


PROGRAM: Place = ()
BESIDE: dict[str, Place] = {"server": (0, 1), "setup": (0, 2), "after": (0, 3)}
"""The place of each other command's first thread. The program's own threads count from 1, so it has none of these."""


def _command_of(place: Place) -> Place:
    return place[:2] if place[:1] == (0,) else PROGRAM


class Traced(process.Process):
    """One command under a run's tracer. Its `poll` serves the stops of every command of the run."""

    def __init__(self, pid: int, tracer: "Tracer", place: Place) -> None:
        self.tracer, self._place = tracer, _command_of(place)
        super().__init__(pid)
        tracer.follow(pid, place)

    def _open_descriptor(self) -> int:
        return self.tracer.signals

    @property
    def wakeup(self) -> int:
        return self.tracer.signals

    @property
    def has_threads(self) -> bool:
        """Whether it, or anything that it started, is still there."""
        return bool(self.tracer.threads_of(self._place))

    @property
    def births_and_ends(self) -> int:
        return self.tracer.births_and_ends

    def poll(self) -> None:
        self.tracer.poll()

    def end(self, close: Callable[[], None]) -> None:
        try:
            self.tracer.end_command(self._place)
        finally:
            close()
        process.end_children()


class Tracer:
    """Serves all the commands of one run, which so share a clock. It is closed when all have been ended."""

    def __init__(self, pins: Pins) -> None:
        self.world = World(pins)
        if pins.pids:
            pids.assign(self.world, os.getpid(), (0,))
        self._call, self._handlers = TracedCall(self.world), sockets.with_timeouts(handlers(pins))
        self._unplaced: set[int] = set()
        """New threads that stopped before their parent reported them. They wait for their place in the tree."""
        self._put_off: list[int] = []
        """Threads that look for a child. They stay stopped until no process is ending."""
        self.lenders: dict[int, int] = {}
        """For each child of vfork, the thread that cannot run until it has called exec or ended."""
        self.stops = self.births_and_ends = self._setups = 0
        self._has_started = False
        self.may_rest = False
        """The latest stop was at the start of a wait."""
        self._is_amid_files = False
        """The latest stop was at a call about a file. Those come in hundreds, so `poll` stays for the next."""
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
        mask = ctypes.c_ulong(1 << signal.SIGCHLD - 1)
        self.signals = libc.syscall(NUMBERS["signalfd4"], -1, ctypes.addressof(mask), 8, os.O_NONBLOCK | os.O_CLOEXEC)
        """Readable when `poll` has work to do."""

    def close(self) -> None:
        os.close(self.signals)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])

    def place_beside(self, role: str) -> Place:
        """The place for another command than the program. A run may have two setups, which must not draw alike."""
        if role != "setup":
            return BESIDE[role]
        self._setups += 1
        return (*BESIDE[role], self._setups)

    def follow(self, pid: int, place: Place) -> None:
        """Take in the first process of a command."""
        self.births_and_ends += 1
        self.world.threads[pid] = TracedThread(
            pid, TracedProcess(pid), place, Streams(self.world.pins.entropy_seed, place)
        )
        if self.world.pins.pids:
            pids.assign(self.world, pid, place)

    def threads_of(self, command: Place) -> set[int]:
        return {tid for tid, thread in self.world.threads.items() if _command_of(thread.place) == command}

    def serve_until_exec(self, command: Traced) -> None:
        """Serve the launch, and none of the command's own calls, since the world does not know its terminal yet."""
        self._has_started = False
        while not self._has_started and command.status is None:
            self._guarded(self._on_event, *os.waitpid(command.pid, ptrace.ALL_CHILDREN))

    def poll(self) -> None:
        # The descriptor is cleared first, so that no stop goes unannounced.
        try:  # noqa: SIM105  # This runs at every stop, and `suppress` is slower.
            os.read(self.signals, 128)
        except BlockingIOError:
            pass
        for _ in range(MAX_STOPS_AT_ONCE):
            tid, status = _take_stop()
            if not tid and self._is_amid_files:
                self._is_amid_files = False
                signal.sigtimedwait((signal.SIGCHLD,), _GAP_BETWEEN_FILE_CALLS)
                tid, status = _take_stop()
            if not tid:
                return
            self.stops += 1
            self._guarded(self._on_event, tid, status)

    def advance(self, to: int) -> bool:
        """Move the clock, as far as the first timer. Says whether one fired."""
        self.world.settle_with_thread()
        for borrower in list(self.world.borrowers):
            self.world.recall_time(borrower)
        try:
            return self.world.schedule.advance(to)
        except ProcessLookupError:
            return True

    def _guarded(self, handle: Callable[[int, int], None], tid: int, status: int) -> None:
        """A thread can be killed while it is stopped. Its end is then the next thing to be reported."""
        try:  # noqa: SIM105  # This runs at every stop, and `suppress` is slower.
            handle(tid, status)
        except (ProcessLookupError, FileNotFoundError):
            pass

    def _on_event(self, tid: int, status: int) -> None:
        thread, event, number = self.world.threads.get(tid), status >> 16, status >> 8 & 0xFF
        self.may_rest = self._is_amid_files = False
        if not os.WIFSTOPPED(status):
            self._on_end(tid, status)
        elif thread is None:
            self._unplaced.add(tid)
        elif event == ptrace.EVENT_SECCOMP:
            self._on_call(thread)
        elif number == ptrace.CALL_EXIT:
            self._on_call_exit(thread)
        elif event == ptrace.EVENT_STOP:
            ptrace.request(ptrace.LISTEN if number in _STOPPING else ptrace.CONT, tid)
        elif event == ptrace.EVENT_EXEC:
            self._on_exec(thread)
        elif event:
            self._on_birth(thread, event)
        else:
            self._on_signal(thread, number)

    def _on_call(self, thread: TracedThread) -> None:
        call = self._call
        call.load_start(thread)
        if thread is self.world.borrowing_thread:
            self.world.settle_with_thread()
        if children.is_too_early(call):
            self._put_off.append(thread.tid)
            return
        try:
            # Another filter of the program's may ask for a stop too.
            if handle := self._handlers.get(call.name):
                handle(call)
        except ValueError:
            call.answer(-errno.EINVAL)
        except PermissionError:
            raise CannotPin("the program forbids inspection, so that only root may trace it") from None
        except (OSError, OverflowError, struct.error):
            call.answer(-errno.EFAULT)
        # A restarted wait may have no time left, and so not wait at all. The next one must not take its deadline.
        thread.restarting = None
        if call.hold is None:
            self.may_rest, self._is_amid_files = call.is_wait, call.name in files.HANDLERS
            call.resume()
            return

        def release() -> None:
            thread.timer, thread.is_released = None, True
            self._on_call(thread)

        schedule, self.may_rest = self.world.schedule, True
        thread.timer = schedule.add(schedule.now + call.hold, thread.place, thread.process.pid, release)

    def _on_call_exit(self, thread: TracedThread) -> None:
        call = self._call
        call.load_end(thread)
        self._is_amid_files = call.name in files.HANDLERS
        finish, thread.on_exit = thread.on_exit, None
        # The program may have passed a bad address, and then has the kernel's own answer.
        with contextlib.suppress(OSError, OverflowError, struct.error):
            if finish:
                finish()
        call.resume()

    def _on_birth(self, parent: TracedThread, event: int) -> None:
        self.births_and_ends += 1
        tid = ptrace.event_message(parent.tid)
        parent.children += 1
        place = (*parent.place, parent.children)
        is_thread = os.path.exists(f"/proc/{parent.process.pid}/task/{tid}")
        owner = parent.process if is_thread else TracedProcess(tid)
        owner.executable = parent.process.executable
        self.world.threads[tid] = TracedThread(tid, owner, place, parent.entropy.for_child())
        self.world.threads[tid].affinity = parent.affinity
        self.world.recall_time(parent.process, self.world.threads[tid].process)
        if is_thread:
            parent.process.has_had_threads = True
        if event == ptrace.EVENT_VFORK:
            self.lenders[tid] = parent.tid
        if self.world.pins.pids and not is_thread:
            pids.assign(self.world, tid, place)
            parent.on_exit = lambda: pids.show_result(self._call)
        if tid in self._unplaced:
            self._unplaced.remove(tid)
            with contextlib.suppress(ProcessLookupError):
                ptrace.request(ptrace.CONT, tid)
        ptrace.request(ptrace.SYSCALL if parent.on_exit else ptrace.CONT, parent.tid)

    def _on_exec(self, leader: TracedThread) -> None:
        """If another thread called exec, it has taken the leader's id."""
        self.births_and_ends += 1
        self.world.schedule.cancel(leader.timer)
        self.lenders.pop(leader.tid, None)
        thread = self.world.threads.pop(ptrace.event_message(leader.tid), leader)
        self.world.threads[leader.tid] = thread
        thread.tid, thread.timer, thread.on_exit, thread.restarting = leader.tid, None, None, None
        thread.process.forget_image()
        thread.stack_at_clock = 0
        if self.world.borrowing_thread and self.world.borrowing_thread.process is thread.process:
            self.world.settle_with_thread()
        # The exec has overtaken whatever the other threads were doing.
        self.world.ending.discard(leader.tid)
        self._put_off = [tid for tid in self._put_off if tid != leader.tid]
        self._has_started = True
        self._call.load(thread)
        if not self._call.registers.are_64_bit:
            raise CannotPin("it starts a 32-bit program", "build that for 64 bits")
        try:
            entropy.prepare_image(self._call)
        except PermissionError:
            raise CannotPin("it starts a program that this user may not read, and so may not trace") from None
        except (OSError, struct.error, TypeError, ValueError, KeyError):
            # It was killed meanwhile, or its stack is not to be had. Either way it must not run unpinned.
            os.kill(leader.tid, signal.SIGKILL)
        self._call.resume()

    def _on_signal(self, thread: TracedThread, number: int) -> None:
        if thread.restarting and has_signal(thread.tid, "SigCgt", number):
            thread.restarting = None
        if self.world.pins.pids:
            pids.show_sender(self.world, thread.tid)
        ptrace.request(ptrace.CONT, thread.tid, number)

    def _on_end(self, tid: int, status: int) -> None:
        self.births_and_ends += 1
        process.note_end(tid, status)
        self._unplaced.discard(tid)
        self.lenders.pop(tid, None)
        if thread := self.world.threads.pop(tid, None):
            self.world.schedule.cancel(thread.timer)
            if tid == thread.process.pid:
                thread.process.forget_image()
                if thread.process.alarm:
                    thread.process.alarm.stop()
                children.note_end(self.world, tid)
                self._serve_put_off()

    def _serve_put_off(self) -> None:
        tids, self._put_off = self._put_off, []
        for thread in filter(None, map(self.world.threads.get, tids)):
            with contextlib.suppress(ProcessLookupError, FileNotFoundError):
                self._on_call(thread)

    def end_command(self, command: Place) -> None:
        """A traced id stays ours until we have taken its end, and a process cannot be reaped before its threads are."""
        if command == PROGRAM:
            self.world.keyboard = None
        while living := self.threads_of(command) | {tid for tid in self._unplaced if not process.is_serving(tid)}:
            for tid in living:
                with contextlib.suppress(OSError):
                    os.kill(tid, signal.SIGKILL)
            self._take_ends(living)

    def _take_ends(self, killed: set[int]) -> None:
        while killed:
            try:
                tid, status = os.waitpid(-1, ptrace.ALL_CHILDREN)
            except ChildProcessError:
                self.world.threads.clear()
                self._unplaced.clear()
                return
            if not os.WIFSTOPPED(status):
                self._on_end(tid, status)
                killed.discard(tid)
            elif tid not in killed:
                # It is another command's, or it was born as its parent was killed and now waits for a place.
                self.stops += 1
                self._guarded(self._on_event, tid, status)
