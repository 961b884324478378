"""The hint to pin a slow terminal UI is given only after the pin has been tried."""

from support import python, traces

pytestmark = traces
RAW = "import os, time, tty; tty.setcbreak(0); print('ready', flush=True); os.read(0, 1)\n"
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
