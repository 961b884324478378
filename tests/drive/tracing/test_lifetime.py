"""Signals, jobs, endings and refusals under the pin, and `pause` without it."""

import os
import signal
import socketserver
import threading
import time
from pathlib import Path

import pytest
from support import eventually, is_alive, needs, python, refusing, traces

from harness.drive.program.system.processors import NUMBERS

pytestmark = traces
either_pin = pytest.mark.parametrize("pin", [["system"], ["system", "pid"]], ids="+".join)


def family(suite, then):
    """A script that leaves a sleeper, a stopped job and a daemon, and lists their ids and its own."""
    script = "sleep 999 & a=$!; sleep 999 & b=$!; kill -STOP $b; setsid sleep 999 & echo $$ $a $b $! >$1.new; "
    return ["sh", str(suite.write("family.sh", script + "mv $1.new $1; " + then)), str(suite.root / "ids")]


def survivors(suite):
    return [pid for pid in suite.text("ids").split() if is_alive(pid)]


@pytest.mark.parametrize(
    ("then", "settings", "reason"),
    [
        ("exit", {}, None),
        ("read line", {"end": "stop"}, None),
        ("read line", {}, "needs-input"),
        ("while :; do :; done", {"timeout": 1}, "timeout"),
        ("yes", {"max_output": 9999}, "output-limit"),
    ],
)
def test_nothing_is_left(suite, then, settings, reason):
    outcome = suite.case("", command=family(suite, then), pin="system", **settings).run()
    outcome.fails(reason) if reason else outcome.passes()
    assert survivors(suite) == []


def test_nothing_outlives_a_killed_worker(suite):
    suite.case("", command=family(suite, "while :; do :; done"), pin="system")
    with suite.start("run") as harness:
        eventually(lambda: suite.has("ids"))
        status = Path(f"/proc/{suite.text('ids').split()[0]}/status").read_text()
        worker = int(status.split("TracerPid:")[1].split()[0])
        assert worker > 1
        os.kill(worker, signal.SIGKILL)
        harness.communicate()
    assert harness.returncode != 0
    eventually(lambda: not survivors(suite))


@either_pin
def test_ctrl_c(suite, pin):
    source = "import time\ntry: time.sleep(999)\nexcept KeyboardInterrupt: print(time.strftime(' at %T'))"
    steps = [{"key": "ctrl-c"}]
    suite.case("^C at 12:00:01\n", "caught", command=python(source), pin=pin, input=steps, seed=0)
    suite.case("^C", "fatal", command=["cat"], pin=pin, input=steps, exit="SIGINT")
    suite.run("--repeat", 3).passes(2)


@needs("bash")
@either_pin
def test_ctrl_z_and_fg(suite, pin):
    steps = ["sleep 20", {"pause": 5}, {"key": "ctrl-z"}, "date +%T", "fg", "date +%T", "cat", {"key": "ctrl-c"}]
    steps += ["sleep 50 &", "kill %1; wait $!; echo status $?", "exit"]
    shell = ["bash", "--norc", "--noediting", "-i"]
    ids = [] if "pid" in pin else [{"replace": r"(?<=\[1\] )\d+", "with": "ID"}]
    suite.case(command=shell, env={"PS1": "> "}, pin=pin, input=steps, seed=0, filters=ids).save()
    suite.run("--repeat", 3).passes()
    for text in ("Stopped", "\n12:00:07\n", "\n12:00:22\n", "status 143"):
        assert text in suite.text("cases/t.screen")


@needs("bash")
@pytest.mark.parametrize("mode", ["pty", "pipe"])
def test_a_filter_prints_after_the_exit(suite, mode):
    for stem, reader in {"tee": "tee log", "slow": "sleep 1; cat"}.items():
        suite.case("last\n", stem, command=["bash", "-c", f"exec > >({reader}); echo last"], pin="system", mode=mode)
    suite.run("--repeat", 4).passes(2)


def test_warm_launches_cold_and_says_so(suite):
    suite.write("cases/main.py", "print('hello')")
    suite.case("hello\n", command=["$HARNESS_PYTHON", "$HARNESS_DIR/main.py"], pin="system", warm=True)
    suite.run().passes().says("the launch was cold", "pin: system")


class SlowServer(socketserver.StreamRequestHandler):
    def handle(self):
        time.sleep(0.3)
        self.wfile.write(b"answer")


