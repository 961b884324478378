"""What a long command shows while it works, on a terminal and in a log."""

import sys

import pexpect
import pytest

from harness.drive.capture.emulator import Emulator
from harness.report.text import console

CURSOR_IS_SHOWN = 25
SCRIPT = """
from harness.report.text import console
console.REFRESH = 0
out = console.Console()
with out.progress("starting", %s):
    out.advance(3)
    out.say("a finding")
    out.show_activity("shrinking", "3 sessions in 7 s")
    print("\\a", end="", flush=True)
out.say("done")
"""


@pytest.mark.parametrize(
    ("total", "start", "count"), [(8, "shrinking ━", "3/8"), (None, "shrinking: 3 sessions in 7 s ", "")]
)
def test_the_bar_names_the_stage_below_the_output_and_leaves_no_trace(total, start, count):
    output = pexpect.run(f"{sys.executable} -Xutf8 -c '{SCRIPT % total}'", env={"TERM": "xterm"})
    screen = Emulator(80, 6)
    during, _, after = output.partition(b"\a")
    screen.feed(during)
    finding, bar = (row.rstrip() for row in screen.text().splitlines() if row.strip())
    assert finding == "a finding" and bar.startswith(start) and count in bar and "?" not in bar
    screen.feed(after)
    assert [row.rstrip() for row in screen.text().splitlines() if row.strip()] == ["a finding", "done"]
    assert screen.mode(CURSOR_IS_SHOWN)


def test_a_log_gets_a_line_only_now_and_then(capsys, monkeypatch):
    out = console.Console()
    with out.progress("starting", None):
        out.show_activity("exploring", "1 session in 0 s")
        monkeypatch.setattr(console, "LOG_INTERVAL", 0)
        out.show_activity("exploring", "9 sessions in 10 s")
    assert capsys.readouterr() == ("", "exploring: 9 sessions in 10 s\n")
