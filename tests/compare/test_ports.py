"""Who agrees with whom, declared differences, references, locks and languages."""

import json

import pytest
from support import sh


def ports(suite, golden=None, differs=None, **words):
    commands = {name: sh(f"echo {word}; seq 30") for name, word in words.items()}
    return suite.case(golden, implementations=commands, **({"differs": differs} if differs else {}))


def first_line(suite, name="t"):
    return suite.text(f"cases/{name}.screen").split()[0]


def test_a_declared_difference_has_its_own_golden_through_update_review_and_check(suite):
    differs = {"old": "it rounds up"}
    ports(suite, differs=differs, new=2.5, old=3).run("--update").passes().says("old: 0 conform, 1 differ as declared")
    assert (first_line(suite), first_line(suite, "t.differs-old")) == ("2.5", "3")
    suite.harness("check").says("0 unused goldens")
    ports(suite, differs=differs, new=2.5, old=4).run().says("accept:")
    assert suite.harness("review", stdin=b"a\n").status == 0 and first_line(suite, "t.differs-old") == "4"
    ports(suite, differs=differs, new=7, old=2.5).run("--update").passes()
    ports(suite, differs=differs, new=7, old=7).run("--update").says("remove old from differs", "not updated")
    assert first_line(suite, "t.differs-old") == "2.5"


@pytest.mark.parametrize(
    ("differs", "words"),
    [
        ({"c": "why"}, 'unknown implementation "c"'),
        (dict.fromkeys("ab", "why"), "every implementation"),
        ({"a": ""}, "the reason"),
    ],
)
def test_a_wrong_declaration(suite, differs, words):
    ports(suite, differs=differs, a=1, b=2).run().refuses(words)


@pytest.mark.parametrize("golden", [None, "old\n"])
def test_each_group_is_shown_with_its_first_difference(suite, golden):
    outcome = ports(suite, golden, a="apple", b="birch", c="apple", d="cedar").run("--markdown", "-")
    outcome.says("3 different outputs: a, c | b | d", "under a and c:", "apple", "birch", "cedar")
    assert "| `d` | 0 | 0 | 1 (1 in words) | 0 |" in outcome.stdout


def test_goldens_from_a_reference(suite):
    outcome = ports(suite, port="wrong", reference="right").run("--update", "--from", "reference")
    assert [run["status"] for run in outcome.says("wrote cases/t.screen").cases[0]["runs"]] == ["failed", "passed"]
    ports(suite, port="wrong", reference="$$").run("--update", "--from", "reference").says("not updated")
    assert first_line(suite) == "right"
    suite.run("--from", "reference").refuses("--update")
    suite.run("--update", "--from", "refrence").refuses('"reference"')


def test_a_reference_writes_only_its_own_golden(suite):
    differs = {"old": "it rounds up"}
    suite.write("cases/t.screen", "2.5\n")
    suite.write("cases/t.differs-old.screen", "3\n")
    ports(suite, differs=differs, new=2.6, old="broken").run("--update", "--from", "new").fails()
    assert (first_line(suite), first_line(suite, "t.differs-old")) == ("2.6", "3")
    outcome = ports(suite, differs=differs, new="wrong", old=4).run("--update", "--from", "old")
    outcome.fails().says("wrote cases/t.differs-old.screen")
    assert (first_line(suite), first_line(suite, "t.differs-old")) == ("2.6", "4")


def test_with_no_golden_a_declared_difference_must_still_be_there(suite):
    for word, status in (("other", 0), ("same", 1)):
        commands = {"a": "echo same", "b": "echo same", "c": f"echo {word}"}
        suite.write("cases/t.yaml", json.dumps({"golden": False, "implementations": commands, "differs": {"c": "why"}}))
        outcome = suite.run()
        assert outcome.status == status
    outcome.says("remove c from differs")


def test_with_no_golden_the_odd_one_out_fails(suite):
    commands = {"a": "echo $HARNESS_SEED", "b": "echo 1", "c": "echo 1"}
    suite.case(implementations=commands, seed=[1, 2])
    suite.write("cases/t.yaml", suite.text("cases/t.yaml").replace("{", '{"golden": false,', 1))
    outcome = suite.run("--update").says("a differs from b and c")
    assert [case["status"] for case in outcome.cases] == ["passed", "failed"] and "accept:" not in outcome.text
    assert "--from" not in outcome.text
    assert [case["status"] for case in suite.run("--implementation", "a").cases] == ["skipped"] * 2
    assert not list(suite.root.glob("cases/*.screen"))


def statuses(case):
    return {run["implementation"]: run["status"] for run in case["runs"]}


def without_golden(suite, commands, **more):
    suite.write("cases/a.yaml", json.dumps({"golden": False, "implementations": commands, **more}))
    return suite


def test_with_no_golden_a_port_that_crashes_is_not_the_one_that_others_are_held_to(suite):
    outcome = without_golden(suite, {"broken": "false", "twin": "false", "sound": "echo 1"}).run()
    assert statuses(outcome.cases[0]) == {"broken": "failed", "twin": "failed", "sound": "passed"}


def test_with_no_golden_no_report_says_that_a_majority_is_right(suite):
    commands = {"wrong": "echo 5", "twin": "echo 5", "sound": "echo 4", "crashed": "false"}
    outcome = without_golden(suite, commands).run("--markdown", "out.md")
    outcome.says(*(f"{name + ':':<8} 0 conform, 0 fail, 1 disputed" for name in ("wrong", "twin", "sound")))
    assert "| `wrong` | 0 | 0 | 0 | 0 | 1 |" in suite.text("out.md") and "crashed: 0 conform, 1 fail" in outcome.text
    del commands["crashed"]
    headline = "sound differs from wrong and twin, and no golden says which is right"
    without_golden(suite, commands).run("--junit", "out.xml").says(headline)
    assert f'message="{headline}"' in suite.text("out.xml")


