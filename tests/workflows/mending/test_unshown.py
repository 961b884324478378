"""`mend` for a case whose golden does not show its prompts."""

import pytest
import yaml
from support import python

FORM = "print('Got', {one: input(one + '\\n') for one in open('asks').read().split()}['City?'])"
LINES = ["ann", "rome"]
FRAMED = ["ann", {"frame": "city"}, "rome", {"frame": "end"}]


def steps(suite):
    return yaml.safe_load(suite.text("cases/t.yaml"))["input"]


def changed(suite, asks, **settings):
    suite.write("cases/asks", "User? City?")
    suite.case(command=python(FORM), **settings).save().passes()
    suite.write("cases/asks", asks)


@pytest.mark.parametrize(
    ("settings", "cause", "mended"),
    [
        ({"input": LINES, "filters": ["sort"]}, "the filter sort", ["ann", "7", "rome"]),
        ({"input": LINES, "filters": ["words"]}, "the filter words", ["ann", "7", "rome"]),
        ({"input": LINES, "echo": False}, "echo: false", ["ann", "7", "rome"]),
        ({"input": FRAMED, "mode": "screen"}, "named frames", ["ann", "7", *FRAMED[1:]]),
    ],
)
def test_a_new_prompt_that_an_answer_names_is_mended_once(suite, settings, cause, mended):
    changed(suite, "User? Age? City?", **settings)
    assert suite.harness("mend").says(f"with {cause}, its golden does not show", "--answer").status == 1
    for _ in range(2):
        assert (suite.harness("mend", "--answer", "Age", "7").status, steps(suite)) == (0, mended)


@pytest.mark.parametrize("pattern", ["Age", "Age|Pet|User", "Other"])
def test_answers_that_leave_a_prompt_or_a_step_over_change_nothing(suite, pattern):
    changed(suite, "User? Age? Pet? City?", input=LINES, filters=["words"])
    assert (suite.harness("mend", "--answer", pattern, "7").status, steps(suite)) == (1, LINES)
