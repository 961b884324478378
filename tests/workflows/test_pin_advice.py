"""The hint to pin a slow terminal UI is given only after the pin has been tried."""

import pytest
from support import UNTRACEABLE, python, traces

pytestmark = traces
RAW = "import os, time, tty; tty.setcbreak(0); print('ready', flush=True); os.read(0, 1)\n"
TICKER = """
import itertools, select
for tick in itertools.count():
    print(tick, end="\\r", flush=True)
    if select.select([0], [], [], 0.02)[0]: break
input()
"""
KEY = [{"text": "x"}]


def test_a_new_golden_says_what_the_pin_would_save(suite):
    suite.case(command=python(RAW + "time.sleep(2)"), input=KEY).run("--update").passes().says("pin: system would save")
    assert "pin: system" not in suite.run().passes().text


def test_a_timeout_that_the_pin_cures_names_it(suite):
    suite.case("", command=python(RAW + "time.sleep(60)"), input=KEY, timeout=2)
    suite.run().fails("timeout").says("set pin: system, with which it ran to its end")


def test_a_timeout_that_the_pin_does_not_cure_does_not(suite):
    suite.case("", command=python(RAW + "while True: pass"), input=KEY, timeout=1.3)
    assert "pin: system" not in suite.run().fails("timeout").text


@pytest.mark.parametrize(("steps", "hint"), [(["x"], "it ran to its end"), (["x", "y"], "it comes to rest")])
def test_a_program_that_redraws_is_tried_with_the_pin(suite, steps, hint):
    suite.case("", command=python(TICKER), input=steps, timeout=2)
    suite.run().fails("timeout").says("it redraws on a timer", f"set pin: system, with which {hint}")


def test_a_redraw_that_is_under_way_at_the_timeout_gets_time_to_finish(suite):
    slow = TICKER.replace(
        "    if select", "    until = time.monotonic() + 0.1\n    while time.monotonic() < until: pass\n    if select"
    )
    suite.case("", command=python("import time" + slow), input=["x"], timeout=1.1)
    suite.run(launcher=UNTRACEABLE).fails("timeout").says("it redraws on a timer")


def test_no_pin_is_advised_where_it_cannot_be_applied(suite):
    suite.case("", command=python(TICKER), input=["x"], timeout=2)
    assert "pin: system" not in suite.run(launcher=UNTRACEABLE).fails("timeout").says("it redraws on a timer").text
