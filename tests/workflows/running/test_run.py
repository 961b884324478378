"""`harness run` and `harness list`: selection, order, output, and faults in the surroundings."""

import json
import os
import resource
import signal
import subprocess
import sys

import pytest
from support import HARNESS, PROJECT, eventually, is_alive, linux_only, python, sh


@pytest.fixture
def mixed(suite):
    suite.case("a\n", stem="a", command=sh("sleep 0.2; echo a"), tags=["slow"])
    suite.case("x\n", stem="b", command="echo b")
    suite.case("c\n", stem="c", implementations={"one": "echo c", "two": "echo c"}, tags=["pair"])
    return suite.case(stem="d", command="false", skip="not today")


def stems(ids):
    return "".join(name[6] for name in ids)


def test_results_keep_the_order_of_the_cases(mixed):
    outcome = mixed.run("-j4").says("not today", "equal: one, two", "2 passed, 1 failed, 1 skipped")
    assert [case["status"] for case in outcome.cases] == ["passed", "failed", "passed", "skipped"]
    assert (outcome.status, outcome.results["version"]) == (1, 1)


@pytest.mark.parametrize(
    ("flags", "chosen"),
    [
        ("-k B.Y", "b"),
        ("--tag slow --tag pair", "ac"),
        ("--implementation two", "c"),
        ("cases/c.yaml cases/a.yaml", "ca"),
    ],
)
def test_selection(mixed, flags, chosen):
    assert stems(mixed.run(*flags.split()).ids) == stems(mixed.harness("list", *flags.split()).text.split()) == chosen


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("-k zzz", "no cases match"),
        ("--tag slwo", 'did you mean "slow"'),
        ("--implementation three", "no cases have the implementation"),
        ("case", 'did you mean "cases"'),
        ("cases/a.yaml::x", "there is no case"),
        ("--shard 3/2", "I/N"),
        ("--timeout nan", "seconds"),
        ("--last-failed", "`harness run` writes it"),
        ("--reports cases/a.yaml", "reports folder"),
    ],
)
def test_wrong_calls(mixed, flags, words):
    mixed.run(*flags.split()).refuses(words)


@pytest.mark.parametrize("jobs", [1, 4])
def test_x_ends_at_the_first_failure_in_order(mixed, jobs):
    assert stems(mixed.run("-x", "-j", jobs).says("2 not run").ids) == "ab"


def test_last_failed(mixed):
    mixed.run()
    mixed.write("cases/b.screen", "b\n")
    assert stems(mixed.run("--last-failed").passes().ids) == "b"
    assert mixed.run("--last-failed").says("nothing to run").status == 0


def test_last_failed_remembers_what_it_did_not_reach(suite):
    suite.case("", stem="a", command="false").case("", stem="b", command="false").run()
    assert stems(suite.run("--last-failed", "-x", "-j1").ids) == "a"
    assert stems(suite.run("--last-failed").ids) == "ab"


def test_shards_cover_each_case_once_and_keep_sharers_together(suite):
    suite.case(command="true", cases=[{"name": f"n{n}", "transcript": f"{n % 3}.screen"} for n in range(9)])
    shards = [suite.harness("list", "--shard", f"{n}/4").text.split() for n in (1, 2, 3, 4)]
    assert ["".join(name[-1] for name in shard) for shard in shards] == ["036", "147", "258", ""]
    suite.run("--shard", "4/4").passes(0)


def test_repeat_shows_where_runs_differ(suite):
    suite.case(
        "same\n1\n", command=sh("echo same; echo >> count; test $(wc -l < count) = 3 && echo 2 || echo 1"), shared="."
    )
    outcome = suite.run("--repeat", 5).fails("unstable").says("run 1 (-) against run 3 (+)")
    assert outcome.run["line"] == 2


def test_a_run_whose_last_repeat_differs_keeps_its_group(suite):
    suite.case("1\n", command=sh("echo >> count; test $(wc -l < count) = 2 && echo 2 || echo 1"), shared=".")
    assert suite.run("--repeat", 2).fails("unstable").run["group"] == 0


def test_verbosity(mixed):
    assert "ok " not in mixed.run("-q").text
    assert mixed.run("-v").text.split("slowest cases:\n")[1].splitlines()[0].endswith("cases/a.yaml")


def test_a_run_writes_nothing_under_cases(mixed):
    before = sorted(mixed.root.glob("cases/**/*"))
    mixed.case(stem="d", command="true").run()
    assert sorted(mixed.root.glob("cases/**/*")) == before


@pytest.mark.parametrize(
    ("env", "bar", "colour"), [({}, True, True), ({"NO_COLOR": "1"}, True, False), ({"CI": "true"}, False, True)]
)
def test_on_a_terminal(suite, env, bar, colour):
    suite.case("", stem="fixtures/t", command="true")
    command = [*HARNESS, "run", "fixtures", "--reports", "$HARNESS_WORK"]
    suite.case("", command=command, env={"TERM": "xterm", **env}, shared="fixtures")
    screen = suite.run().run["differences"][0]["actual"]["data"]
    assert ("0/1" in screen, "\x1b[32m" in screen, "1 passed" in screen) == (bar, colour, True)


def test_a_pipe_gets_plain_lines_unless_colour_is_asked_for(mixed):
    assert "\x1b" not in mixed.run().text
    assert "\x1b[" in mixed.run("--color", "always").text


