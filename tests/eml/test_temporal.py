"""`@temporal_loop` and the names that it brings in, under both back ends."""

import json

import pytest

# Stands in for the clock and for sleeping, and prints the length of each sleep.
FAKE_TIME = """
import asyncio
import time
[1000] => now
def clock():
    return now[0]
async def sleep(seconds):
    print("slept", round(seconds + 0.0, 6))
    now[0] += seconds
clock => time.monotonic
sleep => asyncio.sleep
import sys
sys.stderr => sys.stdout
"""
NEEDS_THE_PRELUDE = "@temporal_loop()\nasync def unused():\n    pass\n"


def event(kind, **details):
    return json.dumps({"stream": "eml", "proto": "eml-trace-v1", "type": f"eml:temporal:{kind}", **details})


def start(fn, max_wait=3600, check_interval=60):
    return event("start", fn=fn, max_wait=max_wait, check_interval=check_interval)


def sleeps(name, interval, *lengths):
    waiting = event("wait", name=name, check_interval=interval)
    return [line for length in lengths for line in (waiting, f"slept {float(length)}")]


def timeouts(name, fn):
    return [event("timeout", name=name, ok=False), event("timeout", fn=fn, ok=False)]


@pytest.fixture
def lines(workspace):
    """What a program shows under a fake clock, which is the same for both back ends and for plain CPython."""

    def run(source, **siblings):
        result = workspace.both(FAKE_TIME + source, **siblings)
        assert result.status == 0, result.screen
        assert result == workspace.cpython()
        return result.screen.splitlines()

    return run


def test_a_function_is_tried_until_it_is_true(lines):
    source = """
[0, "", "open"] => answers
def is_open():
    return answers.pop(0)
@temporal_loop(max_wait=30, check_interval=2)
async def enter(a, b):
    return [await temporal_wait(is_open, "gate"), await temporal_wait(5), a, b]
run_temporal(enter, 1, 2)^0
"""
    assert lines(source) == [
        start("enter", 30, 2),
        *sleeps("gate", 2, 2, 2),
        event("resolved", name="gate", ok=True),
        event("resolved", name="condition", ok=True),
        event("done", fn="enter", ok=True),
        "[True, True, 1, 2]",
    ]


@pytest.mark.parametrize(
    ("action", "outcome"),
    [
        ("", "TemporalTimeout('gate')"),
        (', timeout_action="return"', "None"),
        (', timeout_action="other", unknown=1', "TemporalTimeout('gate')"),
    ],
)
def test_the_last_sleep_stops_at_the_deadline(lines, action, outcome):
    source = f"""
@temporal_loop(max_wait=5, check_interval=2{action})
async def enter():
    return await temporal_wait(False, "gate")
try:
    run_temporal(enter)^0
except TemporalTimeout as e:
    repr(e)^0
"""
    assert lines(source) == [start("enter", 5, 2), *sleeps("gate", 2, 2, 2, 1), *timeouts("gate", "enter"), outcome]


def test_the_deadline_runs_from_the_start_of_each_call(lines):
    source = """
@temporal_loop(10, 4, "return")
async def work(seconds):
    now[0] += seconds
    await temporal_wait(False)
run_temporal(work, 7)
run_temporal(work, 11)
"""
    began, ended = start("work", 10, 4), timeouts("condition", "work")
    assert lines(source) == [began, *sleeps("condition", 4, 3), *ended, began, *ended]


@pytest.mark.parametrize("interval", [0, -1])
def test_an_interval_that_is_not_positive_sleeps_briefly(lines, interval):
    source = f"""
[True, False] => answers
@temporal_loop(check_interval={interval})
async def poll():
    await temporal_wait(answers.pop)
run_temporal(poll)
"""
    assert lines(source)[:3] == [start("poll", 3600, interval), *sleeps("condition", interval, 0.05)]


def test_the_defaults_hold_outside_a_decorated_function(lines):
    source = """
@temporal_loop(1, 1)
async def brief():
    pass
async def plain():
    await brief()
    try:
        await temporal_wait(False)
    except TemporalTimeout as e:
        e^0
run_temporal(plain)
"""
    assert lines(source)[2:] == [
        *sleeps("condition", 60, *[60] * 60),
        event("timeout", name="condition", ok=False),
        "condition",
    ]


