"""What each release stored still opens and passes.

Each folder here was written by the release in its name, and holds what that release added. Nothing in it may change.
A case whose verdict changes by an upgrade step of the changelog is deleted with its goldens, and named in RETIRED.
"""

import json
import shutil
import tempfile
from pathlib import Path

import pytest
from support import linux_only

from harness.report import results_file

RELEASES = ["first-c4fc3da", "second-b592098"]
# The ids of the deleted cases, which the release's results.json still holds.
RETIRED = {
    "first-c4fc3da": ["cases/screens.yaml::work", "cases/screens.yaml::folder"],
    "second-b592098": ["cases/system-pin-entropy.yaml"],
}
# How many failing cases show the first change that a review offers.
ACCEPTED_TOGETHER = {"first-c4fc3da": 1, "second-b592098": 1}
ENV = {"FROM_THE_CALLER": "passed", "MADE_UP_PASSWORD": "made-up-horse-staple"}

pytestmark = linux_only


@pytest.fixture(params=RELEASES)
def frozen(request):
    return Path(__file__).with_name(request.param)


@pytest.fixture
def expected(frozen):
    """The release's results, without the retired cases."""
    cases = json.loads((frozen / "results.json").read_bytes())["cases"]
    return [case for case in cases if case["id"] not in RETIRED[frozen.name]]


@pytest.fixture
def released(suite, frozen):
    with tempfile.TemporaryDirectory(prefix="release", dir="/tmp") as folder:
        suite.root = Path(shutil.copytree(frozen, folder, dirs_exist_ok=True))
        yield suite


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob("cases/**/*") if path.is_file()}


def count(cases, status):
    return sum(case["status"] == status for case in cases)


def verdicts(cases):
    return {case["id"]: [(run["status"], run["reasons"]) for run in case["runs"]] for case in cases}


def holds(new, old):
    if isinstance(old, dict):
        return all(holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_every_case_gets_the_verdict_that_the_release_gave(released, expected):
    outcome = released.run("cases", "failing", env=ENV)
    assert verdicts(outcome.cases) == verdicts(expected)
    assert outcome.results["summary"]["passed"] == count(expected, "passed")


def test_an_update_changes_only_goldens_of_an_older_format(released, frozen, expected):
    released.run("--update", env=ENV).passes(count(expected, "passed"))
    assert released.harness("check", "--prune").status == 0
    before, after = files(frozen), files(released.root)
    assert after.keys() - {Path("cases/.gitattributes")} == before.keys() - {Path("cases/.gitattributes")}
    for path, content in before.items():
        if path.suffix == ".screen" and content.startswith((b"== ", b"harness screens, format 2")):
            assert after[path].startswith(b"harness screens, format 3\n")
        elif path.parts[0] == "cases" and content.startswith(b"harness folder, format 1\n"):
            assert after[path].startswith(b"harness folder, format 2\n")
        else:
            assert after[path] == content
    released.run(env=ENV).passes(count(expected, "passed"))


def test_results_are_read_whole(frozen):
    stored = (frozen / "results.json").read_bytes()
    assert holds(json.loads(results_file.dumps(results_file.loads(stored, "results.json"))), json.loads(stored))


@pytest.mark.parametrize("flag", ["--html", "--junit", "--markdown", "--tap"])
def test_results_make_every_report(released, flag):
    assert released.harness("report", "results.json", flag, "-").says("faults.yaml::hungry").status == 1


def test_results_can_be_rerun_and_reviewed(released, frozen, expected):
    released.write("reports/results.json", released.read("results.json"))
    released.harness("review", stdin=b"a\n", env=ENV).says("accepted failing/faults.yaml::changed")
    assert "hello bo" in released.text("failing/faults/changed.screen")
    again = released.run("--last-failed", env=ENV)
    assert verdicts(again.cases).items() <= verdicts(expected).items()
    assert "failing/faults.yaml::changed" not in again.ids
    assert len(again.cases) == count(expected, "failed") - ACCEPTED_TOGETHER[frozen.name]
