"""`after` checks what a session leaves behind."""

import pytest
from support import python, sh

SAVES = sh("read name; echo $name >name")


def test_its_output_has_a_golden(suite):
    suite.case(command=SAVES, input=["ann"], after=sh("cat name; echo in $PWD >&2")).save().passes()
    assert suite.text("cases/t.after.golden") == "ann\nin $HARNESS_DIR\n"
    assert not suite.has("cases/name")
    suite.case(command=SAVES, input=["ann"], after=sh("echo bob")).run().fails("mismatch").says("in (after)", "bob")


def test_no_update_accepts_its_failure(suite):
    outcome = suite.case(command=SAVES, input=["ann"], after=sh("echo a; echo still locked; exit 3")).run("--update")
    outcome.fails("after").says("status 3; its last line was: still locked")
    assert not suite.has("cases/t.screen")


def test_it_has_the_folder_and_the_variables_of_the_program(suite):
    settings = {"files": {"given": "1\n"}, "env": {"COLOUR": "red"}, "seed": 7}
    suite.case(command="true", after=sh("cat given; echo $COLOUR $HARNESS_SEED"), **settings).save().passes()
    assert suite.text("cases/t.after.golden") == "1\nred 7\n"


def test_it_cannot_make_up_an_output(suite):
    suite.case(command="true", outputs="saved", after="touch saved").run("--update").fails("bad-output")


def test_it_runs_when_the_program_was_stopped_and_is_filtered(suite):
    program = sh("echo SAVED >state; read a")
    suite.case(command=program, end="wait", after="cat state", filters="lowercase").save().passes()
    assert suite.text("cases/t.after.golden") == "saved\n"


def test_it_is_a_check_for_a_case_with_no_golden(suite):
    suite.write("cases/t.yaml", "{command: touch lock, golden: false, after: test -e lock}")
    suite.run().passes()
    suite.write("cases/t.yaml", "{command: touch other, golden: false, after: test -e lock}")
    suite.run().fails("after")


@pytest.mark.parametrize(
    ("settings", "reason", "words"),
    [
        ({"after": "no-such-tool"}, "after", "no-such-tool"),
        ({"after": "sleep 60", "timeout": 1}, "after", "timed out after 1 s"),
        ({"after": "seq 1000", "max_output": 100}, "output-limit", "after printed more than 100 bytes"),
    ],
)
def test_its_faults_are_named(suite, settings, reason, words):
    suite.case(command="true", **settings).run("--update").fails(reason).says(words)


@pytest.mark.parametrize("status", [0, 1])
def test_it_shows_no_secret(suite, status):
    program = python("import getpass; open('kept', 'w').write(getpass.getpass())")
    suite.case(command=program, input=[{"secret": {"env": "PW"}}], after=sh(f"cat kept; exit {status}"))
    outcome = suite.run("--update", env={"PW": "hunter2-xyzzy"}).fails("secret-echoed")
    assert "hunter2" not in outcome.text + suite.text("reports/results.json")


def test_a_generated_case_does_not_inherit_it(suite):
    program = 'command: [sh, -c, "read a; echo got $a; test x$a != xq || touch done"]\nafter: test -e done\n'
    suite.write("programs/p/program.yaml", program)
    suite.case(program="p", input=["q"]).save().passes()
    suite.write(
        "programs/p/program.yaml", program.replace("read a;", "echo y/n; read a; case $a in y) echo yes;; esac;")
    )
    suite.save().passes()
    assert suite.harness("explore", "cases", "--keep", "--runs", 12, "--seed", 1, "--unconfined").status == 0
    assert "after: []" in suite.text("cases/t-explored.yaml")
    assert suite.run().status == 0
