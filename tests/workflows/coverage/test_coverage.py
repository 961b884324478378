"""`harness run --coverage`."""

import json
import sys

import pytest
from support import python, sh, traces

from harness.model.results import Coverage, FileCoverage, Results, SourceLine
from harness.report.merge import merge
from harness.workflows.coverage import source

QUIZ = 'if input() == "a":\n    print("A")\nelse:\n    print("B")\ninput()\n'
COMMAND = "$HARNESS_PYTHON p.py"


def missed(outcome):
    return {file["path"]: file["missed"] for file in outcome.results["coverage"]["files"]}


def undisturbed(outcome, count=1):
    assert outcome.passes(count).results["coverage"]["unmeasured"] == []
    return missed(outcome)


@pytest.mark.parametrize(
    "settings",
    [{}, {"warm": True}, {"pin": ["random", "clock"]}, pytest.param({"pin": "system"}, marks=traces)],
    ids=str,
)
def test_a_stopped_program_keeps_its_counts(suite, settings):
    suite.write("cases/p.py", QUIZ)
    outcome = suite.case("a\nA\n", command=COMMAND, input=["a"], end="stop", **settings).run("--coverage")
    assert undisturbed(outcome) == {"cases/p.py": [4]}
    outcome.says("cases/p.py      4      75%  4\n", "the cases reach 3 of 4 lines (75%)")
    lcov = "SF:cases/p.py\nDA:1,1\nDA:2,1\nDA:4,0\nDA:5,1\nLF:4\nLH:3\nend_of_record\n"
    assert suite.text("reports/coverage.lcov") == lcov


def test_the_results_hold_the_source_around_missed_lines_without_its_secrets(suite):
    program = "# coding: latin-1\r\n\x0c\r\npass\r\n"
    program += "word = input()\r\nif not word:\r\n    print('\xe9', word == 'hunter22')\r\n"
    suite.write("cases/p.py", program.encode("latin-1"))
    outcome = suite.case("", command=COMMAND, mode="pipe", input=[{"secret": "hunter22"}]).run("--coverage")
    [file] = outcome.passes().results["coverage"]["files"]
    texts = {4: "word = input()", 5: "if not word:", 6: "    print('\xe9', word == '<secret>')"}
    assert {line["number"]: line["text"] for line in file["source"]} == texts


def test_the_source_holds_no_line_of_a_secret_that_has_several(tmp_path):
    path = tmp_path / "p.py"
    path.write_text('KEY = """first-half\nsecond-half"""\n')
    [file] = source.with_source([FileCoverage(str(path), 1, 0, (1,))], ("first-half\nsecond-half",))
    assert [line.text for line in file.source] == ['KEY = """<secret>', '<secret>"""']


def test_the_source_stays_within_its_budget(tmp_path):
    path = tmp_path / "p.py"
    path.write_text(("x" * 1000 + "\n") * 4000)
    file = FileCoverage(str(path), 4000, 0, tuple(range(1, 4001)))
    first, second = source.with_source([file, file], ())
    assert {line.text for line in first.source} == {"x" * 300 + "..."}
    assert source.BUDGET * 0.9 < sum(len(line.text) for line in first.source) <= source.BUDGET
    assert (second.source, second.missed) == ((), file.missed)


def test_merged_shards_keep_the_source_of_what_all_of_them_miss():
    def shard(*numbers):
        file = FileCoverage("p.py", 50, 48, numbers, tuple(SourceLine(number, "pass") for number in numbers))
        return "results.json", Results(coverage=Coverage.of([file], []))

    assert merge([shard(1, 20), shard(20, 40)]).results.coverage.files[0].source == (SourceLine(20, "pass"),)


def test_shards_add_up_on_the_page(suite):
    suite.write("cases/p.py", QUIZ)
    for word in "ab":
        suite.case(f"{word}\n{word.upper()}\n", word, command=COMMAND, input=[word], end="stop")
    assert undisturbed(suite.run("--coverage"), 2) == {"cases/p.py": []}
    for word in "ab":
        suite.run(f"cases/{word}.yaml", "--coverage", "--reports", word).says("(75%)")
    suite.harness("report", "a/results.json", "b/results.json", "--html", "page.html")
    assert "Coverage: the cases reach 4 of 4 lines (100%)" in suite.text("page.html")


