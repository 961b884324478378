"""The verdict is byte equality, and the diff that explains it is right."""

import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import GREETED, GREETER, NAMES, python, sh

from harness.compare.diff import difference
from harness.compare.hints import editor_hint
from harness.compare.normalise import normalised
from harness.model.case import Case, Filter
from harness.model.text import decode, is_printable, split_lines, visible
from harness.model.transcript import Transcript
from harness.report.text.diff import diff_lines
from harness.report.text.lines import plain

OUTPUTS = st.lists(st.sampled_from([b"\n", b"> ", b"a", b"\r", "é".encode(), "è".encode(), b"\xc3", b"\x1b"])).map(
    b"".join
)


def diff(expected, actual):
    return difference("golden", ("old", "new"), expected, actual)


@given(OUTPUTS, OUTPUTS)
def test_the_edits_turn_one_into_the_other_and_the_place_is_the_first_change(expected, actual):
    if expected == actual:
        actual += b"x"
    found = diff(expected, actual)
    lines, new = split_lines(expected), split_lines(actual)
    for edit in reversed(found.edits):
        lines[edit.expected_start : edit.expected_end] = new[edit.actual_start : edit.actual_end]
    assert b"".join(lines) == actual
    old_line, new_line = (decode(b"".join(split_lines(side)[found.line - 1 :][:1])) for side in (expected, actual))
    assert old_line[: found.column - 1] == new_line[: found.column - 1]
    assert old_line[: found.column] != new_line[: found.column]
    assert plain(diff_lines(found)).replace("\n", "").isprintable()


def test_the_caret_lines_up_under_wide_and_invisible_characters():
    assert plain(diff_lines(diff("你好\t1 \n".encode(), "你好\t2\r\n".encode()))).splitlines() == [
        "  -   1   你好\\t1·",
        "  +   1   你好\\t2\\r",
        "                ^",
    ]


@pytest.mark.parametrize(
    ("expected", "actual", "codes"),
    [
        ("1 cat - dog", "22 c\u0430t \u2013 d\u03bfg", ["0430", "2013", "03BF"]),
        ("1\ncop, cop", "2\n\u0441\u043e\u0440, \u0441op", ["0441", "043E", "0440"]),
        ("1 caf\xe9 ...", "2 cafe\u0301 \u2026", ["0065", "2026"]),
        ("jou\xe9, \u0434\u043e\u043c, \u4e2d", "joua, \u043a\u043e\u0442, \u6587", []),
    ],
    ids=["on-a-line", "once-each", "other-lengths", "plainly-different"],
)
def test_every_look_alike_is_named(expected, actual, codes):
    assert re.findall(r"got U\+(\w+)", plain(diff_lines(diff(expected.encode(), actual.encode())))) == codes


def test_characters_that_look_alike_are_named():
    assert "got U+0430 CYRILLIC SMALL LETTER A" in plain(diff_lines(diff(b"a\n", "а\n".encode())))
    assert "got U+004F LATIN CAPITAL LETTER O" in plain(diff_lines(diff(b"code 10\n", b"code 1O\n")))


@pytest.mark.parametrize(
    ("expected", "actual", "place"),
    [
        (b"x" * 10_000_000 + b"a", b"x" * 10_000_000 + b"b", (1, 10_000_001)),
        (b"a" * 10_000_000, b"b" * 10_000_000, (1, 1)),
        (b"> \n" * 100_000 + b"a\n" * 100_000, b"> \n" * 100_000 + b"b\n" * 100_000, (100_001, 1)),
        (b"", b"\n" * 1_000_000, (1, 1)),
    ],
    ids=["end-of-a-long-line", "all-of-a-long-line", "many-lines", "all-added"],
)
def test_large_differences_stay_small(expected, actual, place):
    found = diff(expected, actual)
    assert (found.line, found.column) == place
    assert len(found.expected.data) + len(found.actual.data) < 300_000
    assert len(plain(diff_lines(found))) < 3000


def test_changes_beyond_the_excerpt_are_not_called_the_same_change():
    middle = b"same\n" * 100_000
    one, other = (diff(b"a\n" + middle + b"a\n", b"b\n" + middle + end) for end in (b"b\n", b"c\n"))
    assert one.partial and one.signature != other.signature


@pytest.mark.parametrize(
    ("golden", "cause"),
    [
        ("é\r\n> \r\n".encode(), "line endings"),
        ("é\n> \n".encode("utf-8-sig"), "a byte order mark"),
        ("é\n> ".encode(), "the final newline"),
        ("é\n>\n".encode(), "trailing space"),
        ("e\u0301\n> \n".encode(), "Unicode normalisation"),
        ("é\r\n> \r\n".encode("utf-16"), "a byte order mark and line endings"),
    ],
)
def test_an_editors_change_is_named(golden, cause):
    assert f"only in {cause};" in editor_hint(golden, "é\n> \n".encode())
    assert editor_hint(golden, "è\n> \n".encode()) is None


