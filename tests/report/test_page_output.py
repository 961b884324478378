"""What the HTML report shows of an output is enough to decide on it: values, long lines, replays and screens."""

import json
import re

import pytest

from harness.compare.diff import difference
from harness.model.results import CaseResult, Results, RunResult, SentStep
from harness.report.formats import html
from harness.report.overview import Overview
from harness.report.text.diff import diff_lines, screen_lines
from harness.report.text.lines import plain

expect = pytest.importorskip("playwright.sync_api").expect

PHONE = {"viewport": {"width": 360, "height": 700}}

# The colour of each pixel down the middle of a picture.
MIDDLE_COLUMN = """async (bytes) => {
  const image = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
  const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
  canvas.drawImage(image, 0, 0);
  const { data } = canvas.getImageData(image.width >> 1, 0, 1, image.height);
  return Array.from({ length: image.height }, (_, y) => [...data.slice(4 * y, 4 * y + 3)]);
}"""


def compared(expected, actual, **options):
    return difference("golden", ("golden", "default"), expected.encode(), actual.encode(), **options)


@pytest.fixture
def show(visit, suite):
    """Opens the report of one difference."""

    def open_page(found, mode="terminal", sent=(), **options):
        run = RunResult("default", "failed", ("mismatch",), differences=(found,), sent=sent)
        results = Results((CaseResult("t", "failed", runs=(run,), mode=mode),))
        suite.write("page.html", html.render(Overview(results)))
        return visit(suite, "page.html", **options)

    return open_page


@pytest.fixture
def replay(show):
    """Opens the replay of a session of one step, given the two answers to it."""

    def open_page(expected, actual, **options):
        found = compared(f"? go\n{expected}", f"? go\n{actual}", marks=[2])
        page = show(found, sent=(SentStep(1, '"go"', 2, 2),), **options)
        page.get_by_role("button", name="Replay").click()
        return page

    return open_page


def screens(expected, actual, columns):
    frames = (
        "== start\n" + "".join(f"|{row}\n" for row in rows) + f"size {columns}x4 cursor hidden\n"
        for rows in (expected, actual)
    )
    return compared(*frames, has_frames=True)


def pixels(page, locator):
    return page.evaluate(MIDDLE_COLUMN, list(locator.screenshot()))


def contrast(one, other):
    def light(colour):
        r, g, b = (value / 3294.6 if value <= 10 else ((value / 255 + 0.055) / 1.055) ** 2.4 for value in colour)
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05

    return max(light(one) / light(other), light(other) / light(one))


def saved(suite, old, new):
    """Runs a case whose JSON output has changed."""
    suite.write("cases/t.out.json.golden", json.dumps(old, indent=1, ensure_ascii=False))
    suite.write("cases/new.json", json.dumps(new, indent=1, ensure_ascii=False))
    suite.case("", command="cp $HARNESS_DIR/new.json out.json", outputs=["out.json"])
    outcome = suite.run("--html", "reports/index.html")
    outcome.fails("mismatch")
    return outcome


def test_a_json_output_shows_its_values_where_they_differ_and_its_text(visit, suite):
    old = {"end": "Game over", "long": "x" * 300 + "1", "name": "cat", "gone": 1, "players": []}
    new = {"end": "Game  over", "long": "x" * 300 + "2", "name": "c\u0430t", "players": [{"id": "<b>", "lives": 3}]}
    saved(suite, old, new)
    page = visit(suite)
    end, long, name, gone, added = (page.locator(".values .row").nth(number) for number in range(5))
    expect(end.locator(".path")).to_have_text('["end"]')
    expect(end.locator(".text")).to_have_text(['"Game·over"', '"Game··over"'])
    expect(end.locator("mark")).to_have_text(["·"])
    expect(long.locator("mark")).to_have_text(["1", "2"])
    expect(name.locator(".lookalikes")).to_contain_text("got U+0430 CYRILLIC SMALL LETTER A")
    expect(gone.locator(".aside")).to_have_text("removed")
    expect(added.locator(".aside")).to_have_text("added")
    expect(added.locator(".text")).to_have_text(['{"id": "<b>", "lives": 3}'])
    page.get_by_role("button", name="Text", exact=True).click()
    assert page.locator(".changed .actual .text").first.text_content() == ' "end": "Game  over",'


def test_values_beyond_the_results_are_signposted_and_the_text_has_them(visit, suite):
    saved(suite, *({f"k{number}": side for number in range(60)} for side in "ab"))
    page = visit(suite)
    page.get_by_text("38 more values").click()
    expect(page.locator(".values .row")).to_have_count(50)
    expect(page.locator(".omitted")).to_have_text("more values differ than the results hold")
    page.get_by_role("button", name="Text", exact=True).click()
    page.locator(".fold").click()
    expect(page.locator(".changed").last).to_contain_text('"k59": "b"')
    expect(page.locator(".omitted")).to_have_count(0)


