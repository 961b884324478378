"""The steps `type` and `absent`, and what a `wait` step may match."""

import pytest
import yaml
from support import python, sh

PINS = pytest.mark.parametrize("pin", ["random", "system"])
MODES = pytest.mark.parametrize("mode", ["pty", "screen", "pipe"])
READS = """import os, time, tty
if os.isatty(0): tty.setraw(0)
while (data := os.read(0, 99)) not in (b"q", b""): time.sleep(0.01); os.write(1, b"[%s]" % data)"""
FAMILY = "\U0001f468\u200d\U0001f469\u200d\U0001f467"


def unstored(suite, **settings):
    suite.write("cases/t.yaml", yaml.safe_dump({**settings, "golden": False}))
    return suite


@PINS
@MODES
def test_each_character_is_read_alone_and_a_wait_sees_all_the_answers(suite, mode, pin):
    steps = [{"type": f"je\u0301{FAMILY}j"}, {"wait": f"\\[j]\\[e\u0301]\\[{FAMILY}]\\[j]"}, {"type": "q"}]
    unstored(suite, command=python(READS), mode=mode, pin=pin, input=steps).run().passes()


def test_type_takes_times_variables_and_line_breaks(suite):
    steps = [{"type": "$HARNESS_SEED\n", "times": 2}]
    suite.case("42\n42\n84\n", command=sh("read a; read b; echo $((a + b))"), seed=42, input=steps).run().passes()


def test_a_pinned_clock_moves_a_little_between_characters(suite):
    source = """import os, time, tty
tty.setraw(0); times = [(os.read(0, 9), time.time())[1] for _ in "abc"]; print(round(times[2] - times[0], 2))"""
    suite.case("0.1\n", command=python(source), pin="system", input=[{"type": "abc"}]).run().passes()


@PINS
@MODES
def test_absent_sees_the_last_answer_alone(suite, mode, pin):
    steps = ["1", "Error", {"absent": "Error"}, {"absent": "Oops"}, "3", {"absent": "Error"}, {"absent": "Oops"}]
    script = r"read a; sleep 0.05; printf 'Oops\033[2J\033[H'; read a; echo fine; read a; echo "
    settings = {"mode": mode, "pin": pin, "input": steps}
    unstored(suite, command=sh(script + "bye"), **settings).run().passes()
    run = unstored(suite, command=sh(script + "an Oops here"), **settings).run("--update")
    run.fails("present")
    assert 'step 7 (absent "Oops") found "Oops" in line' in run.text


@pytest.mark.parametrize("mode", ["pty", "screen"])
@pytest.mark.parametrize("typing", [["Error"], [{"type": "Error\n"}], [{"type": "Error"}, {"absent": "Error"}, ""]])
def test_absent_tells_a_line_editors_echo_from_the_same_answer(suite, mode, typing):
    source = "import readline; line = input('> '); print({}); input('> ')"
    settings = {"mode": mode, "end": "wait", "input": [*typing, {"absent": "Error"}]}
    unstored(suite, command=python(source.format("len(line)")), **settings).run().passes()
    unstored(suite, command=python(source.format("line")), **settings).run().fails("present")


def test_absent_sees_what_is_still_on_the_screen(suite):
    steps = ["1", {"absent": "Error"}]
    run = unstored(suite, command=sh("echo Error; read a; read a"), mode="screen", end="wait", input=steps).run()
    run.fails("present")
    assert "row 1 of the screen" in run.text


@PINS
def test_absent_after_a_wait_sees_the_whole_answer(suite, pin):
    steps = ["1", {"wait": "busy"}, {"absent": "Error"}, "2"]
    command = sh("read a; echo busy; sleep 0.1; echo Error; read a")
    unstored(suite, command=command, pin=pin, input=steps).run().fails("present")


def test_a_last_absent_on_a_pipe_sees_what_the_end_of_input_brings(suite):
    unstored(suite, command="sort", mode="pipe", input=["b", {"absent": "b"}]).run().fails("present")


def test_absent_on_a_pipe_sees_why_the_program_ended_early(suite):
    steps = ["1", "2", {"absent": "Error"}]
    unstored(suite, command=sh("read a; echo Error"), mode="pipe", input=steps).run().fails("present")


def test_absent_does_not_quote_part_of_a_secret(suite):
    steps = [{"secret": "hunter2hunter2"}, {"absent": "is ......"}]
    run = unstored(suite, command=sh("stty -echo; read a; echo it is $a"), input=steps).run()
    assert "hunter" not in run.fails("present", "secret-echoed").text


def test_absent_changes_no_frame(suite):
    settings = {"command": sh("read a; echo fine; read a"), "mode": "screen"}
    assert suite.case(input=["1", "2"], **settings).save().status == 0
    suite.case(input=[{"absent": "x"}, "1", {"absent": "x"}, "2", {"absent": "x"}], **settings).run().passes()


@pytest.mark.parametrize("pattern", ["", "x*", "Error|", "("])
def test_an_absent_step_with_a_useless_regex_is_refused(suite, pattern):
    assert suite.case(command="true", input=[{"absent": pattern}]).run().status == 2


@PINS
def test_a_wait_on_a_pipe_ignores_a_slow_answer_to_an_earlier_line(suite, pin):
    settings = {"mode": "pipe", "pin": pin, "input": ["1", "2", {"wait": "ok"}]}
    script = "read a; sleep 0.05; echo ok; read a; echo "
    unstored(suite, command=sh(script + "ok"), **settings).run().passes()
    unstored(suite, command=sh(script + "no"), **settings).run().fails("unread-input")


@PINS
@MODES
def test_a_wait_that_only_input_could_meet_fails_at_once(suite, mode, pin):
    run = unstored(suite, command=sh("echo hi; read a"), mode=mode, pin=pin, input=[{"wait": "no"}]).run()
    run.fails("timeout")
    assert "only input can wake the program" in run.text


@PINS
@pytest.mark.parametrize(
    "source",
    [
        "threading.Timer(0.2, say).start()",
        "signal.signal(signal.SIGALRM, say); signal.setitimer(0, 0.2)",
        "subprocess.Popen('sleep 0.2; echo late', shell=True)",
        "select.select([0], [], [], 0.2); say()",
        "if not os.fork(): signal.signal(signal.SIGALRM, say); signal.setitimer(0, 0.2); signal.pause(); os._exit(0)",
    ],
)
def test_a_wait_goes_on_while_anything_else_could_print(suite, source, pin):
    start = "import os, select, signal, subprocess, threading\ndef say(*_): os.write(1, b'late')\n"
    command = python(f"{start}{source}\nos.read(0, 9)")
    unstored(suite, command=command, pin=pin, input=[{"wait": "late"}, "a"]).run().passes()
