"""A warm launch cannot be told from a cold one."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from support import HOME_ELSEWHERE, PROJECT, confines, linux_only

pytestmark = linux_only

INSIDES = """
import atexit, builtins, os, signal, site, sys
print(sys.argv, sys.orig_argv[1:], __name__, sys.path, sorted(os.environ.items()), os.getcwd(), site.USER_SITE)
print(sorted(sys.modules), sorted(os.listdir("/proc/self/fd")), os.getpgrp() == os.getpid(), hash("a"))
print(sys.stdin.isatty(), sys.stdout.line_buffering, signal.getsignal(signal.SIGINT), hasattr(builtins, "spoilt"))
print(os.sched_getscheduler(0), sys.getprofile(), sorted(globals()), __file__)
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
    assert not any(case["runs"][0]["warm"] for case in suite.save(env=HOME_ELSEWHERE).passes(3).cases)
    assert all(case["runs"][0]["warm"] for case in suite.run("-j1").passes(3).cases)


def test_a_fork_has_every_core(suite):
    suite.write("cases/prog.py", "import os; print(os.sched_getaffinity(0))")
    suite.case(f"{os.sched_getaffinity(0)}\n", command="$HARNESS_PYTHON prog.py", warm=True)
    assert suite.run().passes().run["warm"]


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
    suite.case("old\n", command=f"$HARNESS_PYTHON {program}", warm=True, shared=".")
    suite.run("--repeat", 2).fails("mismatch")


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
    command = [str(suite.root / "venv/bin/python"), "prog.py"]
    suite.case("hi\n", command=command, warm=True).run().passes().says("warm has no effect")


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


def both_ways(suite, source, golden, **settings):
    """The outcome whose first run has `warm: true`. That must have the verdict of the run without, beside it."""
    suite.write("cases/prog.py", source)
    settings = {"command": "$HARNESS_PYTHON prog.py", **settings}
    suite.case(golden, "1-warm", warm=True, **settings).case(golden, "2-cold", warm=False, **settings)
    outcome = suite.run("-j", 2)
    warm, cold = (case["runs"][0] for case in outcome.cases)
    for field in ("status", "reasons", "exit"):
        assert warm[field] == cold[field], outcome.text
    return outcome


@pytest.mark.parametrize(
    ("step", "echo"),
    [
        ({"key": "ctrl-z"}, "^Z"),
        ({"text": "\x1a"}, "^Z"),
        *(({"signal": name}, "") for name in ("SIGTSTP", "SIGTTIN", "SIGTTOU", "SIGSTOP")),
    ],
)
def test_a_step_stops_the_program(suite, step, echo):
    both_ways(suite, "input('? ')", f"? {echo}a\n", input=[step, "a"], timeout=1).fails("timeout")


def test_a_case_that_stops_its_job_leaves_the_others_warm(suite):
    suite.write("cases/prog.py", "input('? ')")
    settings = {"command": "$HARNESS_PYTHON prog.py", "warm": True}
    suite.case("? ^Za\n", stem="a", input=[{"key": "ctrl-z"}, {"signal": "SIGCONT"}, "a"], **settings)
    outcome = suite.case("? a\n", stem="b", input=["a"], **settings).run("-j1").passes(2).says("a step stops")
    assert [case["runs"][0]["warm"] for case in outcome.cases] == [False, True]


def test_a_suspend_key_of_the_programs_choice_stops_it(suite):
    source = "import termios as t; m = t.tcgetattr(0); m[6][t.VSUSP] = 7; t.tcsetattr(0, t.TCSANOW, m); input('? ')"
    both_ways(suite, source, "? ^Ga\n", input=[{"key": "ctrl-g"}, "a"], timeout=1).fails("timeout")


@pytest.mark.parametrize(
    "source",
    [
        "os.kill(os.getpid(), signal.SIGTSTP)",
        "os.killpg(0, signal.SIGTTIN)",
        "signal.raise_signal(signal.SIGTTOU)",
        "signal.pthread_kill(__import__('_thread').get_ident(), signal.SIGTSTP)",
        "class Last:\n  def __del__(self): signal.raise_signal(signal.SIGTSTP)\nlast = Last()",
        "os.system('kill -TSTP $$')",
        "__import__('subprocess').run(['sh', '-c', 'kill -TSTP $$'])",
        "os.waitpid(os.posix_spawnp('sh', ['sh', '-c', 'kill -TSTP $$'], os.environ), 0)",
        "import multiprocessing.util as u; u.spawnv_passfds(b'/bin/sh', ['sh', '-c', 'kill -TSTP $$'], []); os.wait()",
        "os.execlp('sh', 'sh', '-c', 'kill -TSTP $$')",
    ],
)
def test_a_program_stops_itself_or_its_child(suite, source):
    both_ways(suite, f"import os, signal\n{source}", "", timeout=1).fails("timeout")


