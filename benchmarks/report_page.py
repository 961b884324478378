"""Times the HTML report of 10,000 cases of which 500 fail: writing it, opening it in Chromium, and searching it.

The passing cases hold more transcripts than the page keeps, as merged shards may.
"""

import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from harness.compare.diff import difference
from harness.model.results import CaseResult, Excerpt, Results, RunResult, SentStep
from harness.report import results_file

CASES, FAILURES, ROUNDS = 10_000, 500, 5
TRANSCRIPTS = 500
GOLDEN = Path(__file__).resolve().parents[1] / "cases/hangman/all-words.screen"
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"


def failed_run(number: int, lines: list[bytes]) -> RunResult:
    """A long session that shares no line with another, so that nothing is grouped or stored once."""
    old = [b"%d.%d %s" % (number, index, line) for index, line in enumerate(lines)]
    new = [b"changed " + line if index % 100 == 50 else line for index, line in enumerate(old)]
    marks = [sum(map(len, new[:index])) for index in range(10, len(new), 10)]
    found = difference("golden", (GOLDEN.name, "interpreter"), b"".join(old), b"".join(new), marks)
    sent = tuple(SentStep(step, '"x"', offset) for step, offset in enumerate(marks, 1))
    return RunResult("interpreter", "failed", ("mismatch",), differences=(found,), sent=sent)


def with_transcript(case: CaseResult, lines: list[bytes]) -> CaseResult:
    own = [b"%d.%d %s" % (case.seed, index, line) for index, line in enumerate(lines)]
    sent = tuple(SentStep(index // 10, '"x"', sum(map(len, own[:index]))) for index in range(10, len(own), 10))
    data = b"".join(own)
    return case._replace(transcript=Excerpt(data, size=len(data)), sent=sent)


def results() -> Results:
    lines = GOLDEN.read_bytes().splitlines(keepends=True)[:300]
    cases = []
    for number in range(CASES):
        fails = number % (CASES // FAILURES) == 0
        runs = failed_run(number, lines) if fails else RunResult("interpreter", "passed"), RunResult("python", "passed")
        file = f"cases/part{number // 100}.yaml"
        case = CaseResult(f"{file}::case-{number}", runs[0].status, not fails, runs, file, seed=number)
        cases.append(with_transcript(case, lines) if number % (CASES // TRANSCRIPTS) == 1 else case)
    return Results(tuple(cases))


def show(label: str, measure: Callable[[], float]) -> None:
    times = [measure() for _ in range(ROUNDS)]
    print(f"{label:<28}{statistics.median(times):>8.0f} ms  ({min(times):.0f} to {max(times):.0f})")


def write(folder: Path) -> float:
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", "harness", "report", "--reports", folder], capture_output=True)
    if done.returncode != 1:
        sys.exit(done.stderr.decode())
    return (time.perf_counter() - start) * 1000


def visit(browser: Browser, path: Path, search: str = "") -> float:
    """Milliseconds until the first failures are painted: from navigation, or else from the start of a search."""
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(path.as_uri())
        elapsed: float = page.evaluate(PAINTED)
        if search:
            page.fill("#search", search)
            elapsed = page.evaluate(PAINTED) - elapsed
        if not page.locator(".card[open] mark").count():
            sys.exit("the page shows no difference")
        return elapsed


def main() -> None:
    executable = shutil.which("chromium") or sys.exit("this needs chromium on PATH")
    with tempfile.TemporaryDirectory() as name, sync_playwright() as driver:
        folder, page = Path(name), Path(name, "index.html")
        (folder / "results.json").write_bytes(results_file.dumps(results()))
        browser = driver.chromium.launch(executable_path=executable, args=["--disable-gpu", "--disable-quic"])
        print(f"Chromium {browser.version}, {platform.machine()}, {os.cpu_count()} cores; the median of {ROUNDS}")
        show("harness report", lambda: write(folder))
        show("open, until painted", lambda: visit(browser, page))
        show("first search, until painted", lambda: visit(browser, page, "case-9980"))
        print(f"{'size of the page':<28}{page.stat().st_size / 1e6:>8.1f} MB")


if __name__ == "__main__":
    main()