def normal(screen, *filters, marks=(), folder="/app"):
    case = Case("", None, "", (), "", "", filters=filters)
    return normalised(Transcript(screen, marks=marks, folders=((folder, "$HARNESS_DIR"),)), case)


@pytest.mark.parametrize(
    ("step", "before", "after"),
    [
        (Filter("ansi"), b"\x1b[1;31ma\x1b]0;title\x07\x1b(B\x1b[?25lb", b"ab"),
        (Filter("crlf"), b"a\r\nb\rc", b"a\nb\rc"),
        (Filter("trailing-space"), b"a b \t\nc \r\n> ", b"a b\nc\r\n>"),
        (
            Filter("replace", r"^(\w+) \d+$", r"\1 C:\new\2"),
            "é 1\nb 22\n".encode() + b"\xff",
            "é C:\\new\\2\nb C:\\new\\2\n".encode() + b"\xff",
        ),
    ],
)
def test_filters(step, before, after):
    assert normal(before, step).screen == after


def test_steps_keep_their_place_through_filters():
    found = normal("\x1b[1mé123|/app|".encode(), Filter("ansi"), Filter("replace", r"\d+", "N"), marks=(9, 14))
    assert [found.screen[mark:] for mark in found.marks] == [b"|$HARNESS_DIR|", b"|"]


@pytest.mark.parametrize("text", ["**/app", "**/app/**", "*/app", "./app", "../app", "~/app", "src/app", "${TOP}/app"])
def test_fixed_text_that_ends_like_the_folder_is_left_alone(text):
    assert normal(text.encode()).screen.decode() == text


@pytest.mark.parametrize("text", ["**{}**", "**{}/a b**", "-I{}", "\x1b[1m{}", "\x1b[K{}", r"a\n{}", "Reading...{}"])
def test_the_folder_is_named_after_text_that_is_no_path(text):
    assert normal(text.format("/app").encode()).screen.decode() == text.format("$HARNESS_DIR")


def test_a_character_is_shown_whether_or_not_this_python_knows_it():
    assert visible("\U0001fae8\U0001fae9\U00013439") == "\U0001fae8\U0001fae9\\U00013439"


def test_printable_means_what_it_does_in_python_for_every_assigned_character():
    assigned = [one for one in map(chr, range(0x20000)) if unicodedata.category(one) != "Cn"]
    assert [one for one in assigned if is_printable(one) != one.isprintable()] == []


def test_only_the_folder_itself_is_named():
    assert normal(b"/app/x /apple /home/app in /app.").screen == b"$HARNESS_DIR/x /apple /home/app in $HARNESS_DIR."


@given(st.binary())
def test_visible_text_holds_nothing_that_acts(data):
    shown = visible(b"##[error]" + data)
    assert all(one.isprintable() or unicodedata.category(one) == "Cn" for one in shown)
    assert "##[" not in shown


def test_a_failure_reads_at_a_glance(suite):
    wrong = python(GREETER.replace('"hello"', '"hullo" if name == "bo" else "hello"'))
    outcome = suite.case(GREETED, implementations={"one": python(GREETER), "two": wrong}, input=NAMES).run()
    assert outcome.text.startswith(
        "FAIL cases/t.yaml  two differs from one, which matches the golden\n"
        '  differs in words: "ann name bo hullo bo name", where the golden has "ann name bo hello bo name"\n'
        '  first difference at line 4, column 2, after step 2 ("bo")\n'
        "      1   name? ann\n"
        "      2   hello ann\n"
        "      3   name? bo\n"
        "  -   4   hello bo\n"
        "  +   4   hullo bo\n"
        "           ^\n"
        "      5   name? bye\n"
        "  again: harness run cases/t.yaml\n"
    )


@pytest.mark.parametrize(
    ("implementations", "equal", "status"),
    [
        ({"a": "echo 2", "b": "echo 2"}, True, 1),
        ({"a": "echo 1", "b": sh("echo 1; exit 1")}, False, 1),
        ({"a": "echo 1", "b": {"command": "no-such", "optional": True}}, None, 0),
        ({"a": "echo 1", "b": "no-such"}, None, 1),
        ({"a": "echo 1", "b": {"command": "./t.yaml", "optional": True}}, None, 1),
        ({"b": {"command": "no-such", "optional": True}}, None, 1),
    ],
)
def test_equality_is_apart_from_the_golden(suite, implementations, equal, status):
    outcome = suite.case("1\n", implementations=implementations).run()
    assert (outcome.cases[0]["equal"], outcome.status) == (equal, status)
