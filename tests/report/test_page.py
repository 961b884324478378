"""The HTML report, used in a real browser."""

import json

import pytest
from support import Suite, python, sh

from harness.compare.diff import difference
from harness.model.results import CaseResult, Results, RunResult
from harness.report.formats import html
from harness.report.overview import Overview

expect = pytest.importorskip("playwright.sync_api").expect

GAME = r"""
import sys
print("\x1b[38;2;0;200;0;48;5;16mwelcome\x1b[0m")
print(*range(20), sep="\n")
while (name := input("名字? ")) != "bye":
    print(f"hello {name}, you have {sys.argv[1] if name == 'bo' else 3} lives")
"""
GAME_SCREEN = (
    "\x1b[38;2;0;200;0;48;5;16mwelcome\x1b[0m\n"
    + "".join(f"{number}\n" for number in range(20))
    + "".join(f"名字? {name}\nhello {name}, you have 3 lives\n" for name in ("ann", "bo", "cy"))
    + "名字? bye\n"
)
MENU = r"printf '\033[1;44m菜单\033[0m menu\n'; read key; printf '\033[%sm中文 ready\033[0m' $0; read key"


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    suite = Suite(tmp_path_factory.mktemp("played"))
    game = {"input": ["ann", "bo", "cy", "bye"], "tags": ["game"]}
    suite.case(GAME_SCREEN, "a", implementations={"old": [*python(GAME), "3"], "new": [*python(GAME), "3"]}, **game)
    suite.case("|中文|\n|abcd|\n\x1b[32mend\x1b[0m\n", stem="b", command="true")
    suite.case("1\n", stem="gone", command="echo 1").case("1\n", stem="passes", command="echo 1", lang="fr")
    suite.run("--reports", "old")
    (suite.root / "cases/gone.yaml").unlink()
    suite.case(stem="a", implementations={"old": [*python(GAME), "3"], "new": [*python(GAME), "4"]}, **game)
    suite.case(stem="b", command=sh(r"printf '|中文|\n|abcd|\n\033[31mend\033[0m \r\n\377'"))
    for stem in ("c1", "c2"):
        suite.case(f"{stem}\ncolour\n", stem=stem, command=sh(f"echo {stem}; echo color"))
    suite.case("1\n", stem="d", command=sh("echo 1; exit 3"))
    suite.run("--html", "reports/index.html", "--against", "old")
    return suite


def card(page, name):
    return page.locator(".card", has=page.locator("summary", has_text=f"cases/{name}.yaml"))


def grid_ids(page):
    return [name.removeprefix("cases/").removesuffix(".yaml") for name in page.locator("tbody .id").all_inner_texts()]


def test_a_failure_says_what_changed_after_which_input_and_where(visit, played):
    page = visit(played)
    expect(page.locator("#summary")).to_have_text("1 passed, 5 failed")
    first = card(page, "a")
    expect(first.locator(".headline")).to_have_text("new differs from old, which matches the golden")
    expect(first.locator("h4")).to_have_text('first difference at line 25, column 20, after step 2 ("bo")')
    expect(first.locator("mark")).to_have_text(["3", "4"])
    expect(first.locator(".actual .typed")).to_have_text(["ann", "bo", "cy", "bye"])
    expect(first.locator(".step.current")).to_have_text("step 2")
    expect(first.locator(".command code")).to_have_text(["harness run cases/a.yaml"])
    row = page.locator("tbody tr").first
    assert [one.get_attribute("aria-label") for one in row.locator("td .sign").all()] == ["passed", "failed"]
    expect(row).to_contain_text("differ")


def test_folded_lines_open_in_colour_and_switch_to_raw_bytes(visit, played):
    page = visit(played)
    first = card(page, "a")
    expect(first).not_to_contain_text("welcome")
    first.get_by_text("21 matching lines").click()
    expect(first.locator(".actual").get_by_text("welcome")).to_have_css("color", "rgb(0, 200, 0)")
    page.keyboard.press("r")
    expect(first.locator(".actual .text").first).to_have_text(r"\e[38;2;0;200;0;48;5;16mwelcome\e[0m\n")