def test_older_results_show_their_sentences(show):
    page = show(compared("[1]", "[2]")._replace(edits=(), paths=("[0]: expected 1, got 2",), output="out.json"))
    expect(page.locator(".paths li")).to_have_text(["at [0]: expected 1, got 2"])


def test_a_look_alike_is_named_once_and_as_in_the_terminal(show):
    found = compared("cat\nhat\n1\n", "c\u0430t\nh\u0430t\n2\n")
    names = "expected U+0061 LATIN SMALL LETTER A, got U+0430 CYRILLIC SMALL LETTER A"
    assert f"^ {names}\n" in plain(diff_lines(found))
    expect(show(found).locator(".lookalikes")).to_have_text([names])


def test_every_look_alike_is_named_on_a_line_and_on_a_screen(show):
    old, new = "1 cat - dog", "2 c\u0430t \u2013 d\u03bfg"
    names = ["CYRILLIC SMALL LETTER A", "EN DASH", "GREEK SMALL LETTER OMICRON"]
    expect(show(compared(old, new)).locator(".lookalikes")).to_contain_text(names)
    expect(show(screens([old], [new], 20), "screen").locator(".frame-changes li")).to_contain_text(names)


def test_a_look_alike_in_a_key_is_named(visit, suite):
    outcome = saved(suite, {"name": 1, "gone": 2}, {"n\u0430me": 1, "come": 2})
    names = "expected U+0061 LATIN SMALL LETTER A, got U+0430 CYRILLIC SMALL LETTER A"
    outcome.says(names)
    expect(visit(suite).locator(".lookalikes")).to_have_text([names])


@pytest.mark.parametrize("between", [" word" * 600 + " ", "x" * 3001], ids=["words", "one-word"])
def test_a_second_change_far_along_a_line_is_shown(show, between):
    found = compared(f"1{between}3 left\n", f"2{between}4 left\n")
    said = [line for line in plain(diff_lines(found)).splitlines() if "further along, up to column 3003: " in line]
    assert [line[-6:] for line in said] == ["3 left", "4 left"]
    page = show(found)
    expect(page.locator(".diff mark")).to_have_text(["1", "3", "2", "4"])
    expect(page.locator(".diff .inline")).to_have_text(["… 2,562 characters"] * 2)


def test_a_long_line_with_one_change_claims_no_other():
    assert "further along" not in plain(diff_lines(compared("1" + "x" * 500 + "\n", "2" + "x" * 500 + "\n")))


def test_changes_that_stay_folded_are_signposted(show):
    page = show(compared(*((side + " word" * 100 + " ") * 9 + "\n" for side in "12")))
    expect(page.locator(".actual mark")).to_have_count(6)
    page.locator(".actual").get_by_text("characters, with changes").click()
    expect(page.locator(".actual mark")).to_have_count(9)


