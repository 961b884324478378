"""JUnit, Markdown, TAP and GitHub's annotations, each read back as its consumers read it."""

import json
import re
import subprocess
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support import needs, sh

from harness.compare.diff import difference
from harness.model.results import CaseResult, Results, RunResult
from harness.report.formats import github, html, junit, markdown, tap
from harness.report.overview import Overview

# What Jenkins's junit-10.xsd says of the elements that we write: required attributes, optional ones, and children.
# GitLab adds a testcase's file.
JUNIT = {
    "testsuites": ("", "name time tests failures errors", "testsuite"),
    "testsuite": ("name tests failures errors", "time skipped timestamp hostname id package file", "testcase"),
    "testcase": ("name", "time classname group file", "skipped failure system-out system-err"),
    "failure": ("", "type message", ""),
    "skipped": ("", "type message", ""),
    "system-out": ("", "", ""),
}
FORMATS = ["--html", "out.html", "--junit", "out.xml", "--markdown", "out.md", "--tap", "out.tap"]


def valid_junit(text):
    root = ElementTree.fromstring(text.encode())
    assert root.tag == "testsuites"
    for element in root.iter():
        required, optional, children = (set(names.split()) for names in JUNIT[element.tag])
        assert required <= set(element.attrib) <= required | optional
        assert {child.tag for child in element} <= children
        assert re.fullmatch(r"[0-9]+(\.[0-9]{1,3})?", element.get("time", "0"))
        for attribute, tag in (("tests", "testcase"), ("failures", "failure"), ("skipped", "skipped")):
            assert element.get(attribute) in (None, str(len(element.findall(f".//{tag}"))))
    return root


def markdown_parts(text):
    """The kinds of token in a document, and its text outside code."""
    blocks = MarkdownIt("commonmark").enable("table").parse(text)
    tokens = blocks + [child for block in blocks for child in block.children or ()]
    kinds = {token.type.removesuffix("_open").removesuffix("_close") for token in tokens}
    return kinds, " ".join(token.content for token in tokens if token.type == "text")


def assert_inert(text):
    """Nothing in it acts on a terminal or a CI log."""
    assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028]|##\w*\[|^\s*::", text, re.MULTILINE)


def failing(name, expected, actual):
    found = difference("golden", ("golden", "default"), expected, actual)
    return CaseResult(name, "failed", runs=(RunResult("default", "failed", ("mismatch",), differences=(found,)),))


@pytest.mark.parametrize("flag", FORMATS[::2])
def test_a_report_sent_to_a_log_does_nothing_there(hostile, flag):
    done = hostile.harness("report", flag, "-")
    assert done.status == 1
    assert "forged" in done.stdout
    assert_inert(done.text)


def test_junit_has_one_testcase_for_each_case(hostile):
    text = hostile.harness("report", "--junit", "-").stdout
    root = valid_junit(text)
    assert (root.get("tests"), root.get("failures"), len(root.findall(".//skipped"))) == ("12", "10", 1)
    failure = root.find(".//testcase[@name='cases/output0.yaml']/failure")
    assert failure.get("type") == "mismatch"
    assert "</script><img src=x onerror=alert(1)>" in failure.text
    assert r"\x00\xff" in failure.text
    assert "[[ATTACHMENT|" not in "".join(root.itertext())


@pytest.mark.parametrize(
    ("file", "classname"),
    [("cases/menu.yaml", "cases.menu"), ("a.b/v1.2.yml", "a_b.v1_2"), ("../t.yaml", "__.t"), ("/x/t.yaml", "x.t")],
)
def test_jenkins_gets_a_class_and_gitlab_a_file(file, classname):
    case = valid_junit(junit.render(Overview(Results((CaseResult(f"{file}::a.b", "passed"),))))).find(".//testcase")
    assert (case.get("classname"), case.get("file"), case.get("name")) == (classname, file, f"{file}::a.b")


