"""`confined: true`: what a program cannot do, what it still can, and what the harness says of it."""

import signal
import subprocess

import pytest
from support import confines, needs, python, refusing, sh, traces

from harness.drive.program.system import confinement

pytestmark = confines

TRIES = """import os, sys
os.chdir(sys.argv[1])
home = os.environ["HOME"]
os.symlink(os.path.abspath("precious"), home + "/link")
for attempt in (
    lambda: open("precious", "a"), lambda: open("new", "x"), lambda: os.remove("precious"), lambda: os.mkdir("new"),
    lambda: os.rmdir("empty"), lambda: os.rename("precious", home + "/taken"), lambda: os.symlink("precious", "new"),
    lambda: os.mkfifo("new"), lambda: open(home + "/link", "w"), lambda: os.link("precious", home + "/hard"),
    lambda: os.truncate("precious", 0),
):
    try: attempt(); print("done")
    except OSError: print("refused")
"""
whole = pytest.mark.skipif(bool(confinement.shortfall()), reason="needs Linux 6.12")


@pytest.fixture
def outside(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside")
    (folder / "precious").write_text("mine")
    (folder / "empty").mkdir()
    return folder


@whole
@pytest.mark.parametrize("settings", [{}, {"mode": "pipe"}, pytest.param({"pin": "system"}, marks=traces)])
def test_no_kind_of_write_gets_out(suite, outside, settings):
    suite.case("refused\n" * 11, command=[*python(TRIES), str(outside)], confined=True, **settings).run().passes()
    assert sorted(path.name for path in outside.iterdir()) == ["empty", "precious"]
    assert (outside / "precious").read_text() == "mine"


def test_a_warm_case_is_confined_too(suite, outside):
    suite.write("cases/p.py", f"import os\ntry: os.remove('{outside}/precious')\nexcept OSError: print('refused')")
    suite.case("refused\n", command=["$HARNESS_PYTHON", "p.py"], confined=True, warm=True)
    assert suite.run().passes().run["warm"]


def test_setup_is_confined(suite, outside):
    suite.case("", command="true", setup=f"rm {outside}/precious", confined=True).run().fails("setup").says("shared")
    assert (outside / "precious").exists()


def test_the_next_case_is_not_confined(suite, outside):
    suite.case("", stem="a", command="true", confined=True).case("", stem="b", command=f"rm {outside}/precious")
    suite.run("-j", 1).passes(2)


@whole
def test_it_signals_only_its_own_processes(suite):
    with subprocess.Popen(["sleep", "60"]) as other:
        script = f"kill {other.pid} 2>/dev/null || echo refused; sleep 60 & kill $! && echo done"
        outcome = suite.case("refused\ndone\n", command=sh(script), confined=True).run()
        other.kill()
    outcome.passes()
    assert other.returncode == -signal.SIGKILL


@pytest.mark.parametrize("name", ["precious", "."])
def test_a_shared_file_or_folder_can_be_written(suite, outside, name):
    suite.case("", command=sh(f"echo new >{outside}/precious"), confined=True, shared=str(outside / name))
    suite.run().passes()
    assert (outside / "precious").read_text() == "new\n"


@whole
@pytest.mark.parametrize("mode", ["pty", "pipe"])
def test_its_own_folders_and_streams_work(suite, mode):
    source = """import multiprocessing, os
os.mkdir("a"); open("a/f", "w").close(); os.rename("a/f", os.environ["TMPDIR"] + "/f")
for name in ("stdout", "stderr", "fd/1", "null", *["tty"] * os.isatty(0)):
    with open("/dev/" + name, "w") as device: device.write(name + " ")
with multiprocessing.Pool(1) as pool: print(pool.map(abs, [-1]), os.isatty(os.openpty()[1]))"""
    golden = "stdout stderr fd/1 " + ("tty " if mode == "pty" else "") + "[1] True\n"
    suite.case(golden, command=python(source), confined=True, mode=mode, files=[]).run().passes()


@needs("tmux")
def test_tmux_has_a_place_for_its_socket(suite):
    script = "tmux new -d -s inner cat && tmux ls -F '#S' && tmux kill-session -t inner"
    suite.case("inner\n", command=sh(script), confined=True).run().passes()


def test_the_harness_still_sees_it_wait(suite):
    outcome = suite.case("? a\na\n", command=python("print(input('? '))"), input=["a"], confined=True).run().passes()
    assert outcome.run["sync"] == "kernel"


def test_a_program_that_cannot_start_is_explained(suite):
    suite.write("cases/p", "")
    suite.case("", command="./p", confined=True).run().fails("launch").says("chmod +x")


@traces
def test_without_landlock_a_run_says_so(suite):
    suite.case("hi\n", command="echo hi", confined=True)
    suite.run(launcher=refusing(444)).passes().says("confined has no effect")


@traces
@pytest.mark.parametrize("pin", ["random", "system"])
def test_a_program_that_could_not_be_confined_does_not_start(suite, outside, pin):
    suite.case("", command=f"rm {outside}/precious", confined=True, pin=pin)
    suite.run(launcher=refusing(446)).fails("launch").says("cannot confine the program")
    assert (outside / "precious").exists()


@pytest.mark.parametrize(("version", "words"), [(2, "empty a file"), (3, "signal"), (5, "signal")])
def test_an_older_landlock_is_noted(monkeypatch, version, words):
    monkeypatch.setattr(confinement, "_version", lambda: version)
    assert confinement.why_unavailable() is None
    assert words in confinement.shortfall()


def test_a_failure_after_a_refusal_names_the_ways_out(suite, outside):
    suite.case("", command=f"rm {outside}/precious", confined=True)
    suite.run().fails("exit").says("shared", "--unconfined", "confined: false")


def test_an_unconfined_failure_gets_no_such_hint(suite):
    assert "confined" not in suite.case("", command="echo Permission denied").run().fails("mismatch").text


def test_a_new_golden_that_shows_a_refusal_is_pointed_out(suite, outside):
    suite.case(command=sh(f"cd {outside}; rm precious; true"), confined=True)
    suite.run("--update").passes().says("was refused something", "shared")
    assert "refused" not in suite.run().passes().text


@needs("lua5.4")
def test_luas_words_for_a_refusal_are_known(suite):
    suite.case("", command=["lua5.4", "-e", "os.tmpname()"], confined=True).run().fails("exit").says("shared")


@needs("java", "javac")
@pytest.mark.parametrize("command", ["java A.java", "sh start.sh"])
def test_java_has_a_place_for_temporary_files(suite, command):
    source = (
        'class A { public static void main(String[] a) throws Exception { java.io.File.createTempFile("abc", ""); } }'
    )
    files = {"A.java": source, "start.sh": "exec java A.java"}
    suite.case("", command=command, files=files, confined=True).run().passes()


@whole
def test_a_live_child_is_confined(harness_spawn, outside):
    harness_spawn(["rm", str(outside / "precious")], confined=True).expect("Permission denied")
    assert (outside / "precious").exists()


def test_a_live_child_warns_of_what_is_not_confined(harness_spawn, monkeypatch):
    monkeypatch.setattr(confinement, "_version", lambda: 5)
    with pytest.warns(UserWarning, match="signal"):
        harness_spawn("true", confined=True)
