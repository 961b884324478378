"""A golden holds the program's real answer, or is refused; and a failure names the cause."""

import pytest
from support import linux_only, needs, python, sh

pytestmark = linux_only

RAW = "import os, sys, threading, time, tty\nsay = lambda text: os.write(1, text.encode())\ntty.setcbreak(0)\n"
NODE = """const lines = require("readline").createInterface({input: process.stdin, output: process.stdout});
lines.on("line", line => setTimeout(console.log, 300, "finished", line)).prompt()"""
EDITORS = [
    python("import readline, threading\nwhile True: threading.Timer(0.3, print, ['finished', input('> ')]).start()"),
    pytest.param(["node", "-e", NODE], marks=needs("node")),
    pytest.param(["bash", "-c", 'read -ep "> " x; sleep 0.3; echo finished $x; read'], marks=needs("bash")),
]


@pytest.mark.parametrize("command", EDITORS, ids=["python", "node", "bash"])
@pytest.mark.parametrize(("mode", "term"), [("pty", "dumb"), ("pty", "xterm"), ("screen", "xterm")])
def test_a_wait_never_matches_a_line_editors_echo(suite, command, mode, term):
    steps = ["backup", {"wait": "backup"}]
    suite.case(command=command, mode=mode, env={"TERM": term}, input=steps, end="stop").run()
    assert "finished backup" in suite.text("reports/results.json")


LINES = {
    "text": [{"text": "backup\n"}],
    "paste": [{"paste": "all\nbackup\n"}],
    "text-and-key": [{"text": "back"}, {"paste": "up"}, {"key": "enter"}],
    "text-and-line": [{"text": "backup"}, ""],
    "control": ["\x18backup"],
}


@pytest.mark.parametrize("mode", ["pty", "screen"])
@pytest.mark.parametrize("editor", ["os", "readline"])
def test_however_a_line_is_sent_its_echo_is_no_answer(suite, editor, mode):
    source = f"import {editor}, threading\nwhile True: input('> '); threading.Timer(0.3, print, [%r]).start()"
    # readline takes Ctrl-X and the key after it for a command.
    forms = {name: steps for name, steps in LINES.items() if (name, editor) != ("control", "readline")}
    cases = [{"name": name, "input": [*steps, {"wait": "backup"}]} for name, steps in forms.items()]
    settings = {"mode": mode, "end": "stop", "cases": cases}
    outcome = suite.case(command=python(source % "backup is made"), **settings).run("-j", 5)
    assert all("is made" in str(case["runs"][0]["differences"]) for case in outcome.cases), outcome.text
    outcome = suite.case(command=python(source % "wrong"), timeout=2, **settings).run("-j", 5)
    assert all("timeout" in case["runs"][0]["reasons"] for case in outcome.cases), outcome.text


def test_an_old_row_meets_a_wait_only_once_no_answer_is_due(suite):
    source = RAW + 'say("job 0 done")\nwhile os.read(0, 1): threading.Timer(0.3, say, ["\\rjob 1 done"]).start()'
    suite.case(command=python(source), mode="screen", input=[{"text": "r"}, {"wait": "done"}], end="stop")
    assert suite.update_briefly().passes() and "job 1 done" in suite.text("cases/t.screen")


def test_no_frame_is_taken_inside_a_synchronised_update(suite):
    source = RAW + r'say("\x1b[?2026hLoaded"); threading.Timer(0.3, say, [" all\x1b[?2026l"]).start(); os.read(0, 1)'
    suite.case(command=python(source), mode="screen", end="stop").update_briefly().passes()
    assert "Loaded all" in suite.text("cases/t.screen")


@pytest.mark.parametrize(
    "source",
    [
        "import threading; input(); threading.Timer(1, print, ['late']).start(); input()",
        "import signal; signal.signal(14, lambda *_: print('late')); input(); signal.setitimer(0, 1); input()",
    ],
    ids=["thread", "alarm"],
)
@pytest.mark.parametrize("end", ["stop", "wait"])
def test_a_golden_that_misses_a_late_answer_is_refused(suite, source, end):
    suite.waits(1.5)
    suite.case(command=python(source), input=["go"], end=end).run("--update").fails("unstable").says("add a wait step")
    suite.case(command=python(source), input=["go", {"wait": "late"}], end=end).update_briefly().passes()


