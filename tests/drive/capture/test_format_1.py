"""A golden of format 1 is judged on what it holds, and an update rewrites it."""

import pytest
from support import sh

pytest.importorskip("pyghostty")

OLD = "== start\n|hi\n|\nstyle 1,1-2 bold\nsize 9x2 cursor 1,3\n"
NEW = "harness screens, format 3\n== start\n|ho\nstyle bold: 1,1-2\nsize 9x2 cursor 1,3\n"


def printing(suite, text, **settings):
    return suite.case(OLD, command=sh(rf"printf '\033[1m{text}'"), mode="screen", size="9x2", **settings)


def test_one_that_passes_is_judged_on_what_it_holds_and_rewritten_by_an_update(suite):
    printing(suite, r"\033[H\007\033]2;title\007hi").run().passes()
    assert suite.text("cases/t.screen") == OLD
    assert suite.run("--update").passes().results["summary"]["updated"] == 1
    assert suite.text("cases/t.screen").startswith("harness screens, format 3\n== start\nbell\n|hi\n")


def test_a_locked_one_is_not_rewritten(suite):
    printing(suite, "hi", locked=True).run("--update").passes()
    assert suite.text("cases/t.screen") == OLD


def test_filters_apply_to_the_text_of_the_format_that_is_judged(suite):
    printing(suite, "hi!", filters=[{"replace": r"(?s)!(.*)1,1-3 bold(.*)1,4", "with": r"\g<1>1,1-2 bold\g<2>1,3"}])
    suite.run("--repeat", 2).passes()


def test_a_difference_is_put_down_to_its_step(suite):
    frame = "|{}\n|\nsize 9x2 cursor 1,{}\n"
    empty, last = frame.format("", 1), frame.format("x", 2)
    golden = f'== start\n{empty}== after step 1: "a"\n{empty}== after step 2: "a"\n{last}'
    settings = {"mode": "screen", "size": "9x2", "echo": False, "input": ["a", "a"]}
    suite.case(golden, command=sh("read a; read b; printf x"), **settings).run().passes()
    assert (
        suite.case(golden, command=sh("read a; read b; printf y"), **settings).run().fails("mismatch").run["step"] == 2
    )


def test_an_update_writes_a_changed_one_in_the_current_format(suite):
    printing(suite, "ho").run("--update").passes()
    assert suite.text("cases/t.screen") == NEW


@pytest.mark.parametrize(("answer", "golden"), [(b"a\n", NEW), (b"r\n", OLD)], ids=["accepted", "rejected"])
def test_review_writes_a_changed_one_in_the_current_format(suite, answer, golden):
    printing(suite, "ho").run().fails("mismatch").says("row 1, column 2")
    suite.harness("review", stdin=answer)
    assert suite.text("cases/t.screen") == golden


def test_a_mask_needs_the_current_format(suite):
    printing(suite, "hi", mask=[{"text": "i"}]).run("--update").passes()
    assert suite.text("cases/t.screen").startswith("harness screens, format 3\n== start\n|h▒\n")
