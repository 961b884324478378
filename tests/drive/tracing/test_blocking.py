"""Tracing changes the result of no call that blocks, and nothing of the tracer's own pace shows."""

import os
import re
import sys

import pytest
from support import python, sh, traces

pytestmark = traces

SOCKET_CALLS = (
    "read readv recv recvmsg recvmmsg splice accept accepted connect write writev send sendmsg sendmmsg sendfile"
)
BROKEN_OFF = "EINTR@1000"
# For each call in programs/blocking.c: its result if the signal is ignored, and if it has a handler with SA_RESTART.
RESULTS = {
    **dict.fromkeys(SOCKET_CALLS.split(), ("EAGAIN@2000", BROKEN_OFF)),
    "connect-tcp": ("EINPROGRESS@2000", BROKEN_OFF),
    "timeout-read-back": ("2@0", "2@0"),
    "timeout-removed": ("1@3000", "1@3000"),
    "epoll_pwait": ("0@2000", BROKEN_OFF),
    "sigwaitinfo": ("12@2000", BROKEN_OFF),
    "semop": ("0@2000", BROKEN_OFF),
    "semtimedop": ("EAGAIN@2000", BROKEN_OFF),
    "msgrcv": ("1@2000", BROKEN_OFF),
    "msgsnd": ("0@2000", BROKEN_OFF),
    "io_getevents": ("0@2000", BROKEN_OFF),
    "io_pgetevents": ("0@2000", BROKEN_OFF),
    "inotify": ("32@2000", "32@2000"),
    "mq_timedreceive": ("ETIMEDOUT@2000", "ETIMEDOUT@2000"),
}
KERNEL = tuple(map(int, re.findall(r"\d+", os.uname().release)[:2]))
if KERNEL < (6, 5):
    # It adds the page to a full Unix socket's last buffer, and does not block.
    del RESULTS["sendfile"]
if KERNEL >= (6, 7):
    RESULTS |= dict.fromkeys(("futex_wait", "futex_waitv"), ("ETIMEDOUT@2000", "ETIMEDOUT@2000"))


@pytest.mark.parametrize("column, signal", [(0, "ignored"), (1, "handled")])
def test_a_signal_ends_a_call_only_if_it_would_without_the_pin(suite, built, column, signal):
    for name, results in RESULTS.items():
        suite.case(results[column], name, command=[built("blocking"), name, signal], files={}, pin="system")
    suite.run().passes(len(RESULTS))


@pytest.mark.parametrize("library", ["glibc", "musl"])
def test_only_the_wait_for_pythons_lock_is_by_real_time(suite, built, library):
    suite.case("0 100\n", command=[built(f"python-{library}")], pin="system", timeout=10).run().passes()


WAITS_FOR_CHILDREN = """import subprocess, time
def took(action):
    lengths = set()
    for _ in range(15):
        start = time.monotonic()
        action()
        lengths.add(f"{time.monotonic() - start:.4f}")
    print(*lengths)
def stop():
    child = subprocess.Popen(["sleep", "9"])
    child.terminate()
    child.wait(5)
took(lambda: subprocess.run(["sh", "-c", "sleep 1; echo hi"], capture_output=True, timeout=5))
took(lambda: subprocess.run(["cat", "/dev/null"], capture_output=True, timeout=5))
took(lambda: subprocess.run(["true"], timeout=5))
took(stop)
"""


@pytest.mark.parametrize("pin", [["system"], ["system", "pid"]], ids="+".join)
def test_a_child_takes_no_time_to_end(suite, pin):
    suite.case("1.0000\n" + "0.0000\n" * 3, command=python(WAITS_FOR_CHILDREN), pin=pin).run().passes()


def test_a_child_whose_exit_closed_its_pipe_is_found_at_the_first_look(suite):
    source = """import os
found = 0
for _ in range(30):
    source, sink = os.pipe()
    if not (child := os.fork()): os._exit(0)
    os.close(sink), os.read(source, 1)
    found += os.waitpid(child, os.WNOHANG)[0] == child
print(found)"""
    suite.case("30\n", command=python(source), pin="system").run().passes()


def test_a_nap_for_a_child_that_goes_on_takes_its_time(suite):
    source = """import subprocess, time
child, start = subprocess.Popen(["sleep", "1"]), time.monotonic()
child.poll(), time.sleep(0.001), child.kill(), child.poll(), time.sleep(2)
print(f"{time.monotonic() - start:.3f}")"""
    suite.case("2.001\n", command=python(source), pin="system").run().passes()


def test_more_children_than_descriptors(suite):
    script = "for n in $(seq 150); do sleep 5 & done; wait; date +%T"
    suite.case("12:00:05\n", command=sh(script), pin="system", seed=0)
    suite.run(launcher=["sh", "-c", 'ulimit -n 128; exec "$@"', "sh", sys.executable, "-m", "harness"]).passes()
