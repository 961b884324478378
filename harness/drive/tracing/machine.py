"""Shows a fixed machine: its name, its user, its cores and its uptime, through calls and through the system's files."""

import errno
import os
import re
import struct
from collections.abc import Callable

from harness.drive.tracing import clocks
from harness.drive.tracing.call import Handler, TracedCall
from harness.drive.tracing.world import SECOND, World
from harness.model.worlds import Fact

FOLDERS = (b"/etc/", b"/proc/", b"/sys/")
"""Where the files that have stand-ins lie."""
_TICKS_A_SECOND = 100
_NAME_LENGTH = 65
_OWN_USAGE, _CHILDRENS_USAGE, _THREADS_USAGE = 0, -1, 1
_KILOBYTES_USED = 10240
_ONLY_READS = (0, 0xA001)
"""The modes of `adjtimex` that set nothing."""
_PROCESSES_IN_SYSINFO = 80


def _real(path: str) -> str:
    try:
        with open(path, encoding="latin-1") as file:
            return file.read()
    except OSError:
        return ""


def _uptime(world: World) -> float:
    return world.pins.uptime + world.schedule.now / SECOND


def _users(world: World) -> str:
    """The first line for an id is the one that counts."""
    user, home = world.pins.user, os.fsencode(world.pins.home).decode("latin-1")
    return f"{user}:x:{os.geteuid()}:{os.getegid()}:{user}:{home}:/bin/sh\n" + _real("/etc/passwd")


def _core_range(world: World) -> str:
    return f"0-{world.pins.cores - 1}\n" if world.pins.cores > 1 else "0\n"


def _processors(world: World) -> str:
    """Each is like the first real one, since libraries choose their instructions by its features."""
    first, cores = _real("/proc/cpuinfo").partition("\n\n")[0], world.pins.cores
    blocks = []
    for core in range(cores):
        fields = {"processor": core, "core id": core, "physical id": 0, "siblings": cores, "cpu cores": cores}
        block = first
        for field, value in (*fields.items(), ("model name", "Processor"), ("cpu MHz", "1000.000")):
            block = re.sub(rf"(?m)^({field}\s*:).*", rf"\1 {value}", block)
        blocks.append(block + "\n\n")
    return "".join(blocks)


def _statistics(world: World) -> str:
    """Every core has been idle since the boot."""
    pins, idle = world.pins, int(_uptime(world) * _TICKS_A_SECOND)
    rows = [("cpu ", idle * pins.cores), *((f"cpu{core}", idle) for core in range(pins.cores))]
    times = "".join(f"{name} 0 0 0 {ticks} 0 0 0 0 0 0\n" for name, ticks in rows)
    boot = pins.start - pins.uptime
    return f"{times}intr 0\nctxt 0\nbtime {boot}\nprocesses 1\nprocs_running 1\nprocs_blocked 0\nsoftirq 0\n"


_StandIn = tuple[Fact, Callable[[World], str]]
_STAND_INS: dict[bytes, _StandIn] = {
    b"/etc/hostname": ("host", lambda world: f"{world.pins.host}\n"),
    b"/proc/sys/kernel/hostname": ("host", lambda world: f"{world.pins.host}\n"),
    b"/etc/hosts": ("host", lambda world: f"{_real('/etc/hosts')}\n127.0.1.1 {world.pins.host}\n"),
    b"/etc/passwd": ("user", _users),
    b"/etc/group": ("user", lambda world: f"{world.pins.user}:x:{os.getegid()}:\n{_real('/etc/group')}"),
    b"/sys/devices/system/cpu/online": ("cores", _core_range),
    b"/sys/devices/system/cpu/present": ("cores", _core_range),
    b"/proc/cpuinfo": ("cores", _processors),
    b"/proc/stat": ("cores", _statistics),
    b"/proc/uptime": ("clock", lambda world: f"{_uptime(world):.2f} {_uptime(world) * world.pins.cores:.2f}\n"),
    b"/proc/loadavg": ("clock", lambda world: "0.00 0.00 0.00 1/1 1\n"),
}
_IN_A_CGROUP: dict[bytes, _StandIn] = {
    b"cpu.max": ("cores", lambda world: "max 100000\n"),
    b"cpu.cfs_quota_us": ("cores", lambda world: "-1\n"),
    b"cpuset.cpus": ("cores", _core_range),
    b"cpuset.cpus.effective": ("cores", _core_range),
}