def test_a_server_outside_the_run_can_beat_the_timeout(suite):
    with socketserver.TCPServer(("127.0.0.1", 0), SlowServer) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        source = f"import socket; print(socket.create_connection({server.server_address}, 25).recv(9).decode())"
        outcome = suite.case("answer\n", command=python(source), pin="system").run()
        server.shutdown()
    outcome.passes()


def test_a_server_within_the_run_takes_no_real_time(suite):
    source = """
import socket, threading
server = socket.create_server(("127.0.0.1", 0))
client = socket.create_connection(server.getsockname(), 999)
threading.Timer(900, server.accept()[0].send, [b"answer"]).start()
print(client.recv(9).decode())
"""
    suite.case("answer\n", command=python(source), pin="system").run().passes()


def test_no_time_passes_while_the_kernel_holds_back_small_writes(suite):
    source = """
import socket, threading
server = socket.create_server(("127.0.0.1", 0))
client = socket.create_connection(server.getsockname(), 5)
def serve(peer):
    while peer.recv(2, socket.MSG_WAITALL): peer.send(b".")
threading.Thread(target=serve, args=server.accept()[:1], daemon=True).start()
for _ in range(5): client.send(b"a"); client.send(b"b"); print(client.recv(1).decode(), end="")
"""
    suite.case(".....", command=python(source), pin="system").run().passes()


@pytest.mark.parametrize(
    "command",
    [
        pytest.param(["strace", "true"], marks=needs("strace")),
        pytest.param(["gdb", "-batch", "-ex", "run", "/bin/true"], marks=needs("gdb")),
    ],
    ids=["strace", "gdb"],
)
def test_a_program_that_traces_is_refused(suite, command):
    suite.case("", command=command, pin="system").run().fails("launch").says("traces others")


def test_a_leak_checker_is_refused(suite, built):
    suite.case("", command=[built("checked")], pin="system", input=["ann"]).run().fails("launch").says("leak checker")


def test_where_tracing_is_forbidden_a_case_without_its_golden_does_not_run(suite):
    launcher = refusing(NUMBERS["ptrace"])
    suite.case(command=["touch", str(suite.root / "ran")], pin="system")
    suite.run(launcher=launcher).fails("launch").says("tracing is forbidden")
    assert not suite.has("ran")


@needs("bash")
def test_pinned_ids_work_as_ids(suite):
    script = "echo $$ $PPID; cat /proc/$$/comm; (exit 3) & wait $!; echo $! $?; sleep 9 & kill $!; wait $!; echo $?"
    for seed in (1, 2):
        command = ["bash", str(suite.write("ids.sh", script))]
        suite.case(stem=f"s{seed}", command=command, pin=["system", "pid"], seed=seed)
    suite.save()
    suite.run("--repeat", 3).passes(2)
    first, second = (suite.text(f"cases/s{seed}.screen").split() for seed in (1, 2))
    assert (first[2], first[4], first[-1]) == ("bash", "3", "143")
    assert first[0] != second[0]


@pytest.mark.parametrize(
    ("game", "keys"), {"hangman": "eta", "robots": "hjt", "worm": "jjh", "tetris-bsd": "j l"}.items()
)
def test_games_that_seed_from_their_id(suite, game, keys):
    if not os.path.exists(path := f"/usr/games/{game}"):
        pytest.skip("not installed: bsdgames")
    words = suite.write("words", "".join(f"{a}{b}ttle\n" for a in "bcklmnrst" for b in "aeiou"))
    command = [path, "-d", str(words)] if game == "hangman" else [path]
    steps = [{"text": key} for key in keys]
    suite.case(command=command, mode="screen", pin=["system", "pid"], input=steps, end="wait")
    suite.save("--repeat", 4).passes()


def test_an_unstable_run_suggests_pid(suite):
    suite.case(command=python("import os; print(os.getpid())"), pin="system")
    suite.run("--update", "--repeat", 2).fails("unstable").says("[system, pid]")


def test_pid_alone_is_refused(suite):
    suite.case(command=["true"], pin="pid").run().refuses("pin: [system, pid]")


@pytest.mark.parametrize("mode", ["pty", "pipe", "screen"])
def test_a_pause_without_the_pin_lets_real_time_pass(suite, mode):
    # The wait step has the pause begin after the first reading, so that no load can shorten what is measured.
    source = "import time; began = time.monotonic(); print('ready', flush=True); input(); "
    source += "exit(time.monotonic() - began < 0.3)"
    suite.case(command=python(source), mode=mode, input=[{"wait": "ready"}, {"pause": 0.3}, "go"])
    suite.save().passes()