QUEUES = "import threading; input(); print('queued'); threading.Timer(1, print, ['late']).start(); input()"


@pytest.mark.parametrize(
    "settings",
    [
        {"command": python(QUEUES), "input": ["go", {"wait": "queued"}]},
        {"command": python(QUEUES), "input": ["go", {"frame": "last"}], "mode": "screen"},
        {"command": sh("read x; (sleep 1; echo late) & read x"), "input": ["go"]},
    ],
    ids=["after-a-wait", "after-a-frame", "from-a-job"],
)
def test_no_last_step_hides_a_late_answer(suite, settings):
    suite.case(end="stop", **settings).run("--update").fails("unstable").says("add a wait step")


@pytest.mark.parametrize(
    "source",
    [
        "import time; print('first'); time.sleep(1); print('second'); input()",
        "import select\nprint('first')\nwhile True: select.select([0], [], [], 1); print('again')",
        "import select; print('first'); select.select([0], [], [], 1); print('too slow')",
    ],
    ids=["works-on", "ticks", "ends"],
)
def test_a_last_wait_may_choose_when_to_stop(suite, source):
    suite.case(command=python(source), input=[{"wait": "first"}], end="stop").update_briefly().passes()
    assert suite.text("cases/t.screen") == "first\n"


def test_a_query_is_answered_only_once_the_program_rests(suite):
    """As vim does, it asks, works on, and peeks for the answer."""
    source = (
        RAW
        + r"""import select
say("\x1b[6n"); sum(range(200_000)); early = select.select([0], [], [], 0)[0]
say(f"{early} {os.read(0, 9)}")"""
    )
    suite.case(command=python(source), mode="screen").save().passes()
    assert "[] b'\\x1b[1;1R'" in suite.text("cases/t.screen")


@needs("vim")
def test_vims_first_frame_is_the_same_under_load(suite):
    # vim chooses two rows of its splash screen by the clock.
    appeal = r"^(\|.*(Uganda|iccf|[Ss]ponsor|register).*|style .*)\n"
    settings = {"mode": "screen", "end": "stop", "filters": [{"replace": appeal, "with": ""}]}
    suite.case(command="vim -u DEFAULTS -i NONE", seed=list(range(60)), **settings)
    assert len({case["runs"][0]["differences"][0]["actual_digest"] for case in suite.run("-j", 12).cases}) == 1


TEXT_BOX = RAW + 'say("\\x1b[?25l")\nwhile (chunk := os.read(0, 99)) != b"\\n": say(repr(chunk))'
ASKS = RAW + 'say("\\x1b[6n")\nwhile os.read(0, 1) != b"R": pass\nsys.stdin.readline()'


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (TEXT_BOX, "in one write"),
        (TEXT_BOX.replace("\\x1b[?25l", "\\r\\x1b[K"), "in one write"),
        (ASKS, "asked the terminal"),
    ],
)
def test_a_program_that_needs_screen_mode_is_told_so_and_works_there(suite, source, cause):
    outcome = suite.case(command=python(source), input=["ann"]).run().fails("needs-input").says(cause, "mode: screen")
    assert "add steps" not in outcome.text
    suite.case(command=python(source), input=["ann"], mode="screen").save().passes()


@pytest.mark.parametrize("mode", ["pty", "screen"])
def test_end_wait_fails_a_program_that_has_exited(suite, mode):
    suite.case(command=sh("read a; read b"), input=["a"], mode=mode, end="wait").save().passes()
    outcome = suite.case(command=sh("read a"), input=["a"], mode=mode, end="wait").run().says("still running")
    assert outcome.fails().run["reasons"] == ["exit"]