def test_gitlab_finds_each_message_in_the_text():
    cases = failing("a", b"a\n", b"b\n"), CaseResult("b", "skipped", skip="not yet")
    root = valid_junit(junit.render(Overview(Results(cases, interrupted=True))))
    messages = ["it did not match the golden", "not yet", "the run was interrupted"]
    assert [outcome.get("message") for outcome in root.findall(".//testcase/*")] == messages
    assert [outcome.text.splitlines()[0] for outcome in root.findall(".//testcase/*")] == messages


def test_junit_says_which_port_was_skipped_and_why(suite):
    suite.case("1\n", implementations={"a": "echo 1", "b": {"command": "no-such-tool", "optional": True}})
    [[said]] = valid_junit(suite.run("--junit", "-").stdout).findall(".//testcase")
    assert said.tag == "system-out" and re.fullmatch("b was skipped: .*no-such-tool.*", said.text)


def test_markdown_keeps_outside_text_in_code(hostile):
    text = hostile.harness("report", "--markdown", "-").stdout
    kinds, prose = markdown_parts(text)
    assert kinds == {"heading", "inline", "text", "code_inline", "fence"}
    assert prose.strip() == "❌ Transcripts failed: 1 passed, 10 failed, 1 skipped"
    assert text.count("```diff") == 10


def test_markdown_gives_the_same_change_once(suite):
    for stem in "abc":
        suite.case(f"{stem}\nold\n", stem=stem, command=sh(f"echo {stem}; echo new"))
    text = suite.run("--markdown", "-").stdout
    assert text.count("```diff") == 1
    assert "The same change is in 2 other cases:\n\n- `cases/b.yaml`\n- `cases/c.yaml`" in text


def test_markdown_fits_a_comment_and_counts_what_it_leaves_out():
    cases = [failing(f"{'长' * 500}{n}", b"old\n", f"{'新' * 200}{n}\n".encode() * 30) for n in range(300)]
    text = markdown.render(Overview(Results(tuple(cases))))
    assert len(text.encode()) < 65_536
    assert text.count("```diff") + int(re.search(r"### (\d+) more failures", text)[1]) == 300


@needs("prove")
def test_prove_counts_the_cases_and_no_others(hostile, tmp_path):
    hostile.harness("report", "--tap", tmp_path / "out.tap")
    said = subprocess.run(["prove", "--exec", "cat", tmp_path / "out.tap"], capture_output=True, text=True).stdout
    assert "Tests: 12 Failed: 10" in said
    assert "1 skipped subtest" in said
    assert "Parse errors" not in said


