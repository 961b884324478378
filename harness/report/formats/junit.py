"""JUnit XML, as Jenkins's junit-10 schema has it: a testsuite for each case file, and a testcase for each case."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from harness.model.results import CaseResult
from harness.model.text import visible
from harness.report.formats.account import account, reasons, source_file
from harness.report.overview import Overview
from harness.report.text.failure import headline


def render(overview: Overview) -> str:
    results = overview.results
    files: dict[str, list[CaseResult]] = {}
    for case in results.cases:
        files.setdefault(source_file(case), []).append(case)
    root = Element("testsuites", name="harness", time=f"{results.seconds:.3f}")
    for file, cases in files.items():
        suite = SubElement(root, "testsuite", name=visible(file), file=visible(file))
        suite.set("time", f"{sum(case.seconds for case in cases):.3f}")
        suite.extend(map(_testcase, cases))
    # A run that -x stopped is explained by its own failure.
    if overview.faults or results.interrupted or overview.verdict == "incomplete":
        root.append(_incomplete(overview.gaps))
    for element in (root, *root):
        element.set("tests", str(len(element.findall(".//testcase"))))
        element.set("failures", str(len(element.findall(".//failure"))))
        element.set("errors", "0")
    for suite in root:
        suite.set("skipped", str(len(suite.findall(".//skipped"))))
        if results.started:
            suite.set("timestamp", visible(results.started).removesuffix("Z"))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _testcase(case: CaseResult) -> Element:
    element = Element("testcase", name=visible(case.id), classname=visible(source_file(case)))
    element.set("time", f"{case.seconds:.3f}")
    if case.status == "failed":
        failure = SubElement(element, "failure", message=headline(case), type=", ".join(reasons(case)) or "failed")
        # Jenkins and GitLab attach the file that such a marker names.
        failure.text = "\n".join(account(case)).replace("[[ATTACHMENT|", r"[\x5bATTACHMENT|")
    elif case.status == "skipped":
        SubElement(element, "skipped", message=visible(case.skip or ""))
    return element


def _incomplete(gaps: tuple[str, ...]) -> Element:
    """CI services count failed testcases and nothing else, so only one of those keeps them from showing green."""
    suite = Element("testsuite", name="harness", time="0.000")
    case = SubElement(suite, "testcase", name="the run is complete", classname="harness", time="0.000")
    SubElement(case, "failure", message="; ".join(gaps), type="incomplete")
    return suite
