"""A report claims only what its run has seen: its heading, and what it says has changed."""

import pytest

FORMATS = ["--html", "out.html", "--markdown", "out.md", "--junit", "out.xml", "--tap", "out.tap"]


def ports(suite, b):
    return suite.case("1\n", implementations={"a": "echo 1", "b": b})


def changes(done):
    return done.stdout.splitlines()[-1].removeprefix("against the older results: ")


def assert_incomplete(suite, why):
    for name in ("out.html", "out.md"):
        assert "Transcripts incomplete" in suite.text(name)
    assert 'type="incomplete"' in suite.text("out.xml")
    assert "Bail out!" in suite.text("out.tap")
    assert all(why in suite.text(name) for name in FORMATS[1::2])


def test_a_case_is_fixed_only_if_the_port_that_failed_has_passed(suite):
    ports(suite, "echo 2").run("--reports", "old")
    assert changes(suite.run("--implementation", "a", "--against", "old")) == "1 not compared"
    absent = {"command": "no-such-tool", "optional": True}
    assert changes(ports(suite, absent).run("--against", "old")) == "1 not compared"
    assert changes(ports(suite, "echo 1").run("--implementation", "b", "--against", "old")) == "1 fixed"


def test_a_port_that_the_older_run_left_out_is_not_newly_failing(suite):
    ports(suite, "echo 1").run("--implementation", "a", "--reports", "a")
    suite.run("--implementation", "b", "--reports", "b")
    assert changes(ports(suite, "echo 2").run("--against", "a")) == "1 not compared"
    assert changes(suite.run("--against", "b")) == "1 newly failing"


def test_older_results_that_lack_a_shard_say_so(mixed):
    mixed.run("--shard", "2/2", "--reports", "old")
    done = mixed.run("--against", "old", *FORMATS).says("the older results are incomplete: shard 1/2 is missing")
    assert changes(done) == "2 not compared"
    assert all("shard 1/2 is missing" in mixed.text(name) for name in ("out.html", "out.md"))


@pytest.mark.parametrize("selection", [["-k", "ok0"], ["cases/ok0.yaml"]])
def test_a_case_that_was_not_selected_is_neither_added_nor_removed(mixed, selection):
    mixed.run()
    assert changes(mixed.run(*selection, "--against", "reports")) == "no case changed its status"
    assert changes(mixed.run("--against", "reports")) == "3 not compared"


def test_last_failed_with_a_failure_still_unrun_has_not_passed(suite):
    suite.case("", stem="a", command="false").case("", stem="b", command="false").run()
    why = "what failed earlier in cases/b.yaml was not run again"
    suite.case("", stem="a", command="true").run("--last-failed", "cases/a.yaml", *FORMATS).says(why)
    assert_incomplete(suite, why)
    suite.harness("report").refuses(why)


def test_last_failed_remembers_a_port_that_it_left_out(suite):
    ports(suite, "echo 2").run()
    assert suite.run("--last-failed", "--implementation", "a").results["still_failing"] == ["cases/t.yaml"]
    assert ports(suite, "echo 1").run("--last-failed").passes().results["still_failing"] == []


def test_last_failed_forgets_a_case_that_is_gone(suite):
    suite.case(command="false", cases=[{"name": "a"}, {"name": "b"}]).run()
    assert suite.case(command="false", cases=[{"name": "a"}]).run("--last-failed").results["still_failing"] == []


def test_shards_of_last_failed_add_up(suite):
    suite.case("", stem="a", command="false").case("", stem="b", command="false")
    for folder in "12":
        suite.run("--reports", folder)
    suite.case("", stem="a", command="true").case("", stem="b", command="true")
    for folder in "12":
        suite.run("--last-failed", "--shard", f"{folder}/2", "--reports", folder)
    assert suite.harness("report", "1", "2").says("2 passed").status == 0


