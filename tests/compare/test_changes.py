"""Which differences count as the same change, and the commands that are offered for them."""

import pytest
from support import sh

from harness.compare.diff import difference


def signature(old, new):
    return difference("golden", ("old", "new"), old.encode(), new.encode()).signature


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (("Shop\na\n", "Store\na\n"), ("Shop\n\nShop\n", "Store\n\nStore\n")),
        (("Shop   12\n", "Store  12\n"), ("Shop  345\n", "Store 345\n")),
        (("你好 1\n", "您好 1\n"), ("你好 22\n", "您好 22\n")),
        (("Hi 1\n", "Hello\nthere 1\n"), ("Hi 22\n", "Hello\nthere 22\n")),
    ],
)
def test_the_same_change(one, other):
    assert signature(*one) == signature(*other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (("total 5\n", "total 51\n"), ("total 5\n", "total 52\n")),
        (("total 1.5\n", "total 1.6\n"), ("total 2.5\n", "total 2.6\n")),
        (("total 5\n", "total -5\n"), ("total 7\n", "total -7\n")),
        (("lives 5\n", "lives 6\n"), ("score 5\n", "score 6\n")),
        (("X . .\n", "O . .\n"), (". X .\n", ". O .\n")),
        (("Shop 1\n", "Store 1\n"), ("Shop 2\n", "Store 3\n")),
        (("a\nb\n", "a\n!\nb\n"), ("a\nb\n", "a\n!\nb\n!\n")),
    ],
)
def test_different_changes(one, other):
    assert signature(*one) != signature(*other)


def test_one_changed_value_is_one_change_in_files_that_differ_elsewhere(suite):
    for seed in (1, 2):
        suite.write(f"cases/t.{seed}.screen", "")
        suite.write(f"cases/t.{seed}.o.json.golden", f'{{"name": "Shop", "seed": {seed}}}\n')
    script = """echo '{"name": "Store", "seed": '$HARNESS_SEED'}' >o.json"""
    suite.case(command=sh(script), outputs=["o.json"], seed=[1, 2]).run().says("the same change as in", '"Shop"')


def test_the_offered_commands_keep_the_flags_of_the_run(suite):
    flags = "cases/t.yaml --timeout 7 --sync quiet"
    suite.case("old", command="echo new").run(*flags.split()).says(f"accept: harness run {flags} --update\n")
    suite.harness("report", "--markdown", "-").says(f"again: harness run {flags}\n")


def test_a_piped_failure_shows_its_input_but_no_secret(suite):
    outcome = suite.case("", command="wc -l", mode="pipe", input=["a b", {"secret": "hunter2"}, *["c"] * 30]).run()
    assert "hunter2" not in outcome.says('input: "a b", secret, "c"', "and 12 more").text + str(outcome.results)


def test_a_run_that_skipped_everything_does_not_claim_to_have_passed(suite):
    assert suite.case(command="true", skip="later").run().says("nothing was tested").status == 2
    assert suite.harness("report", "--markdown", "-").says("Transcripts skipped").status == 2


def test_a_shard_and_a_rerun_of_failures_may_skip_everything(suite):
    suite.case("", command="false").run().fails("exit")
    assert suite.case(command="false", skip="later").run("--last-failed").status == 0
    assert suite.run("--shard", "1/1").status == 0


def test_passing_transcripts_are_kept_within_a_budget(suite):
    suite.case(command=sh("read a; seq 20000"), input=["x"], seed=list(range(70)), transcript="t.screen")
    suite.write("cases/t.screen", "x\n" + "".join(f"{number}\n" for number in range(1, 20001)))
    cases = suite.run().passes(70).cases
    assert cases[0]["transcript"]["data"].startswith("x\n1\n2\n") and cases[0]["sent"][0]["label"] == '"x"'
    assert sum(len(case["transcript"]["data"]) for case in cases if case["transcript"]) in range(2_000_000, 2 << 20)


def test_a_new_prompt_is_one_change_whatever_its_rounds_and_numbers():
    def with_gifts(*gifts):
        old = "".join(f"round {number}\n" for number in range(len(gifts)))
        new = "".join(f"round {number}\n{gift}\n" for number, gift in enumerate(gifts))
        marks = [at + 2 for at, character in enumerate(new) if character == "?"]
        return difference("golden", ("old", "new"), old.encode(), new.encode(), marks).signature

    assert with_gifts("Give of 10? 7") == with_gifts("Give of 25? 7", "Give of 3? 7")
    assert with_gifts("Give of 10? 7") != with_gifts("Give of 10? 8")


def test_a_new_page_is_one_change_whatever_answers_stand_around_it():
    def frames(*pages):
        rows = ("".join(f"|{row}\n" for row in page.split(",")) for page in pages)
        return "".join(f"== after key enter\n{one}size 80x24 cursor hidden\n" for one in rows).encode()

    def with_page(name, result="made"):
        old = frames("Name?", f"{name},Size?", f"{name},made")
        new = frames("Name?", f"{name},Tests?", f"{name},tests,Size?", f"{name},tests,{result}")
        return difference("golden", ("old", "new"), old, new, has_frames=True).signature

    assert with_page("vue") == with_page("react")
    assert with_page("vue") != with_page("vue", "failed")
    assert with_page("vue") != with_page("vue", "made,oops")