def test_invisible_changes_are_spelt_out_and_chinese_lines_up(visit, played):
    second = card(visit(played), "b")
    second.locator("summary").click()
    expect(second.locator(".changed .actual .text")).to_have_text([r"\e[31mend·\r", r"\xffno newline at the end"])
    chinese, latin = (second.locator(".actual .text").nth(n).bounding_box()["width"] for n in (0, 1))
    assert chinese == pytest.approx(latin, abs=0.1)


def test_the_same_change_is_shown_once_and_reached_from_the_grid(visit, played):
    page = visit(played)
    expect(page.locator(".card")).to_have_count(4)
    page.locator("tbody").get_by_text("cases/c2.yaml").click()
    group = card(page, "c2")
    expect(group.locator(".member")).to_have_text(["cases/c1.yaml", "cases/c2.yaml"])
    expect(group.locator(".command code").first).to_have_text("harness run cases/c2.yaml --update")


def test_search_and_filters(visit, played):
    page = visit(played)
    for words, found in [("COLOUR c2", ["c2"]), ("status 3", ["d"]), ("game", ["a"]), ("nowhere", [])]:
        page.get_by_role("searchbox").fill(words)
        assert grid_ids(page) == found
        expect(page.locator(".card")).to_have_count(len(found))
    page.keyboard.press("Escape")
    for name, value, found in [
        ("Status", "passed", ["passes"]),
        ("Change", "removed", ["gone"]),
        ("Implementation", "old", ["a"]),
        ("Equality", "differ", ["a"]),
        ("Reason", "exit", ["d"]),
        ("Language", "fr", ["passes"]),
        ("Tag", "game", ["a"]),
    ]:
        page.get_by_label(name, exact=True).select_option(value)
        assert grid_ids(page) == found
        page.get_by_label(name, exact=True).select_option("")
    page.get_by_label("Status").select_option("failed")
    page.get_by_label("Implementation").select_option("old")
    assert grid_ids(page) == []


def test_the_keyboard_walks_the_failures_and_replays_a_session(visit, played):
    page = visit(played)
    for key in "jjjj":
        page.keyboard.press(key)
    expect(card(page, "d").locator(".problem")).to_contain_text("exited with status 3")
    for key in "kkkp":
        page.keyboard.press(key)
    title, lines = card(page, "a").locator("output"), card(page, "a").locator(".terminal .text")
    expect(title).to_have_text('after step 2: "bo"')
    expect(lines.nth(-2)).to_have_text("hello bo, you have 4 lives")
    expect(lines.last).to_have_text("名字? ")
    page.keyboard.press("ArrowLeft")
    expect(lines.nth(-2)).to_have_text("hello ann, you have 3 lives")
    page.keyboard.press("r")
    expect(lines.nth(-2)).to_have_text(r"hello ann, you have 3 lives\n")
    for _ in range(2):
        page.keyboard.press("ArrowRight")
    page.get_by_role("button", name="Play", exact=True).click()
    expect(title).to_have_text('after step 4: "bye"')
    page.keyboard.press("/")
    page.keyboard.type("jr")
    expect(page.get_by_role("searchbox")).to_have_value("jr")


