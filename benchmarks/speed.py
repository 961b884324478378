"""Times `harness run` beside piping, expect and pexpect, in turn, and prints median ratios against their targets.

Usage: python benchmarks/speed.py [--rounds N] [--only PART] [--against HARNESS] [HANGMAN_PROJECT.json]
"""

import argparse
import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

HARNESS = str(Path(sys.executable).with_name("harness"))
PUBLISHED = Path(__file__).resolve().parents[2] / "shared/sources/hangman-eml.json"
SESSIONS = 200
MB = 1_000_000
# What the harness gives a program, so that no contestant starts a slower Python than another.
ENV = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "TERM": "dumb", "PYTHONHASHSEED": "0"}

EXPECT = """
log_user 0
spawn -noecho {%s} main.py
foreach line [split [read -nonewline [open input.txt]] "\\n"] { expect -ex "> "; send -- "$line\\r" }
expect eof
exit [lindex [wait] 3]
"""
PEXPECT = """
import sys, pexpect
for _ in range(int(sys.argv[1])):
    child = pexpect.spawn(sys.executable, ["main.py"])
    child.delaybeforesend = child.delayafterread = None
    child.delayafterclose = child.ptyproc.delayafterclose = 0
    for line in open("input.txt").read().splitlines():
        child.expect_exact("> ")
        child.sendline(line)
    child.expect(pexpect.EOF)
    assert child.wait() == 0
    child.close()
"""


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    """The peak resident size of the largest process."""


class Figure(NamedTuple):
    name: str
    value: float
    target: float | None = None


