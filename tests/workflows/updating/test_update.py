"""The rules for writing goldens, through `run --update` and `review`."""

import os
import random
import resource
import signal
import sys

import pytest
from support import HARNESS, UNTRACEABLE, linux_only, python, sh

from harness.workers.pool import Pool
from harness.workflows.running import review


def test_any_bytes_survive_an_update_and_any_one_byte_change_fails(suite):
    chance = random.Random(1)
    outputs = [b"", bytes(range(256)), *(chance.randbytes(chance.randrange(1, 300)) for _ in range(10))]
    for number, output in enumerate(outputs):
        suite.write(f"cases/{number}.bin", output)
    modes = [{"name": mode, "mode": mode} for mode in ("pty", "pipe")]
    suite.case(command="cat $HARNESS_SEED.bin", seed=list(range(len(outputs))), cases=modes)
    suite.run("--update").passes(2 * len(outputs))
    suite.run().passes(2 * len(outputs))
    for path in sorted(suite.root.glob("cases/t/*")):
        data = bytearray(path.read_bytes())
        assert data == outputs[int(path.name.split(".")[1])]
        at = chance.randrange(len(data) or 1)
        changes = (
            [b"", bytes([data[at] ^ chance.randrange(1, 256)]), bytes([data[at], chance.randrange(256)])]
            if data
            else [b"\n"]
        )
        data[at : at + 1] = chance.choice(changes)
        path.write_bytes(data)
    assert {tuple(case["runs"][0]["reasons"]) for case in suite.run().cases} == {("mismatch",)}


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"command": sh("exit 1")}, "(exit)"),
        ({"command": "true", "input": ["a"]}, "(unread-input)"),
        ({"command": "yes", "max_output": 99}, "(output-limit)"),
        ({"command": sh("echo pid $$")}, "set pin: [system, pid]"),
        ({"command": python("import time; print(time.time())")}, "pin: system"),
        ({"command": sh("echo 1234-56ab $(tr -dc g-z </dev/urandom | head -c 20)")}, "set pin: system"),
        ({"command": sh("test ! -e flag && touch flag"), "shared": "."}, "run 2 exited with status 1"),
        ({"implementations": {"a": "echo 1", "b": "echo 2"}}, "a (-) against b (+)"),
    ],
)
def test_a_bad_run_is_refused(suite, settings, words):
    suite.case("old\n", **settings).run("--update").fails().says("not updated", words)
    assert suite.text("cases/t.screen") == "old\n"


def test_one_implementation_cannot_update_alone(suite):
    suite.case("old\n", implementations={"a": "echo 1", "b": "echo 2"})
    assert suite.run("--update", "--implementation", "a").status == 1
    assert suite.text("cases/t.screen") == "old\n"


@pytest.mark.parametrize("selected", ["cases/t.yaml", "cases/far/u.yaml", "cases"])
def test_cases_that_share_a_golden_must_agree_even_if_not_selected(suite, selected):
    suite.case("old\n", command="echo new").case(stem="far/u", command="echo other", transcript="../t.screen")
    suite.run(selected, "--update").fails().says("they disagree")
    assert suite.text("cases/t.screen") == "old\n"
    assert suite.case(stem="far/u", command="echo new", transcript="../t.screen").run(selected, "--update").status == 0
    assert suite.text("cases/t.screen") == "new\n"


@pytest.mark.parametrize("owner", ["linked/a.yaml", "A.YAML"])
def test_every_case_that_run_finds_has_a_say_in_its_golden(suite, tmp_path_factory, owner):
    golden = owner.partition(".")[0] + ".screen"
    suite.case(command="echo new", transcript=golden)
    (suite.root / "cases/linked").symlink_to(tmp_path_factory.mktemp("outside"))
    suite.write(f"cases/{owner}", "command: echo old")
    suite.write(f"cases/{golden}", "old\n")
    suite.run("cases/t.yaml", "--update").fails().says("they disagree")


def test_an_invalid_file_that_may_share_the_golden_stops_the_update(suite):
    suite.write("cases/u.yaml", "transcript: t.screen\ncommand: [")
    suite.case("old\n", command="echo new").run("cases/t.yaml", "--update").refuses(
        "cases/u.yaml:2", "may use cases/t.screen"
    )


def test_a_full_disk_leaves_the_old_golden_whole(suite):
    def small_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    suite.case("old\n", command="seq 200000").run("--update", preexec_fn=small_files).fails().says("cannot write")
    assert suite.text("cases/t.screen") == "old\n"
    assert sorted(path.name for path in (suite.root / "cases").iterdir()) == ["t.screen", "t.yaml"]


def test_a_link_is_written_through_and_an_equal_golden_is_left_alone(suite):
    target = suite.write("elsewhere.screen", "old\n")
    suite.case(command="echo new")
    (suite.root / "cases/t.screen").symlink_to(target)
    assert suite.run("--update").passes().cases[0]["updated"]
    assert target.read_text() == "new\n"
    assert not suite.run("--update").passes().cases[0]["updated"]


