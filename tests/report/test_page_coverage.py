"""The coverage on the HTML report."""

import pytest

from harness.model.results import Coverage, FileCoverage, Results, SourceLine
from harness.report.formats import html
from harness.report.overview import Overview

expect = pytest.importorskip("playwright.sync_api").expect


def test_each_file_shows_the_source_that_no_case_reaches_as_text(visit, suite):
    hostile = "<img src=x onerror=alert(1)> ##[error]\u202e"
    source = SourceLine(3, "else:"), SourceLine(4, f"\tprint('{hostile}')"), SourceLine(20, "quit()")
    files = [
        FileCoverage("a.py", 2, 2),
        FileCoverage("<b>.py", 10, 7, (4, 20, 90), source),
        FileCoverage("old.py", 2, 1, (2,)),
    ]
    suite.write("page.html", html.render(Overview(Results(coverage=Coverage.of(files, [])))))
    page = visit(suite, "page.html", viewport={"width": 360, "height": 700})
    page.get_by_text("Each file").click()
    expect(page.locator(".file-head")).to_have_text(
        ["a.py2 of 2 lines100%", "<b>.py7 of 10 lines70%", "old.py1 of 2 lines50%"]
    )
    expect(page.locator(".file .number")).to_have_text(["3", "4", "20"])
    expect(page.locator(".unreached .text")).to_have_text([f"print('{hostile[:-1]}\\u202e')", "quit()"])
    page.get_by_text("old.py").click()
    expect(page.locator(".file .omitted")).to_contain_text(["⋯", "no source in the results: 90", "results: 2"])
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert "##[" not in suite.text("page.html")