def test_it_follows_the_systems_theme_and_fits_a_phone(visit, played):
    page = visit(played, color_scheme="dark", viewport={"width": 360, "height": 700})
    expect(page.locator("body")).to_have_css("background-color", "rgb(15, 18, 22)")
    page.keyboard.press("t")
    expect(page.locator("body")).to_have_css("background-color", "rgb(245, 246, 248)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_without_scripts_the_failures_are_still_there(visit, played):
    page = visit(played, java_script_enabled=False)
    assert "hello bo, you have 4 lives" in page.locator("#plain").text_content()


def test_two_screens_with_their_colours_styles_and_cursor(visit, suite):
    pytest.importorskip("pyghostty")
    settings = {"mode": "screen", "size": "30x5", "input": ["a", "b"]}
    suite.case(command=[*sh(MENU), "32"], **settings).save().passes()
    suite.case(command=[*sh(MENU), "4;31"], **settings).run("--html", "page.html").fails("mismatch")
    page = visit(suite, "page.html")
    expect(page.locator("output")).to_have_text('step 1: after "a"')
    expect(page.locator("h4")).to_contain_text("at row 3, column 1, after step 1")
    expect(page.locator(".frame-changes")).to_contain_text("columns 1-10 is underline fg=red, expected fg=green")
    old, new = page.locator(".expected .screen"), page.locator(".actual .screen")
    expect(page.locator(".screen mark")).to_have_text(["中文 ready", "中文 ready"])
    expect(old.locator("mark")).to_have_css("color", "rgb(76, 194, 104)")
    expect(new.locator("mark")).to_have_css("color", "rgb(242, 99, 90)")
    expect(new.locator("mark")).to_have_css("text-decoration-line", "underline")
    expect(new.locator(".s-bold")).to_have_text("菜单")
    row, cursor = new.locator("div").nth(2).bounding_box(), new.locator(".cursor").bounding_box()
    assert (cursor["x"] - row["x"], cursor["y"]) == pytest.approx((10 * cursor["width"], row["y"]), abs=0.5)
    page.get_by_label("Previous step").click()
    expect(page.locator(".screen mark")).to_have_count(0)


def page_of_screens(visit, suite, expected, actual):
    found = difference("golden", ("golden", "default"), expected.encode(), actual.encode(), has_frames=True)
    run = RunResult("default", "failed", ("mismatch",), differences=(found,))
    results = Results((CaseResult("t", "failed", runs=(run,), mode="screen"),))
    suite.write("page.html", html.render(Overview(results)))
    return visit(suite, "page.html")


def test_screens_of_format_1_mark_the_cells_of_a_style(visit, suite):
    golden = "== start\n|one two\n|\nstyle 1,5-7 bold\nsize 10x2 cursor hidden\n"
    page = page_of_screens(visit, suite, golden, golden.replace("bold", "italic"))
    expect(page.locator(".screen mark")).to_have_text(["two", "two"])


def test_screens_show_links_and_what_was_left_as_text(visit, suite):
    golden = '== start\n|hi\nlink "x:a": 1,1-2\ncursor bar\nsize 10x2 cursor 1,3\n'
    page = page_of_screens(visit, suite, golden, golden.replace("x:a", "<b>") + "left echo off\n")
    link = "the link at row 1, columns 1-2 leads to "
    expect(page.locator("figcaption mark")).to_have_text([f'{link}"x:a"', "the program left echo off", f'{link}"<b>"'])
    expect(page.locator(".actual figcaption")).to_contain_text("the cursor's shape is bar")


def test_screens_show_what_scrolled_off_the_title_and_the_bell_as_text(visit, suite):
    golden = "== start\n^fine\n|hi\nsize 10x2 cursor hidden\n-- next: no change\n"
    tag = "<img src=x onerror=alert(1)>"
    actual = golden.replace("^fine", f"bell\n^{tag}").replace("size", f'title "{tag}"\nsize') + "== more\n|\x1b\u202e\n"
    page = page_of_screens(visit, suite, golden, actual)
    expect(page.locator(".scrolled mark")).to_have_text(["fine", tag])
    expect(page.locator("figcaption mark")).to_have_text([f"window title “{tag}”", "bell"])
    page.get_by_label("Next step").click()
    expect(page.locator(".screen")).to_have_text(["hi", "hi"])
    page.get_by_label("Next step").click()
    expect(page.locator(".expected .no-frame")).to_have_text("There is no screen at this step.")
    assert not set(page.locator("#app").text_content()) & set("\x1b\u202e")


def test_a_screen_that_is_cut_says_so(visit, suite):
    golden = "== start\n^a\n" + f"^{'x' * 999}\n" * 300 + "|hi\nsize 10x2 cursor hidden\n"
    page = page_of_screens(visit, suite, golden, golden.replace("^a", "^b"))
    expect(page.locator(".actual .cut")).to_contain_text("the results lack the end of this frame")


def test_hostile_text_stays_text(visit, hostile, suite):
    hostile.harness("report", "--html", suite.root / "page.html")
    page = visit(suite, "page.html")
    for key in "j" * 10 + "r":
        page.keyboard.press(key)
    expect(page.locator(".card[open]")).to_have_count(10)
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    expect(card(page, "output0").locator(".actual .text").first).to_contain_text(
        "</script><img src=x onerror=alert(1)>"
    )
    expect(page.locator("tbody")).to_contain_text("cases/<img src=x onerror=alert(2)>")
    assert not set(page.locator("#app").text_content()) & set("\x00\x07\x1b\r\x85\u202e")


def test_every_kind_of_failure_is_drawn(visit, suite):
    suite.case(stem="a-no-golden", command="echo first")
    suite.case("", stem="b-launch", command="./absent")
    suite.case("", stem="c-unstable", command=sh("echo $$"))
    suite.case("0\n", stem="d-peers", implementations={"one": "echo 1", "two": "echo 2"})
    suite.write("cases/e-data.out.json.golden", "[1]\n")
    suite.case("", stem="e-data", command=sh("echo [2] > out.json"), outputs=["out.json"])
    suite.case("0\n", stem="f-long", command=python("print('x' * 5000, *range(50000), sep='\\n')"))
    suite.run("--repeat", 2, "--html", "page.html")
    page = visit(suite, "page.html")
    for key in "j" * 6:
        page.keyboard.press(key)
    said = ["there is no golden", "launch: ", "run 2", "between the runs", "in out.json differs", "more changes than"]
    expect(page.locator(".case")).to_contain_text(said)
    long = card(page, "f-long")
    assert long.locator(".row").count() < 100
    long.get_by_text("4,600 characters").click()
    expect(long.locator(".actual .text").first).to_have_text("x" * 5000)


def test_a_large_suite_is_drawn_a_page_at_a_time_and_searched_whole(visit, suite):
    run = {"implementation": "default", "status": "failed", "reasons": ["timeout"]}
    cases = [{"id": f"f{number}.", "status": "failed", "runs": [run]} for number in range(500)]
    cases += [{"id": f"p{number}.", "status": "passed"} for number in range(9500)]
    suite.write("reports/results.json", json.dumps({"version": 1, "cases": cases}))
    suite.harness("report")
    page = visit(suite)
    assert (page.locator(".card").count(), page.locator("tbody tr").count()) == (25, 200)
    page.locator("#grid .more").click()
    page.locator("tbody button", has_text="f399.").click()
    expect(page.locator("summary:focus")).to_contain_text("f399.")
    page.locator("#search").fill("p9499.")
    assert grid_ids(page) == ["p9499."]


def test_the_grid_counts_each_implementation_and_a_card_says_who_agrees(visit, suite):
    commands = {"a": "echo 1", "b": "echo 2", "c": "echo 3"}
    suite.case("1\n", implementations=commands, differs={"b": "it counts from 2"})
    suite.write("cases/t.differs-b.screen", "2\n")
    suite.run("--html", "reports/index.html")
    page = visit(suite)
    expect(page.locator("#standings li")).to_have_text(
        ["a: 1 conform, 0 fail", "b: 0 conform, 1 differ as declared, 0 fail", "c: 0 conform, 1 fail (1 in numbers)"]
    )
    expect(page.locator("td.verdict")).to_have_text(["✓", "≈", "✕numbers"])
    expect(page.locator(".agreement")).to_have_text("3 different outputs: a | b (as declared) | c")
