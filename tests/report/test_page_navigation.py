"""Finding one's way in the HTML report: cards, passing cases, links, the search and the keys."""

import re
import shlex
import shutil
import socket

import pytest
from support import GREETED, GREETER, NAMES, PROJECT, Suite, python, sh

from harness.compare.diff import difference
from harness.model.results import CaseResult, Excerpt, Results, RunResult
from harness.report.formats import html
from harness.report.formats.html.transcripts import BUDGET_MIB
from harness.report.overview import Overview

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """Three cases share a change, and two fail in their own ways. Only `same2` and `typed` passed before."""
    suite = Suite(tmp_path_factory.mktemp("shop"))

    def write(word, greeting):
        for number in range(3):
            command = sh(f"echo Welcome to the {word if number == 2 else 'Store'}, guest {number}")
            suite.case(f"Welcome to the Shop, guest {number}\n", stem=f"same{number}", command=command)
        suite.case(GREETED, stem="typed", command=python(GREETER.replace("hello", greeting)), input=NAMES)

    suite.case("lapin\n", stem="piped", mode="pipe", command="cat", input=["lièvre"], lang="fr")
    suite.case(GREETED, stem="ok-pty", command=python(GREETER), input=NAMES, tags=["fine"])
    suite.case("2\n", stem="ok-pipe", mode="pipe", command=sh("wc -l | tr -d ' '"), input=["one", "<b>two</b>"])
    write("Shop", "hello")
    suite.run("--reports", "old")
    write("Store", "howdy")
    suite.run("--html", "reports/index.html", "--against", "old", "--timeout", 50)
    return suite


def card(page, name):
    return page.locator(".card", has=page.locator("summary .id", has_text=name))


def open_from_grid(page, name):
    page.locator("tbody .id button", has_text=name).click()
    return card(page, name)


def page_of(visit, suite, *cases):
    suite.write("page.html", html.render(Overview(Results(cases))))
    return visit(suite, "page.html")


def failure(name, expected, actual, **fields):
    found = difference("golden", ("golden", "default"), expected.encode(), actual.encode())
    run = RunResult("default", "failed", ("mismatch",), differences=(found,))
    return CaseResult(name, "failed", runs=(run,), **fields)


def passing(name, text, lacking=0):
    return CaseResult(name, "passed", transcript=Excerpt(text.encode(), size=len(text.encode()) + lacking))


def test_a_change_of_hangmans_banner_is_one_card(visit, suite):
    for folder in ("programs/hangman", "cases/hangman", "seeds"):
        shutil.copytree(PROJECT / folder, suite.root / folder)
    shutil.copy(PROJECT / "cases/hangman.yaml", suite.root / "cases")
    menu = "programs/hangman/menu.eml"
    suite.write(menu, suite.text(menu).replace("== Hangman ==", "== Gallows =="))
    failed = suite.run("--html", "reports/index.html").results["summary"]["failed"]
    page = visit(suite)
    assert failed == len(list(suite.root.glob("cases/hangman/*.screen")))
    expect(page.locator(".card .badge.same")).to_have_text([f"same change in {failed} cases"])
    expect(page.locator(".card")).to_have_count(1)
    # The two published cases are locked.
    expect(page.locator(".members .command span")).to_have_text(
        [f"accept {failed - 2} of {failed}", f"again all {failed}"]
    )


