"""Each kind of timer ends as it does without the pin, at exactly its time."""

import sys

import pytest
from support import python, sh, traces

pytestmark = traces

WAITS = "0@2000 0@4000 0@6000 0@8000 0@10000 0@12000 ETIMEDOUT@14000 EAGAIN@16000"
# What programs/timers.c prints: each result, and the milliseconds at which it came.
RESULTS = {
    "waits": WAITS,
    "ignored": WAITS,
    "handled": " ".join(f"EINTR@{second}000" for second in range(1, 9)),
    "time-left": "EINTR@2000 30@2000",
    "select-sets": "0@1000 0@1000",
    "mask-restored": "0@1000",
    "ignored-at-the-deadline": "0@1000 0@2000 0@3000",
    "absolute": "0@2000 ETIMEDOUT@5000",
    "priority-lock": "1@3000 0@5000",
    "message-queue": "ETIMEDOUT@2000 ETIMEDOUT@4000",
    "bad-arguments": "EINVAL@0 EFAULT@0 EINVAL@0 EINVAL@0 EINVAL@0 EINVAL@0",
    "alarm": "9@0 EINTR@3000",
    "setitimer": "EINTR@1000 EINTR@1250 EINTR@1500",
    "timer-thread": "7@1000 7@3000 0@8000",
    "timer-overrun": "1@3500 2@3500 EAGAIN@3500 1@4000 0@4000",
    "timerfd": "1@2000 3@5500 1@6000 0@9000",
    "vtime": "0@20000 0@40000",
    "threads": "0@2000 1@2000 2@2000",
    "fork": "0@1000 1@2000 1@2000",
    "vfork": "0@1000 0@3000 1@3000",
    "exec-from-a-thread": "0@3000",
    "stopped": "1@1000 0@5000 0@7000",
    "vdso": "1704110407@0",
}


@pytest.mark.parametrize("pin", [["system"], ["system", "pid"]], ids="+".join)
def test_every_kind_of_timer(suite, built, pin):
    for name, results in RESULTS.items():
        suite.case(results + " ", name, command=[built("timers"), name], pin=pin, seed=7)
    suite.case("", "exec", command=[built("timers"), "alarm-outlives-exec"], pin=pin, exit="SIGALRM")
    suite.run("--repeat", 3).passes(len(RESULTS) + 1)


SLOW_TRACER = """
import os, time, harness.cli
def slow_waitpid(*arguments, real=os.waitpid):
    time.sleep(0.01)
    return real(*arguments)
os.waitpid = slow_waitpid
harness.cli.main()
"""


def test_a_timed_read_is_timed_even_if_the_program_gets_to_it_during_the_launch(suite, built):
    """A slow tracer finds a stop at every look, and so could serve the program up to its read in one go."""
    suite.case(RESULTS["vtime"] + " ", command=[built("timers"), "vtime"], pin="system")
    suite.run(launcher=[sys.executable, "-c", SLOW_TRACER]).passes()


def test_timeout_ends_a_longer_sleep(suite):
    script = "timeout 5 sleep 9; echo $? $(date +%T); timeout 9 sleep 5; echo $? $(date +%T)"
    suite.case("124 12:00:05\n0 12:00:10\n", command=sh(script), pin="system", seed=0)
    suite.run("--repeat", 3).passes()


def test_a_busy_python_thread_lets_the_others_run_and_takes_no_time(suite):
    source = """import threading, time
def think():
    while not stop: pass
stop, began = False, time.time()
(thinker := threading.Thread(target=think)).start()
stop = True
thinker.join()
threading.Event().wait(0.005)
print(round(time.time() - began, 3))"""
    suite.case("0.005\n", command=python(source), pin="system").run("--repeat", 3).passes()


def test_a_loop_that_only_spins_is_told_why_it_times_out(suite):
    suite.case(command=sh("while :; do :; done"), pin="system", timeout=1).run().fails("timeout").says(
        "stops the clock"
    )


def test_a_loop_that_watches_the_clock_ends(suite):
    source = "import time\nend = time.time() + 2\nwhile time.time() < end: pass\nprint(round(time.time() - end))"
    suite.case("0\n", command=python(source), pin="system", timeout=200).run().passes()


def test_no_time_passes_while_piped_input_is_on_its_way(suite):
    source = "import os, signal\nsignal.alarm(1)\nprint(sum(map(len, iter(lambda: os.read(0, 1 << 20), b''))))"
    suite.case("4000000\n", command=python(source), pin="system", mode="pipe", input=["x" * 99_999] * 40)
    suite.run("--repeat", 5).passes()
