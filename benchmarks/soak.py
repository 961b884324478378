"""Plays many short sessions with far more workers than cores, and looks for flakes and for anything left behind.

Usage: python benchmarks/soak.py [--sessions N] [--jobs N] [--only KIND]. It needs Linux on x86-64 or arm64.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ASKER = 'for n in 1 2 3; do printf "q$n> "; read x; echo "got $x"; done'
ASKED = "q1> a\ngot a\nq2> b\ngot b\nq3> c\ngot c\n"
PYTHON = 'for n in 1, 2, 3: print("got", input(f"q{n}> "))'
STEPS = ["a", "b", "c"]
SLEEPER = "date +%T; sleep 60 & sleep 30; date +%T; wait; read x; date +%T"
TICKER = """
import os, select, tty
tty.setcbreak(0)
for _ in range(3):
    ticks = 0
    while not select.select([0], [], [], 0.3)[0]:
        ticks += 1
    print(os.read(0, 1).decode(), ticks)
"""
PARENT = """
import subprocess, time
for command in ["sh", "-c", "sleep 1; echo hi"], ["cat", "/dev/null"], ["true"]:
    start = time.time()
    subprocess.run(command, capture_output=command != ["true"], timeout=5)
    print(f"{time.time() - start:.4f}")
"""
SERVER = """
import os, socket, time
listener = socket.create_server(("127.0.0.1", int(os.environ["HARNESS_PORT"])))
peer = listener.accept()[0]
while word := peer.recv(9):
    time.sleep(3)
    peer.send(word.upper())
listener.accept()
"""
CLIENT = """
import os, socket, struct, time
peer = socket.create_connection(("127.0.0.1", int(os.environ["HARNESS_PORT"])))
peer.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, struct.pack("ll", 2, 0))
peer.send(input().encode())
for _ in range(2):
    try:
        print(peer.recv(9).decode(), time.strftime("%T"))
    except BlockingIOError:
        print("nothing", time.strftime("%T"))
"""
SCRIPTS = {"ask.py": PYTHON, "tick.py": TICKER, "parent.py": PARENT, "server.py": SERVER, "client.py": CLIENT}

# Each kind of session, with its share of every hundred and its golden.
KINDS: dict[str, tuple[int, dict[str, object], str]] = {
    "read": (20, {"command": ["sh", "-c", ASKER], "input": STEPS}, ASKED),
    "children": (
        15,
        {"command": ["sh", "-c", ASKER.replace("read x", "x=$(head -n1 </dev/tty)")], "input": STEPS},
        ASKED,
    ),
    "daemon": (5, {"command": ["sh", "-c", f"(setsid sleep 999 &); {ASKER}"], "input": STEPS}, ASKED),
    "ctrl-c": (
        10,
        {"command": ["sh", "-c", "trap 'echo bye; exit 0' INT; read x"], "input": [{"key": "ctrl-c"}]},
        "^Cbye\n",
    ),
    "eof": (10, {"command": "cat", "input": ["a", {"text": "b"}], "end": "eof"}, "a\na\nbb"),
    "pipe": (5, {"command": "cat", "input": STEPS, "mode": "pipe"}, "a\nb\nc\n"),
    "cold": (5, {"command": "$HARNESS_PYTHON ask.py", "input": STEPS}, ASKED),
    "warm": (10, {"command": "$HARNESS_PYTHON ask.py", "input": STEPS, "warm": True}, ASKED),
    "pinned-daemon": (
        3,
        {"command": ["sh", "-c", f"(setsid sleep 999 &); {ASKER}"], "input": STEPS, "pin": ["system", "pid"]},
        ASKED,
    ),
    "pinned-sleeps": (
        3,
        {"command": ["sh", "-c", SLEEPER], "input": ["a"], "pin": "system"},
        "12:00:00\n12:00:30\na\n12:01:01\n",
    ),
    "pinned-ctrl-c": (
        3,
        {
            "command": ["sh", "-c", "trap 'echo bye; exit 0' INT; read x"],
            "input": [{"key": "ctrl-c"}],
            "pin": "system",
        },
        "^Cbye\n",
    ),
    "pinned-ticks": (
        3,
        {"command": "$HARNESS_PYTHON tick.py", "input": [{"text": key} for key in STEPS], "pin": "system"},
        "a 3\nb 3\nc 3\n",
    ),
    "pinned-children": (3, {"command": "$HARNESS_PYTHON parent.py", "pin": "system"}, "1.0000\n0.0000\n0.0000\n"),
    "pinned-server": (
        3,
        {
            "server": "$HARNESS_PYTHON server.py",
            "command": "$HARNESS_PYTHON client.py",
            "input": ["a"],
            "pin": "system",
        },
        "a\nnothing 12:00:03\nA 12:00:04\n",
    ),
    "pinned-setup": (
        2,
        {
            "setup": ["sh", "-c", "date +%T >made; sleep 60; (sleep 0.1; echo late >>made) &"],
            "command": ["sh", "-c", "cat made; date +%T"],
            "pin": "system",
        },
        "12:00:00\nlate\n12:01:00\n",
    ),
}


def survivors(scratch: Path) -> list[str]:
    """Processes that the run started: their environment names its scratch folder."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            found += [process.name] if os.fsencode(scratch) in (process / "environ").read_bytes() else []
        except OSError:
            continue
    return found


