"""Failures of screen cases: reading a golden's frames, and saying how two differ."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.compare.diff import difference, tail
from harness.model.areas import Area
from harness.model.grouping import with_signatures
from harness.model.results import CaseResult, Excerpt, Results, RunResult
from harness.model.screens import HEADER, Picture, read_frames
from harness.report import results_file
from harness.report.formats.html.panels import Panels
from harness.report.text.diff import tail_lines
from harness.report.text.failure import details
from harness.report.text.lines import plain

ONE = b"== start\n|menu\n|\xe4\xb8\xad ab\n|\nstyle 2,4-5 bold\nsize 10x3 cursor 2,6\n"
TWO = (
    HEADER
    + (
        '== start\nbell\n^gone\n|menu\n|中 ab\nstyle bold: 2,4-5\ntitle "vi"\nsize 10x3 cursor 2,6\n'
        "-- after key up: no change\n== after key down\n|end\nsize 10x3 cursor hidden\n"
    ).encode()
)


def failed(expected, actual):
    found = difference("golden", ("golden", "default"), expected, actual, has_frames=True)
    run = RunResult("default", "failed", ("mismatch",), differences=(found,))
    return CaseResult("t", "failed", runs=(run,), mode="screen")


def said(expected, actual, whole=False):
    return plain(details(failed(expected, actual), whole))


def frames(data):
    return read_frames(Excerpt(data, size=len(data)))


def test_both_formats_read_as_the_same_picture():
    picture = Picture(("menu", "中 ab"), (Area(2, 2, 4, 5, "bold"),), (10, 3), (2, 6))
    start, repeated, _ = frames(TWO)
    assert frames(ONE)[0].picture == picture
    assert start.picture == repeated.picture == picture._replace(window_title="vi")
    assert (start.bells, start.scrolled, repeated.bells, repeated.scrolled) == (1, ("gone",), 0, ())
    assert frames(b"\xef\xbb\xbf" + TWO.replace(b"\n", b"\r\n")) == frames(TWO)


@pytest.mark.parametrize("golden", [ONE, TWO], ids=["format-1", "format-2"])
def test_a_style_alone_marks_its_row(golden):
    assert said(golden, golden.replace(b"bold", b"fg=red")) == (
        "  first difference in the frame 'start', at row 2, column 4\n"
        "    the style at row 2, columns 4-5 is fg=red, expected bold\n"
        "        expected screen   actual screen\n"
        "      1 |menu             |menu\n"
        "  !   2 |中 ab            |中 ab"
    ) + ("\n    ... and differences in 1 later frame" if golden is TWO else "")


@pytest.mark.parametrize(
    ("old", "new", "sentence"),
    [
        (b" ab", b" ax", 'the text at row 2, column 5 is "x", expected "b"'),
        (b"cursor 2,6", b"cursor hidden", "the cursor is hidden, expected at row 2, column 6"),
        (b"10x3", b"12x3", "the size is 12x3, expected 10x3"),
        (b"^gone", b"^ERROR", 'line 1 of those that scrolled off is "ERROR", expected "gone"'),
        (b'"vi"', b'"\\u001b[2J"', 'the window\'s title is "\\e[2J", expected "vi"'),
        (b"bell\n", b"", "the bell rang 0 times, expected 1"),
        (b"key up", b"key left", 'the frame\'s name is "after key left", expected "after key up"'),
        (b"-- after key up: no change\n", b"", "'after key up'\n    a frame too few"),
        (b"-- after", b"-- more: no change\n-- after", "'more'\n    a frame too many"),
        (b"hidden\n", b"hidden\n-- last: no change\n", "'last'\n    a frame too many"),
        (b"|end\n", b"|end\n<<<<\n", 'no part of a screen is "<<<<", expected none'),
    ],
)
def test_what_differs_is_named(old, new, sentence):
    text = said(TWO, TWO.replace(old, new))
    assert sentence in text
    assert "at line" not in text


def test_damage_by_an_editor_is_shown_as_lines():
    text = said(TWO.replace(b"\n", b"\r\n"), TWO)
    assert "at line 1" in text
    assert "differ only in line endings" in text


def test_review_shows_the_changes_in_later_frames():
    actual = TWO.replace(b"menu", b"list").replace(b"|end", b"|over")
    assert "|over" not in said(TWO, actual)
    assert "|over" in said(TWO, actual, whole=True)


def test_excerpts_hold_whole_frames():
    golden = HEADER + b"".join(b"== %d\n%bsize 80x24 cursor 1,1\n" % (n, b"|%70d\n" % n * 24) for n in range(200))
    for actual in (
        golden.replace(b" 100\n|", b" 1000\n|"),
        golden.replace(b" 100\n|", b" x\n|").replace(b"5\n", b"\n"),
    ):
        (found,) = failed(golden, actual).runs[0].differences
        for excerpt in (found.expected, found.actual, tail(actual, True)):
            assert len(excerpt.data) < len(golden) / 2
            assert all(frame.is_whole and len(frame.picture.rows) == 24 for frame in read_frames(excerpt))


def test_excerpts_hold_the_frame_that_is_repeated():
    golden = TWO + b"-- after key x: no change\n" * 2000
    changed = golden + b"== last\n|and\nsize 10x3 cursor hidden\n"
    assert "!   1 |end " in said(golden + b"-- last: no change\n", changed)
    assert "|end" in plain(tail_lines(tail(golden, True), "screen"))


def test_a_frame_too_large_to_hold_is_named_and_said_to_be_cut():
    golden = TWO.replace(b"^gone\n", b"^%b\n" % (b"x" * 999) * 300)
    text = said(golden, golden.replace(b"menu", b"mend"))
    assert "in the frame 'start', at row 1, column 4" in text
    assert "lack the start of this frame" in text
    assert "lack the end of this frame" in said(golden, golden.replace(b"^x", b"^y"))


def test_the_frame_survives_the_results_file():
    results = Results(tuple(with_signatures([failed(ONE, ONE.replace(b"menu", b"mend"))])))
    assert results_file.loads(results_file.dumps(results), "results.json") == results


PIECES = [*TWO.splitlines(True), *ONE.splitlines(True), b"style b: 0-999999999,9-1\n", b"\xff\x1b[2J", b"== ", b"\r"]
DAMAGED = st.lists(st.sampled_from(PIECES), max_size=12).map(b"".join)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(DAMAGED, DAMAGED)
def test_any_damage_is_reported_as_text(expected, actual):
    if expected != actual:
        assert said(expected, actual).replace("\n", "").isprintable()
        assert Panels().of_run(failed(expected, actual).runs[0], "screen")
