"""Answers the calls that read a clock, and slows a thread that does nothing else."""

import struct

from harness.drive.tracing.call import Handler, TracedCall
from harness.drive.tracing.world import SECOND, WALL_CLOCKS

HONEST_READS = 20_000
"""A thread that goes past this with no wait is watching the clock."""
HONEST_READS_IN_JAVA = 150_000
"""A JVM reads the clock several times for each class that it loads."""
READS_OF_A_SPINNER = 100
LENT_READS = 50
SHORT_STEP, LONG_STEP, SHORT_STEPS = 10**6, 10**7, 1000


def spins(call: TracedCall, weight: int = 1) -> bool:
    """A loop that watches the clock never rests, so the clock would never move. Each of its looks becomes a sleep."""
    thread = call.thread
    if thread.is_released:
        thread.is_released = False
        return False
    thread.spins += weight
    if not thread.is_spinner and thread.spins > HONEST_READS:
        if thread.process.is_java and thread.spins <= HONEST_READS_IN_JAVA:
            return False
        thread.is_spinner, thread.spins = True, READS_OF_A_SPINNER + 1
    if not thread.is_spinner or thread.spins <= READS_OF_A_SPINNER:
        return False
    call.hold = SHORT_STEP if thread.spins <= READS_OF_A_SPINNER + SHORT_STEPS * weight else LONG_STEP
    return True


def _is_pythons_own(call: TracedCall, clock: int) -> bool:
    """Python reads a steady clock for its locks, and calls `time` once to learn its zone."""
    if call.name == "time" and not call.thread.process.has_called_time:
        call.thread.process.has_called_time = True
        return True
    return clock not in WALL_CLOCKS


def now(call: TracedCall, clock: int) -> int:
    world, process = call.world, call.thread.process
    time = (world.origin(clock) or world.pins.nanoseconds) + world.schedule.now
    if not process.is_python or not _is_pythons_own(call, clock):
        world.asked.add("clock")
    return max(time, process.latest_file_time) if clock in WALL_CLOCKS else time


def _may_borrow(call: TracedCall) -> bool:
    """No stop tells which clock a borrower reads. Only in another world, which has a fraction, does that matter."""
    is_untold = call.world.pins.nanoseconds and "clock" not in call.world.asked
    return call.thread.process.loan is not None and not call.thread.is_spinner and not is_untold


def _clock_gettime(call: TracedCall) -> None:
    if not spins(call):
        call.write_time(call.argument(1), now(call, call.integer(0)))
        call.answer(0)
        thread = call.thread
        if not _may_borrow(call) or call.integer(0) not in (0, 1):
            return
        if thread.process.has_had_threads:
            thread.stack_at_clock = call.stack
        else:
            thread.spins += LENT_READS
            call.world.lend_time(thread.process, LENT_READS)


def lend_on_waking(call: TracedCall) -> None:
    """A thread that a timer has woken mostly reads the clock a few times, and waits again."""
    if call.thread.stack_at_clock and _may_borrow(call):
        call.world.lend_time_to_thread(call.thread, LENT_READS)


def _gettimeofday(call: TracedCall) -> None:
    if not spins(call):
        call.write_time(call.argument(0), now(call, 0), 1000)
        if zone := call.argument(1):
            call.write(zone, bytes(8))
        call.answer(0)


def _time(call: TracedCall) -> None:
    if not spins(call):
        seconds = now(call, 0) // SECOND
        if address := call.argument(0):
            call.write(address, struct.pack("q", seconds))
        call.answer(seconds)


HANDLERS: dict[str, Handler] = {"gettimeofday": _gettimeofday, "time": _time, "clock_gettime": _clock_gettime}
