"""Times `pin: system` beside the same cases without it, and checks that pinned cases repeat on a busy machine.

Usage: python benchmarks/pinned.py [--rounds N] [--runs N] [--only PART] [--against HARNESS] [HANGMAN_PROJECT.json]

It needs Linux, the `bench` extra, htop, vim, Go, and Debian's bsdgames and golang-github-charmbracelet-bubbles-dev.
"""

import argparse
import importlib.util
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from speed import HARNESS, PUBLISHED

PROGRAMS = Path(__file__).resolve().with_name("programs")
TETRIS = "/usr/games/tetris-bsd"
GO_LIBRARIES = "/usr/share/gocode"
KEYS = 20
GAME_SECONDS = 40

Settings = dict[str, object]


class Finding(NamedTuple):
    text: str
    met: bool


class Suite:
    """A folder of case files. The cases of one name share a golden, with the pin and without it."""

    def __init__(self, folder: Path, cases: dict[str, Settings], harness: str = HARNESS) -> None:
        self._folder, self._cases, self._harness = folder, cases, harness

    def run(self, name: str, *flags: str, count: int = 1, **changes: object) -> tuple[str, list[dict[str, Any]]]:
        """Gives what the harness printed, and the result of each case."""
        cases = [{"name": f"n{number}", "transcript": f"{name}.screen"} for number in range(count)]
        (self._folder / f"{name}.yaml").write_text(json.dumps({**self._cases[name], **changes, "cases": cases}))
        command = [self._harness, "run", "-q", f"{name}.yaml", *flags]
        done = subprocess.run(command, cwd=self._folder, capture_output=True, text=True)
        if done.returncode not in (0, 1):
            sys.exit(done.stdout + done.stderr)
        return done.stdout, json.loads((self._folder / "reports/results.json").read_bytes())["cases"]

    def ensure_golden(self, name: str) -> None:
        golden = self._folder / f"{name}.screen"
        if not golden.exists():
            printed, _ = self.run(name, "--update")
            if not golden.exists():
                sys.exit(printed)

    def seconds(self, name: str, count: int, **changes: object) -> float:
        """The median time of a run, from its launch to its end. Every run must match the golden."""
        self.ensure_golden(name)
        printed, results = self.run(name, "-j1", count=count, **changes)
        if any(case["status"] != "passed" for case in results):
            sys.exit(printed)
        return statistics.median(float(case["runs"][0]["seconds"]) for case in results)


def on_screen(program: str, steps: list[dict[str, str]]) -> Settings:
    command = ["$HARNESS_PYTHON", str(PROGRAMS / program)]
    return {"command": command, "mode": "screen", "pin": "system", "timeout": 120, "input": steps}


def prepare(folder: Path, source: Path) -> Suite:
    project = json.loads(source.read_bytes())
    (session,) = (one for one in project["sessions"] if one["name"] == "basic")
    for module in project["modules"]:
        (folder / module["name"]).with_suffix(".py").write_text(module["python"])
    (folder / "hangman.screen").write_text(session["screen"])
    down, enter = {"key": "down"}, {"key": "enter"}
    # One second passes before each key, and one more before the end.
    moves = [{"text": "jjkllkl"[number % 7]} for number in range(GAME_SECONDS - 1)]
    cases: dict[str, Settings] = {
        "menu": on_screen("ticking_menu.py", [*[down] * KEYS, enter]),
        "menu-short": on_screen("ticking_menu.py", [enter]),
        "questionary": on_screen("question.py", [*[down] * KEYS, enter]),
        "questionary-short": on_screen("question.py", [enter]),
        "textual": on_screen("form.py", [*({"text": letter} for letter in "ann"), enter]),
        "tetris": {"command": TETRIS, "mode": "screen", "pin": ["system", "pid"], "input": moves, "end": "stop"},
        "hangman": {"command": "$HARNESS_PYTHON main.py", "pin": "system", "input": session["input"]},
        "htop": {"command": "htop", "mode": "screen", "input": [{"text": "q"}]},
    }
    return Suite(folder, cases)


def build_list(folder: Path) -> Path:
    """Builds the Bubble Tea program from Debian's copy of the library."""
    environment = {**os.environ, "GO111MODULE": "off", "CGO_ENABLED": "0", "GOPATH": GO_LIBRARIES}
    subprocess.run(["go", "build", "-o", folder / "list", PROGRAMS / "list.go"], env=environment, check=True)
    return folder / "list"


def full_screen_suite(folder: Path, harness: str, bubble_tea: Path) -> Suite:
    """Each harness gets a folder, and saves its own goldens there."""
    folder.mkdir()
    listing = {"command": [str(bubble_tea)], "mode": "screen", "pin": "system", "timeout": 120}
    files = {"list.go": (PROGRAMS / "list.go").read_text()}
    vim = {"command": "vim --clean -n list.go", "mode": "screen", "files": files}
    moves, leave = [{"text": "j"}] * KEYS, [{"text": ":q"}, {"key": "enter"}]
    cases: dict[str, Settings] = {
        "bubble-tea": {**listing, "input": [*moves, {"text": "q"}]},
        "bubble-tea-short": {**listing, "input": [{"text": "q"}]},
        "vim": {**vim, "input": [*moves, *leave]},
        "vim-short": {**vim, "input": leave},
    }
    return Suite(folder, cases, harness)


