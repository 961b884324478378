"""A warm launch cannot be told from a cold one."""

import shutil
import subprocess
import sys
import zipfile

import pytest
from support import PROJECT, linux_only

pytestmark = linux_only

INSIDES = """
import atexit, builtins, os, signal, site, sys
print(sys.argv, sys.orig_argv[1:], __name__, sys.path, sorted(os.environ.items()), os.getcwd(), site.USER_SITE)
print(sorted(sys.modules), sorted(os.listdir("/proc/self/fd")), os.getpgrp() == os.getpid(), hash("a"))
print(sys.stdin.isatty(), sys.stdout.line_buffering, signal.getsignal(signal.SIGINT), hasattr(builtins, "spoilt"))
print(os.sched_getaffinity(0), os.sched_getscheduler(0), sys.getprofile(), sorted(globals()), __file__)
class Last:
    def __del__(self): print("finalised")
last = Last()
builtins.spoilt = os.environ["SPOILT"] = "1"
atexit.register(print, "bye")
print(input())
def deeper(): deeper()
deeper()
"""


@pytest.mark.parametrize("mode", ["pty", "pipe"])
@pytest.mark.parametrize("program", ["prog.py", "-u $HARNESS_DIR/prog.py", "-X utf8 -m prog"])
def test_a_fork_is_as_a_cold_launch(suite, mode, program):
    suite.write("cases/prog.py", INSIDES)
    settings = {"mode": mode, "seed": [1, 2, 3], "input": ["a"], "exit": 1, "warm": True}
    suite.case(command=f"$HARNESS_PYTHON {program} $HARNESS_SEED", **settings)
    assert not any(case["runs"][0]["warm"] for case in suite.run("--update").passes(3).cases)
    assert all(case["runs"][0]["warm"] for case in suite.run("-j1").passes(3).cases)


def test_the_programs_own_site_set_up_runs_in_each_fork(suite):
    suite.write("cases/site/sitecustomize.py", "print('set up')")
    suite.write("cases/prog.py", "")
    suite.case("set up\n", command="$HARNESS_PYTHON prog.py", env={"PYTHONPATH": "site"}, warm=True)
    assert suite.run("--repeat", 3).passes().run["warm"]


def test_a_package_runs_in_each_fork(suite):
    suite.write("cases/game/__init__.py", "import os; pid = os.getpid()")
    suite.write("cases/game/__main__.py", "import os, game; print(game.pid == os.getpid())")
    suite.case("True\n", command="$HARNESS_PYTHON -m game", warm=True)
    assert suite.run("--repeat", 20).passes().run["warm"]


def test_a_module_of_the_standard_library_can_be_the_program(suite):
    suite.case("aGkK\n", command="$HARNESS_PYTHON -m base64", mode="pipe", input=["hi"], warm=True)
    assert suite.run("--repeat", 2).passes().run["warm"]


@pytest.mark.parametrize("program", ["prog.py", "-m prog", "prog.zip"])
def test_a_program_that_has_changed_is_compiled_again(suite, program):
    change = """import zipfile
open("prog.py", "w").write("print('new')")
with zipfile.ZipFile("prog.zip", "w") as archive: archive.write("prog.py", "__main__.py")
print("old")
"""
    suite.write("cases/prog.py", change)
    with zipfile.ZipFile(suite.root / "cases/prog.zip", "w") as archive:
        archive.writestr("__main__.py", change)
    suite.case("old\n", command=f"$HARNESS_PYTHON {program}", warm=True).run("--repeat", 2).fails("mismatch")


@pytest.mark.parametrize("mode", ["pty", "pipe"])
def test_a_warning_from_the_compiler_is_not_lost(suite, mode):
    suite.write("cases/prog.py", "print(1 is 1)")
    outcome = suite.case("True\n", command="$HARNESS_PYTHON prog.py", mode=mode, warm=True).run()
    outcome.fails("mismatch").says("SyntaxWarning")


@pytest.mark.parametrize("program", ["prog.py", "-m prog"])
@pytest.mark.parametrize("coding", ["latin-1", "gbk"])
def test_every_fork_runs_a_program_with_a_coding_line(suite, coding, program):
    suite.write("cases/prog.py", f"# coding: {coding}\nimport sys\nprint('é')".encode(coding))
    suite.case("é\n", command=f"$HARNESS_PYTHON {program}", warm=True)
    assert suite.run("--repeat", 3).passes().run["warm"]


@pytest.mark.parametrize(
    "left", ["open(sys.executable, 'rb')", "__import__('_thread').start_new(__import__('time').sleep, (99,))"]
)
def test_what_start_up_leaves_open_is_not_shared_between_forks(suite, left):
    version = "python{}.{}".format(*sys.version_info)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", suite.root / "venv"], check=True)
    suite.write(f"venv/lib/{version}/site-packages/left.pth", f"import sys; sys.left = {left}")
    suite.write("cases/prog.py", "print('hi')")
    suite.case("hi\n", command="../venv/bin/python prog.py", warm=True).run().passes().says("warm has no effect")


def test_a_random_hash_seed_varies_from_run_to_run(suite):
    suite.write("cases/prog.py", "print(hash('a'))")
    suite.case(command="$HARNESS_PYTHON prog.py", warm=True, env={"PYTHONHASHSEED": "random"})
    suite.run("--repeat", 2).fails("unstable").says("warm has no effect")


def test_all_of_our_cases_give_the_same_bytes_warm(suite):
    for folder in ("programs", "cases", "seeds"):
        shutil.copytree(PROJECT / folder, suite.root / folder)
    for path in suite.root.glob("programs/*/program.yaml"):
        path.write_text(path.read_text() + "warm: true\n")
    outcome = suite.run()
    assert outcome.status == 0, outcome.text
    assert [case["id"] for case in outcome.cases if not all(run["warm"] for run in case["runs"])] == []


def test_a_warm_failure_is_confirmed_cold(suite):
    suite.write("cases/prog.py", "print(b'HARNESS_WARM' in open('/proc/self/environ', 'rb').read())")
    suite.case("False\n", command="$HARNESS_PYTHON prog.py", warm=True)
    assert not suite.run().passes().says("passed from a cold one").run["warm"]


@pytest.mark.parametrize("command", ["echo hi", "$HARNESS_PYTHON -c \"print('hi')\"", "$HARNESS_PYTHON -I prog.py"])
def test_a_command_that_cannot_be_warmed_says_so(suite, command):
    suite.write("cases/prog.py", "print('hi')")
    suite.case("hi\n", command=command, warm=True).run().passes().says("warm has no effect")


def test_a_program_that_leaves_a_printing_child_is_judged_cold(suite):
    suite.write(
        "cases/prog.py",
        "import subprocess as s; s.Popen('sleep 0.1; cat', shell=True, stdin=s.PIPE).stdin.write(b'hi')",
    )
    suite.case("", command="$HARNESS_PYTHON prog.py", warm=True).run().fails("mismatch")