@pytest.mark.parametrize(
    ("expected", "actual", "shown", "old", "new"),
    [
        ("a\nthe Shop is open\n", "a\nthe Store is open\n", "the ShopStore is open", ["Shop"], ["Store"]),
        ("a\nb\n", "a\nnew\nb\n", 'new after "a"', [], ["new"]),
        ("a\nb\n", "a\n\nb\n", r'\n after "a"', [], [r"\n"]),
        ("\x1b[31mx\x1b[0m\n", "\x1b[32mx\x1b[0m\n", r"\e[31m\e[32mx", [r"\e[31m"], [r"\e[32m"]),
        ("谢谢游玩!\n", "谢谢参与!\n", "谢谢游玩参与!", ["游玩"], ["参与"]),
        ("- " * 99 + "1\n=\nb\n", "- " * 99 + "2\n=\nc\n", f"…{'- ' * 15}12and 1 more change", ["1"], ["2"]),
    ],
)
def test_a_closed_card_shows_its_change(visit, suite, expected, actual, shown, old, new):
    page = page_of(visit, suite, failure("t", expected, actual))
    expect(page.locator(".gist")).to_be_hidden()
    page.locator("summary").click()
    expect(page.locator(".gist")).to_be_visible()
    expect(page.locator(".gist")).to_have_text(shown)
    assert (page.locator("del").all_inner_texts(), page.locator("ins").all_inner_texts()) == (old, new)


def test_a_closed_card_shows_a_changed_value_or_a_problem(visit, suite):
    suite.write("cases/a.o.json.golden", '{"score": 1}\n')
    suite.case("", stem="a", command=sh("""echo '{"score": 2}' > o.json"""), outputs=["o.json"])
    suite.case("", stem="b", command=sh("exit 3")).run("--html", "reports/index.html")
    expect(visit(suite).locator(".gist")).to_contain_text(['["score"]: 12', "status 3"])


def test_a_groups_commands_cover_all_its_cases(visit, shop, suite):
    page = visit(shop)
    page.get_by_role("searchbox").fill("same1")
    accept, again = (shlex.split(text)[1:] for text in page.locator(".members .command code").all_inner_texts())
    assert again[-2] == "--timeout"
    shutil.copytree(shop.root / "cases", suite.root / "cases")
    assert suite.harness(*again).results["summary"]["failed"] == 3
    assert suite.harness(*accept).results["summary"]["updated"] == 3


def test_new_failures_come_first_and_their_group_says_so(visit, shop):
    page = visit(shop)
    expect(page.locator("summary .id")).to_contain_text(["same2", "typed", "piped"])
    expect(page.locator("summary .newly-failing")).to_have_text(["1 newly failing", "newly failing"])
    page.locator(".member", has_text="same0").click()
    expect(card(page, "same0").locator("summary .newly-failing")).to_have_text("1 newly failing")
    expect(page.locator(".member.newly-failing")).to_have_text("cases/same2.yaml")


def test_a_piped_case_shows_its_input_whether_it_fails_or_passes(visit, shop):
    page = visit(shop)
    expect(card(page, "piped").locator(".input code")).to_have_text(['"lièvre"'])
    passed = open_from_grid(page, "ok-pipe")
    expect(passed.locator(".input code")).to_have_text(['"one"', '"<b>two</b>"'])
    expect(passed.locator(".text")).to_have_text(["2"])


def test_a_case_shows_all_of_its_input_file_and_a_passing_one_its_outputs(visit, suite):
    lines = [f"line {number}" for number in range(300)]
    suite.write("cases/in.txt", "\n".join(lines))
    suite.write("cases/good.last.txt.golden", "LINE 299\n")
    settings = {"mode": "pipe", "input_file": "in.txt", "command": sh("tail -n 1 | tr a-z A-Z > last.txt")}
    suite.case("", stem="good", outputs=["last.txt"], **settings)
    suite.case("other\n", stem="bad", **settings).run("--html", "reports/index.html")
    page = visit(suite)
    for _ in range(2):
        card(page, "bad").locator(".excerpt .fold").click()
    assert card(page, "bad").locator(".excerpt .text").all_text_contents() == lines
    passed = open_from_grid(page, "good")
    expect(passed.locator("h4")).to_have_text(["piped input", "output: last.txt"])
    expect(passed.locator(".excerpt").last.locator(".text")).to_have_text(["LINE 299"])
    page.get_by_role("searchbox").fill("line 250")
    expect(page.locator("#case-count")).to_have_text("2 cases")


def test_a_run_of_skipped_cases_is_not_headed_as_passed(visit, suite):
    suite.case(command="true", skip="not today").run("--html", "reports/index.html")
    page = visit(suite)
    expect(page.locator("h1")).to_have_text("Transcripts skipped")
    expect(page.locator("h1")).to_have_css("color", "rgb(138, 92, 0)")


