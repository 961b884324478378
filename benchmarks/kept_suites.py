"""Has `explore --keep` write a suite for each program in a folder, and measures the lines that the suite reaches.

Usage: python benchmarks/kept_suites.py FOLDER [--pattern GLOB] [--runs N]. Each match is a Python program of one file.
It runs those programs, so read them first.
"""

import argparse
import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CASE = {"command": "$HARNESS_PYTHON game.py", "pin": ["random", "clock"], "end": "stop", "warm": True}
CASE |= {"timeout": 10, "max_output": "1 MiB"}


def measure(program: Path, runs: str) -> tuple[float, int]:
    """The share of its lines, and the number of kept cases. The search has no coverage to steer by."""
    with tempfile.TemporaryDirectory() as name:
        # It may read data files that lie beside it.
        cases = shutil.copytree(program.parent, Path(name, "cases"), ignore=shutil.ignore_patterns("*.py", "*.yaml"))
        shutil.copy(program, cases / "game.py")
        (cases / "game.yaml").write_text(json.dumps(CASE))

        def harness(*arguments: str) -> str:
            command = [sys.executable, "-m", "harness", *arguments, "-j", "1"]
            return subprocess.run(command, cwd=name, capture_output=True, text=True, errors="replace").stdout

        harness("run", "--update")
        kept = len(re.findall(r"^kept cases/", harness("explore", "--keep", "--runs", runs), re.MULTILINE))
        harness("run", "--coverage")
        lcov = Path(name, "reports/coverage.lcov")
        hits = re.findall(r"^DA:\d+,(\d+)", lcov.read_text() if lcov.exists() else "", re.MULTILINE)
    share = sum(count != "0" for count in hits) / len(hits) if hits else 0
    print(f"{share:6.1%} {kept:3} {program.parent.name}/{program.name}", flush=True)
    return share, kept


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pattern", default="**/*.py")
    parser.add_argument("--runs", default="300")
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    programs = sorted(arguments.folder.glob(arguments.pattern))
    if not programs:
        sys.exit(f"nothing in {arguments.folder} matches {arguments.pattern}")
    with ThreadPoolExecutor(arguments.jobs) as pool:
        shares, counts = zip(*pool.map(lambda program: measure(program, arguments.runs), programs), strict=True)
    print(f"{len(programs)} programs: a mean of {statistics.mean(shares):.1%} of lines", end=", ")
    print(f"with a median of {statistics.median(counts):g} kept cases")


if __name__ == "__main__":
    main()