def timed(command: str, folder: Path) -> Timing:
    started = time.perf_counter()
    child = subprocess.Popen(["sh", "-c", command], cwd=folder, env=ENV, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        sys.exit(f"failed with status {child.returncode}: {command}")
    return Timing(time.perf_counter() - started, usage.ru_maxrss * 1024 / MB)


class Race:
    """Runs the commands in turn, after a round that is not counted, so that a change in load touches all alike."""

    def __init__(self, commands: dict[str, str], folder: Path, rounds: int) -> None:
        runs = [{name: timed(command, folder) for name, command in commands.items()} for _ in range(rounds + 1)]
        self.rounds = runs[1:]
        for name in commands:
            print(f"  {name}: {statistics.median(one[name].seconds for one in self.rounds):.3f} s", flush=True)

    def ratio(self, name: str, to: str, target: float | None = None) -> Figure:
        ratios = (one[name].seconds / one[to].seconds for one in self.rounds)
        return Figure(f"{name}, to {to}", statistics.median(ratios), target)

    def megabytes(self, name: str) -> float:
        return max(one[name].megabytes for one in self.rounds)


def suite(folder: Path, name: str, count: int, golden: bytes, **settings: object) -> str:
    """Writes `count` cases, each with its own golden, and gives the command that runs them."""
    (folder / name).mkdir()
    for number in range(count):
        (folder / name / f"n{number}.screen").write_bytes(golden)
    cases = [{"name": f"n{number}"} for number in range(count)]
    (folder / f"{name}.yaml").write_text(json.dumps({**settings, "cases": cases}))
    return f"exec {shlex.quote(HARNESS)} run -j2 {name}.yaml"


def hangman(folder: Path, source: Path) -> dict[str, str]:
    """Writes the game's modules, and gives its `basic` session."""
    if not source.exists():
        sys.exit("this needs the published Hangman project file as its argument")
    project = json.loads(source.read_bytes())
    (session,) = (one for one in project["sessions"] if one["name"] == "basic")
    for module in project["modules"]:
        (folder / module["name"]).with_suffix(".py").write_text(module["python"])
    return dict(session)


def fill(folder: Path, files: int) -> None:
    """Adds source files of 4 KB, 20 to a folder."""
    for number in range(files):
        (inner := folder / "src" / f"part{number // 20}").mkdir(parents=True, exist_ok=True)
        (inner / f"file{number}.txt").write_text("x" * 4000)


def project_copy(folder: Path, rounds: int, source: Path, against: str | None) -> Iterator[Figure]:
    """What the private copy costs, beside running in place or beside another installed harness."""
    session = hangman(folder, source)
    settings = {"command": "$HARNESS_PYTHON main.py", "input": session["input"]}
    for count, files, name in ((SESSIONS, 600, "sessions in 600 files"), (1, 5000, "session in 5,000 files")):
        fill(folder, files)
        copied = suite(folder, f"copied{count}", count, session["screen"].encode(), **settings)
        if against:
            other, command = "the other harness", copied.replace(shlex.quote(HARNESS), shlex.quote(against))
        else:
            golden = session["screen"].encode()
            other, command = "in place", suite(folder, f"shared{count}", count, golden, shared=".", **settings)
        race = Race({f"{count} {name}": copied, other: command}, folder, rounds)
        yield race.ratio(f"{count} {name}", other, 1.1 if count == SESSIONS else None)


def launch(folder: Path, rounds: int, source: Path) -> Iterator[Figure]:
    if not shutil.which("expect"):
        sys.exit("this needs expect")
    session = hangman(folder, source)
    (folder / "input.txt").write_text(session["input"])
    (folder / "play.exp").write_text(EXPECT % sys.executable)
    (folder / "play.py").write_text(PEXPECT)
    python, each = shlex.quote(sys.executable), f"seq {SESSIONS} | xargs -P2 -n1"
    settings = {"command": "$HARNESS_PYTHON main.py", "input": session["input"]}
    commands = {
        "the floor": f"{each} sh -c {shlex.quote(f'exec {python} main.py < input.txt')}",
        "cold": suite(folder, "cold", SESSIONS, session["screen"].encode(), **settings),
        "cold with no pin": suite(folder, "plain", SESSIONS, session["screen"].encode(), pin="none", **settings),
        "warm": suite(folder, "warm", SESSIONS, session["screen"].encode(), warm=True, **settings),
        "expect": f"{each} expect play.exp",
        "pexpect without its sleeps": f"echo {SESSIONS // 2} {SESSIONS // 2} | xargs -P2 -n1 {python} play.py",
    }
    race = Race(commands, folder, rounds)
    yield race.ratio("cold", "the floor", 1.6)
    yield race.ratio("cold", "expect", 0.95)
    yield race.ratio("cold with no pin", "the floor")
    yield race.ratio("cold with no pin", "expect")
    yield race.ratio("warm", "the floor", 0.8)
    yield race.ratio("expect", "the floor")
    yield race.ratio("pexpect without its sleeps", "the floor")


def start(folder: Path, rounds: int) -> Iterator[Figure]:
    imports = f"exec {shlex.quote(sys.executable)} -c 'import pexpect, yaml, argparse, json, dataclasses, pathlib'"
    commands = {"one case": suite(folder, "one", 1, b"hi\n", command="echo hi"), "the imports": imports}
    yield Race(commands, folder, rounds * 8).ratio("one case", "the imports", 1.6)


def count(folder: Path, rounds: int) -> Iterator[Figure]:
    commands = {f"{n:,} cases": suite(folder, f"count{n}", n, b"hi\n", command="echo hi") for n in (1000, 10_000)}
    race = Race(commands, folder, min(rounds, 3))
    yield race.ratio("10,000 cases", "1,000 cases", 11)
    yield Figure("10,000 cases, largest process in MB", race.megabytes("10,000 cases"), 200)


def size(folder: Path, rounds: int) -> Iterator[Figure]:
    commands = {}
    for megabytes in (5, 50):
        name = f"size{megabytes}"
        commands[f"{megabytes} MB"] = suite(folder, name, 1, b"", command=f"cat {name}.txt")
        # A child's peak counts what it had before its exec, so this process must never hold the text.
        timed(f"seq -f %049g {megabytes * MB // 50} | tee {name}.txt > {name}/n0.screen", folder)
    race = Race(commands, folder, rounds)
    yield race.ratio("50 MB", "5 MB", 11)
    yield Figure("50 MB, memory to its size", race.megabytes("50 MB") / 50, 4)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", nargs="?", type=Path, default=PUBLISHED)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--only", choices=["launch", "copy", "start", "count", "size"])
    parser.add_argument("--against", metavar="HARNESS", help="another release's command, for the copy's figures")
    arguments = parser.parse_args()
    missed, rounds = 0, arguments.rounds
    parts: dict[str, Callable[[Path], Iterator[Figure]]] = {
        "launch": lambda folder: launch(folder, rounds, arguments.source),
        "copy": lambda folder: project_copy(folder, rounds, arguments.source, arguments.against),
        "start": lambda folder: start(folder, rounds),
        "count": lambda folder: count(folder, rounds),
        "size": lambda folder: size(folder, rounds),
    }
    for part in [arguments.only] if arguments.only else parts:
        # Each part has a project of its own, since every run copies the project.
        with tempfile.TemporaryDirectory() as name:
            for label, value, target in parts[part](Path(name)):
                if target is None:
                    print(f"{label}: {value:.2f}")
                elif value > target:
                    missed += 1
                    print(f"{label}: {value:.2f} (at most {target}; MISSED)")
                else:
                    print(f"{label}: {value:.2f} (at most {target})")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
