"""Every process and thread of a run reads the same clock."""

from support import python, traces

SOURCE = """
import os, threading, time
def show(): print(*{round(time.monotonic() - 1000, 3) for _ in range(3)}, round(time.time()) % 100, flush=True)
show(); time.sleep(1); show()
if not os.fork(): time.sleep(1); show(); os._exit(0)
os.wait(); show()
thread = threading.Timer(1, show); thread.start(); thread.join(); show()
"""


@traces
def test_the_clock_moves_for_all_when_any_process_or_thread_sleeps(suite):
    golden = "".join(f"{second}.0 {second}\n" for second in (0, 1, 2, 2, 3, 3))
    suite.case(golden, command=python(SOURCE), pin="system", timeout=240).run().passes()


@traces
def test_each_thread_is_charged_with_its_own_reads_of_the_clock_and_no_others(suite, built):
    suite.case("1000001000 ns, 20000 reads\n", command=[built("watcher")], pin="system").run().passes()


BETWEEN_TICKS = """
import threading, time
woken, seen = threading.Semaphore(0), []
def work():
    while woken.acquire():
        sum(range(50_000)); seen.append(round(time.monotonic() - 1000, 1))
threading.Thread(target=work, daemon=True).start()
for tick in range(1, 31):
    time.sleep(1)
    if tick % 5 == 0: woken.release()
time.sleep(1); print(*seen)
"""


@traces
def test_the_clock_waits_for_a_thread_that_has_slept_through_many_timers(suite):
    suite.case(
        "5.0 10.0 15.0 20.0 25.0 30.0\n", command=python(BETWEEN_TICKS), pin="system", timeout=240
    ).run().passes()