def test_an_empty_shard_has_not_passed_and_does_not_fail(suite):
    for _ in range(2):
        assert suite.case("", command="true").run("--shard", "2/2", *FORMATS).status == 0
    assert all("Transcripts not run" in suite.text(name) for name in ("out.html", "out.md"))
    assert "<failure" not in suite.text("out.xml")


@pytest.mark.parametrize(
    ("content", "flags", "why"),
    [
        ("command: [", [], "cases/t.yaml:"),
        (None, ["-k", "zzz"], "no cases match"),
        (None, ["--from", "a"], "--from"),
        (None, ["--no-such-flag"], "--no-such-flag"),
        (None, ["--update=yes"], "does not take a value"),
        (None, ["--shard", "3/2"], "with I from 1 to N"),
    ],
)
def test_after_a_refused_run_no_report_is_that_of_the_run_before(suite, content, flags, why):
    suite.case("", command="true").run(*FORMATS).passes()
    if content:
        suite.write("cases/t.yaml", content)
    assert suite.run(*flags, *FORMATS).refuses(why).results is None
    assert_incomplete(suite, why)
    suite.harness("report").refuses("the run stopped with no results", why)
    assert "Transcripts incomplete" in suite.text("reports/index.html")
    suite.run("--last-failed").refuses("the last run stopped with no results")
    suite.case("", command="true").run().passes()
    assert suite.harness("report").status == 0


def test_a_mistyped_flag_replaces_the_usual_page_and_a_call_for_help_does_not(suite):
    suite.case("", command="true").run("--reports", "out", "--html", "out/index.html")
    suite.run("--reports", "out", "--htlm", "--help").refuses("--htlm")
    assert suite.run("--reports", "out", "--help").status == suite.harness("report", "--reports", "out").status == 0
    suite.run("--htlm", "out/index.html", "--reports", "out", "--junit").refuses("--htlm")
    assert "Transcripts incomplete" in suite.text("out/index.html") and not suite.has("reports")


def test_the_usual_page_follows_each_run_and_review(suite):
    suite.case("1\n", command="echo 1").run().passes()
    assert not suite.has("reports/index.html")
    suite.harness("report")
    suite.case(command="echo 2").run().fails("mismatch")
    assert "Transcripts failed: 0 passed, 1 failed" in suite.text("reports/index.html")
    assert suite.harness("review", stdin=b"a\n").status == 0
    assert "Transcripts passed: 1 passed" in suite.text("reports/index.html")
    suite.write("reports/index.html", "mine")
    suite.run().passes()
    assert suite.text("reports/index.html") == "mine"


def test_review_and_last_failed_go_on_after_a_mistyped_flag(mixed):
    mixed.run()
    mixed.run("--last-faild").refuses()
    mixed.harness("review", stdin=b"q\n").says("change 1 of 1: cases/bad.yaml")
    assert mixed.run("--last-failed").ids == ["cases/bad.yaml"]


@pytest.mark.parametrize("flags", [["-k", "zzz"], ["--no-such-flag"]])
def test_a_refused_run_keeps_the_last_failures_and_the_users_files(mixed, flags):
    mixed.run()
    mixed.write("reports/refused.json", "mine")
    mixed.write("out.md", "mine")
    mixed.write("reports/index.html", "mine")
    mixed.run(*flags, *FORMATS).refuses()
    assert mixed.text("reports/index.html") == "mine"
    assert mixed.run("--last-failed").ids == ["cases/bad.yaml"]
    assert (mixed.text("reports/refused.json"), mixed.text("out.md"), mixed.has("out.html")) == ("mine", "mine", False)


def test_a_saved_refusal_quotes_nothing_from_a_file_with_a_secret(suite):
    suite.case("", command="true").run(*FORMATS).passes()
    suite.write("cases/t.yaml", "command: cat\ninput:\n - secret: *hunter22\n")
    suite.run(*FORMATS).refuses("cases/t.yaml:3:12")
    assert_incomplete(suite, "cases/t.yaml:3:12")
    assert [name for name in ("reports/refused.json", *FORMATS[1::2]) if "hunter22" in suite.text(name)] == []