def test_both_sides_of_a_long_line_show_the_place_of_an_insertion(show):
    page = show(compared("word " * 200 + "the end\n", "word " * 200 + "the very end\n"))
    expect(page.locator(".diff .text")).to_contain_text(["the end", "the very end"])


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_text_of_any_colour_can_be_read(replay, theme):
    colours = ["30", "2;30", "97", "38;5;17", "30;40", "97;107", "7;30", "34;44"]
    blocks = "".join(f"\x1b[{colour}m█\x1b[0m \x1b[{colour}m \x1b[0m\n" for colour in colours)
    page = replay(f"{blocks}1\n", f"{blocks}2\n", color_scheme=theme)
    for tab in ("Replay", "Difference"):
        page.get_by_role("button", name=tab).click()
        if tab == "Difference":
            page.locator(".fold").click()
        lines = page.locator(".actual .text", has_text="█")
        for colour, line in zip(colours, lines.all(), strict=True):
            columns = (pixels(page, line.locator("> span").nth(at)) for at in (0, 2))
            ink, ground = (column[len(column) // 2] for column in columns)
            assert contrast(ink, ground) >= 4.5, (tab, colour)


@pytest.mark.parametrize(("after", "options"), [(60, {}), (60, PHONE), (1000, {})], ids=["desktop", "phone", "long"])
def test_the_replay_opens_with_the_change_in_view(replay, after, options):
    before, rest = "before\n" * 40, "z\n" * after
    page = replay(f"{before}3 lives\n{rest}a\n", f"{before}4 lives\n{rest}b\n", **options)
    page.locator(".scroller").scroll_into_view_if_needed()
    expect(page.locator(".terminal mark", has_text="4")).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("rest", ["", "last\n" * 60], ids=["at-the-end", "in-the-middle"])
def test_the_replay_marks_where_a_line_was_removed(replay, rest):
    page = replay(f"first\nYou win\n{rest}", f"first\n{rest}")
    expect(page.locator(".gone p")).to_have_text("1 expected line missing here")
    expect(page.locator(".gone")).to_be_in_viewport(ratio=0.99)
    assert page.locator(".terminal .text").all_text_contents()[:3] == ["? go", "first", "You win"]
    page.get_by_label("Previous step").click()
    expect(page.locator(".gone")).to_have_count(0)


def test_the_replay_goes_from_each_change_to_the_next(replay):
    page = replay(*(f"{first} lives\n" + "z\n" * 400 + f"{second} coins\n" for first, second in ("15", "26")))
    for number, mark in [(1, "2"), (2, "6"), (1, "2")]:
        expect(page.locator(".terminal mark", has_text=mark)).to_be_in_viewport(ratio=0.9)
        page.get_by_role("button", name=f"Change {number} of 2").click()


def test_a_changed_prompt_does_not_hide_the_change_in_its_answer(show):
    found = compared(
        *(f"{prompt}? go\n" + "z\n" * 60 + f"{coins} coins\n" for prompt, coins in ("a5", "b6")), marks=[3]
    )
    page = show(found, sent=(SentStep(1, '"go"', 3, 2),))
    page.get_by_role("button", name="Replay").click()
    page.get_by_label("Next step").click()
    expect(page.locator(".terminal mark", has_text="6")).to_be_in_viewport(ratio=0.9)


def test_the_arrow_keys_leave_a_stacked_screen_where_it_is_and_frames_name_their_step(show):
    def golden(word):
        titles = ["start", 'after "a"', 'after "a"']
        return "".join(f"== {title}\n|{word} {at}\nsize 80x50 cursor hidden\n" for at, title in enumerate(titles))

    starts = [found.start() for found in re.finditer("== after", golden("new"))]
    sent = tuple(SentStep(number, '"a"', start) for number, start in zip((1, 3), starts, strict=True))
    page = show(compared(golden("old"), golden("new"), has_frames=True), "screen", sent, **PHONE)
    screen = page.locator(".actual .screen")
    screen.evaluate("(screen) => screen.scrollIntoView()")
    screen.click(position={"x": 9, "y": 9})
    top = screen.bounding_box()["y"]
    for key, text, step in [("ArrowRight", "new 1", 1), ("ArrowRight", "new 2", 3), ("ArrowLeft", "new 1", 1)]:
        page.keyboard.press(key)
        expect(screen).to_have_text(text)
        assert screen.bounding_box()["y"] == pytest.approx(top, abs=1)
        expect(page.locator(".actual figcaption")).to_contain_text(f'step {step}: after "a"')
    expect(page.locator("figcaption mark")).to_have_count(0)


def test_outlines_leave_underscores_to_be_seen_and_can_be_turned_off(show):
    page = show(screens(["", "aaa", "aaa"], ["", "___", "   "], 3), "screen", device_scale_factor=2)
    page.locator(".actual .screen").evaluate("(screen) => (screen.style.width = 'fit-content')")
    outlined = pixels(page, page.locator(".actual .screen"))
    page.get_by_role("button", name="Outlines").click()
    bare = pixels(page, page.locator(".actual .screen"))
    assert outlined != bare
    on, off = ([y for y, colour in enumerate(one[2:-2]) if max(colour) > 150] for one in (outlined, bare))
    assert on == off != []
    page.get_by_role("button", name="Text", exact=True).click()
    page.get_by_role("button", name="Screens").click()
    expect(page.locator(".actual .screen mark").first).to_have_css("box-shadow", "none")


def test_wide_screens_stay_readable_and_whole_on_a_desktop(show):
    found = screens(["1" + "." * 130 + "3"], ["2" + "." * 130 + "4"], 132)
    assert plain(screen_lines(found)).count("it differs further along, up to column 132") == 2
    for screen in show(found, "screen").locator(".screen").all():
        expect(screen).to_have_css("font-size", "13px")
        assert screen.evaluate("(screen) => screen.scrollWidth <= screen.clientWidth")


def test_on_a_phone_screens_start_at_the_difference_and_scroll_together(show):
    page = show(screens(["." * 131 + "3"], ["." * 131 + "4"], 132), "screen", **PHONE)
    old, new = page.locator(".screen").all()
    page.locator(".screens").scroll_into_view_if_needed()
    for screen in (old, new):
        expect(screen).to_have_css("font-size", "11px")
        expect(screen.locator("mark")).to_be_in_viewport(ratio=0.9)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    old.evaluate("(screen) => (screen.scrollLeft = 100)")
    expect(new).to_have_js_property("scrollLeft", 100)
