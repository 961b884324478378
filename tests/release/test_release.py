"""What the first release stored still opens and passes. Nothing in suite/ may change: c4fc3da wrote it."""

import json
import shutil
import tempfile
from pathlib import Path

import pytest
from support import linux_only

from harness.report import results_file

FROZEN = Path(__file__).with_name("suite")
# Screen goldens of format 1 hold the lengths of the checkout's path and of TMPDIR in their columns.
ENV = {"TMPDIR": "/tmp", "FROM_THE_CALLER": "passed"}

pytestmark = linux_only


@pytest.fixture
def released(suite):
    with tempfile.TemporaryDirectory(prefix="release", dir="/tmp") as folder:
        suite.root = Path(shutil.copytree(FROZEN, folder, dirs_exist_ok=True))
        yield suite


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob("cases/**/*") if path.is_file()}


def verdicts(results):
    return {case["id"]: [(run["status"], run["reasons"]) for run in case["runs"]] for case in results["cases"]}


def holds(new, old):
    if isinstance(old, dict):
        return all(holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_every_case_gets_the_verdict_that_the_release_gave(released):
    outcome = released.run("cases", "failing", env=ENV)
    assert verdicts(outcome.results) == verdicts(json.loads(released.read("results.json")))
    assert outcome.results["summary"]["passed"] == 48


def test_no_command_changes_a_golden_that_passes(released):
    assert released.run("--update", env=ENV).passes(48).results["summary"]["updated"] == 0
    assert released.harness("check", "--prune").status == 0
    assert files(released.root) == files(FROZEN)


def test_results_are_read_whole():
    stored = (FROZEN / "results.json").read_bytes()
    assert holds(json.loads(results_file.dumps(results_file.loads(stored, "results.json"))), json.loads(stored))


@pytest.mark.parametrize("flag", ["--html", "--junit", "--markdown", "--tap"])
def test_results_make_every_report(released, flag):
    assert released.harness("report", "results.json", flag, "-").says("faults.yaml::hungry").status == 1


def test_results_can_be_rerun_and_reviewed(released):
    released.write("reports/results.json", released.read("results.json"))
    released.harness("review", stdin=b"a\n", env=ENV).says("accepted failing/faults.yaml::changed")
    assert "hello bo" in released.text("failing/faults/changed.screen")
    assert len(released.run("--last-failed", env=ENV).cases) == 7