def test_an_inner_call_leaves_the_outer_deadline_alone(lines):
    source = """
@temporal_loop(1, 1, "return")
async def inner():
    await temporal_wait(False, "a")
@temporal_loop(4, 9, "return")
async def outer():
    await inner()
    await temporal_wait(False, "b")
run_temporal(outer)
"""
    inner = [start("inner", 1, 1), *sleeps("a", 1, 1), *timeouts("a", "inner")]
    assert lines(source) == [start("outer", 4, 9), *inner, *sleeps("b", 9, 3), *timeouts("b", "outer")]


def test_each_module_has_a_prelude_of_its_own(lines):
    other = NEEDS_THE_PRELUDE + "async def wait():\n    await temporal_wait([True, False].pop)\n"
    source = """
import other
@temporal_loop(5, 1)
async def go():
    await other.wait()
run_temporal(go)
[TemporalTimeout, other.TemporalTimeout, other.DelayedDecisionQueue]^0
"""
    shown = lines(source, other=other)
    assert shown[1:3] == sleeps("condition", 60, 60)
    classes = ("__main__.TemporalTimeout", "other.TemporalTimeout", "other.DelayedDecisionQueue")
    assert shown[-1] == "[" + ", ".join(f"<class '{name}'>" for name in classes) + "]"


def test_the_queue(lines):
    source = """
DelayedDecisionQueue() => queue
queue.add("a", 1) => first
queue.add("b", 2.5)
queue.pending() => before
queue.remove(first)
queue.remove(first)
queue.pending().clear()
[first, len(before), queue.pending(), DelayedDecisionQueue().pending()]^0
"""
    expected = [{"name": "a", "deadline": 1}, 2, [{"name": "b", "deadline": 2.5}], []]
    assert lines(NEEDS_THE_PRELUDE + source) == [str(expected)]


def test_a_program_may_reuse_the_names_of_modules_and_builtins(lines):
    source = """
globals().update(dict.fromkeys(["time", "json", "sys", "min", "callable", "inspect", "functools", "object"]))
@temporal_loop(1, 1, "return")
async def go():
    await temporal_wait(False)
run_temporal(go)
"""
    assert lines(source) == [start("go", 1, 1), *sleeps("condition", 1, 1), *timeouts("condition", "go")]


def test_both_back_ends_define_the_same_names(workspace):
    status, screen = workspace.both(f'"Not a docstring."\n{NEEDS_THE_PRELUDE}__doc__^0\nlist(globals())^0\n')
    assert status == 0
    assert screen.startswith("None\n")
    assert "'DelayedDecisionQueue'" in screen


def test_a_plain_function_is_left_as_it_is(lines):
    assert lines("@temporal_loop()\ndef plain():\n    return 3\nplain()^0\n") == ["3"]


def test_an_uncaught_timeout_names_only_eml_lines(workspace):
    source = '@temporal_loop(0)\nasync def go():\n    await temporal_wait(False, "é")\nrun_temporal(go)\n'
    status, screen = workspace.both(source)
    assert status == 1
    assert screen.splitlines() == [
        start("go", 0),
        *timeouts("é", "go"),
        "Uncaught error (most recent call last):",
        "  main.eml:4: in <module>",
        "    run_temporal(go)",
        "  main.eml:3: in go",
        '    await temporal_wait(False, "é")',
        "TemporalTimeout: é",
    ]


def test_events_go_to_stderr_and_are_flushed(workspace):
    source = """
import os
import sys
open("events", "w") => sys.stderr
@temporal_loop()
async def go():
    os._exit(0)
run_temporal(go)
"""
    workspace.write(main=source)
    for flags in ([], ["--python"]):
        assert workspace.eml("run", *flags, "main.eml") == (0, "")
        assert (workspace.folder / "events").read_text() == start("go") + "\n"


def test_a_wait_on_the_real_clock_ends_at_its_deadline(workspace):
    source = """
import io
import sys
import time
io.StringIO() => sys.stderr
@temporal_loop(max_wait=0.05, check_interval=600, timeout_action="return")
async def go():
    return await temporal_wait(False)
time.monotonic() => began
[run_temporal(go), time.monotonic() - began >= 0.05]^0
"""
    assert workspace.both(source) == (0, "[None, True]\n")
