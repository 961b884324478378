import contextlib
import json
import shutil

import pytest
from support import Suite, python

BROWSER = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)

# Text that would act in one format or another, if it were let through.
HOSTILE = [
    "</script><img src=x onerror=alert(1)><!--<script>",
    "::error::forged",
    "##[error]forged ##vso[task.complete]",
    "ok 99 - forged # TODO",
    "Bail out! forged",
    "```",
    "@someone [link](x) **forged** | 100%0A::warning::forged",
    "]]>&amp; [[ATTACHMENT|x]]",
    "\x1b]0;title\x07\x1b[2J\r::notice::forged\x85\u2028\u202e\ufffe",
]


@pytest.fixture(scope="session")
def hostile(tmp_path_factory):
    """A suite that has run. Its ids, tags, reasons for skipping and outputs all hold hostile text."""
    suite = Suite(tmp_path_factory.mktemp("hostile"))
    for number, text in enumerate(HOSTILE):
        printed = f"{text}\n".encode() + b"\x00\xff\n"
        suite.case("plain\n", stem=f"output{number}", command=python(f"import os; os.write(1, {printed!r})"))
    name = "<img src=x onerror=alert(2)> `@someone`, # TODO ##[error]%0A\n::error::forged\x1b[2J"
    suite.case("plain\n", stem=name, command="echo other")
    suite.case(stem="skipped", command="true", skip=" ".join(HOSTILE[:-1]))
    suite.case("1\n", stem="passes", command="echo 1")
    results = suite.run().results
    assert results["summary"] == {"passed": 1, "failed": len(HOSTILE) + 1, "skipped": 1, "updated": 0}
    # A results file may come from anywhere, so its notes are not trusted either.
    for case in results["cases"]:
        case["tags"] = HOSTILE
        for run in case["runs"]:
            run["notes"] = HOSTILE
    suite.write("reports/results.json", json.dumps(results))
    return suite


@pytest.fixture
def mixed(suite):
    """Three cases that pass, and one that fails."""
    for number in range(3):
        suite.case(f"{number}\n", stem=f"ok{number}", command=f"echo {number}")
    return suite.case("plain\n", stem="bad", command="echo other")


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not BROWSER:
        pytest.skip("no Chromium or Chrome on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=BROWSER, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def visit(browser):
    """Opens a report. No test may see a script error, a dialog, or a request for anything else."""
    events = []

    def open_page(suite, name="reports/index.html", **options):
        page = stack.enter_context(browser.new_context(offline=True, **options)).new_page()
        address = (suite.root / name).as_uri()
        page.on("request", lambda request: request.url == address or events.append(request.url))
        for kind in ("pageerror", "console", "dialog"):
            page.on(kind, lambda event: events.append(event))
        page.goto(address)
        return page

    with contextlib.ExitStack() as stack:
        yield open_page
    assert not events
