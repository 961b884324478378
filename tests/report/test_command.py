"""`harness report`: where it reads and writes, merging shards, and --against."""

import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import HARNESS, environment

from harness.model.results import CaseResult, Results
from harness.report.against import compare
from harness.report.overview import Overview


def run_shards(suite, total, *flags, prefix="r"):
    for number in range(1, total + 1):
        suite.run("--shard", f"{number}/{total}", "--reports", f"{prefix}{number}", *flags)


def junit_names(suite):
    return [case.get("name") for case in ElementTree.fromstring(suite.read("all.xml")).iter("testcase")]


def test_with_no_flag_it_writes_the_page_beside_the_results(mixed):
    mixed.run()
    assert mixed.harness("report").says("wrote reports/index.html", "3 passed, 1 failed").status == 1
    mixed.run("-k", "ok", "--reports", "other")
    assert mixed.harness("report", "--reports", "other").status == 0
    assert "Transcripts failed" in mixed.text("reports/index.html")
    assert "Transcripts passed" in mixed.text("other/index.html")


def test_run_and_report_write_the_same(mixed):
    def flags(folder):
        return [word for name in ("html", "junit", "markdown", "tap") for word in (f"--{name}", f"{folder}/{name}")]

    mixed.run(*flags("new/run"))
    mixed.harness("report", *flags("new/report"))
    for name in ("html", "junit", "markdown", "tap"):
        assert mixed.read(f"new/run/{name}") == mixed.read(f"new/report/{name}")
    assert not mixed.has("reports/index.html")


@pytest.mark.parametrize("name", ["-", "/dev/stdout"])
def test_a_report_on_standard_output_has_it_to_itself(mixed, name):
    done = mixed.run("--junit", name, env={"GITHUB_ACTIONS": "true"}).says("FAIL cases/bad.yaml", "::error")
    assert ElementTree.fromstring(done.stdout.encode()).get("tests") == "4"


def test_a_log_behind_standard_output_is_added_to_and_not_replaced(mixed):
    mixed.run()
    with mixed.write("log", "earlier\n").open("ab") as log:
        subprocess.run([*HARNESS, "report", "--tap", "/dev/stdout"], cwd=mixed.root, stdout=log, env=environment())
    assert mixed.text("log").startswith("earlier\nTAP version 13\n")


def test_a_named_pipe_is_written_directly(mixed):
    os.mkfifo(mixed.root / "pipe")
    with open(os.open(mixed.root / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        mixed.run("--tap", "pipe")
        assert pipe.read().startswith(b"TAP version 13\n1..4\n")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--html", "cases"], "is a folder"),
        (["--html", "cases/bad.yaml/x"], "a file is in the place of its folder"),
        (["--tap", "x", "--junit", "./x"], "would both be in"),
        (["--tap", "-", "--junit", "/dev/stdout"], "would both be in"),
        (["--junit", "reports/results.json"], "--junit and the results"),
        (["--against", "absent.json"], "cannot read absent.json"),
    ],
)
def test_a_wrong_call_is_refused_before_anything_runs(mixed, flags, words):
    assert mixed.run(*flags).refuses(words).results is None


def test_unreadable_results(suite):
    suite.harness("report").refuses("cannot read reports/results.json")
    suite.harness("report", suite.write("cut.json", '{"version": 1, "cases": [')).refuses("not valid JSON")
    assert not suite.has("reports")


def test_a_plain_run_loads_no_heavy_library(suite):
    launcher = [sys.executable, "-X", "importtime", "-m", "harness"]
    lines = suite.case("1\n", command="echo 1").run(launcher=launcher).passes().text.splitlines()
    loaded = {line.rpartition("|")[2].strip() for line in lines}
    assert "harness.workflows.reporting.report" in loaded
    assert not loaded & {"jinja2", "deepdiff", "xml", "cattrs", "rapidfuzz"}


def test_shards_merge_in_any_order_and_may_be_empty(mixed):
    run_shards(mixed, 5)
    assert mixed.harness("report", "r5", "r3", "r1", "r4", "r2/results.json", "--junit", "all.xml").status == 1
    assert junit_names(mixed) == ["cases/bad.yaml", "cases/ok0.yaml", "cases/ok1.yaml", "cases/ok2.yaml"]


def test_shards_that_do_not_add_up_are_named(mixed):
    run_shards(mixed, 3, "-k", "ok")
    mixed.harness("report", "r1", "r3", "--junit", "all.xml", "--html", "page.html").refuses("shard 2/3 is missing")
    assert junit_names(mixed) == ["cases/ok0.yaml", "cases/ok2.yaml", "the run is complete"]
    assert "<li>shard 2/3 is missing</li>" in mixed.text("page.html")
    mixed.harness("report", "r2", "--tap", "-").refuses("Bail out! shards 1/3 and 3/3 are missing")
    mixed.harness("report", "r1", "r2", "r3", "r2", "--junit", "all.xml").refuses("shard 2/3 is repeated")
    assert junit_names(mixed).count("cases/ok1.yaml") == 1
    mixed.run("--shard", "3/3", "--reports", "wider")
    mixed.harness("report", "r1", "r2", "wider", "--tap", "-").refuses("r1 (1/3) and wider (3/3)", "different")


def test_a_case_given_twice_keeps_its_failure(mixed):
    mixed.run("--reports", "red")
    mixed.run("--update", "--reports", "green")
    mixed.harness("report", "red", "green", "--tap", "-").refuses("cases/bad.yaml is repeated", "not ok 1 - cases/bad")


def test_against_the_results_that_the_run_replaces(mixed):
    mixed.run()
    mixed.case("other\n", stem="bad", command="echo other").case("0\n", stem="ok0", command="echo broken")
    mixed.case("1\n", stem="new", command="echo 1")
    (mixed.root / "cases/ok1.yaml").unlink()
    done = mixed.run("--against", "reports/results.json", "--markdown", "out.md")
    assert done.status == 1
    assert done.stdout.splitlines()[-5:] == [
        "newly failing  cases/ok0.yaml",
        "fixed          cases/bad.yaml",
        "added          cases/new.yaml",
        "removed        cases/ok1.yaml",
        "against the older results: 1 newly failing, 1 fixed, 1 added, 1 removed",
    ]
    assert "**Removed**\n\n- `cases/ok1.yaml`" in mixed.text("out.md")
    assert "removed" not in mixed.run("--shard", "1/2", "--against", "reports").text


STATUSES = st.dictionaries(
    st.sampled_from(["a", "b", "__c", "d'\"[0]", "root", "1", "长"]), st.sampled_from(["passed", "failed", "skipped"])
)


@given(STATUSES, STATUSES)
def test_against_misses_no_change(old, new):
    before, after = (Results(tuple(CaseResult(*item) for item in cases.items())) for cases in (old, new))
    changes = compare(Overview(before), Overview(after))
    assert set(changes.newly_failing) == {name for name in new if new[name] == "failed" != old.get(name)}
    assert set(changes.fixed) == {name for name in new if (old.get(name), new[name]) == ("failed", "passed")}
    assert (set(changes.added), set(changes.removed)) == (new.keys() - old.keys(), old.keys() - new.keys())