def test_a_passing_case_opens_on_its_transcript_and_closes_again(visit, shop):
    page = visit(shop)
    passed = open_from_grid(page, "ok-pty")
    expect(passed.locator(".text")).to_have_text(GREETED.splitlines())
    expect(passed.locator(".typed")).to_have_text(NAMES)
    page.keyboard.press("p")
    expect(passed.locator("output")).to_have_text('after step 3: "bye"')
    passed.locator("summary").click()
    expect(passed).to_have_count(0)
    expect(page.locator("tbody button:focus")).to_have_text("cases/ok-pty.yaml")
    assert "ok-pty" not in page.url


def test_a_passing_screen_case_shows_its_screens(visit, suite):
    pytest.importorskip("pyghostty")
    suite.case(command=python(GREETER), input=NAMES, mode="screen", size="20x6").save()
    suite.run("--html", "reports/index.html").passes()
    passed = open_from_grid(visit(suite), "t.yaml")
    passed.get_by_role("slider").fill("1")
    expect(passed.locator("output")).to_have_text('step 1: after "ann"')
    expect(passed.locator(".screen")).to_contain_text("hello ann")
    expect(passed.locator(".screen")).not_to_contain_text("hello bo")


def test_a_case_says_when_its_transcript_is_cut_empty_or_not_in_the_results(visit, suite):
    cut = passing("cut", "first\n" + "line\n" * 299, lacking=500)
    page = page_of(visit, suite, cut, passing("empty", ""), CaseResult("absent", "passed"))
    expect(open_from_grid(page, "cut").locator("h4")).to_contain_text("cut to the first 1,501 of its 2,001 bytes")
    expect(card(page, "cut").get_by_text("first", exact=True)).to_be_in_viewport()
    expect(open_from_grid(page, "empty")).to_contain_text("printed nothing")
    expect(open_from_grid(page, "absent")).to_contain_text("The results do not hold this transcript")


def test_transcripts_stay_within_the_pages_budget(visit, suite):
    # Each "<" takes six bytes of the page.
    cases = [passing(f"p{number}.", f"{number} {'<' * 10_000}\n") for number in range(150)]
    bare = html.render(Overview(Results(tuple(case.without_session() for case in cases))))
    page = page_of(visit, suite, *cases)
    assert len(suite.read("page.html")) - len(bare.encode()) == pytest.approx(BUDGET_MIB << 20, abs=65_000)
    expect(open_from_grid(page, "p0.").locator(".text")).to_contain_text("0 <<<")
    expect(open_from_grid(page, "p149.")).to_contain_text(f"left out, since the page keeps only {BUDGET_MIB} MiB")


def test_the_case_the_search_and_the_filters_survive_a_reload(visit, shop):
    page = visit(shop)
    page.get_by_role("searchbox").fill("welcome guest")
    page.get_by_label("Status").select_option("failed")
    page.locator(".member", has_text="same1").click()
    page.get_by_text("All cases").click()
    assert page.url.startswith("file://")
    assert page.url.endswith("#case=cases%2Fsame1.yaml&search=welcome+guest&status=failed")
    page.reload()
    expect(page.get_by_role("searchbox")).to_have_value("welcome guest")
    expect(page.get_by_label("Status")).to_have_value("failed")
    expect(page.locator("#case-count")).to_have_text("3 of 7 cases")
    expect(page.locator("[open] > summary:focus .id")).to_have_text("cases/same1.yaml")


def test_a_link_reaches_a_case_far_down_whatever_its_name(visit, suite):
    name = "a.yaml::x[lang=中&search=#1 +%]"
    page = page_of(visit, suite, *(passing(f"p{number}", "") for number in range(450)), passing(name, "found\n"))
    page.get_by_role("searchbox").fill("found")
    link = open_from_grid(page, name).get_by_role("link").evaluate("link => link.href")
    page.goto("about:blank")
    page.goto(link)
    expect(page.get_by_role("searchbox")).to_have_value("")
    expect(card(page, name).get_by_text("found")).to_be_in_viewport()
    page.get_by_text("Show earlier (400 left)").click()
    expect(page.locator("tbody .id").first).to_have_text("p200")