@pytest.mark.parametrize(
    "source",
    [
        "assert os.getsid(0) == os.getpid()",
        "assert open('/proc/self/stat').read().split()[5] == str(os.getpid())",
        "assert __import__('ctypes').CDLL(None).getsid(0) == os.getpid()",
        "assert int.from_bytes(fcntl.ioctl(0, 0x5429, bytes(4)), sys.byteorder) == os.getpid()",
        "assert signal.getsignal(signal.SIGTSTP) != signal.SIG_DFL",
        "assert signal.signal(signal.SIGCHLD, signal.SIG_DFL) != signal.SIG_DFL",
        "with contextlib.suppress(OSError): os.setpgid(0, 0); sys.exit(1)",
        "with contextlib.suppress(OSError): os.setpgrp(); sys.exit(1)",
        "with contextlib.suppress(OSError): os.tcsetpgrp(0, os.getppid()); sys.exit(1)",
        "with contextlib.suppress(OSError): fcntl.ioctl(0, termios.TIOCSCTTY, 0); sys.exit()\nsys.exit(1)",
        "sys.exit(os.wait()[1] > 0 if os.fork() else os.getsid(0) != os.getppid())",
    ],
)
def test_a_program_never_finds_that_it_leads_the_terminals_session(suite, source):
    outcome = both_ways(suite, f"import contextlib, fcntl, os, signal, sys, termios\n{source}", "")
    assert outcome.fails().run["exit"] == 1


def test_a_helper_is_not_hung_up_on_early(suite):
    source = """import os, time
source, sink = os.pipe()
if not os.fork():
    os.close(sink); os.read(source, 1)
    while time.process_time() < 0.1: pass
    print("late")
"""
    assert both_ways(suite, source, "").fails("mismatch").run["differences"][0]["actual"]["data"] == "late\n"


def test_a_fork_that_gives_up_fails_a_case_that_expects_a_kill(suite):
    both_ways(suite, "import os; os.getsid(0)", "", exit="SIGKILL").fails()


def test_a_command_is_launched_cold_once_a_fork_has_given_up(suite):
    suite.write("cases/prog.py", "import os; open('starts', 'a').write('x'); os.system('echo hi')")
    for stem in "abc":
        suite.case("hi\n", stem=stem, command="$HARNESS_PYTHON prog.py", warm=True, shared=".")
    suite.run("-j1").passes(3).says("the program starts another")
    assert suite.text("cases/starts") == "xxxx"


JOB = """
import fcntl, os, signal, sys, termios
def attempt(call):
    try: return call()
    except OSError as error: return error.errno
print(os.getpgrp() == os.getpid(), attempt(lambda: os.tcgetpgrp(0) == os.getpid()), attempt(os.setsid))
print(os.getpgid(os.getppid()) == os.getppid(), os.umask(0), os.nice(0), signal.pthread_sigmask(signal.SIG_BLOCK, []))
print(attempt(lambda: os.write(os.open("/dev/tty", os.O_RDWR), b"tty")), list(map(os.get_inheritable, range(3))))
print(attempt(lambda: fcntl.ioctl(0, termios.TIOCGWINSZ, bytes(8))), signal.signal(signal.SIGHUP, signal.SIG_IGN))
if not os.isatty(0):
    print(os.getsid(0) == os.getpid(), attempt(os.setpgrp), list(map(signal.getsignal, range(1, 32))))
    print(os.system("kill -TSTP $$"), os.kill(0, signal.SIGTSTP))
"""


@pytest.mark.parametrize("mode", ["pty", "pipe"])
def test_what_a_fork_shares_with_a_job_keeps_it_warm(suite, mode):
    suite.write("cases/prog.py", JOB)
    suite.case(command="$HARNESS_PYTHON prog.py", mode=mode, warm=True).save().passes()
    assert suite.run().passes().run["warm"]


WRITES = """
import os, sys
for path in ("here", os.environ["HOME"] + "/there", sys.argv[1]):
    try: open(path, "w").close(); print("wrote")
    except PermissionError: print("refused")
print("_ctypes" in sys.modules, sorted(os.listdir("/proc/self/fd")))
"""


@confines
@pytest.mark.parametrize("mode", ["pty", "pipe"])
def test_each_fork_is_confined_to_its_own_run(suite, tmp_path_factory, mode):
    outside = tmp_path_factory.mktemp("outside") / "file"
    suite.write("cases/prog.py", WRITES)
    suite.case(command=["$HARNESS_PYTHON", "prog.py", str(outside)], mode=mode, confined=True, warm=True)
    suite.save().passes()
    assert suite.text("cases/t.screen").startswith("wrote\nwrote\nrefused\n")
    run = suite.run("--repeat", 3).passes().run
    assert (run["warm"], run["notes"], outside.exists()) == (True, [], False)


@confines
def test_a_confined_fork_that_gives_up_is_replaced_by_a_cold_launch(suite):
    suite.write("cases/prog.py", "import os; os.system('echo child')")
    suite.case("child\n", command="$HARNESS_PYTHON prog.py", confined=True, warm=True)
    assert not suite.run().passes().says("the program starts another").run["warm"]


@confines
def test_a_wrapper_script_never_runs_unconfined(suite, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "file"
    suite.write("cases/python", f'#!/bin/sh\ntouch {outside} 2>/dev/null\nexec {sys.executable} "$@"\n')
    (suite.root / "cases/python").chmod(0o755)
    suite.write("cases/prog.py", "")
    suite.case("", command="./python prog.py", confined=True, warm=True).run().passes().says("wrapper script")
    assert not outside.exists()