def most_descriptors(pid: int) -> int:
    """The most descriptors that the harness, a keeper or a worker holds just now."""
    try:
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        own = len(os.listdir(f"/proc/{pid}/fd")) if b"harness" in Path(f"/proc/{pid}/cmdline").read_bytes() else 0
    except OSError:
        return 0
    return max([own, *(most_descriptors(int(child)) for child in children)])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, default=30_000)
    parser.add_argument("--jobs", default="12")
    parser.add_argument("--only", default="", help="of those sessions, play the kinds whose names start with this")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        suite = Path(name)
        (scratch := suite / "scratch").mkdir()
        for script, source in SCRIPTS.items():
            (suite / script).write_text(source)
        for kind, (_, _, golden) in KINDS.items():
            (suite / f"{kind}.screen").write_text(golden)
        hundred = [kind for kind, (share, _, _) in KINDS.items() for _ in range(share)]
        # A stride that shares no factor with 100 mixes the kinds.
        kinds = [hundred[number * 37 % 100] for number in range(arguments.sessions)]
        kinds = [kind for kind in kinds if kind.startswith(arguments.only)]
        cases = [
            {"name": f"{kind}-{n}", "transcript": f"{kind}.screen", **KINDS[kind][1]} for n, kind in enumerate(kinds)
        ]
        for first in range(0, len(cases), 5000):
            (suite / f"soak{first}.yaml").write_text(json.dumps({"cases": cases[first : first + 5000]}))
        started, descriptors = time.monotonic(), 0
        command = [sys.executable, "-m", "harness", "run", ".", "-q", "-j", arguments.jobs]
        with subprocess.Popen(command, cwd=suite, env=os.environ | {"TMPDIR": str(scratch)}) as running:
            while running.poll() is None:
                descriptors = max(descriptors, most_descriptors(running.pid))
                time.sleep(0.5)
        results = json.loads((suite / "reports/results.json").read_bytes())["cases"]
        # A warm run that failed and then passed cold is a flake too, and it leaves a note.
        flakes = sum(case["status"] != "passed" or bool(case["runs"][0]["notes"]) for case in results)
        seconds = time.monotonic() - started
        processes, folders = survivors(scratch), list(scratch.iterdir())
    print(f"{len(results):,} sessions, {arguments.jobs} workers, {os.cpu_count()} cores, {seconds:.0f} s")
    print(f"flakes: {flakes}; processes left: {len(processes)}; scratch folders left: {len(folders)}")
    print(f"most descriptors in one process: {descriptors}")
    return int(bool(flakes or processes or folders or len(results) != len(cases)))


if __name__ == "__main__":
    sys.exit(main())