def test_a_link_from_another_run_does_what_it_can(visit, shop):
    page = visit(shop)
    address = page.url
    page.goto(f"{address}#case=gone&tag=gone")
    expect(page.get_by_role("alert")).to_have_text("This report does not hold the linked case.")
    expect(page.locator("#case-count")).to_have_text("7 cases")
    page.goto(f"{address}#case=cases/ok-pty.yaml&status=failed")
    expect(card(page, "ok-pty").locator(".typed")).to_have_text(NAMES)
    expect(page.get_by_role("alert")).to_have_count(0)


@pytest.mark.parametrize(("words", "name"), [("howdy", "typed"), ("same1", "same1"), ("fine", "ok-pty")])
def test_enter_in_the_search_box_opens_the_case_found(visit, shop, words, name):
    page = visit(shop)
    page.keyboard.type(f"/{words}\n")
    expect(page.locator("[open] > summary:focus .id")).to_have_text(f"cases/{name}.yaml")


def test_enter_prefers_the_case_that_the_search_names(visit, suite):
    names = ["g.yaml::big-win", "g.yaml::win-twice", "g.yaml::win", "g.yaml::no-tie", "g.yaml::tie[seed=1]"]
    names += ["a/big-loss.yaml", "a/loss.yaml", "b/a/loss.yaml"]
    page = page_of(visit, suite, failure("a", "you win\n", "b\n"), *(passing(name, "") for name in names))
    for words, index in [("WIN", 2), ("g.yaml win", 2), ("tie", 4), ("loss", 6), ("b/a/loss.yaml", 7), ("twice", 1)]:
        page.get_by_role("searchbox").fill(words)
        page.keyboard.press("Enter")
        expect(page.locator("summary:focus .id")).to_have_text(names[index])


def test_a_search_says_which_cases_it_could_not_read(visit, suite):
    cases = passing("whole", "one\n"), passing("cut", "two\n", lacking=9), CaseResult("absent", "passed")
    page = page_of(visit, suite, *cases)
    expect(page.locator("#unread")).to_be_hidden()
    page.get_by_role("searchbox").fill("three")
    expect(page.locator("#unread")).to_contain_text("2 cases may match too")
    expect(page.locator(".empty")).to_have_text("Nothing that this page holds matches.")
    page.get_by_role("searchbox").fill("two")
    expect(page.locator("#unread")).to_contain_text("1 case may match too")


def test_the_address_follows_the_card_that_is_clicked_or_scrolled_to(visit, suite):
    lengths = {"a": 1, "b": 30, "c": 30}
    cases = [failure(name, f"{name} old\n" * count, f"{name}{name}\n" * count) for name, count in lengths.items()]
    page = page_of(visit, suite, *cases)
    page.keyboard.press("j")
    assert page.url.endswith("#case=a")
    page.locator(".card h4").nth(1).click()
    expect(page).to_have_url(re.compile("#case=b$"))
    page.locator(".card").nth(2).evaluate("(card) => card.scrollIntoView()")
    expect(page).to_have_url(re.compile("#case=c$"))
    page.keyboard.press("k")
    expect(page.locator("summary:focus .id")).to_have_text("b")


def test_a_phone_shows_every_port_of_the_grid_by_its_name(visit, suite):
    ports = ["python", "javascript", "interpreter", "rust", "haskell", "java"]
    runs = tuple(RunResult(name, "passed") for name in ports)
    suite.write("page.html", html.render(Overview(Results((CaseResult("t", "passed", runs=runs, file="t.yaml"),)))))
    page = visit(suite, "page.html", viewport={"width": 360, "height": 700})
    for name, cell in zip(ports, page.locator("td.verdict").all(), strict=True):
        expect(cell).to_be_in_viewport(ratio=0.99)
        assert cell.evaluate("(cell) => getComputedStyle(cell, '::before').content") == f'"{name}"'


