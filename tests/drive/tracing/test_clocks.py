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
    suite.case(golden, command=python(SOURCE), pin="system").run().passes()
