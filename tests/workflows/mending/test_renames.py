"""A renamed case is compared with its old golden, which `mend` moves and `--prune` keeps."""

import pytest
from support import sh

from harness.load.suite import load
from harness.report.text.console import Console
from harness.workers.pool import Pool
from harness.workflows.mending.renames import follow_renames


def named(suite, goldens, command="echo 63", **settings):
    for name, content in goldens.items():
        suite.write(f"cases/{name}", content)
    return suite.case(command=command, **{"cases": [{"name": "new"}]} | settings)


def goldens(suite):
    files = (path for path in (suite.root / "cases").rglob("*") if path.suffix in (".screen", ".golden"))
    return {str(path.relative_to(suite.root / "cases")): path.read_text() for path in files}


@pytest.fixture
def follow(suite, monkeypatch):
    def follow(ask=None):
        monkeypatch.chdir(suite.root)
        with Pool(1, fork=False) as pool:
            return follow_renames(load(["cases"]), pool, Console(), ask)

    return follow


def test_every_report_shows_the_difference_from_the_old_golden(suite):
    named(suite, {"t/old.screen": "forty-two\n"})
    suite.run("--junit", "j.xml", "--html", "p.html").says("cases/t/old.screen (-)", "forty-two", "harness mend")
    assert "forty-two" in suite.text("j.xml")
    suite.harness("review", stdin=b"a\n").says("forty-two")
    assert goldens(suite) == {"t/old.screen": "forty-two\n", "t/new.screen": "63\n"}


def test_an_update_shows_it_too(suite):
    named(suite, {"t/old.screen": "forty-two\n"}).run("--update").says("cases/t/old.screen (-)", "forty-two")


def test_a_new_name_does_not_let_slid_steps_into_a_golden(suite):
    old = {"t/old.screen": "Name? ann\nAge? 7\n"}
    named(suite, old, sh("printf 'Age? '; read a; printf 'Name? '; read b"), input=["ann", 7])
    suite.save().fails().says('by the unused golden cases/t/old.screen, step 1 used to answer "Name?"')
    suite.run()
    suite.harness("review", stdin=b"a\n").says("refused", "harness mend")
    assert goldens(suite) == old
    named(suite, {}, sh("printf 'Age? '; read a; printf 'Name? '; read b"), input=[7, "ann"]).save().passes()


def test_the_most_similar_of_many_is_shown(suite):
    many = {f"t/{n}.screen": f"room {n}\nkey {n}\ngold 1\n" for n in range(100)}
    named(suite, many, sh("echo room 77; echo key 77; echo gold 2")).run().says("cases/t/77.screen (-)")


def test_nothing_is_said_of_goldens_that_are_unlike_or_in_use(suite):
    named(suite, {"t/a.screen": "a\n", "t/b.screen": "b\n", "gone.screen": "c\n"}).case("63\n", "u", command="echo 63")
    assert "unused" not in suite.run("cases/t.yaml").text


def test_prune_keeps_a_golden_until_the_case_has_one(suite):
    named(suite, {"gone/old.screen": "63\n"}).harness("check", "--prune").says("kept cases/gone/old.screen")
    suite.write("cases/t/new.screen", "63\n")
    suite.harness("check", "--prune").says("deleted cases/gone/old.screen")


def test_all_goldens_follow_a_renamed_file(suite, follow):
    old = {"was/new.screen": "63\n", "was/new.o.golden": "x\n", "was/new.after.golden": "done\n"}
    named(suite, old, sh("echo 63; echo x > o"), files=[], outputs=["o"], after="echo done")
    assert follow()
    assert goldens(suite) == {name.replace("was", "t"): content for name, content in old.items()}
    assert not suite.has("cases/was")


def test_the_variant_that_passes_gets_the_golden_and_keeps_it_when_the_list_ends(suite, follow):
    named(suite, {"t/new.screen": "fr\n"}, "echo $HARNESS_LANG", lang=["en", "fr"])
    assert follow() and goldens(suite) == {"t/new.fr.screen": "fr\n"}
    named(suite, {}, "echo $HARNESS_LANG", lang="fr")
    assert follow() and goldens(suite) == {"t/new.screen": "fr\n"}


def test_a_golden_that_differs_moves_only_with_consent(suite, follow):
    named(suite, {"t/old.screen": "42\n"})
    assert not follow() and not follow(lambda _: False)
    assert goldens(suite) == {"t/old.screen": "42\n"}
    assert follow(lambda _: True) and goldens(suite) == {"t/new.screen": "42\n"}


def test_equal_goldens_are_shared_out(suite, follow):
    named(suite, {f"t/{n}.screen": "63\n" for n in "abc"}, cases=[{"name": "x"}, {"name": "y"}])
    assert follow() and sorted(goldens(suite)) == ["t/c.screen", "t/x.screen", "t/y.screen"]


def test_a_locked_case_is_left(suite, follow):
    named(suite, {"t/old.screen": "63\n"}, locked=True)
    assert not follow(lambda _: True) and goldens(suite) == {"t/old.screen": "63\n"}


def test_no_golden_is_replaced(suite, follow):
    files = {"t/old.screen": "63\n", "t/old.after.golden": "done\n", "t/new.after.golden": "other\n"}
    named(suite, files, after="echo done")
    assert not follow() and goldens(suite) == files


def test_more_equal_goldens_than_are_compared_at_once(suite, follow):
    named(suite, {f"t/a{n}.screen": "63\n" for n in range(23)}, cases=[{"name": f"b{n}"} for n in range(23)])
    assert follow() and set(goldens(suite)) == {f"t/b{n}.screen" for n in range(23)}


def test_a_port_keeps_its_own_golden(suite, follow):
    ports = {"one": "echo 63", "two": "echo 64"}
    suite.write("cases/t/old.screen", "63\n")
    suite.write("cases/t/old.differs-two.screen", "64\n")
    suite.case(implementations=ports, differs={"two": "it rounds up"}, cases=[{"name": "new"}])
    assert follow() and goldens(suite) == {"t/new.screen": "63\n", "t/new.differs-two.screen": "64\n"}
