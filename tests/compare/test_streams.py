"""Filters, a separate stderr, exact input, folders as outputs, and secrets from the environment."""

import pytest
from support import python, sh


@pytest.mark.parametrize(
    ("filters", "printed", "stored"),
    [
        (["lowercase"], "ÉTÉ Ab", "été ab"),
        (["spaces"], "a \t b\tc d\n", "a b c d\n"),
        (["blank-lines"], "\na\n \t\r\n\nb\n", "a\nb\n"),
        (["sort"], "b\nc\na\n", "a\nb\nc\n"),
        (["sort"], "b\na", "a\nb"),
    ],
)
def test_filters(suite, filters, printed, stored):
    suite.case(stored, command=["printf", printed], filters=filters).run().passes()


def test_an_implementations_filters_come_first(suite):
    loud = {"command": "echo A", "filters": "lowercase"}
    suite.case(
        "b\n", implementations={"loud": loud, "plain": "echo a"}, filters={"replace": "a", "with": "b"}
    ).run().passes()


def test_stderr_has_its_own_golden(suite):
    def saying(word):
        command = sh(f"seq 50000 >&2; echo out; echo {word} >&2")
        return suite.case(command=command, mode="pipe", stderr="separate", filters={"replace": r"\d+\n", "with": ""})

    saying("old").save().passes()
    saying("new").run().fails("mismatch").says("in (stderr)")
    assert suite.harness("review", stdin=b"a\n").status == suite.harness("check", "--prune").status == 0
    assert (suite.text("cases/t.screen"), suite.text("cases/t.stderr.golden")) == ("out\n", "new\n")
    suite.case(command=sh("yes >&2"), mode="pipe", stderr="separate", max_output=999).run().fails("output-limit")


def test_a_stdin_file_is_given_as_it_is(suite):
    data = b"\xff\xfea\0\r\n$HARNESS_SEED $$HARNESS_DIR $HARNESS_BUILD"
    suite.write("cases/in", data)
    suite.case(data, command="cat", mode="pipe", stdin_file="in").run().passes()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"stderr": "separate"}, "needs mode: pipe"),
        ({"stdin_file": "t.yaml"}, "needs mode: pipe"),
        ({"stdin_file": "t.yaml", "input": [], "mode": "pipe"}, "keep one"),
        ({"input": [{"secret": {"var": "A"}}]}, 'unknown key "var"'),
    ],
)
def test_wrong_settings(suite, settings, words):
    suite.case(command="cat", **settings).run().refuses("t.yaml:", words)


SITE = "mkdir -p site/a site/e; cd site; echo 1 >a/b; ln -s a l"
SITE_LISTING = "harness folder, format 2\n== a/b\n|1\n== e/\n== l -> a\n"


def test_a_folders_golden_is_its_listing(suite):
    suite.case(command=sh(SITE), outputs="site").run("--update").passes()
    assert suite.text("cases/t.site.golden") == SITE_LISTING


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("touch junk", "== junk"),
        ("rm a/b", "== a/b"),
        ("echo 2 >a/b", "site/a/b"),
        ("printf 1 >a/b", "no newline"),
        ("rmdir e", "== e/"),
    ],
)
def test_any_change_in_a_folder_fails(suite, change, words):
    suite.case("", command=sh(f"{SITE}; {change}"), outputs="site").write("cases/t.site.golden", SITE_LISTING)
    suite.run().fails("mismatch").says(words)


def test_a_secret_from_the_environment_is_in_no_report(suite):
    steps = [{"secret": {"env": "MADE_UP"}}]
    suite.case("Password: \n13\n", command=python("import getpass; print(len(getpass.getpass()))"), input=steps)
    suite.run(env={"MADE_UP": "$HARNESS_SEED"}).passes()
    suite.run().fails("launch").says('"MADE_UP"')
    suite.case(command=sh("cat >&2"), input=steps, mode="pipe", stderr="separate")
    outcome = suite.run(env={"MADE_UP": "hunter2"}).fails("secret-echoed")
    assert "hunter2" not in outcome.text + suite.text("reports/results.json")
