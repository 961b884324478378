"""JUnit XML for Jenkins and GitLab: a testsuite for each case file, and a testcase for each case."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from harness.model.results import CaseResult, RunResult
from harness.model.text import visible
from harness.report.formats.account import account, clipped, reasons, source_file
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
    file = visible(source_file(case))
    element = Element("testcase", name=visible(case.id), classname=_class_name(file), file=file)
    element.set("time", f"{case.seconds:.3f}")
    if case.status == "failed":
        failure = _add_outcome(element, "failure", headline(case), account(case))
        failure.set("type", ", ".join(reasons(case)) or "failed")
    elif case.status == "skipped":
        _add_outcome(element, "skipped", visible(case.skip or "skipped"))
    if skipped := [_why_skipped(run) for run in case.runs if run.status == "skipped"]:
        SubElement(element, "system-out").text = _body(skipped)
    return element


def _class_name(file: str) -> str:
    """Such as cases.menu. Jenkins takes what follows the last dot as the class, and the rest as its package."""
    parts = PurePosixPath(file.removesuffix(".yaml").removesuffix(".yml")).parts
    return ".".join(part.replace(".", "_") for part in parts if part != "/")


def _why_skipped(run: RunResult) -> str:
    return clipped(visible(f"{run.implementation} was skipped: {run.why_skipped}"))


def _add_outcome(testcase: Element, tag: str, message: str, lines: Sequence[str] = ()) -> Element:
    """Adds a failure or a skip. Its text starts with its message, since GitLab shows only the text."""
    outcome = SubElement(testcase, tag, message=message)
    outcome.text = _body([message, *lines])
    return outcome


def _body(lines: Sequence[str]) -> str:
    """The lines as an element's text, without the marker by which Jenkins and GitLab attach a file."""
    return "\n".join(lines).replace("[[ATTACHMENT|", r"[\x5bATTACHMENT|")


def _incomplete(gaps: tuple[str, ...]) -> Element:
    """CI services count failed testcases and nothing else, so only one of those keeps them from showing green."""
    suite = Element("testsuite", name="harness", time="0.000")
    case = SubElement(suite, "testcase", name="the run is complete", classname="harness", time="0.000")
    _add_outcome(case, "failure", "; ".join(gaps)).set("type", "incomplete")
    return suite
