"""What a closed card shows, and which failures share one."""

import pytest
from support import python, sh

from harness.compare.diff import difference
from harness.model.grouping import same_changes
from harness.model.results import CaseResult, Excerpt, RunResult
from harness.report import results_file
from harness.report.formats.html.gist import gists
from harness.report.text.causes import exception, first_error


def failure(name, expected, actual):
    found = difference("golden", ("golden", "default"), expected.encode(), actual.encode())
    return CaseResult(name, "failed", runs=(RunResult("default", "failed", ("mismatch",), differences=(found,)),))


def groups_of(suite):
    return same_changes(results_file.loads(suite.text("reports/results.json").encode(), "results").failed)


def test_a_card_shows_the_change_that_no_other_has():
    cases = [failure(name, f"Shop of {name}\n-\ntotal 5\n", f"Store of {name}\n-\ntotal 5\n") for name in "abc"]
    cases.append(failure("bug", "Shop of d\n-\ntotal 5\n", "Store of d\n-\ntotal 6\n"))
    shown = gists(same_changes(cases))
    assert shown["a"] == {"before": "", "old": "Shop", "new": "Store", "after": " of a", "more": 0}
    assert shown["bug"] == {"before": "total ", "old": "5", "new": "6", "after": "", "more": 1}


def test_cards_with_the_same_new_line_say_where_it_is():
    cases = [failure(word, f"Card {word}\n", f"Card {word}\nReceipt sent\n") for word in ("accepted", "declined")]
    assert [one["after"] for one in gists(same_changes(cases)).values()] == [
        ' after "Card accepted"',
        ' after "Card declined"',
    ]


def test_a_crash_shows_its_status_and_exception_and_no_advice(suite):
    suite.case("? 0\n? 1\n", command=python("1 / int(input('? ')); input('? ')"), input=["0", "1"])
    assert "remove" not in suite.run().says("1 step left").text
    assert list(gists(groups_of(suite)).values()) == [
        {"before": "exited with status 1", "cause": "ZeroDivisionError: division by zero"}
    ]


def test_a_failed_build_is_one_card_with_its_first_error(suite):
    build = sh("echo 'a.c:1:2: warning: odd'; echo 'a.c:3:4: error: first'; seq 99; echo 'a.c:5:6: error: last'; false")
    suite.case(command="true", build=build, seed=[1, 2, 3]).run().says("  a.c:3:4: error: first\n", ", as in cases/")
    (group,) = groups_of(suite)
    assert len(group) == 3 and gists([group])[group[0].id]["cause"] == "a.c:3:4: error: first"


@pytest.mark.parametrize(
    ("before", "cause", "after"),
    [
        ('Traceback (most recent call last):\n  File "a.py", line 1\n    f()\n', "game.Stuck: no move", "\n"),
        ('Name? Exception in thread "main" ', "java.lang.IllegalStateException: x", "\n\tat A.main(A.java:3)\n"),
        ("/a.js:1\nthrow new TypeError(x)\n^\n\n", "TypeError: x", "\n    at f (a.js:1:7)\n\nNode.js v20.1.0\n"),
        ("", "panic: runtime error: index out of range", "\n\ngoroutine 1 [running]:\nmain.main()\n"),
        ("thread 'main' panicked at a.rs:2:5:\n", "attempt to divide by zero", "\nnote: run with a backtrace\n"),
        ("", "a.rb:1:in '/': divided by 0 (ZeroDivisionError)", "\n\tfrom a.rb:1:in '<main>'\n"),
        ("Your move? e4\n", "", ""),
    ],
)
def test_the_exception_of_each_language(before, cause, after):
    assert exception(RunResult("a", "failed", screen=Excerpt(f"{before}{cause}{after}".encode())), "pty") == cause


@pytest.mark.parametrize(
    ("before", "error", "after"),
    [
        ("cc -Werror -c error.c\n", "a.c:3:4: error: expected ';'", "\nmake: *** [a] Error 1\n"),
        ("", "a.c:(.text+0x5): undefined reference to `f'", "\ncollect2: error: ld returned 1 exit status\n"),
        ("   Compiling a\n", "error[E0425]: cannot find value `x`", "\nerror: could not compile `a`\n"),
        ("# example\n", "./a.go:4:2: undefined: x", "\n./a.go:5:2: undefined: y\n"),
        ("", "a.ts(1,7): error TS2322: wrong type", "\n"),
        ("starting\n", "it went badly", "\n"),
    ],
)
def test_the_first_error_of_each_compiler(before, error, after):
    assert first_error(Excerpt(f"{before}{error}{after}".encode())) == error


def test_a_renamed_case_names_the_unused_golden(suite):
    suite.write("cases/t/old.screen", "".join(f"{number}\n" for number in range(1, 10)))
    for last, shown in (("9", "the unused golden cases/t/old.screen holds"), ("10", "against the unused cases/t/old")):
        suite.case(command=["seq", last], cases=[{"name": "new"}]).run()
        assert gists(groups_of(suite))["cases/t.yaml::new"]["before"].startswith(shown)
