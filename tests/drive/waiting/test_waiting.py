"""Timers, background jobs, the fallback, and what happens when the input and the program do not end together."""

import sys

import pytest
from support import GREETED, GREETER, NAMES, PROJECT, linux_only, needs, python, sh

POLLER = """
import select, sys, time
for _ in range(2):
    print("go> ", end="", flush=True)
    while not select.select([0], [], [], 0)[0]: time.sleep(0.01)
    print("got", input())
"""
POLLED = "go> a\ngot a\ngo> b\ngot b\n"


def test_too_little_input(suite):
    outcome = suite.case("name? ann\nhello ann\nname? ", command=python(GREETER), input=["ann"], timeout=900).run()
    assert outcome.fails().says("after its 1 step", "end: stop").run["reasons"] == ["needs-input"]


def test_too_much_input(suite):
    outcome = suite.case(GREETED, command=python(GREETER), input=[*NAMES, "x", "y"]).run()
    assert outcome.fails().says('2 steps left, before step 4 ("x")').run["reasons"] == ["unread-input"]


def test_a_line_that_was_typed_and_never_read(suite):
    command = python("import select; select.select([0], [], [])")
    suite.case("a\n", command=command, input=["a"]).run().fails("unread-input")


@pytest.mark.parametrize(
    ("script", "steps", "golden"),
    [
        ("cat", [{"text": "ab"}], "abab"),
        ("cat; cat; echo done", ["a"], "a\na\ndone\n"),
        ("echo no read", [], "no read\n"),
    ],
)
def test_end_eof(suite, script, steps, golden):
    suite.case(golden, command=sh(script), input=steps, end="eof").run().passes()


def test_a_program_that_ignores_the_end_of_input(suite):
    suite.case("", command=sh("while :; do read x; done"), end="eof", timeout=900).run().fails("needs-input")


def test_end_stop_does_not_excuse_a_hang_or_a_crash(suite):
    suite.case("", command="sleep 100", end="stop", timeout=0.3).run().fails("timeout")
    suite.case("", command="false", end="stop").run().fails("exit")


@linux_only
@needs("bash")
@pytest.mark.parametrize(
    ("script", "steps", "golden"),
    [
        ("read -t 0.3 x || echo late; read y", ["a"], "late\na\n"),
        ("read -t 1.1 x || echo late", [], "late\n"),
        ("until read -t 0.1 x; do :; done; echo $x", ["a"], "a\na\n"),
        ("(while :; do :; done) & read x; echo $x", ["a"], "a\na\n"),
        ("(while :; do sleep 0.01; done) & read x; echo $x", ["a"], "a\na\n"),
        ("set -m; sleep 100 & read x; echo $x", ["a"], "a\na\n"),
        ("stty -icanon min 0 time 3; head -c1; echo late; stty icanon; read x", ["a"], "late\na\n"),
    ],
)
def test_timers_and_background_jobs(suite, script, steps, golden):
    suite.waits(1).case(golden, command=["bash", "-c", script], input=steps).run().passes()


@linux_only
def test_a_background_job_gets_a_moment(suite):
    suite.case("bg\na\n", command=sh("(sleep 0.1; echo bg) & read x"), input=["a"], settle=20).run().passes()


@linux_only
def test_an_alarm_is_left_to_ring(suite):
    source = "import signal, sys; signal.signal(14, lambda *_: sys.exit(print('late'))); signal.alarm(1); input()"
    suite.case("late\n", command=python(source)).run().passes()


@linux_only
def test_a_thread_that_ticks_for_ever(suite):
    ticker = "import threading, time\ndef tick():\n while 1: time.sleep(0.05)\n"
    ticker += "threading.Thread(target=tick, daemon=True).start()\n"
    suite.waits(1).case(GREETED, command=python(ticker + GREETER), input=NAMES).run().passes()


@linux_only
def test_a_game_loop_that_peeks_at_the_keyboard(suite):
    source = (
        "import os, select, time, tty\ntty.setcbreak(0)\nwhile not select.select([0], [], [], 0)[0]: time.sleep(.02)\n"
    )
    suite.waits(1).case("b'q'\n", command=python(source + "print(os.read(0, 1))"), input=[{"text": "q"}]).run().passes()


@linux_only
def test_a_polling_loop_that_wants_more_input(suite):
    command = python("import select\nwhile 1: select.select([0], [], [], 0.05)")
    assert suite.waits(1).case("", command=command, timeout=900).run().fails().run["reasons"] == ["needs-input"]


CHAIN = """import select
for _ in range(40): select.select([0], [], [], 0.05)
print("name? ", end="", flush=True)
print("hello", input())
"""


@linux_only
@pytest.mark.parametrize(("settings", "awaited"), [({"input": ["ann"]}, "step 1"), ({"end": "stop"}, "end: stop")])
def test_a_chain_of_silent_timers_is_not_blessed_as_a_polling_loop(suite, settings, awaited):
    suite.case(command=python(CHAIN), **settings).run("--update").fails("unstable").says(f"seemed ready for {awaited}")
    assert not suite.has("cases/t.screen")


@linux_only
def test_a_failure_says_when_a_polling_loop_showed_no_prompt(suite):
    suite.case("name? ann\nhello ann\n", command=python(CHAIN), input=["ann"]).run().fails().says(
        "seemed ready for step 1"
    )
    prompted = suite.case("", command=python("print(end='> ', flush=True)\n" + CHAIN), input=["ann"]).run().fails()
    assert "seemed ready" not in prompted.text