def test_github_annotates_the_line_of_the_case_from_the_root_of_the_repository(suite):
    suite.write("sub/cases/a.yaml", "command: echo 100%\ncases:\n  - name: one\n")
    suite.write("sub/cases/a/one.screen", "old\n")
    summary = suite.write("summary.md", "earlier text")
    env = {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": str(suite.root), "GITHUB_STEP_SUMMARY": str(summary)}
    [line] = [line for line in suite.run(cwd="sub", env=env).stdout.splitlines() if line.startswith("::")]
    assert line.startswith("::error file=sub/cases/a.yaml,line=3,title=cases/a.yaml%3A%3Aone::it did not match")
    assert "%0A+   1   100%25%0A" in line
    assert summary.read_text().startswith("earlier text\n## ❌ Transcripts failed: 0 passed, 1 failed")


def test_github_gets_no_command_of_a_programs_making(hostile):
    lines = hostile.harness("report", "--tap", "/dev/null", env={"GITHUB_ACTIONS": "true"}).stdout.splitlines()
    commands = [line for line in lines if line.lstrip().startswith("::")]
    assert len(commands) == 10
    for command in commands:
        assert re.match(r"::error file=cases/[^,:]+,line=1,title=[^,:]+::it did not match", command)
        assert_inert(command[2:])


def test_github_sees_each_distinct_change_before_its_limit():
    cases = [failing(f"same{n}", b"a\n", b"b\n") for n in range(20)] + [failing("other", b"a\n", b"c\n")]
    *errors, notice = github.annotations(Overview(Results(tuple(cases))), "").splitlines()
    assert len(errors) == 10
    assert "title=other::" in errors[1]
    assert notice.startswith("::notice::11 more cases failed")


@pytest.mark.parametrize("letter", ["x", "%", "😀"])
def test_an_annotation_keeps_its_commands_within_what_github_keeps(letter):
    old, new = (f"{word} {letter * 150}\nsame {letter * 150}\n".encode() * 30 for word in ("old", "new"))
    line = github.annotations(Overview(Results((failing("t.yaml", old, new),))), "")
    message = unquote(line.removesuffix("\n").split("::", 2)[2])
    assert 3700 < len(message.encode("utf-16-le")) / 2 <= 4096
    assert message.endswith(" more lines\naccept: harness run t.yaml --update\nagain: harness run t.yaml")


@pytest.mark.parametrize(("name", "words"), [("full.md", "summary is full"), ("absent/x.md", "cannot write")])
def test_a_summary_that_cannot_be_added_fails_nothing(suite, name, words):
    full = suite.write("full.md", "x" * (1 << 20))
    env = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": name}
    suite.case("1\n", command="echo 1").run(env=env).passes().says(words)
    assert full.stat().st_size == 1 << 20


def test_an_interrupted_run_is_green_nowhere(suite):
    suite.case("1\n", stem="a", command="echo 1")
    suite.case("", stem="b", command=sh("sleep 60"))
    with suite.start("run", "-j", 1, *FORMATS, env={"GITHUB_ACTIONS": "true"}) as process:
        assert process.stdout.readline().startswith(b"ok")
        process.terminate()
        assert b"::error title=Incomplete results::the run was interrupted" in process.stdout.read()
    assert process.returncode == 130
    gap = "the run was interrupted, with 1 case not run"
    assert valid_junit(suite.text("out.xml")).find(".//failure").get("message") == gap
    assert suite.text("out.tap").endswith(f"Bail out! {gap}\n")
    for name in ("out.md", "out.html"):
        assert "Transcripts incomplete" in suite.text(name)
        assert gap in suite.text(name)
    suite.harness("report").refuses(gap)


def test_the_fixed_fields_are_enough(suite):
    run = {"implementation": "go", "status": "failed", "reasons": ["mismatch"], "step": 3, "line": 26, "column": 1}
    case = {"id": "cases/a.yaml::b", "status": "failed", "equal": None, "runs": [run | {"seconds": 0.06}]}
    suite.write("bare.json", json.dumps({"version": 1, "summary": {}, "cases": [case]}))
    done = suite.harness("report", "bare.json", *FORMATS, env={"GITHUB_ACTIONS": "true"})
    assert done.says("::error file=cases/a.yaml,").status == 1
    for name in FORMATS[1::2]:
        assert "first difference at line 26, column 1, after step 3" in suite.text(name)


@settings(max_examples=30)
@example("".join(map(chr, range(256))), bytes(range(256)), bytes(reversed(range(256))))
@given(st.text(min_size=1), st.binary(), st.binary())
def test_any_id_and_any_bytes_give_sound_reports(name, expected, actual):
    overview = Overview(Results((failing(name, b"a" + expected, b"b" + actual),)))
    texts = {module: module.render(overview) for module in (junit, markdown, tap, html)}
    assert len(valid_junit(texts[junit]).findall(".//testcase")) == 1
    assert markdown_parts(texts[markdown])[0] == {"heading", "inline", "text", "code_inline", "fence"}
    _, plan, point, *comments = texts[tap].splitlines()
    assert (plan, point[:11], "#" in point) == ("1..1", "not ok 1 - ", False)
    assert all(line.startswith("# ") for line in comments)
    for text in texts.values():
        assert_inert(text.encode().decode())
