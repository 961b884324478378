"""Has `explore --keep` write a suite for each program in a folder, and measures the faults and lines that it finds.

Each match is a Python program of one file. This runs those programs, with faults in them, so read them first.
"""

import argparse
import ast
import json
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

CASE = {"command": "$HARNESS_PYTHON game.py", "pin": ["random", "clock"], "end": "stop", "warm": True}
CASE |= {"timeout": 10, "max_output": "1 MiB"}
NEIGHBOURS: dict[type[ast.cmpop], type[ast.cmpop]] = {
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
}
THIS_HARNESS = [sys.executable, "-m", "harness"]
KINDS = ("comparison", "sign", "integer")


class Fault(NamedTuple):
    kind: str
    node: int
    """Its place in the order of `ast.walk`."""
    operator: int = 0
    """Its place in a chain of comparisons."""


class Measure(NamedTuple):
    lines: float
    cases: int
    planted: list[Fault]
    caught: list[Fault]


def faults_of(source: bytes) -> list[Fault]:
    faults = []
    for place, node in enumerate(ast.walk(ast.parse(source))):
        if isinstance(node, ast.Compare):
            faults += [Fault("comparison", place, at) for at, one in enumerate(node.ops) if type(one) in NEIGHBOURS]
        elif isinstance(node, ast.BinOp | ast.AugAssign) and isinstance(node.op, ast.Add | ast.Sub):
            faults.append(Fault("sign", place))
        elif isinstance(node, ast.Constant) and type(node.value) is int:
            faults.append(Fault("integer", place))
    return faults


def with_fault(source: bytes, fault: Fault) -> str:
    tree = ast.parse(source)
    node = list(ast.walk(tree))[fault.node]
    if isinstance(node, ast.Compare):
        node.ops[fault.operator] = NEIGHBOURS[type(node.ops[fault.operator])]()
    elif isinstance(node, ast.BinOp | ast.AugAssign):
        node.op = ast.Sub() if isinstance(node.op, ast.Add) else ast.Add()
    elif isinstance(node, ast.Constant) and isinstance(node.value, int):
        node.value += 1
    return ast.unparse(tree)


def measure(program: Path, options: argparse.Namespace) -> Measure | None:
    """None if the suite does not pass with no fault, since it would then seem to catch them all."""
    name, source = program.relative_to(options.folder), program.read_bytes()
    try:
        faults = faults_of(source)
    except SyntaxError as error:
        print(f"left out {name}: {error}", flush=True)
        return None
    if options.faults is not None:
        faults = random.Random(f"{options.seed} {name}").sample(faults, min(options.faults, len(faults)))
    with tempfile.TemporaryDirectory() as root:
        # It may read data files that lie beside it.
        cases = shutil.copytree(program.parent, Path(root, "cases"), ignore=shutil.ignore_patterns("*.py", "*.yaml"))
        game = cases / "game.py"
        game.write_bytes(source)
        (cases / "game.yaml").write_text(json.dumps(CASE))

        def harness(*arguments: str) -> subprocess.CompletedProcess[str]:
            command = [*options.harness, *arguments, "-j", "1"]
            return subprocess.run(command, cwd=root, capture_output=True, text=True, errors="replace")

        def fails(text: str) -> bool:
            game.write_text(text, encoding="utf-8")
            verdict = harness("run", "--exitfirst", "--quiet", "--timeout", str(options.timeout))
            if verdict.returncode not in (0, 1):
                raise RuntimeError(f"{name}: the harness gave no verdict: {verdict.stderr}")
            return verdict.returncode == 1

        harness("run", "--update")
        explored = harness("explore", "--keep", "--runs", str(options.runs), "--seed", str(options.seed))
        if explored.returncode not in (0, 1):
            print(f"left out {name}: {explored.stderr.strip()}", flush=True)
            return None
        if fails(ast.unparse(ast.parse(source))):
            print(f"left out {name}: its suite fails with no fault planted", flush=True)
            return None
        caught = [fault for fault in faults if fails(with_fault(source, fault))]
        game.write_bytes(source)
        lines = share_of_lines(root)
    kept = len(re.findall(r"^kept cases/", explored.stdout, re.MULTILINE))
    print(f"{len(caught):3} of {len(faults):3} faults, {lines:6.1%} of lines, {kept:2} cases  {name}", flush=True)
    return Measure(lines, kept, faults, caught)


def share_of_lines(root: str) -> float:
    """The lines that a suite reaches. This release counts them, whichever wrote the suite."""
    counting = subprocess.run([*THIS_HARNESS, "run", "--coverage", "-j", "1"], cwd=root, capture_output=True, text=True)
    if counting.returncode not in (0, 1):
        raise RuntimeError(f"cannot count lines: {counting.stderr}")
    lcov = Path(root, "reports/coverage.lcov")
    hits = re.findall(r"^DA:\d+,(\d+)", lcov.read_text() if lcov.exists() else "", re.MULTILINE)
    return sum(count != "0" for count in hits) / len(hits) if hits else 0


def summarise(measures: list[Measure]) -> None:
    for label, kinds in [*((kind, (kind,)) for kind in KINDS), ("all faults", KINDS)]:
        planted = sum(fault.kind in kinds for one in measures for fault in one.planted)
        caught = sum(fault.kind in kinds for one in measures for fault in one.caught)
        if planted:
            print(f"{label}: caught {caught} of {planted}, {caught / planted:.1%}")
    print(f"lines: a mean of {statistics.mean(one.lines for one in measures):.1%}")
    print(f"kept cases: a median of {statistics.median(one.cases for one in measures):g}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pattern", default="**/*.py", help="which files of the folder are programs")
    parser.add_argument("--harness", type=Path, help="the `harness` command of another release")
    parser.add_argument("--programs", type=int, help="measure a sample of so many programs")
    parser.add_argument("--faults", type=int, help="plant a sample of so many faults in each")
    parser.add_argument("--seed", type=int, default=0, help="for both samples, and for the sessions")
    parser.add_argument("--runs", type=int, default=300, help="sessions for each program")
    parser.add_argument("--timeout", type=float, default=3, help="seconds for a case, once a fault is planted")
    parser.add_argument("--jobs", type=int, default=2, help="programs at a time")
    options = parser.parse_args()
    options.harness = [str(options.harness.absolute())] if options.harness else THIS_HARNESS
    programs = sorted(options.folder.glob(options.pattern))
    if not programs:
        sys.exit(f"nothing in {options.folder} matches {options.pattern}")
    if options.programs is not None:
        programs = sorted(random.Random(options.seed).sample(programs, min(options.programs, len(programs))))
    with ThreadPoolExecutor(options.jobs) as pool:
        measures = [one for one in pool.map(lambda program: measure(program, options), programs) if one]
    print(f"measured {len(measures)} of {len(programs)} programs")
    if not measures:
        sys.exit(1)
    summarise(measures)


if __name__ == "__main__":
    main()
