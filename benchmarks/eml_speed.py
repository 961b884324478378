"""Times the EML interpreter against CPython on the projections: the public vectors, and whole Hangman sessions."""

import argparse
import contextlib
import io
import json
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from harness.eml.api import transpile
from harness.eml.interpreter.back_end import Interpreter
from harness.eml.syntax.frontend import accepted
from harness.eml.syntax.source import Source

ROOT = Path(__file__).resolve().parents[1]
VECTORS_TARGET, SESSION_TARGET = 10, 3


def compare(label: str, ours: Callable[[], object], theirs: Callable[[], object], rounds: int, target: int) -> bool:
    """Print the best time of each. They take turns, so that a busy moment weighs on both."""
    if ours() != theirs():
        sys.exit(f"{label}: the interpreter and CPython print different things")
    best = [float("inf")] * 2
    for _ in range(rounds):
        for index, action in enumerate((ours, theirs)):
            start = time.perf_counter()
            action()
            best[index] = min(best[index], time.perf_counter() - start)
    ratio = best[0] / best[1]
    print(f"{label:<32}{best[0] * 1000:>9.1f} ms{best[1] * 1000:>9.1f} ms{ratio:>7.2f}{target:>8}")
    return ratio <= target


def vectors(path: Path) -> bool:
    programs = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]

    def interpreted() -> str:
        with contextlib.redirect_stdout(io.StringIO()) as screen:
            for program in programs:
                module = accepted(Source(program["eml"], program["name"]))
                Interpreter().prepare(module, {"__name__": "__main__"}, lambda name: False)()
        return screen.getvalue()

    def projected() -> str:
        with contextlib.redirect_stdout(io.StringIO()) as screen:
            for program in programs:
                exec(program["python"], {"__name__": "__main__"})
        return screen.getvalue()

    return compare(f"{len(programs)} vectors, one process", interpreted, projected, 5, VECTORS_TARGET)


def session(label: str, modules: dict[str, str], typed: str) -> bool:
    # Both get a plain environment, in which CPython may cache bytecode as it does for a user.
    env = {"PATH": os.environ["PATH"], "PYTHONUTF8": "1"}
    with tempfile.TemporaryDirectory() as folder:
        for name, text in modules.items():
            Path(folder, name).write_text(text, encoding="utf-8")
            Path(folder, name).with_suffix(".py").write_text(transpile(text, name), encoding="utf-8")

        def player(*arguments: str) -> Callable[[], bytes]:
            return lambda: subprocess.check_output(
                [sys.executable, *arguments], input=typed.encode(), cwd=folder, env=env
            )

        return compare(label, player("-m", "harness.eml", "run", "main.eml"), player("main.py"), 30, SESSION_TARGET)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", nargs="?", type=Path, default=ROOT.parent / "shared", help="the reference material")
    shared = parser.parse_args().shared
    print(f"CPython {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    print(f"{'':<32}{'interpreter':>12}{'CPython':>12}{'ratio':>7}{'target':>8}")
    ours = {path.name: path.read_text(encoding="utf-8") for path in (ROOT / "programs/hangman").glob("*.eml")}
    met = [session("our Hangman, basic", ours, (ROOT / "cases/hangman/basic.txt").read_text(encoding="utf-8"))]
    if (shared / "eml/vectors.jsonl").exists():
        game = json.loads((shared / "sources/hangman-eml.json").read_text(encoding="utf-8"))
        modules = {module["name"]: module["eml"] for module in game["modules"]}
        met += [session(f"published Hangman, {each['name']}", modules, each["input"]) for each in game["sessions"]]
        met.append(vectors(shared / "eml/vectors.jsonl"))
    else:
        print(f"skipped the vectors and the published Hangman: they are not in {shared}")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
