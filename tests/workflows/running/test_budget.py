"""One run's results hold a bounded amount of its sessions."""

from harness.model.results import CaseResult, Excerpt, Results, RunResult
from harness.workflows.reporting import results as stored
from harness.workflows.running.budget import Budget
from harness.workflows.running.review import Review

TEXT = Excerpt(b"x" * (64 << 10), size=64 << 10)


def piped(status, name="t", **fields):
    return CaseResult(name, status, runs=(RunResult("default", status),), input=('"x"',), stdin=TEXT, **fields)


def test_the_piped_input_of_failures_has_a_budget_that_passing_cases_leave_alone():
    budget = Budget()
    passed = [budget.fitted(piped("passed", transcript=TEXT)) for _ in range(40)]
    others = [budget.fitted(piped(status)) for status in ("failed", "skipped") * 20]
    assert [bool(case.stdin) for case in passed] == [True] * 15 + [False] * 25
    assert [bool(case.stdin) for case in others] == [True] * 32 + [False] * 8
    assert all(case.input for case in others)


def test_a_review_saves_no_more_than_a_run_does(tmp_path):
    cases = [piped("passed", str(number), transcript=TEXT) for number in range(20)]
    stored.save(Results((*cases, piped("failed"))), str(tmp_path))
    with Review(str(tmp_path), pool=None) as review:
        review.reject(review.results.failed)
    assert sum(bool(case.transcript) for case in stored.read(str(tmp_path)).cases) == 15