def test_a_passing_run_needs_no_heavy_library(suite):
    heavy = ["cattrs", "deepdiff", "rapidfuzz", "rich", "jinja2", "pyghostty", "pytest", "watchfiles", "wcwidth"]
    without = f"import sys; sys.modules.update(dict.fromkeys({heavy})); import harness.cli as cli; cli.main()"
    suite.case("", command="true").run(launcher=[sys.executable, "-c", without]).passes()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda number: number.name)
def test_an_interruption_ends_the_children_and_keeps_the_results(suite, number):
    (scratch := suite.root / "scratch").mkdir()
    suite.case("a\n", stem="a", command="echo a")
    suite.case("old\n", command=sh("trap '' HUP INT TERM; echo $$ > tmp; mv tmp pid; exec sleep 100"), shared=".")
    with suite.start(
        "run",
        "--update",
        "-j1",
        env={"TMPDIR": str(scratch)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as running:
        eventually(lambda: suite.has("cases/pid"))
        running.send_signal(number)
        running.communicate()
    eventually(lambda: not is_alive(int(suite.text("cases/pid"))) and not list(scratch.iterdir()))
    assert suite.text("cases/t.screen") == "old\n"
    if number != signal.SIGKILL:
        results = json.loads(suite.read("reports/results.json"))
        assert (running.returncode, results["interrupted"], stems(c["id"] for c in results["cases"])) == (
            130,
            True,
            "a",
        )


@linux_only
@pytest.mark.parametrize(
    "attack", ["kill -KILL $PPID", "kill -KILL $(cut -d' ' -f4 /proc/$PPID/stat)", "kill -STOP $PPID"]
)
def test_a_lost_worker_fails_its_case_alone(suite, attack):
    suite.case("z\n", stem="z", command="echo z")
    script = f"trap '' HUP; echo $$ > pid; {attack}; exec sleep 100"
    suite.case("", command=sh(script), timeout=0.5 if "STOP" in attack else 900, settle=0.01, shared=".")
    assert suite.run("-j1").fails("aborted").cases[1]["status"] == "passed"
    eventually(lambda: not is_alive(int(suite.text("cases/pid"))))


def test_a_task_that_a_lost_worker_held_in_reserve_goes_to_another(suite):
    script = "[ $HARNESS_SEED != 5 ] || kill -KILL $PPID"
    suite.case("", command=sh(script), seed=list(range(40)), transcript="t.screen")
    outcome = suite.run("-j1")
    assert [number for number, case in enumerate(outcome.cases) if case["status"] != "passed"] == [5]
    assert len(outcome.cases) == 40


def test_a_closed_stdout_changes_neither_status_nor_results(mixed):
    with mixed.start("run", stderr=subprocess.PIPE) as running:
        running.stdout.close()
        assert (running.stderr.read(), running.wait()) == (b"", 1)
    assert len(json.loads(mixed.read("reports/results.json"))["cases"]) == 4


def test_an_ascii_locale(suite):
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    suite.case(stem="é", command="echo 你", env={"A": "é"}, cases=[{"name": "ü"}, {"name": "bad"}])
    suite.write("cases/é/ü.screen", "你\n")
    outcome = suite.run(env=ascii_only)
    assert [(case["id"], case["status"]) for case in outcome.cases] == [
        ("cases/é.yaml::ü", "passed"),
        ("cases/é.yaml::bad", "failed"),
    ]


def test_over_1024_open_descriptors(mixed):
    if resource.getrlimit(resource.RLIMIT_NOFILE)[1] < 2000:
        pytest.skip("the limit on open files is too low")
    crowd = "import os, resource as r; r.setrlimit(r.RLIMIT_NOFILE, (2000, 2000)); [os.dup(0) for _ in range(1500)]\n"
    mixed.run("--tag", "pair", launcher=[sys.executable, "-c", crowd + "import harness.cli as c; c.main()"]).passes()


def test_two_runs_at_once(mixed):
    with mixed.start("run", "--update") as one, mixed.start("run", "--update") as other:
        outputs = one.communicate(), other.communicate()
    assert (one.returncode, other.returncode, mixed.text("cases/b.screen")) == (0, 0, "b\n"), outputs
    assert sorted(os.listdir(mixed.root / "reports")) == [".gitignore", "results.json"]


def test_an_unreadable_golden_fails_its_case(suite):
    suite.case(command=python("pass"))
    (suite.root / "cases/t.screen").mkdir()
    suite.run("--update").fails("aborted").says("not a regular file")


def test_results_of_version_1_open_whole():
    from harness.report import results_file

    stored = (PROJECT / "tests/release/results-1.json").read_bytes()

    def holds(new, old):
        if isinstance(old, dict):
            return all(key in new and holds(new[key], value) for key, value in old.items())
        return len(new) == len(old) and all(map(holds, new, old)) if isinstance(old, list) else new == old

    assert holds(json.loads(results_file.dumps(results_file.loads(stored, "results.json"))), json.loads(stored))


def test_a_run_that_stops_early_remembers_earlier_failures(suite):
    suite.case("", stem="a", command="test ! -e flag").case("", stem="b", command="false").run()
    suite.write("cases/flag", "")
    assert suite.run("-x", "-j1").results["still_failing"] == ["cases/b.yaml"]
    assert suite.run("--last-failed").ids == ["cases/a.yaml", "cases/b.yaml"]


def test_an_input_file_that_is_taken_for_utf_16_gets_a_note_which_quiet_leaves_out(suite):
    suite.write("cases/in.txt", b"a\0b\0c\0")
    suite.case("abc\n", command="cat", mode="pipe", input_file="in.txt").run().passes().says("in.txt", "UTF-16-LE")
    assert suite.run("-q").text.startswith("1 passed")
