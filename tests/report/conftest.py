import json

import pytest
from support import Suite, python

# Text that would act in one format or another, if it were let through.
HOSTILE = [
    "</script><img src=x onerror=alert(1)><!--<script>",
    "::error::forged",
    "##[error]forged ##vso[task.complete]",
    "ok 99 - forged # TODO",
    "Bail out! forged",
    "```",
    "@someone [link](x) **forged** | 100%0A::warning::forged",
    "]]>&amp; [[ATTACHMENT|x]]",
    "\x1b]0;title\x07\x1b[2J\r::notice::forged\x85\u2028\u202e\ufffe",
]


@pytest.fixture(scope="session")
def hostile(tmp_path_factory):
    """A suite that has run. Its ids, tags, reasons for skipping and outputs all hold hostile text."""
    suite = Suite(tmp_path_factory.mktemp("hostile"))
    for number, text in enumerate(HOSTILE):
        printed = f"{text}\n".encode() + b"\x00\xff\n"
        suite.case("plain\n", stem=f"output{number}", command=python(f"import os; os.write(1, {printed!r})"))
    name = "<img src=x onerror=alert(2)> `@someone`, # TODO ##[error]%0A\n::error::forged\x1b[2J"
    suite.case("plain\n", stem=name, command="echo other")
    suite.case(stem="skipped", command="true", skip=" ".join(HOSTILE[:-1]))
    suite.case("1\n", stem="passes", command="echo 1")
    results = suite.run().results
    assert results["summary"] == {"passed": 1, "failed": len(HOSTILE) + 1, "skipped": 1, "updated": 0}
    # A results file may come from anywhere, so its notes are not trusted either.
    for case in results["cases"]:
        case["tags"] = HOSTILE
        for run in case["runs"]:
            run["notes"] = HOSTILE
    suite.write("reports/results.json", json.dumps(results))
    return suite


@pytest.fixture
def mixed(suite):
    """Three cases that pass, and one that fails."""
    for number in range(3):
        suite.case(f"{number}\n", stem=f"ok{number}", command=f"echo {number}")
    return suite.case("plain\n", stem="bad", command="echo other")
