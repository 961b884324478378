"""Reading results.json: what it lets pass, and what it says of a field that is wrong."""

import json

import pytest

from harness.model.errors import HarnessError
from harness.model.results import CaseResult, Excerpt, Results, RunResult
from harness.model.transcript import Problem
from harness.report import results_file


def read(**fields):
    run = {"implementation": "a", "status": "failed"} | fields
    document = {"version": 1, "cases": [{"id": "t", "status": "failed", "runs": [run]}]}
    return results_file.loads(json.dumps(document).encode(), "r.json")


def holding(**fields):
    return Results((CaseResult("t", "failed", runs=(RunResult("a", "failed", **fields),)),))


def test_absent_fields_default_and_unknown_fields_and_reasons_pass():
    results = read(colour="red", problems=[{"reason": "new", "text": "x", "more": 1}])
    assert results == holding(problems=(Problem("new", "x"),))


@pytest.mark.parametrize("status", [None, 3, "SIGINT"])
def test_what_is_written_is_read_back(status):
    results = holding(exit=status, screen=Excerpt(b"\xff"), notes=("\udcff",), seconds=1.5)
    assert results_file.loads(results_file.dumps(results), "r.json") == results


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"status": "fine"}, 'status: "fine" does not belong here'),
        ({"implementation": None}, "implementation: null does not belong here"),
        ({"step": "1"}, 'step: "1" does not belong here'),
        ({"step": True}, "step: true does not belong here"),
        ({"warm": 1}, "warm: 1 does not belong here"),
        ({"exit": 1.5}, "exit: 1.5 does not belong here"),
        ({"notes": "abc"}, 'notes: "abc" does not belong here'),
        ({"screen": []}, "screen: [] does not belong here"),
        ({"screen": {"data": {}}}, "screen: data: {} does not belong here"),
        ({"screen": {"data": {"base64": "abc"}}}, "screen: data: Incorrect padding"),
        ({"problems": [{"reason": "exit"}]}, 'problems: "text" is missing'),
    ],
)
def test_a_wrong_field_is_named(fields, message):
    with pytest.raises(HarnessError) as caught:
        read(**fields)
    assert str(caught.value) == f"cannot use r.json as results: cases: runs: {message}"