@pytest.mark.parametrize("remedy", [{"prompt": "name\\? "}, {"settle": 3}])
def test_the_remedies_for_a_chain_of_silent_timers(suite, remedy):
    suite.case(command=python(CHAIN), input=["ann"], **remedy).update_briefly().passes()
    assert suite.text("cases/t.screen") == "name? ann\nhello ann\n"


@linux_only
def test_a_true_polling_loop_gets_its_golden_within_a_short_timeout(suite):
    source = "import select\nfor _ in 'abc':\n while not select.select([0], [], [], 0.05)[0]: pass\n print(input() * 2)"
    suite.waits(2).case(command=python(source), input=list("abc"), timeout=1.9, settle=0.1).update_briefly().passes()
    assert suite.text("cases/t.screen") == "a\naa\nb\nbb\nc\ncc\n"


def test_wait_steps_and_prompts_drive_a_program_that_never_blocks(suite):
    steps = [{"wait": "go> "}, "a", {"wait": "^go> $"}, "b"]
    suite.case(POLLED, command=python(POLLER), input=steps).run().passes()
    suite.case(POLLED, command=python(POLLER), input=["a", "b"], prompt="(?i)GO> ").run().passes()


@linux_only
@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"command": "sleep 100", "input": ["a"]}, ["ready for step 1", "sleep was sleeping", "add a wait step"]),
        ({"command": sh("while :; do :; done")}, ["the program to exit", "sh was running"]),
        ({"command": sh("kill -STOP $$")}, ["sh was stopped by a signal"]),
        (
            {"command": "cat", "input": [{"wait": "never"}]},
            ['step 1 (wait "never")', "only input can wake the program"],
        ),
        ({"command": "bash -c 'read -t 99'", "input": [{"wait": "never"}]}, ["bash was waiting on the terminal"]),
    ],
)
def test_a_timeout_says_what_the_program_was_doing(suite, settings, words):
    suite.case("", timeout=1, **settings).run().fails("timeout").says(*words)


@pytest.mark.parametrize("mode", ["pty", "pipe"])
def test_a_wait_that_never_matches_is_no_pass(suite, mode):
    suite.case("hi\n", command="echo hi", mode=mode, input=[{"wait": "hi"}]).run().passes()
    suite.case("hi\n", command="echo hi", mode=mode, input=[{"wait": "hi"}, {"wait": "hi"}]).run().fails("unread-input")


@pytest.mark.parametrize("settings", [{}, {"prompt": r"\? "}])
def test_the_fallback(suite, settings):
    outcome = suite.case(GREETED, command=python(GREETER), input=NAMES, **settings).run("--sync", "quiet")
    assert outcome.passes().run["sync"] == "quiet"


def test_the_fallback_does_not_take_a_pause_for_a_lack_of_input(suite):
    suite.case("a\nb\n", command=sh("echo a; sleep 0.5; echo b"), settle=0.05).run("--sync", "quiet").passes()
    suite.case("", command="cat", timeout=0.5).run("--sync", "quiet").fails("needs-input", "timeout")


def test_the_portable_system_module_plays_a_game(suite):
    pretend = "import sys, click; sys.platform = 'freebsd'; import harness.drive.program.system as s\n"
    pretend += "assert 'harness.drive.program.system.proc' not in sys.modules\n"
    pretend += "sys.platform = 'linux'; import harness.cli as c; c.main()"
    outcome = suite.run(
        PROJECT / "cases/bagels.yaml", "-k", "ctrl-c", "-k", "loss", launcher=[sys.executable, "-c", pretend]
    )
    assert {run["sync"] for case in outcome.passes(4).cases for run in case["runs"]} <= {"quiet", None}


@linux_only
@pytest.mark.parametrize("settings", [{"input": [{"wait": "Loading"}, "bo"]}, {"input": ["bo"], "prompt": ": "}])
def test_a_line_sits_out_a_sleep_after_its_cue(suite, settings):
    command = sh('printf "Loading: "; sleep 0.2; printf "name: "; read a')
    suite.case("Loading: name: bo\n", command=command, **settings).run().passes()


@pytest.mark.parametrize("mode", ["pty", "screen"])
@pytest.mark.parametrize("text", ["Ready", "save"])
def test_a_wait_matches_neither_old_text_nor_the_echo(suite, mode, text):
    command = sh("echo Ready; read a; sleep 0.2; exit 9")
    suite.waits(1.5).case(command=command, mode=mode, input=["save", {"wait": text}], end="stop").run("--update").fails(
        "exit"
    )


def test_end_stop_does_not_stand_in_for_an_expected_status(suite):
    suite.case("", command="cat", end="stop", exit="SIGINT").run().fails("exit").says("did not exit")


@linux_only
@pytest.mark.parametrize(
    ("script", "steps", "golden", "status"),
    [
        ("sleep 100", [{"key": "ctrl-c"}], "^C", "SIGINT"),
        ("exec sleep 100", [{"signal": "SIGTERM"}], "", "SIGTERM"),
        ("read a", [{"signal": "SIGSTOP"}, {"signal": "SIGCONT"}, "a"], "a\n", 0),
        ("stty -echo; read a; echo $a", [{"key": "ctrl-s"}, "a", {"key": "ctrl-q"}], "a\n", 0),
    ],
)
def test_a_signal_needs_no_reader(suite, script, steps, golden, status):
    suite.case(golden, command=sh(script), input=steps, exit=status).run().passes()
