"""A golden of format 1 stays as it is until it has to change."""

import pytest
from support import sh

pytest.importorskip("pyghostty")

OLD = "== start\n|hi\n|\nstyle 1,1-2 bold\nsize 9x2 cursor 1,3\n"
NEW = "harness screens, format 2\n== start\n|ho\nstyle bold: 1,1-2\nsize 9x2 cursor 1,3\n"


def printing(suite, text, **settings):
    return suite.case(OLD, command=sh(rf"printf '\033[1m{text}'"), mode="screen", size="9x2", **settings)


def test_one_that_passes_is_left_alone_and_judged_by_its_own_rules(suite):
    printing(suite, r"gone\n\n\033[H\007\033]2;title\007hi").run("--update").passes()
    assert suite.text("cases/t.screen") == OLD


def test_an_update_writes_a_changed_one_in_format_2(suite):
    printing(suite, "ho").run("--update").passes()
    assert suite.text("cases/t.screen") == NEW


@pytest.mark.parametrize(("answer", "golden"), [(b"a\n", NEW), (b"r\n", OLD)], ids=["accepted", "rejected"])
def test_review_writes_a_changed_one_in_format_2(suite, answer, golden):
    printing(suite, "ho").run().fails("mismatch").says("row 1, column 2")
    suite.harness("review", stdin=answer)
    assert suite.text("cases/t.screen") == golden


def test_a_mask_needs_format_2(suite):
    printing(suite, "hi", mask=[{"text": "i"}]).run("--update").passes()
    assert suite.text("cases/t.screen").startswith("harness screens, format 2\n== start\n|h▒\n")
