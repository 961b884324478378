"""No report replaces a file of the user's, and git neither alters a golden nor commits a report."""

import subprocess

import pytest
from support import PYTEST, needs, sh

from harness.goldens import store

FLAGS = ["--html", "--junit", "--markdown", "--tap"]


def snapshot(suite):
    return {path: path.is_file() and path.read_bytes() for path in suite.root.rglob("*")}


def git(suite, *words):
    return subprocess.run(["git", *words], cwd=suite.root, capture_output=True, text=True, check=True).stdout


def untracked(suite):
    git(suite, "init", "-q")
    return git(suite, "ls-files", "--others", "--exclude-standard").splitlines()


def is_kept(suite, golden):
    git(suite, "init", "-q")
    return git(suite, "check-attr", "text", golden).endswith("text: unset\n")


@pytest.fixture
def project(suite):
    suite.write("game.sh", "echo hi\n")
    suite.write("cases/empty.txt", "")
    suite.write("cases/tap.txt", "TAP version 13\n1..0\n")
    suite.case("hi\n", command="sh ../game.sh")
    suite.case(stem="other", command="cat", input_file="empty.txt", transcript="later.txt")
    suite.case(stem="tap", command="cat", transcript="tap.txt")
    (suite.root / "link").symlink_to("cases/t.screen")
    (suite.root / "dangling").symlink_to("cases/later.txt")
    return suite


@pytest.mark.parametrize(
    ("flag", "target", "why"),
    [
        ("--html", "cases/t.yaml", "case, program or seed file"),
        ("--junit", "seeds/t.yaml", "case, program or seed file"),
        ("--markdown", "link", "place of a golden"),
        ("--tap", "cases/t/new.screen", "place of a golden"),
        ("--html", "cases/new.screen/index.html", "place of a golden"),
        ("--html", "game.sh", "not an earlier HTML report"),
        ("--junit", "cases/empty.txt", "an input of cases/other.yaml"),
        ("--markdown", "dangling", "a golden of cases/other.yaml"),
        ("--tap", "cases/tap.txt", "a golden of cases/tap.yaml"),
        ("--reports", "cases/new.screen", "place of a golden"),
    ],
)
def test_a_run_refuses_to_write_over_a_users_file(project, flag, target, why):
    before = snapshot(project)
    project.run("cases/t.yaml", flag, target).refuses(flag, target, why)
    assert snapshot(project) == before


@pytest.mark.parametrize("target", ["cases/t.screen", "game.sh", "cases/later.txt"])
def test_so_do_report_and_show(project, target):
    project.run("cases/t.yaml").passes()
    before = snapshot(project)
    project.harness("report", "--html", target).refuses(target)
    project.harness("show", "cases/t.yaml", "--cast", target).refuses(target)
    assert snapshot(project) == before


@pytest.mark.parametrize("name", ["results.json", "coverage.lcov", "index.html"])
def test_a_users_file_in_the_reports_folder_stays(suite, name):
    suite.case("hi\n", command="echo hi").run().passes()
    suite.write(f"mine/{name}", "mine")
    command = ["report", "reports"] if name == "index.html" else ["run", "--coverage"]
    suite.harness(*command, "--reports", "mine").refuses(f"mine/{name}")
    assert suite.text(f"mine/{name}") == "mine"


def test_an_earlier_report_is_replaced_only_by_its_own_kind(suite):
    flags = [word for flag in FLAGS for word in (flag, f"out{flag}")]
    suite.write("out--html", "")
    suite.case("ho\n", command="echo hi").run(*flags).fails("mismatch")
    suite.case("hi\n", command="echo hi").run(*flags).passes()
    assert all("1 failed" not in suite.text(f"out{flag}") for flag in FLAGS)
    suite.run("--tap", "out--html").refuses("not an earlier TAP report")
    for _ in range(2):
        assert suite.harness("show", "cases/t.yaml", "--cast", "t.cast").status == 0
    assert suite.harness("show", "cases/t.yaml", "--cast", "-").stdout.startswith('{"version": 2')


@pytest.mark.parametrize("on_github", ["true", "false"])
def test_a_steps_summary_keeps_what_it_held(suite, on_github):
    summary = suite.write("summary", "# Mine\n")
    env = {"GITHUB_ACTIONS": on_github, "GITHUB_STEP_SUMMARY": str(summary)}
    suite.case("hi\n", command="echo hi").run("--markdown", summary, env=env).passes()
    assert summary.read_text().startswith("# Mine\n")
    assert summary.read_text().count("Transcripts passed") == 1


@needs("git")
@pytest.mark.parametrize("way", ["record", "update", "review", "pytest", "import", "explore"])
def test_every_way_to_a_first_golden_protects_it(suite, way):
    if way == "record":
        suite.harness("record", "cases/t.yaml", "--name", "a", "--", "echo", "hi")
    elif way == "import":
        suite.write("old/a.in", "hi\n")
        suite.write("old/a.out", "hi\n")
        suite.harness("import", "old", "--command", "cat")
    elif way == "explore":
        suite.case(command=sh('printf "yes or no? "; read a; [ "$a" = yes ] && echo Good || echo Pity'), input=["no"])
        suite.harness("explore", "cases", "--keep", "--runs", 25)
    else:
        suite.case(command="echo hi").run(*(["--update"] if way == "update" else []))
    if way == "review":
        suite.harness("review", stdin=b"a\n")
    if way == "pytest":
        suite.harness("--harness", "cases", "--harness-update", launcher=PYTEST)
    assert is_kept(suite, next(suite.root.glob("cases/**/*.screen")))
    assert [path.parent.name for path in suite.root.rglob(".gitattributes")] == ["cases"]


