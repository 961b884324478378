"""The page shows each port's own output, under that port's name."""

import json

import pytest

expect = pytest.importorskip("playwright.sync_api").expect

ABSENT = {"command": "no-such-tool", "optional": True}


@pytest.fixture
def tie(suite):
    """`java` differs as declared, and is listed first."""

    def run(c="echo 0.2"):
        ports = {"java": "echo 0.3", "python": "echo 0.2", "c": c, "lua": ABSENT}
        suite.write("cases/t.differs-java.screen", "0.3\n")
        suite.case("0.2\n", implementations=ports, differs={"java": "it rounds up"})
        return suite.run("--html", "reports/index.html", "--tap", "out.tap")

    return run


def opened(page, implementation):
    page.get_by_label("Implementation").select_option(implementation)
    page.locator("tbody .id button").click()
    return page.locator(".card .ports")


def test_a_card_opens_on_the_chosen_port_and_offers_the_others(visit, suite, tie):
    tie().passes()
    page = visit(suite)
    ports = opened(page, "java")
    expect(ports.locator("h4")).to_have_text("transcript of java")
    expect(ports.locator(".text")).to_have_text(["0.3"])
    ports.get_by_role("button", name="python, c").click()
    expect(ports.locator("h4")).to_have_text("transcript of python, c")
    expect(ports.locator(".text")).to_have_text(["0.2"])
    ports = opened(page, "lua")
    expect(ports.locator(".note")).to_contain_text("lua was skipped: ")
    expect(ports.locator(".note")).to_contain_text("no-such-tool")
    expect(ports.locator(".text")).to_have_count(0)
    assert "# lua was skipped: " in suite.text("out.tap")


def test_a_failed_case_has_the_output_of_its_passing_ports(visit, suite, tie):
    assert tie(c="echo 0.9").status == 1
    page = visit(suite)
    expect(page.locator(".ports .text")).to_have_count(0)
    expect(page.locator(".gist")).to_contain_text("9")
    expect(page.locator(".gist")).not_to_contain_text("no-such-tool")
    expect(opened(page, "java").locator(".text")).to_have_text(["0.3"])
    expect(page.locator(".card h3")).to_have_text(["under c"])


def test_older_results_lend_no_port_the_transcript_of_another(visit, suite, tie):
    results = tie().results
    del results["cases"][0]["more_transcripts"], results["cases"][0]["transcript_of"]
    suite.write("reports/results.json", json.dumps(results))
    suite.harness("report")
    page = visit(suite)
    expect(opened(page, "java")).to_contain_text("java: The results do not hold this transcript")
    expect(opened(page, "c").locator(".text")).to_have_text(["0.2"])


def test_two_runs_are_not_drawn_in_the_colours_of_passing_and_failing(visit, suite):
    suite.write("cases/t.yaml", json.dumps({"golden": False, "implementations": {"a": "echo 1", "b": "echo 2"}}))
    suite.case("1\n", stem="u", command="echo 2").run("--html", "reports/index.html")
    page = visit(suite)
    for sides in (".sides b", ".gist del, .gist ins"):
        colours = page.locator(sides).evaluate_all("all => all.map((one) => getComputedStyle(one).color)")
        assert len(colours) == len(set(colours)) == 4


def test_with_no_golden_no_side_has_the_sign_of_passing_or_failing(visit, suite):
    ports = {"a": "echo 1", "b": "echo 1", "c": "echo 2"}
    suite.write("cases/t.yaml", json.dumps({"golden": False, "implementations": ports}))
    suite.run("--html", "reports/index.html")
    page = visit(suite)
    expect(page.locator("td.verdict .sign, .run .sign")).to_have_text(["?"] * 6)
    page.get_by_label("Implementation").select_option("a")
    expect(page.locator("#cards .headline")).to_contain_text("no golden says which is right")
