"""Where the system cannot trace, the language pins stand in for `pin: system`, and write no golden."""

import pytest
from support import IS_ARM64, python, refusing, sh, traces

pytestmark = traces
NO_PTRACE = refusing(117 if IS_ARM64 else 101)
GAME = "import random, time; time.sleep(600); print(random.random(), int(time.time()), input('? '))"


@pytest.mark.parametrize("more", [{}, {"setup": "true", "after": "echo done"}])
def test_the_same_numbers_and_times_pass(suite, more):
    suite.case(command=python(GAME), input=["a"], pin="system", seed=7, **more).save().passes()
    call = suite.run("--repeat", 2, launcher=NO_PTRACE).passes()
    call.says("tracing is forbidden", "played with pin: [random, clock] instead")


def test_a_program_that_needs_real_sleeps_is_played_without_the_clock(suite):
    program = "import os, time; start = os.times().elapsed; time.sleep(0.1); assert os.times().elapsed > start + 0.05"
    suite.case("", command=python(program), pin="system").run(launcher=NO_PTRACE).passes().says("pin: [random] instead")


@pytest.mark.parametrize("flags", [[], ["--update"]])
def test_another_output_fails_with_launch_and_is_not_saved(suite, flags):
    call = suite.case("old\n", command="echo new", pin="system").run(*flags, launcher=NO_PTRACE)
    assert call.fails().says("differs from the golden", "tracing is forbidden").run["reasons"] == ["launch"]
    assert suite.text("cases/t.screen") == "old\n" and "accept:" not in call.text


def test_no_first_golden_is_written(suite):
    suite.case(command="echo new", pin="system").run("--update", launcher=NO_PTRACE).fails("launch")
    assert not suite.has("cases/t.screen")


def test_an_older_golden_passes_and_is_not_rewritten(suite):
    suite.case(command=sh("echo hi"), pin="system", mode="screen").save().passes()
    older = suite.text("cases/t.screen").replace("format 3", "format 2")
    suite.write("cases/t.screen", older)
    suite.run("--update", launcher=NO_PTRACE).passes()
    assert suite.text("cases/t.screen") == older
