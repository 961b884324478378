"""Makes each sleep and timed wait endless, and ends it when the run's clock reaches its deadline."""

import contextlib
import errno
import os
import struct
import time
from collections.abc import Callable

from harness.drive.program.system.calls import BlockedCall
from harness.drive.tracing import children, clocks, entropy, ptrace
from harness.drive.tracing.call import Handler, TracedCall
from harness.drive.tracing.schedule import OVERSHOOT
from harness.drive.tracing.seccomp import COUNT_INPUT

POLL_WEIGHT = 10
"""A poll that does not wait counts as this many looks at the clock."""
MAX_BACK_OFFS = 1000

# The kernel's own results for a call that a signal broke into. Only a tracer sees them.
_RESTART_IF_ASKED, _RESTART_ALWAYS, _RESTART_UNLESS_HANDLED, _RESTART_WITH_TIME_LEFT = -512, -513, -514, -516
_INTERRUPTED = (-errno.EINTR, _RESTART_IF_ASKED, _RESTART_ALWAYS, _RESTART_UNLESS_HANDLED, _RESTART_WITH_TIME_LEFT)
_READS = ("read", "readv")
_ABSOLUTE, _MILLISECOND = 1, 10**6
_FUTEX_COMMAND, _FUTEX_WALL_CLOCK = 0x7F, 0x100
_FUTEX_WAIT, _FUTEX_LOCK_PI, _FUTEX_WAIT_BITSET, _FUTEX_WAIT_REQUEUE_PI, _FUTEX_LOCK_PI2 = 0, 6, 9, 11, 13
_NEXT_IN_NODE, _WORD_IN_NODE, _NODE_WAITS, _DEEPEST_NODE = 8, 20, 2, 1024
_DEV_TTY = os.makedev(5, 0)

Ending = Callable[[TracedCall, bool, int], None]
"""Finishes a call. It is told whether the timer ended it, and the time that was left."""


def wait(
    call: TracedCall, deadline: int | None, ending: Ending | None = None, timed_out: int = 0, resumes: bool = False
) -> None:
    """End a call at the deadline, with the result `timed_out`. The caller has taken the timeout out of the call.

    `resumes`: it goes on after a signal's handler, if that was installed with SA_RESTART.
    """
    thread, schedule, site = call.thread, call.world.schedule, call.site
    if thread.restarting and thread.restarting[0] == site:
        deadline = thread.restarting[1]
    thread.spins, call.is_wait = 0, True
    if deadline is not None:
        if children.is_needless_nap(thread, call.world, deadline):
            deadline = schedule.now - OVERSHOOT
        thread.timer = schedule.add(
            deadline, thread.place, thread.process.pid, lambda: ptrace.request(ptrace.INTERRUPT, thread.tid)
        )

    def finish(call: TracedCall) -> None:
        has_fired = thread.timer is not None and not schedule.cancel(thread.timer)
        thread.timer, is_interrupted = None, call.result in _INTERRUPTED
        if is_interrupted and has_fired:
            call.set_result(timed_out)
        elif is_interrupted:
            _restart(call, resumes)
            thread.restarting = None if deadline is None else (site, deadline)
        if has_fired:
            thread.missed_child = None
        if ending and deadline is not None:
            ending(call, has_fired, max(0, deadline - schedule.now))
        if has_fired:
            clocks.lend_on_waking(call)

    call.at_exit(finish)


def _restart(call: TracedCall, resumes: bool) -> None:
    """A traced call is broken into even by a signal that is ignored. Only one with a handler may end it."""
    if call.result == -errno.EINTR:
        # The kernel restarts a call only on its way to handle a signal, and this makes sure that it goes that way.
        ptrace.request(ptrace.INTERRUPT, call.thread.tid)
    if not resumes and call.result != _RESTART_ALWAYS:
        call.set_result(_RESTART_UNLESS_HANDLED)


def _is_terminal(call: TracedCall, device: int) -> bool:
    return call.world.keyboard is not None and device in (call.world.keyboard.device, _DEV_TTY)


def _peek(call: TracedCall, is_at_terminal: Callable[[], bool]) -> None:
    """A look for input that does not wait."""
    world = call.world
    if not clocks.spins(call, POLL_WEIGHT) and not world.peeked and world.keyboard:
        world.peeked = not world.keyboard.has_unread_input() and is_at_terminal()