def test_keys_act_on_the_card_last_clicked(visit, shop):
    page = visit(shop)
    card(page, "typed").locator("h4").click()
    page.keyboard.press("p")
    expect(card(page, "typed").locator(".player")).to_be_visible()
    card(page, "typed").locator("h4").click()
    page.keyboard.press("j")
    expect(page.locator("summary:focus .id")).to_have_text("cases/piped.yaml")
    page.keyboard.press("j")
    expect(page.locator("summary:focus .id")).to_have_text("cases/ok-pipe.yaml")


def test_implementations_can_be_chosen_when_every_case_has_them_all(visit, suite):
    suite.case("1\n", stem="x", implementations={"a": "echo 1", "b": "echo 2"})
    suite.case("1\n", stem="y", implementations={"a": "echo 3", "b": "echo 1"}).run("--html", "reports/index.html")
    page = visit(suite)
    page.get_by_label("Implementation").select_option("a")
    expect(page.locator("summary .id")).to_have_text(["cases/y.yaml"])
    expect(page.locator("th.verdict")).to_have_text(["a"])
    expect(page.locator("td.verdict")).to_have_text(["✓", "✕numbers"])


def test_search_finds_all_the_text_on_a_card(visit, suite):
    start = "folded\n" + "-\n" * 20 + "\x1b[1mtw\x1b[0mofold be\all\n"
    fields = {"file": "place.yaml", "seed": 77, "mode": "pipe", "input": ('"fed"',), "refusal": "stubborn"}
    wanted = failure("wanted", start + "cat\n", start + "c\u0430t\n", flags=("--sync", "quiet"), **fields)
    page = page_of(visit, suite, wanted, failure("other", "1\n", "2\n"), passing("third", "recorded\n"))
    texts = ["folded", "twofold", r"be\x07ll", "place.yaml:1", "seed 77", "fed", "stubborn", "--sync", "cyrillic"]
    for words, name in [*((text, "wanted") for text in texts), ("recorded", "third")]:
        page.get_by_role("searchbox").fill(words)
        assert page.locator("tbody .id").all_inner_texts() == [name], words


def test_an_opened_case_fits_a_phone(visit, shop):
    page = visit(shop, viewport={"width": 360, "height": 700})
    box = open_from_grid(page, "ok-pty").bounding_box()
    assert 0 <= box["x"] < box["x"] + box["width"] <= 360
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.fixture
def firefox(tmp_path):
    """Playwright drives only its own build of Firefox. Marionette drives any."""
    marionette = pytest.importorskip("marionette_driver.marionette")
    program = shutil.which("firefox-esr") or shutil.which("firefox") or pytest.skip("no Firefox on PATH")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    driver = marionette.Marionette(
        bin=program, port=port, headless=True, workspace=str(tmp_path), gecko_log=str(tmp_path / "gecko.log")
    )
    try:
        driver.start_session()
        driver.timeout.implicit = 30
        yield driver
    finally:
        driver.cleanup()


def test_firefox_opens_the_page_from_a_file(firefox, shop):
    def find(selector):
        return firefox.find_element("css selector", selector)

    firefox.navigate((shop.root / "reports/index.html").as_uri())
    assert find(".card[open] .actual mark").text == "tore"
    find("#search").send_keys("fine\ue007")
    assert find(".opened .typed").text == "ann"
    firefox.refresh()
    assert find("#search").get_property("value") == "fine"
    find(".opened summary").send_keys("p")
    assert find(".opened output").text == 'after step 3: "bye"'


def test_a_card_lists_the_other_lines_that_its_change_covers(visit, suite):
    for name in ("Alma", "Boris", "Death"):
        suite.case(f"{name} nods\n", stem=name, command=["echo", name, "waves"])
    suite.run("--html", "reports/index.html")
    expect(visit(suite).locator(".variants code")).to_have_text(["Boris waves", "Death waves"])
