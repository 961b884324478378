"""Cases as pytest items, and the session fixture."""

import sys

import pytest
from support import GREETED, GREETER, NAMES, PYTEST


@pytest.fixture
def mixed(suite):
    cases = [{"name": "good", "tags": ["quick"]}, {"name": "bad", "tags": ["xfail"]}, {"name": "later", "skip": "why"}]
    suite.write("cases/build/t/good.screen", "hi\n")
    suite.write("cases/build/t/bad.screen", "ho\n")
    suite.write("test_own.py", "def test_own(): pass")
    return suite.case(stem="build/t", command="echo hi", cases=cases)


def pytest_in(suite, *arguments):
    return suite.harness(
        "-q",
        "-p",
        "no:cacheprovider",
        "-p",
        "no:hypothesispytest",
        *arguments,
        launcher=[sys.executable, "-m", "pytest"],
    )


@pytest.mark.parametrize(
    ("flags", "summary"),
    [
        ("--harness cases", "1 failed, 1 passed, 1 skipped"),
        ("--harness", "1 failed, 1 passed, 1 skipped"),
        ("cases --harness", "1 failed, 1 passed, 1 skipped"),
        ("--harness cases/build/t.yaml::good", "\n1 passed"),
        ("--harness=cases test_own.py", "1 failed, 2 passed"),
        ("-o harness_paths=cases", "1 failed, 2 passed"),
        ("--harness cases --strict-markers -m quick", "1 passed, 2 deselected"),
        ("--harness cases -n 2", "1 failed, 1 passed, 1 skipped"),
        ("--harness cases --dist load --px id=gate//popen --tx popen//via=gate", "1 failed, 1 passed, 1 skipped"),
        ("test_own.py --harness cases/build/t", "no cases found"),
        ("--harness nowhere", "there is no file or folder"),
    ],
)
def test_collection(mixed, flags, summary):
    pytest_in(mixed, *flags.split()).says(summary)


def test_a_failure_shows_the_same_diff(mixed):
    account = mixed.run("-q").text.partition("\n\n")[0]
    pytest_in(mixed, "--harness", "cases").says(account)


def test_without_the_flag_it_collects_and_imports_nothing(mixed):
    mixed.write("test_own.py", "import sys\ndef test_own(): assert not {'harness.model', 'pexpect'} & set(sys.modules)")
    pytest_in(mixed).says("\n1 passed")


def test_an_invalid_file_is_an_error(mixed):
    mixed.write("cases/u.yaml", "comand: x")
    assert pytest_in(mixed, "--harness", "cases").says("cases/u.yaml:1:1: unknown key").status == 2


@pytest.mark.parametrize(("last", "status", "golden"), [("new", 0, "new\n"), ("other", 1, "old\n")])
def test_cases_that_share_a_golden_do_not_race_in_an_update(suite, last, status, golden):
    cases = [{"name": f"n{n}", "command": f"echo {last if n == 5 else 'new'}"} for n in range(6)]
    suite.case("old\n", transcript="t.screen", cases=cases)
    outcome = pytest_in(suite, "--harness", "cases", "--harness-update", "-n", 2)
    assert (outcome.status, suite.text("cases/t.screen")) == (status, golden), outcome.text


def test_the_fixture(harness_session):
    session = harness_session([sys.executable, "-c", GREETER], input=NAMES)
    assert (session.text, session.exit) == (GREETED, 0)
    assert harness_session("cp a b", files={"a": "🙂"}, outputs=["b"]).outputs == {"b": "🙂".encode()}
    with pytest.raises(pytest.fail.Exception, match="wanted more input"):
        harness_session("cat", input=["a"])
    with pytest.raises(ValueError, match='did you mean "input"'):
        harness_session("cat", inptu=["a"])


@pytest.mark.parametrize("arguments", ["--harness cases/a cases/b", "cases/b --harness=cases/a"])
def test_cases_run_from_every_argument_and_other_yaml_is_left_alone(suite, arguments):
    suite.case("hi\n", stem="a/t", command="echo hi").case("hi\n", stem="b/t", command="echo broken")
    suite.write("cases/b/test_it.py", "def test_it(): assert 1 + 1 == 2")
    suite.write("cases/b/data.yaml", "colour: red")
    suite.harness(*arguments.split(), launcher=PYTEST).says("1 failed, 2 passed")


def test_a_run_that_skipped_every_case_fails_unless_another_test_ran(mixed):
    assert pytest_in(mixed, "--harness", "cases", "-k", "later").says("nothing was tested").status == 2
    assert pytest_in(mixed, "test_own.py", "--harness", "cases", "-k", "later or own").status == 0
