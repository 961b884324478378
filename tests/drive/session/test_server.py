"""`server` runs beside the program, which needs no readiness check and no wait."""

import shlex

import pexpect
import pytest
import yaml
from support import HARNESS, environment, linux_only, needs, python, sh

pytestmark = linux_only

PINS = pytest.mark.parametrize("pin", [{}, {"pin": "system"}], ids=["real-time", "pinned"])
LISTEN = """import os, socket, sys, time
server = socket.create_server(("127.0.0.1", int(os.environ["HARNESS_PORT"])))
"""
ANSWER = """while True:
    with server.accept()[0] as client:
        for line in client.makefile("rb"):
            time.sleep(%s); client.sendall(b"<"); client.sendall(line.upper())
"""
CONNECT = """import os, select, socket, time
server = socket.create_connection(("127.0.0.1", int(os.environ["HARNESS_PORT"])))
"""
RELAY = """while True:
    if 0 in select.select([0, server], [], [])[0]: server.sendall(os.read(0, 99))
    else: os.write(1, server.recv(99))
"""
SESSION = {"command": python(CONNECT + RELAY), "input": ["a", "b"], "end": "wait"}
ANSWERS = "a\n<A\nb\n<B\n"


def plays(suite, golden, **settings):
    suite.write("cases/t.screen", golden)
    return suite.case(**settings).run()


@PINS
@pytest.mark.parametrize("start", ["", "if os.fork(): os._exit(0)\nos.setsid()\n"], ids=["plain", "daemon"])
def test_no_step_is_typed_before_an_answer(suite, pin, start):
    plays(suite, ANSWERS, server=python(start.join([LISTEN, ANSWER % 0.1])), **SESSION, **pin).passes()


def test_a_pinned_answer_may_take_longer_than_the_pace(suite):
    plays(suite, ANSWERS, server=python(LISTEN + ANSWER % 3), pin="system", **SESSION).passes()


def test_the_server_the_program_and_after_share_a_pinned_clock(suite):
    server = python("import time; time.sleep(60)\n" + LISTEN + "server.accept()")
    suite.case(server=server, command=sh("date +%T; sleep 5"), after=sh("sleep 60; date +%T"), pin="system")
    suite.update_briefly().passes()
    assert (suite.text("cases/t.screen"), suite.text("cases/t.after.golden")) == ("12:01:00\n", "12:02:05\n")


def test_a_unix_socket_in_a_child(suite):
    source = "import socket; s = socket.socket(socket.AF_UNIX); s.bind('s'); s.listen(); s.accept()"
    server = sh(f'sleep 0.1; "$HARNESS_PYTHON" -c "{source}"; true')
    plays(suite, "", server=server, command="test -S s").passes()


@pytest.mark.parametrize("mode", ["pty", "screen"])
def test_the_port_is_named_in_goldens(suite, mode):
    script = "echo :$HARNESS_PORT. | tee out"
    suite.case(server=python(LISTEN + "server.accept()"), command=sh(script), outputs="out", mode=mode)
    suite.update_briefly().passes()
    assert ":$HARNESS_PORT.\n" in suite.text("cases/t.screen")
    assert suite.text("cases/t.out.golden") == ":$HARNESS_PORT.\n"


@pytest.mark.parametrize(
    ("server", "words"),
    [
        (sh("echo bad config; exit 3"), ("status 3 before the program started", "the server printed: bad config")),
        ("true", ("before the program started",)),
        ("sleep 100", ("did not listen",)),
        ("no-such-server", ("no-such-server",)),
    ],
)
def test_a_server_that_never_comes_up(suite, server, words):
    suite.case(server=server, command="true", timeout=0.5).run("--update").fails("server").says(*words)
    assert not suite.has("cases/t.screen")


@PINS
def test_a_server_that_ends_early(suite, pin):
    server = python(LISTEN + "server.accept(); time.sleep(0.1); sys.exit('crashed')")
    suite.case(server=server, command=python(CONNECT), **pin).run("--update").fails("server").says("crashed")
    assert not suite.has("cases/t.screen")


