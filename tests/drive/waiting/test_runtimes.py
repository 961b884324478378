"""Waiting is seen in real programs of many runtimes. HARNESS_TEST_REPEAT=N plays each N times."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from support import AS_NOBODY, GREETED, GREETER, HARNESS, IN_DOCKER, NAMES, linux_only, needs, python, sh, traces

pytestmark = linux_only

SOURCES = Path(__file__).with_name("runtimes")
REPEAT = os.environ.get("HARNESS_TEST_REPEAT", "2")

SHELL = 'while printf "name? "; read n; [ "$n" != bye ]; do echo hello $n; done'
ASYNCIO = """
import asyncio, os
async def main():
    lines = asyncio.Queue()
    asyncio.get_running_loop().add_reader(0, lambda: lines.put_nowait(os.read(0, 99).decode().strip()))
    while print("name? ", end="", flush=True) or (name := await lines.get()) != "bye":
        await asyncio.sleep(0.05)
        print("hello", name)
asyncio.run(main())
"""
READER_THREAD = """
import queue, sys, threading, time
lines = queue.Queue()
def read():
    while (line := sys.stdin.readline().strip()) != "bye": lines.put(line)
    lines.put(None)
threading.Thread(target=read).start()
while print("name? ", end="", flush=True) or (name := lines.get()):
    time.sleep(0.05); sum(range(300_000))
    print("hello", name)
"""
NODE = """
const ask = () => process.stdout.write("name? ");
require("readline").createInterface({input: process.stdin}).on("line", name => {
  if (name === "bye") process.exit();
  setTimeout(() => { console.log("hello " + name); ask(); }, 50);
});
ask();
"""
NODE_CHILD = NODE.replace(
    "setTimeout(", 'require("child_process").spawn("sleep", ["0.4"], {stdio: "ignore"}).on("exit", '
).replace(", 50)", ")")
PERL = '$| = 1; print "name? "; while (<STDIN>) { last if /bye/; print "hello ${_}name? " }'
SLOW_FILTER = (
    'printf "name? "; sed -u /bye/q | while read n; [ $n != bye ]; do sleep 0.3; printf "hello $n\\nname? "; done'
)


def plays(suite, command, golden=GREETED, steps=NAMES):
    outcome = suite.case(golden, command=command, input=steps).run("--repeat", REPEAT).passes()
    assert outcome.run["sync"] == "kernel"


@pytest.fixture(scope="session")
def c_greeter(tmp_path_factory):
    binary = tmp_path_factory.mktemp("c") / "greeter"
    subprocess.run(["cc", "-pthread", "-o", binary, SOURCES / "greeter.c"], check=True)
    return str(binary)


WAYS = "read select poll ppoll long-poll polling-loop epoll nested-epoll timerfd dev-tty thread child"


@needs("cc")
@pytest.mark.parametrize("way", WAYS.split())
def test_c(suite, c_greeter, way):
    plays(suite, [c_greeter, way])


@pytest.mark.parametrize(
    "command",
    [
        pytest.param(sh(SHELL), id="sh"),
        pytest.param(sh(SLOW_FILTER), id="pipeline", marks=needs("sed")),
        pytest.param(["bash", "-c", SHELL.replace("read", "read -t 60")], id="bash", marks=needs("bash")),
        pytest.param(["perl", "-e", PERL], id="perl", marks=needs("perl")),
        pytest.param(python(GREETER), id="python"),
        pytest.param(python(f"import readline\n{GREETER}"), id="readline"),
        pytest.param(python(ASYNCIO), id="asyncio"),
        pytest.param(python(READER_THREAD), id="reader-thread"),
        pytest.param(python(READER_THREAD.replace("time.sleep", "threading.Event().wait")), id="timed-lock"),
        pytest.param(["node", "-e", NODE_CHILD], id="node-awaiting-a-child", marks=needs("node")),
        pytest.param(["node", "-e", NODE], id="node", marks=needs("node")),
    ],
)
def test_scripts(suite, command):
    plays(suite, command)


@needs("java", "javac")
def test_java(suite):
    subprocess.run(["javac", "-d", suite.root, SOURCES / "Greeter.java"], check=True)
    plays(suite, ["java", "-XX:-UsePerfData", "-cp", str(suite.root), "Greeter"])


@pytest.mark.parametrize(
    ("command", "steps", "exchange"),
    [
        pytest.param(["$HARNESS_PYTHON", "-q"], ["6 * 7", "exit()"], ">>> 6 * 7\n42\n>>> exit()\n", id="python"),
        pytest.param(
            ["sqlite3"], ["select 6 * 7;", ".quit"], "7;\n42\nsqlite> .quit\n", marks=needs("sqlite3"), id="sqlite3"
        ),
        pytest.param(["node"], ["6 * 7", ".exit"], "\n42\r\n> ", marks=needs("node"), id="node"),
    ],
)
def test_repls(suite, command, steps, exchange):
    suite.case(command=command, input=steps, env={"PYTHON_BASIC_REPL": 1}).update_briefly("--repeat", REPEAT).passes()
    assert exchange in suite.text("cases/t.screen")


@pytest.fixture
def open_suite(suite):
    """In a folder that any user can use."""
    suite.root = Path(tempfile.mkdtemp())
    suite.root.chmod(0o777)
    yield suite, {"launcher": [sys.executable, "-c", AS_NOBODY], "env": {"PATH": os.defpath}}
    shutil.rmtree(suite.root)


def test_as_a_user_other_than_root(open_suite):
    suite, options = open_suite
    script = f"[ $(id -u) != 0 ] && mkdir -p ~/a/b && chmod 0 ~/a && ({SHELL.replace('read n', 'read n </dev/tty')})"
    suite.case(GREETED, command=sh(script), input=NAMES)
    assert suite.run("--repeat", REPEAT, **options).passes().run["sync"] == "kernel"


def test_a_program_that_may_not_be_inspected_falls_back_and_says_so(open_suite):
    suite, options = open_suite
    # The kernel hides the insides of a program that its user may run and not read, as it does for setuid ones.
    shutil.copy("/bin/sh", suite.root / "sh")
    (suite.root / "sh").chmod(0o111)
    suite.case(GREETED, command=["env", "../sh", "-c", SHELL], input=NAMES)
    assert suite.run(**options).passes().says("typed at its prompt or after silence").run["sync"] == "quiet"


RELAY = """
import os, select, subprocess, tty
master, slave = os.openpty()
tty.setraw(0); tty.setraw(slave)
subprocess.Popen(["cat"], stdin=slave, stdout=slave)
while True:
    for fd in select.select([0, master], [], [])[0]: os.write(master if fd == 0 else 1, os.read(fd, 99))
"""


@pytest.mark.parametrize("launcher", [HARNESS, pytest.param(IN_DOCKER, marks=traces)], ids=["plain", "docker"])
def test_a_program_behind_a_terminal_of_its_own(suite, launcher):
    """For a moment after each write to the inner terminal, every thread sleeps while the kernel carries the bytes."""
    settings = {"input": [{"text": "a"}] * 3, "end": "stop", "seed": list(range(150)), "transcript": "t.screen"}
    suite.case("aaa", command=python(RELAY), **settings).run("-j", 8, launcher=launcher).passes(150)