def test_with_no_golden_neither_side_of_a_tie_passes(suite):
    commands = {"a": "echo 1", "b": "echo 2", "c": "echo 1", "d": "echo 2"}
    outcome = without_golden(suite, commands).run().says("a, b, c and d disagree, and no golden says which is right")
    assert set(statuses(outcome.cases[0]).values()) == {"failed"}
    assert outcome.text.count("first difference") == 1


@pytest.mark.parametrize("order", [["broken", "sound"], ["sound", "broken"]])
def test_the_goldens_of_other_cases_settle_a_tie(suite, order):
    commands = {name: sh(f"echo You are {name}; : $HARNESS_SEED") for name in order}
    without_golden(suite, commands).case("You are sound\n", stem="b", implementations=commands, seed=5)
    outcome = suite.run().says("cases/a.yaml  broken differs from sound", "sound:  2 conform, 0 fail")
    outcome.says("the same change as in cases/a.yaml")
    assert statuses(outcome.cases[0]) == {"broken": "failed", "sound": "passed"}


def test_the_winner_of_a_tie_keeps_its_notes(suite):
    commands = {name: sh(f"echo You are {name}") for name in ("broken", "sound")}
    without_golden(suite, commands, warm=True)
    _, winner = suite.case("You are sound\n", stem="b", implementations=commands).run().cases[0]["runs"]
    assert winner["status"] == "passed" and "warm has no effect" in winner["notes"][0]


def test_another_program_with_the_same_names_settles_no_tie(suite):
    without_golden(suite, {"a": "echo 1", "b": "echo 2"})
    suite.case("3\n", stem="b", implementations={"a": "echo 3", "b": "echo 4"}).run().says("a and b disagree")


def test_nothing_changes_a_locked_golden(suite):
    suite.case(command="echo old", locked=True).save().passes()
    suite.case(stem="u", command="echo new", transcript="t.screen").case(command="echo new", locked=True)
    text = suite.run().text + suite.run("cases/u.yaml").text
    assert "locked" in text and "--update" not in text and "harness review" not in text
    for arguments in (
        ["run", "--update"],
        ["run", "cases/u.yaml", "--update"],
        ["review"],
        ["record", "cases/t.yaml", "--force"],
    ):
        assert suite.harness(*arguments, stdin=b"a\n" if arguments == ["review"] else b"").status == 1
    (suite.root / "cases/u.yaml").unlink()
    suite.case(command="echo new", locked=True, seed=[1, 2]).harness("check", "--prune")
    assert suite.text("cases/t.screen") == "old\n"


@pytest.mark.parametrize(
    ("before", "after", "old", "new"), [("fr", ["fr", "en"], "t", "t.fr"), (["fr"], "fr", "t.fr", "t")]
)
def test_a_lock_holds_when_the_goldens_name_changes(suite, before, after, old, new):
    suite.case(command="echo published", locked=True, lang=before).save().passes()
    text = suite.case(command="echo wrong", locked=True, lang=after).run().text
    assert "accept:" not in text and "delete" not in text
    suite.run("--update").fails().says(f"cases/{old}.screen is locked")
    assert [path.name for path in suite.root.glob("cases/*.screen")] == [f"{old}.screen"]
    (suite.root / f"cases/{old}.screen").rename(suite.root / f"cases/{new}.screen")
    suite.case(command="echo published", locked=True, lang=after).run("--update").passes(
        len(after) if old == "t" else 1
    )


def test_a_locked_case_may_gain_a_golden(suite):
    suite.case("fine\n", command="echo fine", locked=True, mode="pipe", stderr="separate")
    assert "mend" not in suite.run().says("accept:", "(stderr) was empty").text


def test_import_locks_what_it_brings(suite):
    suite.write("from/a.in", "x\n")
    suite.write("from/a.out", "x\n")
    assert suite.harness("import", "from", "--command", "cat", "--locked").status == 0
    suite.write("from/a.out", "y\n")
    suite.harness("import", "from", "--command", "cat", "--force").refuses("cases/from/a.screen is locked")


def test_a_language_is_added(suite):
    suite.case("hello\n", command="echo hello", lang=["en", "fr"]).run().says("unused golden cases/t.screen holds")
    suite.run("--update").passes(2).says("fr gives the very same screen as en")
    suite.case(command="echo $HARNESS_LANG", lang=["en", "fr"], seed=[1, 2])
    assert "very same" not in suite.run("--update").passes(4).text
    assert suite.run("--lang", "fr", "--seed", 2).ids == ["cases/t.yaml[seed=2,lang=fr]"]
    suite.harness("list", "--lang", "de").refuses('language "de"')


def test_output_may_vary_between_repeats_only_if_nothing_judges_it(suite):
    varying = ["sh", "-c", "echo $$; echo ready"]

    def run(*flags, **settings):
        suite.write("cases/t.yaml", json.dumps({"golden": False, "input": [{"wait": "ready"}], **settings}))
        return suite.run(*flags)

    absent = {"command": "no-such-program", "optional": True}
    run("--repeat", 3, implementations={"a": varying, "b": absent}).passes()
    run("--update", "--repeat", 2, command=varying).passes()
    outcome = run("--repeat", 2, implementations={"a": varying, "b": varying})
    assert "unstable" in outcome.cases[0]["runs"][0]["reasons"]