def _polls_terminal(call: TracedCall) -> bool:
    task, arguments = f"/proc/{call.thread.tid}", call.thread.arguments
    blocked = BlockedCall(task, call.name, arguments, lambda _, device: _is_terminal(call, device))
    with contextlib.suppress(OSError, OverflowError, struct.error):
        return blocked.awaited().reading
    return False


def _in_milliseconds(index: int) -> Handler:
    def handle(call: TracedCall) -> None:
        if not (length := call.integer(index)):
            _peek(call, lambda: _polls_terminal(call))
            return
        call.change_argument(index, -1)
        wait(call, call.world.schedule.now + length * _MILLISECOND if length > 0 else None)

    return handle


def _by_pointer(
    index: int, unit: int = 1, *, tells_left: bool = True, has_sets: bool = False, timed_out: int = 0
) -> Handler:
    def ending(call: TracedCall, has_fired: bool, left: int) -> None:
        if tells_left:
            call.write_time(call.argument(index), left, unit)
        if has_sets and has_fired and call.result == 0:
            for address in filter(None, map(call.argument, (1, 2, 3))):
                call.write(address, bytes((call.integer(0) + 63) // 64 * 8))

    def handle(call: TracedCall) -> None:
        length = call.read_time(address, unit) if (address := call.argument(index)) else None
        if length == 0:
            _peek(call, lambda: _polls_terminal(call))
            return
        call.change_argument(index, 0)
        wait(call, None if length is None else call.world.schedule.now + length, ending, timed_out)

    return handle


def _sleep(call: TracedCall, deadline: int, left_at: int) -> None:
    def ending(call: TracedCall, has_fired: bool, left: int) -> None:
        call.write_time(0 if has_fired else left_at, left)

    wait(call, deadline, ending)
    # A poll of nothing, with no timeout, is a pause that every processor has.
    call.replace("ppoll", 0, 0, 0, 0)


def _deadline_of_sleep(call: TracedCall, length: int) -> int:
    """A JVM naps while its other threads catch up, as often as chance has it, and Java seeds from the nanoseconds.

    So such a nap lasts until all are at rest, and takes no time. A Java program's own sleeps are futex calls.
    """
    thread, now = call.thread, call.world.schedule.now
    if length > _MILLISECOND or not thread.process.is_java:
        return now + length
    count = thread.back_offs[1] + 1 if thread.back_offs[0] == now else 1
    thread.back_offs = now, count
    return now - OVERSHOOT if count <= MAX_BACK_OFFS else now + length


def _nanosleep(call: TracedCall) -> None:
    if length := call.read_time(call.argument(0)):
        _sleep(call, _deadline_of_sleep(call, length), call.argument(1))
    else:
        clocks.spins(call, POLL_WEIGHT)


def _clock_nanosleep(call: TracedCall) -> None:
    given, origin = call.read_time(call.argument(2)), call.world.origin(call.integer(0)) or 0
    if call.integer(1) & _ABSOLUTE:
        _sleep(call, given - origin, 0)
    elif given:
        _sleep(call, _deadline_of_sleep(call, given), call.argument(3))
    else:
        clocks.spins(call, POLL_WEIGHT)


def _futex(call: TracedCall) -> None:
    command, world = call.integer(1) & _FUTEX_COMMAND, call.world
    if command not in (_FUTEX_WAIT, _FUTEX_LOCK_PI, _FUTEX_WAIT_BITSET, _FUTEX_WAIT_REQUEUE_PI, _FUTEX_LOCK_PI2):
        return
    clock = 0 if call.integer(1) & _FUTEX_WALL_CLOCK or command == _FUTEX_LOCK_PI else 1
    origin = world.origin(clock) or 0
    deadline = call.read_time(call.argument(3)) + (world.schedule.now if command == _FUTEX_WAIT else -origin)
    if command == _FUTEX_WAIT_BITSET and call.thread.process.is_pythons_own(call.argument(0)):
        _wait_for_the_gil(call, time.clock_gettime_ns(clock) + max(0, deadline - world.schedule.now))
        return
    if command == _FUTEX_WAIT and _is_for_the_gil_on_musl(call):
        _wait_for_the_gil(call, deadline - world.schedule.now)
        return
    call.change_argument(3, 0)
    wait(call, deadline, timed_out=-errno.ETIMEDOUT)


def _is_for_the_gil_on_musl(call: TracedCall) -> bool:
    """In musl, a thread waits for a condition on a word in a node on its own stack.

    The nodes form a list, and the condition points to the last. If that pointer is in CPython's data, it is the GIL's.
    """
    process, node = call.thread.process, call.argument(0) - _WORD_IN_NODE
    if call.integer(2) != _NODE_WAITS or not 0 <= node - call.stack < _DEEPEST_NODE or not process.python_data:
        return False
    nodes: list[bytes] = []
    with contextlib.suppress(OSError, OverflowError, struct.error):
        while node and (pointer := struct.pack("Q", node)) not in nodes:
            nodes.append(pointer)
            (node,) = struct.unpack("Q", call.read(node + _NEXT_IN_NODE, 8))
    areas = (call.read(area.start, len(area)) for area in process.python_data)
    return any(pointer in area for area in areas for pointer in nodes)


def _wait_for_the_gil(call: TracedCall, real_timeout: int) -> None:
    """Python's threads take turns by this timeout. Our clock stands still while one runs, so the real one serves."""
    call.write_time(call.scratch, real_timeout)
    call.change_argument(3, call.scratch)
    call.thread.spins = 0
    call.at_exit(lambda _: None)


def _until_wall_time(index: int) -> Handler:
    def handle(call: TracedCall) -> None:
        if address := call.argument(index):
            deadline = call.read_time(address) - (call.world.origin(0) or 0)
            call.change_argument(index, 0)
            wait(call, deadline, timed_out=-errno.ETIMEDOUT, resumes=True)

    return handle


def _until_time_on_its_clock(index: int) -> Handler:
    """For the newer futex calls, which name the clock in the argument after the moment."""

    def handle(call: TracedCall) -> None:
        if address := call.argument(index):
            if (clock := call.integer(index + 1)) not in (time.CLOCK_REALTIME, time.CLOCK_MONOTONIC):
                raise ValueError
            deadline = call.read_time(address) - (call.world.origin(clock) or 0)
            call.change_argument(index, 0)
            wait(call, deadline, timed_out=-errno.ETIMEDOUT, resumes=True)

    return handle


def _read(call: TracedCall) -> None:
    file, keyboard = call.file(call.integer(0)), call.world.keyboard
    if entropy.is_source(file):
        entropy.answer_read(call)
    elif not (file and keyboard and _is_terminal(call, file.st_rdev)) or keyboard.has_unread_input():
        call.thread.spins = 0
    elif limit := keyboard.modes().read_timeout:
        wait(call, call.world.schedule.now + round(limit * 1000) * _MILLISECOND, _end_timed_read, resumes=True)
    else:
        _peek(call, lambda: True)


def _end_timed_read(call: TracedCall, has_fired: bool, left: int) -> None:
    """The terminal's own timer (VTIME) cannot be stopped. Each time that it ends the read too early, read again."""
    if call.result == 0 and not has_fired:
        call.thread.restarting = call.site, call.world.schedule.now + left
        call.repeat()


def ioctl(call: TracedCall) -> None:
    if call.integer(1) == COUNT_INPUT and (file := call.file(call.integer(0))) and _is_terminal(call, file.st_rdev):
        _peek(call, lambda: True)


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(_READS, _read),
    "poll": _in_milliseconds(2),
    "ioctl": ioctl,
    "select": _by_pointer(4, 1000, has_sets=True),
    "nanosleep": _nanosleep,
    "rt_sigtimedwait": _by_pointer(2, tells_left=False, timed_out=-errno.EAGAIN),
    "semop": lambda call: wait(call, None),
    "semtimedop": _by_pointer(3, tells_left=False, timed_out=-errno.EAGAIN),
    "io_getevents": _by_pointer(4, tells_left=False),
    "io_pgetevents": _by_pointer(4, tells_left=False),
    "futex": _futex,
    "futex_wait": _until_time_on_its_clock(4),
    "futex_waitv": _until_time_on_its_clock(3),
    "clock_nanosleep": _clock_nanosleep,
    "epoll_wait": _in_milliseconds(3),
    "mq_timedsend": _until_wall_time(4),
    "mq_timedreceive": _until_wall_time(4),
    "pselect6": _by_pointer(4, has_sets=True),
    "ppoll": _by_pointer(2),
    "epoll_pwait": _in_milliseconds(3),
    "epoll_pwait2": _by_pointer(3, tells_left=False),
}