@pytest.mark.parametrize("pin", [[], ["random", "clock"]], ids=str)
def test_the_program_sees_the_same_python(suite, pin):
    suite.write("cases/json.py", "OWN = True\n")
    suite.write("cases/site/sitecustomize.py", "import builtins\nbuiltins.MARK = 1\n")
    source = "import json, os, sys\nprint(sorted(sys.modules), sys.path, json.OWN, MARK, os.dup(0))\n1 / 0\n"
    suite.write("cases/p.py", source)
    suite.case(command=COMMAND, exit=1, pin=pin, env={"PYTHONPATH": "$HARNESS_DIR/site"})
    suite.save().passes()
    assert undisturbed(suite.run("--coverage")) == {"cases/json.py": [], "cases/p.py": []}


def test_threads_children_and_copies_count(suite):
    suite.write("cases/app/child", "import os\nprint(1,\n  2, flush=True)\nos._exit(0)\nprint(3)\nprint(4)\n")
    source = """import subprocess, sys, threading
def work():
    subprocess.run([sys.executable, "app/child"])
def unused():  # pragma: no cover
    pass
threading.Thread(target=work).start()
"""
    suite.write("cases/p.py", source)
    outcome = suite.case("1 2\n", command=COMMAND, files=["p.py", "app"]).run("--coverage").says("5-6")
    assert undisturbed(outcome) == {"cases/app/child": [5, 6], "cases/p.py": []}


def test_eml_counts_its_own_lines(suite):
    source = """import asyncio
# A comment.
async def pick(n):
    await asyncio.sleep(0)
    if n == 0:
        import other
    elif n == 1:
        await asyncio.sleep(0)
    elif n == 2:
        pass
try:
    asyncio.run(pick(1))
    int("x")
except ValueError:
    "caught" ^0
except KeyError:
    pass
if 1 == 2:
    pass
elif 1 == 1:
    input()
"""
    suite.write("cases/p.eml", source)
    suite.write("cases/other.eml", "pass\n")
    suite.case("caught\n", command="$HARNESS_PYTHON -m harness.eml run p.eml", end="stop")
    assert undisturbed(suite.run("--coverage")) == {"cases/other.eml": [1], "cases/p.eml": [6, 9, 10, 16, 17, 19]}


@pytest.mark.parametrize(
    ("settings", "why"),
    [
        ({"command": sh("true")}, "it started no EML interpreter and no Python"),
        ({"command": "$HARNESS_PYTHON -I p.py"}, "with -I"),
        ({"command": python("import json")}, "no file of the program's own"),
        ({"command": "$HARNESS_PYTHON -m harness.eml run --python p.eml"}, "not with --python"),
        ({"command": COMMAND, "setup": sh("echo pass > p.py")}, '"p.py" was made or changed for the run'),
    ],
)
def test_what_cannot_be_measured_is_named(suite, settings, why):
    suite.write("cases/p.py", "pass\n")
    suite.write("cases/p.eml", "pass\n")
    outcome = suite.case("", **settings).run("--coverage", "--html", "page.html").passes()
    outcome.says("cannot measure ", " in cases/t.yaml: ", why, "no line was measured")
    assert " in cases/t.yaml: " in suite.text("page.html")


def test_no_verdict_or_golden_comes_from_the_measuring(suite):
    suite.write("cases/p.py", 'import os\nprint("HARNESS_COVERAGE" in os.environ)\n')
    assert missed(suite.case(command=COMMAND).run("--coverage", "--update").passes()) == {"cases/p.py": []}
    assert suite.text("cases/t.screen") == "False\n"
    suite.run("--coverage").passes().says("it failed while measured and passed when not")
    suite.case("other\n", command=COMMAND).run("--coverage").fails("mismatch").says("(100%)")


def test_lines_after_a_recursion_error_are_counted_or_said_to_be_lost(suite):
    suite.write("cases/p.py", "def f():\n    f()\ntry:\n    f()\nexcept RecursionError:\n    print(1)\n")
    outcome = suite.case("1\n", command=COMMAND).run("--coverage").passes()
    outcome.says("stopped tracing" if sys.version_info < (3, 12) else "(100%)")


def test_the_extra_is_needed_only_with_the_flag(suite):
    source = "import sys; sys.modules['coverage'] = None; from harness.cli import main; main()"
    launcher = [sys.executable, "-c", source]
    suite.case("", command=sh('test -z "$HARNESS_COVERAGE$PYTHONPATH"'), pin="none")
    suite.run("--coverage", launcher=launcher).refuses('needs the extra "coverage"', "install the harness again")
    suite.run(launcher=launcher).passes()
    assert json.loads(suite.read("reports/results.json"))["coverage"] is None
    assert not suite.has("reports/coverage.lcov")