def keys(folder: Path, rounds: int, against: str | None) -> Iterator[Finding]:
    """What a key costs in real full-screen programs. Two harnesses take turns, so that load touches both alike."""
    bubble_tea = build_list(folder)
    harnesses = [HARNESS, against] if against else [HARNESS]
    suites = [full_screen_suite(folder / f"keys{n}", harness, bubble_tea) for n, harness in enumerate(harnesses)]
    for name, count, target in ("bubble-tea", 1, 0.5), ("vim", 3, 0.67):
        times = [[per_key(suite, name, count) for suite in suites] for _ in range(rounds)]
        ours, *others = map(statistics.median, zip(*times, strict=True))
        if not others:
            yield Finding(f"{name}, a key: {ours:.1f} ms", True)
            continue
        ratio = statistics.median(one / other for one, other in times)
        text = f"{name}, a key: {ours:.1f} ms, and {others[0]:.1f} ms with the other harness: {ratio:.2f} of its time"
        yield Finding(f"{text} (at most {target})", ratio <= target)


def per_key(suite: Suite, name: str, count: int, **changes: object) -> float:
    """Milliseconds. A session without those keys is subtracted, so that the program's start does not count."""
    whole, short = (suite.seconds(one, count, **changes) for one in (name, f"{name}-short"))
    print(f"  {name}{', unpinned' if changes else ''}: {whole:.3f} s; without its {KEYS} keys, {short:.3f} s")
    return (whole - short) / KEYS * 1000


def speed(suite: Suite, rounds: int) -> Iterator[Finding]:
    for name, target in ("menu", 15), ("questionary", 25):
        # Without the pin the time goes in waiting, which is long and hardly varies.
        pinned, plain = per_key(suite, name, rounds), per_key(suite, name, 1, pin=[])
        gain = plain / pinned
        text = f"{name}, a key: {pinned:.1f} ms, and {plain:.0f} ms unpinned: {gain:.1f} times faster"
        yield Finding(f"{text} (at least {target})", gain >= target)
    seconds = suite.seconds("tetris", rounds)
    gain = GAME_SECONDS / seconds
    yield Finding(f"{GAME_SECONDS} s of tetris: {seconds:.3f} s: {gain:.0f} times faster (at least 100)", gain >= 100)
    pairs = [(suite.seconds("hangman", 5), suite.seconds("hangman", 5, pin=[])) for _ in range(rounds)]
    pinned, plain = (statistics.median(times) * 1000 for times in zip(*pairs, strict=True))
    cost = statistics.median(one / other for one, other in pairs)
    text = f"hangman: {pinned:.0f} ms, and {plain:.0f} ms unpinned: {cost:.2f} times as long"
    yield Finding(f"{text} (at most 2.5)", cost <= 2.5)


def processor_ticks() -> tuple[int, int]:
    """The time that all cores have spent idle, and in all."""
    ticks = [int(field) for field in Path("/proc/stat").read_text().split()[1:9]]
    return ticks[3] + ticks[4], sum(ticks)


def proof(suite: Suite, runs: int) -> Iterator[Finding]:
    jobs = 3 * (os.cpu_count() or 1)
    for name in "menu", "questionary", "tetris", "hangman", "textual":
        suite.ensure_golden(name)
        before = processor_ticks()
        printed, results = suite.run(name, f"-j{jobs}", count=runs)
        idle, total = (now - then for now, then in zip(processor_ticks(), before, strict=True))
        same = sum(case["status"] == "passed" for case in results)
        if same != runs:
            print(printed)
        load = f"{jobs} workers, cores {1 - idle / total:.0%} busy"
        yield Finding(f"{name}: {same} of {runs} runs match one golden ({load})", same == runs)


def diagnosis(suite: Suite) -> Iterator[Finding]:
    for name in "textual", "htop":
        printed, (case,) = suite.run(name, pin=[], timeout=10)
        told = case["status"] == "failed" and "redraws on a timer" in printed and "pin: system" in printed
        if not told:
            print(printed)
        yield Finding(f"{name}, unpinned: fails, says that it redraws on a timer, and names pin: system", told)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", nargs="?", type=Path, default=PUBLISHED)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--only", choices=["speed", "keys", "proof", "diagnosis"])
    parser.add_argument("--against", metavar="HARNESS", help="another release's command, for the keys' figures")
    arguments = parser.parse_args()
    missing = [name for name in (TETRIS, "htop", "vim", "go") if not shutil.which(name)]
    missing += [name for name in ("questionary", "textual") if not importlib.util.find_spec(name)]
    missing += [] if arguments.source.exists() else ["the published Hangman project file as its argument"]
    if missing:
        sys.exit(f"this needs {', '.join(missing)}")
    missed = 0
    with tempfile.TemporaryDirectory() as name, tempfile.TemporaryDirectory() as tools:
        suite = prepare(Path(name), arguments.source)
        parts = {
            "speed": speed(suite, arguments.rounds),
            "keys": keys(Path(tools), arguments.rounds, arguments.against),
            "proof": proof(suite, arguments.runs),
            "diagnosis": diagnosis(suite),
        }
        for part in [arguments.only] if arguments.only else parts:
            for text, met in parts[part]:
                missed += not met
                print(text if met else f"MISSED: {text}", flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