@pytest.fixture
def changed(suite):
    """A reworded prompt in three cases, another change in a fourth, and a crash in a fifth."""
    for name in "abc":
        suite.case(f"old> {name}\n", stem=name, command=sh("printf 'new> '; read x"), input=[name])
    suite.write("cases/word", "two\n")
    suite.case("one\n", stem="d", command="cat word").case("", stem="e", command=sh("echo oops; exit 1")).run()
    return suite


def goldens(suite):
    return "".join(suite.text(f"cases/{name}.screen")[:3] for name in "abcde")


@pytest.mark.parametrize(
    ("answers", "after", "asked_next_time"),
    [
        (b"a\naccept\n", "newnewnewtwo", 0),
        (b"what\n\nr\nA\n", "oldoldoldtwo", 0),
        (b"s\nr\n", "oldoldoldone", 1),
        (b"a\nq\n", "newnewnewone", 1),
        (b"", "oldoldoldone", 2),
    ],
)
def test_review(changed, answers, after, asked_next_time):
    changed.harness("review", stdin=answers).says("change 1 of 2", "2 more cases", "cannot be accepted cases/e.yaml")
    assert goldens(changed) == after
    assert changed.harness("review", stdin=b"s\ns\n").text.count("[a]ccept") == asked_next_time


def test_a_line_added_once_and_one_added_twice_are_not_the_same_change(suite):
    suite.case("a\n", command="printf 'a\\nx\\n'").case("a\n", stem="u", command="printf 'x\\na\\nx\\n'").run()
    suite.harness("review").says("change 1 of 2")


def test_review_refuses_what_has_changed_since_the_run(changed):
    changed.write("cases/b.screen", "own")
    changed.write("cases/word", "unseen\n")
    (changed.root / "cases/c.yaml").unlink()
    outcome = changed.harness("review", stdin=b"a\na\n")
    outcome.says("has changed since the run", "no longer exists", "no longer the one that was reviewed")
    assert (outcome.status, goldens(changed)) == (1, "newownoldone")


def test_review_shows_every_change_and_accepts_a_large_output_whole(suite):
    suite.case("".join(f"{n}\n" if n % 10 else "x\n" for n in range(1, 301)), command="seq 300").run()
    suite.harness("review").says("+ 300   300")
    suite.case(command="seq 100000").run()
    assert suite.harness("review", stdin=b"a\n").says("more changes than can be shown").status == 0
    suite.run().passes()


@linux_only
def test_review_on_a_real_terminal(suite):
    suite.case("old\n", stem="fixtures/cases/t", command="echo new").run(cwd="cases/fixtures")
    screen = (
        "\nchange 1 of 1: cases/t.yaml\n  first difference at line 1, column 1\n  -   1   old\n  +   1   new\n"
        "          ^\n[a]ccept, [r]eject, [s]kip or [q]uit? a\naccepted cases/t.yaml\n0 failed cases left\n"
    )
    suite.case(screen, command=[*HARNESS, "review"], cwd="fixtures", shared="fixtures", input=["a"]).run().passes()
    assert suite.text("cases/fixtures/cases/t.screen") == "new\n"


CLOCK = "date +%s"


@pytest.mark.parametrize("flags", [["--update"], ["--repeat", 2], ["--repeat", 5]], ids=str)
def test_a_run_in_another_second_shows_the_clock(suite, flags):
    outcome = suite.case(command=CLOCK, seed=list(range(4))).run(*flags)
    assert all("unstable" in case["runs"][0]["reasons"] for case in outcome.cases) and not suite.has("cases/t.0.screen")
    assert sys.platform != "linux" or "set pin: system, which was tried" in outcome.text


def test_with_no_tracer_cases_do_not_each_wait_for_another_second(suite):
    """Were they to, no second run of one case would fall in the same second as that of another."""
    suite.case(command=sh("date +%s >>log$HARNESS_SEED"), shared=".", seed=list(range(12)))
    suite.run("-j1", "--update", launcher=UNTRACEABLE if sys.platform == "linux" else HARNESS).passes(12)
    logs = [suite.text(f"cases/log{seed}").split() for seed in range(12)]
    firsts, seconds = [log[0] for log in logs], [log[-1] for log in logs]
    assert all(map(str.__lt__, firsts, seconds)) and len(set(seconds)) < 12


def test_record_and_review_refuse_a_golden_that_follows_the_clock(suite):
    recording = suite.harness("record", "cases/r.yaml", "--pin", "random", "--", *CLOCK.split())
    assert recording.says("not saved", "pin: system").status == 1
    suite.case("old\n", command=CLOCK).run()
    suite.harness("review", stdin=b"a\n").says("no longer the one that was reviewed")
    assert suite.text("cases/t.screen") == "old\n"


