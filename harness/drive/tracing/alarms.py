"""Keeps the timers that a program sets and does not wait in: alarms, POSIX timers and timerfds."""

import contextlib
import ctypes
import errno
import itertools
import os
import signal
import struct

from harness.drive.program.system import libc
from harness.drive.program.system.processors import NUMBERS
from harness.drive.tracing.call import Handler, TracedCall
from harness.drive.tracing.world import SECOND, Countdown, has_signal

_REAL_TIMER, _ABSOLUTE = 0, 1
_BY_NO_SIGNAL, _TO_A_THREAD = 1, 4
_FROM_A_TIMER = -2
_FROM_WORKING_FOLDER = -100


def _tell(call: TracedCall, countdown: Countdown, address: int, unit: int = 1) -> None:
    """The structure holds the interval, and then the time left."""
    if address:
        call.write_time(address, countdown.interval, unit)
        call.write_time(address + 16, max(countdown.left, unit) if countdown.left else 0, unit)


def _set(call: TracedCall, countdown: Countdown, new: int, old: int, is_absolute: bool = False, unit: int = 1) -> None:
    interval, time = (call.read_time(new + offset, unit) if new else 0 for offset in (0, 16))
    _tell(call, countdown, old, unit)
    countdown.stop()
    # One that counts CPU time never rings, since computing takes no time.
    if time and countdown.origin is not None:
        deadline = time - countdown.origin if is_absolute else call.world.schedule.now + time
        countdown.start(deadline, interval, call.thread.place, call.thread.process.pid)
    call.answer(0)


def _alarm_of(call: TracedCall) -> Countdown:
    process = call.thread.process

    def ring(_: int) -> bool:
        os.kill(process.pid, signal.SIGALRM)
        return True

    process.alarm = process.alarm or Countdown(call.world.schedule, 0, ring)
    return process.alarm


def _alarm(call: TracedCall) -> None:
    alarm, seconds = _alarm_of(call), call.argument(0) & 0xFFFFFFFF
    call.answer(max(1, round(alarm.left / SECOND)) if alarm.left else 0)
    alarm.stop()
    if seconds:
        alarm.start(call.world.schedule.now + seconds * SECOND, 0, call.thread.place, call.thread.process.pid)


def _setitimer(call: TracedCall) -> None:
    if call.integer(0) == _REAL_TIMER:
        _set(call, _alarm_of(call), call.argument(1), call.argument(2), unit=1000)


def _getitimer(call: TracedCall) -> None:
    if call.integer(0) == _REAL_TIMER:
        _tell(call, _alarm_of(call), call.argument(1), 1000)
        call.answer(0)


def _timer_create(call: TracedCall) -> None:
    process = call.thread.process
    timer_id = next(number for number in itertools.count() if number not in process.timers)
    value, number, how, tid = timer_id, signal.SIGALRM, 0, 0
    if event := call.argument(1):
        value, number, how, tid = struct.unpack("qiii", call.read(event, 20))
    targets = (process.pid, call.world.real_ids.get(tid, tid)) if how == _TO_A_THREAD else (process.pid,)
    if how != _BY_NO_SIGNAL and not 0 < number < signal.NSIG:
        raise ValueError

    def is_pending() -> bool:
        which = "SigPnd" if how == _TO_A_THREAD else "ShdPnd"
        return process.last_senders.get(number) is timer and has_signal(targets[-1], which, number)

    def ring(count: int) -> bool:
        info = ctypes.create_string_buffer(
            struct.pack("iii4xiiq", number, 0, _FROM_A_TIMER, timer_id, count - 1, value), 128
        )
        with contextlib.suppress(OSError):
            if is_pending():
                process.overruns[timer_id] += count
            elif how != _BY_NO_SIGNAL:
                process.overruns[timer_id], process.last_senders[number] = count - 1, timer
                queue = "rt_tgsigqueueinfo" if how == _TO_A_THREAD else "rt_sigqueueinfo"
                libc.syscall(NUMBERS[queue], *targets, number, ctypes.addressof(info))
        return True

    timer = Countdown(call.world.schedule, call.world.origin(call.integer(0)), ring)
    call.write(call.argument(2), struct.pack("i", timer_id))
    process.timers[timer_id], process.overruns[timer_id] = timer, 0
    call.answer(0)


def _timer(call: TracedCall) -> Countdown:
    if (timer := call.thread.process.timers.get(call.integer(0))) is None:
        raise ValueError
    return timer


def _timer_settime(call: TracedCall) -> None:
    _set(call, _timer(call), call.argument(2), call.argument(3), bool(call.integer(1) & _ABSOLUTE))


def _timer_gettime(call: TracedCall) -> None:
    _tell(call, _timer(call), call.argument(1))
    call.answer(0)


def _timer_getoverrun(call: TracedCall) -> None:
    _timer(call)
    call.answer(call.thread.process.overruns[call.integer(0)])


def _timer_delete(call: TracedCall) -> None:
    _timer(call).stop()
    del call.thread.process.timers[call.integer(0)]
    call.answer(0)


def _take_ticks(path: str) -> int:
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", 0) as file:
        return int.from_bytes(file.read(8) or b"", "little")


def _timerfd_create(call: TracedCall) -> None:
    """Nothing outside a process can make its timerfd ready, so it gets a named pipe, and reads the ticks from that."""
    world, origin = call.world, call.world.origin(call.integer(0))
    os.makedirs(world.pins.folder, exist_ok=True)
    os.mkfifo(path := os.path.join(world.pins.folder, str(len(world.timer_files))))

    def ring(count: int) -> bool:
        try:
            with open(os.open(path, os.O_WRONLY | os.O_NONBLOCK), "wb", 0) as file:
                file.write(struct.pack("Q", count + _take_ticks(path)))
        except OSError as error:
            return error.errno != errno.ENXIO
        return True

    file = os.stat(path)
    world.timer_files[file.st_dev, file.st_ino] = path, Countdown(world.schedule, origin, ring)
    text = os.fsencode(path) + b"\0"
    address, flags = call.scratch - len(text), call.integer(1)
    own = call.read(address, len(text))
    call.write(address, text)
    call.replace("openat", _FROM_WORKING_FOLDER, address, os.O_RDWR | flags)
    call.at_exit(lambda call: call.write(address, own))


def _timer_file(call: TracedCall) -> tuple[str, Countdown]:
    file = call.file(call.integer(0))
    if file is None or (found := call.world.timer_files.get((file.st_dev, file.st_ino))) is None:
        raise ValueError
    return found


def _timerfd_settime(call: TracedCall) -> None:
    path, countdown = _timer_file(call)
    _take_ticks(path)
    _set(call, countdown, call.argument(2), call.argument(3), bool(call.integer(1) & _ABSOLUTE))


def _timerfd_gettime(call: TracedCall) -> None:
    _tell(call, _timer_file(call)[1], call.argument(1))
    call.answer(0)


HANDLERS: dict[str, Handler] = {
    "getitimer": _getitimer,
    "alarm": _alarm,
    "setitimer": _setitimer,
    "timer_create": _timer_create,
    "timer_settime": _timer_settime,
    "timer_gettime": _timer_gettime,
    "timer_getoverrun": _timer_getoverrun,
    "timer_delete": _timer_delete,
    "timerfd_create": _timerfd_create,
    "timerfd_settime": _timerfd_settime,
    "timerfd_gettime": _timerfd_gettime,
}
