"""A pinned program sees a fixed machine, and entropy that no wrapper changes."""

import pytest
from support import python, traces

from harness.drive.tracing.streams import Streams

MACHINE = """
import ctypes, grp, os, pwd, socket, struct, time
time.sleep(5)
print(socket.gethostname(), open("/etc/hostname").read().strip(), socket.gethostbyname(socket.gethostname()))
print(pwd.getpwuid(os.getuid()).pw_name, grp.getgrgid(os.getgid()).gr_name)
print(os.cpu_count(), os.sched_getaffinity(0), open("/proc/cpuinfo").read().count("processor\\t"))
os.sched_setaffinity(0, {1}); print(os.sched_getaffinity(0))
libc, buffer = ctypes.CDLL(None), ctypes.create_string_buffer(256)
libc.ntp_gettime(buffer); print(*struct.unpack_from("q", buffer))
libc.sysinfo(buffer); print(*struct.unpack_from("q", buffer), open("/proc/uptime").read().split()[0])
print(os.times().user, os.times().elapsed)
"""
DRAW = "od -An -N8 -tx8 /dev/urandom"


@traces
@pytest.mark.parametrize("pin", [["system"], ["system", "pid"]])
def test_the_machine_is_a_fixed_one(suite, pin):
    golden = "testhost testhost 127.0.1.1\nplayer player\n2 {0, 1} 2\n{1}\n1704110405\n1005 1005.00\n5.0 1005.0\n"
    suite.case(golden, command=python(MACHINE), pin=pin).run().passes()


@traces
def test_a_wrapper_does_not_change_entropy(suite):
    ways = {"direct": DRAW, "env": f"env {DRAW}", "script": ["sh", "-c", f"({DRAW} >/dev/null); exec {DRAW}"]}
    suite.case(implementations=ways, pin="system").save().passes()


@traces
def test_each_child_draws_its_own(suite):
    script = f"for n in 1 2 3; do {DRAW}; done | sort -u | wc -l"
    suite.case("3\n", command=["sh", "-c", script], pin="system").run().passes()


def started(*executables):
    streams = Streams(0, ())
    for executable in executables[:-1]:
        streams.enter(executable)
        streams.draw("getrandom", 8)
        streams.for_child()
    streams.enter(executables[-1])
    return streams.draw("getrandom", 8), streams.for_child().draw("getrandom", 8)


def test_an_exec_starts_afresh_unless_the_program_restarts_itself():
    assert started("wrapper", "game") == started("game")
    assert not set(started("game", "game")) & set(started("game"))


def test_a_device_gives_the_same_bytes_however_they_are_read():
    whole, parts = Streams(0, ()), Streams(0, ())
    assert whole.read_device(9000) == b"".join(map(parts.read_device, (3, 0, 4093, 4904)))