@needs("git")
def test_workers_write_each_rule_once_and_check_does_not_mind(suite):
    cases = [{"name": f"n{number}"} for number in range(6)]
    suite.case(command=sh("echo >o"), outputs=["o"], cases=cases).run("--update", "-j", 3).passes(6)
    assert sorted(suite.text("cases/.gitattributes").splitlines()[1:]) == ["*.golden -text", "*.screen -text"]
    suite.harness("check", ".").says("0 unused goldens")


@needs("git")
@pytest.mark.parametrize("golden", ["cases/t/a.screen", "cases/t/my [own].txt"])
@pytest.mark.parametrize(
    ("file", "rules", "serves"),
    [
        (".gitattributes", b"cases/** binary\n", True),
        (".gitattributes", b"\xef\xbb\xbf* -text\r\n", True),
        (".gitattributes", b"cases/* -text\n", False),
        ("cases/.gitattributes", b"* -text\r\n# caf\xe9\r\n* text=auto", False),
        ("cases/t/.gitattributes", b"* text eol=crlf\n", False),
    ],
)
def test_a_users_attributes_are_kept_and_not_repeated(suite, golden, file, rules, serves):
    suite.case(command="true").write(file, rules)
    store.write({str(suite.root / golden): b""})
    after = snapshot(suite)
    store.write({str(suite.root / golden): b""})
    assert snapshot(suite) == after
    assert suite.read(file).startswith(rules)
    assert (b"".join(path.read_bytes() for path in suite.root.rglob(".gitattributes")) == rules) == serves
    assert is_kept(suite, golden)


@needs("git")
def test_git_sees_no_report_but_still_the_users_files(suite):
    suite.case("hi\n", command="echo hi").run("--junit", "reports/xml/j.xml").passes()
    suite.harness("report")
    suite.write("reports/notes.txt", "mine")
    assert untracked(suite) == ["cases/t.screen", "cases/t.yaml", "reports/notes.txt"]


@needs("git")
@pytest.mark.parametrize("rules", [None, "*.log", "!results.json\n"])
def test_a_users_own_folder_keeps_its_files_and_rules(suite, rules):
    suite.write("docs/coverage.lcov", "mine")
    if rules:
        suite.write("docs/.gitignore", rules)
    for _ in range(2):
        assert suite.case("hi\n", command="echo hi").run("--reports", "docs", "--html", "docs/a.html").status == 0
    wanted = ["docs/results.json"] if rules == "!results.json\n" else []
    assert untracked(suite)[2:] == ["docs/.gitignore", "docs/a.html", "docs/coverage.lcov", *wanted]
    assert suite.text("docs/.gitignore").startswith(rules or "")
    assert suite.text("docs/.gitignore").count("results.json") == 1


@pytest.mark.parametrize(
    "text",
    [
        "command: head -1\ncases: []\n",
        "cases:\n  # none yet\ncommand: head -1\n",
        "command: head -1\ncases: null\n",
        "{command: head -1, cases: []}",
    ],
)
def test_record_adds_the_first_case_to_an_empty_list(suite, text):
    suite.write("cases/t.yaml", text)
    suite.harness("record", "cases/t.yaml", "--name", "a", stdin=b"hi\n").says("wrote cases/t/a.screen")
    assert suite.run().passes().ids == ["cases/t.yaml::a"]
    assert suite.text("cases/t.yaml").count("# none yet") == text.count("# none yet")


@pytest.mark.parametrize(("name", "why"), [("cases/t", "cases/t is not a folder"), ("cases/t.yml", "may use")])
def test_record_refuses_what_it_could_not_save_before_it_starts(suite, name, why):
    suite.write(name, "cases: 5")
    call = suite.harness("record", "cases/t.yaml", "--name", "a", "--", "true", stdin=b"\xff is never read\n")
    call.refuses(why)


@pytest.mark.parametrize("report", ["suite/sample.xml", "reports/sample.xml"])
def test_a_refused_run_leaves_an_earlier_report_that_is_an_input(suite, report):
    earlier = '<?xml version="1.0"?>\n<testsuites name="harness"/>\n'
    suite.write(report, earlier)
    suite.write("suite/t.yaml", f"command: cat\ninput_file: ../{report}\n")
    suite.run("suite", "--junit", report).refuses("an input of suite/t.yaml")
    suite.run("suite", "-k", "zzz", "--junit", report).refuses("no cases match")
    assert suite.text(report) == earlier


@pytest.mark.parametrize("mine", ['{"version": 3, "cases": ["mine"]}', '{"version": 1, "cases": []}'])
def test_only_a_refusal_is_taken_for_one(suite, mine):
    suite.write("reports/refused.json", mine)
    suite.case("", command="true").run().passes()
    assert suite.harness("report").status == 0
    suite.run("-k", "zzz").refuses()
    assert suite.text("reports/refused.json") == mine