def open_stand_in(call: TracedCall, index: int, path: bytes) -> None:
    """If the path in this argument tells of the machine, have the call open a file of ours in its place."""
    world, name = call.world, os.path.basename(path)
    stand_in = _IN_A_CGROUP.get(name) if path.startswith(b"/sys/fs/cgroup/") else _STAND_INS.get(path)
    if stand_in is None:
        return
    kind, content = stand_in
    world.asked.add(kind)
    ours = os.path.join(os.fsencode(world.pins.folder), name)
    os.makedirs(world.pins.folder, exist_ok=True)
    # Another process may be reading the last one.
    with open(ours + b".new", "w", encoding="latin-1") as file:
        file.write(content(world))
    os.replace(ours + b".new", ours)
    address = call.scratch - len(ours) - 1
    own = call.read(address, len(ours) + 1)
    call.write(address, ours + b"\0")
    call.change_argument(index, address)
    call.at_exit(lambda call: call.write(address, own))


def _uname(call: TracedCall) -> None:
    call.world.asked.add("host")
    real = os.uname()
    names = real.sysname, call.world.pins.host, real.release, real.version, real.machine, "(none)"
    call.write(call.argument(0), b"".join(os.fsencode(name).ljust(_NAME_LENGTH, b"\0") for name in names))
    call.answer(0)


def _all_cores(world: World) -> int:
    return (1 << world.pins.cores) - 1


def _get_affinity(call: TracedCall) -> None:
    world, size = call.world, (call.world.pins.cores + 63) // 64 * 8
    if call.integer(1) < size:
        raise ValueError
    world.asked.add("cores")
    call.write(call.argument(2), (call.thread.affinity or _all_cores(world)).to_bytes(size, "little"))
    call.answer(size)


def _set_affinity(call: TracedCall) -> None:
    """It is only noted, since the cores that the program sees are not real ones."""
    mask = int.from_bytes(call.read(call.argument(2), min(call.integer(1), 128)), "little") & _all_cores(call.world)
    if not mask:
        raise ValueError
    if call.world.real_ids.get(call.integer(0), call.integer(0)) in (0, call.thread.tid):
        call.thread.affinity = mask
    call.answer(0)


def _sysinfo(call: TracedCall) -> None:
    def finish(call: TracedCall) -> None:
        if call.result == 0:
            call.write(call.argument(0), struct.pack("q24x", int(_uptime(call.world))))
            call.write(call.argument(0) + _PROCESSES_IN_SYSINFO, struct.pack("H", 1))

    call.at_exit(finish)


def _adjust_clock(index: int) -> Handler:
    def handle(call: TracedCall) -> None:
        """Shows a clock that is in step and needs no correction."""
        (modes,) = struct.unpack("I", call.read(call.argument(index), 4))
        if modes not in _ONLY_READS:
            call.answer(-errno.EPERM)
        elif not clocks.spins(call):
            seconds, fraction = divmod(clocks.now(call, 0), SECOND)
            tick = 10**6 // _TICKS_A_SECOND
            call.write(call.argument(index), struct.pack("I68x3q112x", modes, seconds, fraction // 1000, tick))
            call.answer(0)

    return handle


def _getrusage(call: TracedCall) -> None:
    """As on the CPU-time clocks, a process has used all the program time since the launch."""
    if call.integer(0) not in (_OWN_USAGE, _CHILDRENS_USAGE, _THREADS_USAGE):
        raise ValueError
    if not clocks.spins(call):
        used = 0 if call.integer(0) == _CHILDRENS_USAGE else call.world.schedule.now
        call.write(call.argument(1), struct.pack("2q16xq104x", used // SECOND, used % SECOND // 1000, _KILOBYTES_USED))
        call.answer(0)


def _times(call: TracedCall) -> None:
    if not clocks.spins(call):
        ticks = call.world.schedule.now * _TICKS_A_SECOND // SECOND
        if call.argument(0):
            call.write(call.argument(0), struct.pack("q24x", ticks))
        call.answer(call.world.pins.uptime * _TICKS_A_SECOND + ticks)


HANDLERS: dict[str, Handler] = {
    "uname": _uname,
    "sched_getaffinity": _get_affinity,
    "sched_setaffinity": _set_affinity,
    "sysinfo": _sysinfo,
    "adjtimex": _adjust_clock(0),
    "clock_adjtime": _adjust_clock(1),
    "getrusage": _getrusage,
    "times": _times,
}
