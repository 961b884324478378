"""Programs that misbehave get their own reason, and leave nothing behind."""

import os
import signal
import sys

import pytest
from support import HARNESS, is_alive, linux_only, needs, python, sh

MODES = pytest.mark.parametrize("mode", ["pty", "pipe"])


@MODES
@pytest.mark.parametrize(
    ("script", "reason", "words"),
    [
        ("exec yes", "output-limit", "more than 100,000 bytes"),
        ("trap '' HUP INT TERM; while :; do :; done", "timeout", "timed out"),
        ("exec <&- >&- 2>&-; sleep 100", "timeout", "timed out"),
        ("kill -SEGV $$", "exit", "was killed by SIGSEGV"),
    ],
)
def test_each_has_its_reason_and_its_output_and_the_others_go_on(suite, mode, script, reason, words):
    suite.case("fine\n", stem="z", command="echo fine")
    outcome = suite.case("", command=sh(f"echo so far; {script}"), mode=mode, timeout=1, max_output=100_000).run("-j1")
    assert outcome.fails().says(words, "so far").run["reasons"] == ["mismatch", reason]
    assert outcome.cases[1]["status"] == "passed"


@MODES
@pytest.mark.parametrize(
    ("content", "bits", "words"),
    [
        (None, 0, "there is no file"),
        ("#!/bin/sh\n", 0o644, "not executable"),
        ("echo\n", 0o755, "#! line"),
        ("#!/bin/sh\r\n", 0o755, "CRLF"),
    ],
)
def test_a_program_that_cannot_start(suite, mode, content, bits, words):
    if content:
        suite.write("cases/prog", content).chmod(bits)
    assert suite.case("", command="./prog", mode=mode).run().fails().says(words).run["reasons"] == ["launch"]


@linux_only
@MODES
@pytest.mark.parametrize("ending", ["true", "sleep 100"])
def test_daemons_end_with_the_run_and_strangers_do_not(suite, mode, ending):
    (scratch := suite.root / "scratch").mkdir()
    pids = suite.write("cases/pids", "")
    daemon = "setsid sh -c 'trap \"\" HUP TERM; sleep 100 & echo $$ $! > pids; wait' &"
    script = f"({daemon}); until [ -s pids ]; do sleep 0.01; done; touch ~/litter; {ending}"
    suite.case("", command=sh(script), mode=mode, timeout=2, shared=["pids"])
    # The stranger is a child of the harness's own process, which the run did not start.
    wrapper = ["sh", "-c", 'sleep 100 >/dev/null 2>&1 & echo $! > stranger; exec "$@"', "-"]
    outcome = suite.run(env={"TMPDIR": str(scratch)}, launcher=[*wrapper, *HARNESS])
    stranger = suite.text("stranger").strip()
    try:
        assert outcome.status == (ending != "true"), outcome.text
        assert [is_alive(pid) for pid in pids.read_text().split()] == [False, False]
        assert is_alive(stranger)
        assert list(scratch.iterdir()) == []
    finally:
        os.kill(int(stranger), signal.SIGKILL)


def test_what_a_child_prints_just_after_the_exit_is_kept(suite):
    suite.case("late\n", command=sh("(sleep 0.1; echo late) &"), mode="pipe").run().passes()


def test_output_just_before_the_exit_is_never_lost(suite):
    suite.case(b"\0" * 100_000, command="head -c 100000 /dev/zero").run("--repeat", 100).passes()


def test_ten_megabytes_each_way(suite):
    text = "ab\n" * 3_500_000
    suite.write("cases/in.txt", text)
    suite.case(text, command="cat", mode="pipe", input_file="in.txt").run().passes()


@pytest.mark.parametrize(
    "settings",
    [
        {"filters": [{"replace": "(a+)+b", "with": ""}]},
        {"input": [{"wait": "(a+)+b"}]},
        {"input": ["x"], "prompt": "(a+)+b"},
        {"mode": "screen", "mask": [{"text": "(a+)+b"}]},
    ],
)
def test_a_pathological_regex_ends_with_the_timeout(suite, settings):
    suite.case("", command=python("print('a' * 99); input()"), end="stop", timeout=1, **settings)
    suite.run().fails("timeout").says("regex")


@pytest.mark.parametrize("regexes", [[], [{"text": "[0-9]+ ms"}]], ids=["no-regex", "quick-regex"])
def test_a_mask_is_not_blamed_when_a_case_merely_runs_out_of_time(suite, regexes):
    """The rows that have scrolled away make the last frame slow to take."""
    command = sh("seq 20000; sleep 100")
    outcome = suite.case("", command=command, mode="screen", mask=[{"columns": "70-80"}, *regexes], timeout=1).run()
    assert "regex" not in outcome.fails("timeout").says("timed out after 1 s").text


@linux_only
@needs("bash")
@pytest.mark.parametrize("helper", ["cat", "while read l; do sleep 0.02; echo $l; done"])
@pytest.mark.parametrize("glibc", [True, False], ids=["posix_spawn", "fork"])
def test_output_through_a_helper_is_not_lost_at_the_exit(suite, helper, glibc):
    suite.case("a\nlast\n", command=["bash", "-c", f"exec > >({helper}); read a; echo last"], input=["a"])
    older = "import harness.drive.program.system.posix_spawn as s, harness.cli as c; s.STARTS_JOBS = False; c.main()"
    suite.run("--repeat", 15, launcher=HARNESS if glibc else [sys.executable, "-c", older]).passes()


@linux_only
def test_a_sleeping_job_is_hung_up_on_at_the_exit(suite):
    suite.case("up\n", command=sh("(sleep 1; echo late) & echo up")).run().passes()


def test_a_regex_that_a_variable_spoils(suite):
    suite.case("", command="cat", input=[{"wait": "[$HARNESS_LANG-a]"}]).run().fails().says("is no regex")