def test_its_output_never_blocks_it_and_shows_only_in_a_failure_without_secrets(suite, monkeypatch):
    monkeypatch.setenv("API_TOKEN", "hunter2hunter2")
    server = python(
        "import os; print('x\\n' * 99999, 'key', os.environ['API_TOKEN'], flush=True)\n" + LISTEN + "input()"
    )
    assert "key" not in plays(suite, "", server=server, command="true", pass_env="API_TOKEN").passes().text
    assert "key" not in suite.case(server=server, command="echo new", pass_env="API_TOKEN").update_briefly().text
    outcome = plays(suite, "other", server=server, command="true", pass_env="API_TOKEN").fails("mismatch")
    assert "hunter2" not in outcome.says("the server printed:  key").text
    assert outcome.run["server_lines"][-1].startswith(" key ") and not outcome.run["notes"]


def test_an_implementation_has_its_own_and_a_case_can_have_none(suite):
    own = {"command": "true", "server": python(LISTEN + "input()")}
    plays(suite, "", server="false", implementations={"own": own}).passes()
    suite.write("cases/t.yaml", "{server: 'false', command: 'true', cases: [{name: a, server: []}]}")
    suite.save().passes()


def test_no_golden_comes_from_a_setup_that_leaves_a_process(suite):
    settings = {"setup": sh("sleep 100 &"), "command": "echo refused"}
    outcome = suite.case(**settings).run("--update").fails("setup").says("start it with server")
    assert outcome.run["reasons"] == ["setup"]
    assert not suite.has("cases/t.screen")
    plays(suite, "refused\n", **settings).passes().says("start it with server")


def test_a_setup_may_leave_a_process_that_soon_ends(suite):
    suite.case(setup=sh("sleep 0.1 &"), command="true").update_briefly().passes()


@needs("redis-server")
@PINS
def test_redis(suite, pin):
    client = "redis-cli -p $HARNESS_PORT"
    settings = {"command": client, "input": ["set a 1", "incr a"], "end": "eof", "after": f"{client} get a"}
    suite.case(server="redis-server --port $HARNESS_PORT --daemonize yes", **settings, **pin).update_briefly().passes()
    assert "127.0.0.1:$HARNESS_PORT> incr a\n(integer) 2\n" in suite.text("cases/t.screen")
    assert suite.text("cases/t.after.golden") == "2\n"


def test_a_live_child(harness_spawn):
    child = harness_spawn(python(CONNECT + RELAY), server=python(LISTEN + ANSWER % 0.1))
    child.sendline("a")
    assert child.wait_for_input() == b"a\r\n<A\r\n"


def test_a_recording_names_a_port_that_was_typed(suite):
    program = sh("echo $HARNESS_PORT >$HARNESS_ROOT/port; printf 'port? '; read p; test $p = $HARNESS_PORT")
    settings = {"server": python(LISTEN + "input()"), "command": program, "shared": [".."], "cases": [{"name": "old"}]}
    suite.write("made/t.yaml", yaml.safe_dump(settings))
    with pexpect.spawn(
        shlex.join([*HARNESS, "record", "made/t.yaml", "--name", "a"]), cwd=suite.root, env=environment()
    ) as person:
        person.expect_exact("port? ")
        person.send(suite.text("port").strip() + "\r")
        person.expect(pexpect.EOF)
    assert "${HARNESS_PORT}" in suite.text("made/t.yaml"), person.before
    assert suite.text("made/t/a.screen") == "port? $HARNESS_PORT\n"


def test_explore_finds_what_ends_the_server(suite):
    server = python(LISTEN + "for line in server.accept()[0].makefile(): assert line.strip()\ninput()")
    program = python(CONNECT + "while True: server.sendall(input('> ').encode() + b'\\n')")
    suite.case(server=server, command=program, input=["a"], end="wait")
    suite.harness("explore", "cases/t.yaml", "--runs", 12, "--unconfined").says("crash", "before the run was over")