@pytest.mark.parametrize("selected", ["cases/a.yaml", "cases/b.yaml", "cases"])
@pytest.mark.parametrize("golden", ["screen", "o.golden"])
def test_a_golden_that_is_shared_through_a_link_needs_agreement(suite, selected, golden):
    script = "echo $W" + (" >o" if golden == "o.golden" else "; : >o")
    for stem in "ab":
        suite.case(stem=stem, command=sh(script), env={"W": "old"}, outputs="o")
    suite.save().passes(2)
    (suite.root / f"cases/b.{golden}").unlink()
    (suite.root / f"cases/b.{golden}").symlink_to(f"a.{golden}")
    changed = "b" if "b.yaml" in selected else "a"
    suite.case(stem=changed, command=sh(script), env={"W": "new"}, outputs="o")
    suite.run(selected, "--update").says("they disagree")
    assert suite.text(f"cases/a.{golden}") == "old\n"


@pytest.mark.parametrize(
    ("own", "other"),
    [
        ({"input_file": "in.txt", "mode": "pipe"}, {}),
        ({"files": ["in.txt"]}, {}),
        ({"command": sh("wc <$HARNESS_DIR/in.txt")}, {}),
        ({}, {"input_file": "in.txt"}),
    ],
)
def test_an_input_is_never_overwritten(suite, own, other):
    suite.write("cases/in.txt", "a\n")
    suite.case(stem="u", command="cat", **other).case(**{"command": "echo new", "transcript": "in.txt", **own})
    assert "accept:" not in suite.run("cases/t.yaml").fails("mismatch").says("also an input").text
    suite.run("cases/t.yaml", "--update").fails().says("not updated: cases/in.txt is also an input")
    assert suite.text("cases/in.txt") == "a\n"


def test_a_golden_that_another_case_reads_can_still_be_updated(suite):
    suite.case("old\n", command="echo new").case(stem="u", command="cat", input_file="t.screen")
    suite.run("cases/t.yaml", "--update").passes()


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_root_leaves_a_golden_with_its_owner(suite):
    golden = suite.case("old\n", command="echo new").root / "cases/t.screen"
    os.chown(golden, 1234, 5678)
    suite.run("--update").passes()
    assert (golden.read_text(), golden.stat().st_uid, golden.stat().st_gid) == ("new\n", 1234, 5678)


def test_an_invalid_file_that_cannot_share_the_golden_stops_nothing(suite):
    suite.write("cases/u.yaml", "command: [")
    suite.write("chart/template.yaml", b"{{ if \xff }}: transcript")
    suite.case("old\n", command="echo new").run("cases/t.yaml", "--update").passes()


@pytest.mark.parametrize(
    ("other", "arguments", "obstacle"),
    [
        ("echo new", [], None),
        ("echo old", [], "they disagree"),
        ("echo other", [], "they disagree"),
        ("false", [], "a fault of its own"),
        ("echo new", ["cases/t.yaml"], "cases/u.yaml shares the golden and did not run"),
        ("[", ["cases/t.yaml"], "cases/u.yaml is invalid"),
    ],
)
def test_accept_is_offered_only_where_the_update_can_work(suite, other, arguments, obstacle):
    suite.write("cases/u.yaml", f"transcript: t.screen\ncommand: {other}")
    outcome = suite.case("old\n", command="echo new").run(*arguments).says(obstacle or "accept:")
    assert ("accept:" in outcome.text) == (obstacle is None)


def test_accept_is_not_offered_on_the_word_of_one_implementation(suite):
    suite.case("old\n", implementations={"a": "echo 1", "b": "echo 2"})
    assert "accept:" not in suite.run("--implementation", "a").says("not every implementation ran").text


def test_review_loads_the_suite_once_for_all_its_changes(suite, monkeypatch):
    suite.case(command="echo $HARNESS_SEED", seed=list(range(5))).run()
    monkeypatch.chdir(suite.root)
    loads = []
    monkeypatch.setattr(review, "load", lambda files, load=review.load: loads.append(files) or load(files))
    with Pool(1, fork=False) as pool, review.Review("reports", pool) as session:
        assert [case.updated for cases in session.pending() for case in session.accept(cases)] == [True] * 5
    assert len(loads) == 1


def test_a_golden_that_its_own_case_types_is_not_overwritten(suite):
    suite.case("one\n", command="sed s/^/x/", mode="pipe", input_file="t.screen")
    suite.run("--update").fails().says("is also an input of cases/t.yaml")
    assert suite.text("cases/t.screen") == "one\n"


def test_a_change_in_a_saved_file_is_not_accepted_with_the_same_one_on_a_screen(suite):
    def shop(word):
        cases = [{"name": "shows"}, {"name": "saves", "outputs": ["save.ini"]}]
        return suite.case(command=sh(f"echo the {word} | tee save.ini"), files=[], cases=cases)

    shop("Shop").save().passes(2)
    shop("Store").run().says("first difference in save.ini")
    suite.harness("review", stdin=b"a\nq\n").says("change 1 of 2")
    assert suite.text("cases/t/saves.save.ini.golden") == "the Shop\n"


def test_a_filter_that_spells_out_a_secret_gives_no_golden(suite):
    shouts = sh("stty -echo; read word; echo $word | tr a-z A-Z")
    outcome = suite.case(command=shouts, input=[{"secret": "swordfish"}], filters=["lowercase"]).run("--update")
    assert "swordfish" not in outcome.fails("secret-echoed").text + suite.text("reports/results.json")
