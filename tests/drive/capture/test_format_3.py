"""What a frame holds besides its cells, how a difference in it is told, and how format 2 is judged without it."""

import pytest
from support import sh

from harness.compare.frames import frame_difference
from harness.model.results import Excerpt
from harness.model.screens import HEADER, Mask, read_frames

pytest.importorskip("pyghostty")

FORMAT_2 = "harness screens, format 2\n"


def link(target, text="a"):
    return f"\x1b]8;;{target}\x07{text}\x1b]8;;\x07"


def golden(lines):
    data = HEADER + "\n".join(["== start", *lines, ""]).encode()
    return Excerpt(data, size=len(data))


@pytest.mark.parametrize(
    ("printed", "line", "sentence"),
    [
        (link("x:y"), 'link "x:y": 1,1', 'the link at row 1, column 1 is "x:y", expected none'),
        ("a\x1b]52;c;YQpi\x07", r'clipboard "a\nb"', r'the write to the clipboard is "a\nb", expected none'),
        ("a\x1b]52;p;YQ==\x07", 'selection "a"', 'the write to the selection is "a", expected none'),
        ("a\x1b[6 q", "cursor bar", "the cursor's shape is bar, expected block"),
        ("a\x1b[3 q", "cursor blinking underline", "the cursor's shape is blinking underline, expected block"),
        ("a\x1b[?5h", "reverse video", "reverse video is on, expected off"),
        ("a\x1b]4;1;#ff0001\x07", "palette 1=#ff0001", "the palette's colour 1 is #ff0001, expected the default"),
        ("a\x1b]11;#000080\x07", "palette bg=#000080", "the palette's colour bg is #000080, expected the default"),
    ],
)
def test_each_takes_one_line_which_is_read_and_put_in_words(shown, printed, line, sentence):
    plain, lines = shown("a"), shown(printed)
    assert [one for one in lines if one not in plain] == [line]
    assert frame_difference(golden(plain), golden(lines), 3).changes == (sentence,)
    assert len(read_frames(golden(lines))[0].remarks) == 1


@pytest.mark.parametrize(
    "undone", ["\x1b[5 q\x1b[0 q", "\x1b]4;1;#ff0001\x07\x1b]104\x07", "\x1b]11;#000080\x07\x1b]111\x07", "\x1bc"]
)
def test_what_is_put_back_takes_no_line(shown, undone):
    assert shown(undone) == shown("")


def test_without_styles_the_shape_and_the_colours_go_and_links_stay(shown):
    lines = shown("\x1b[6 q\x1b[?5h\x1b]4;1;#ff0001\x07" + link("x:y"), styles=False)
    assert lines == ["|a", 'link "x:y": 1,1', "size 20x4 cursor 1,2"]


def test_equal_cells_keep_their_own_links_even_if_they_scroll_off(shown):
    lines = shown(link("x:0") + "\r\n" + link("x:1") + link("file://vm/2"), size=(9, 1), host="vm")
    assert lines[:-1] == ["^a", 'link "x:0": scrolled', "|aa", 'link "x:1": 1,1', 'link "file:///2": 1,2']


def test_a_mask_by_text_reaches_links_and_the_clipboard(shown):
    lines = shown(link("x:12") + "\x1b]52;c;YTEy\x07", masks=[Mask(text=r"\d+")])
    assert lines[:-1] == ['clipboard "a▒"', "|a", 'link "x:▒": 1,1']


@pytest.mark.parametrize("modes", ["", "\x1b[?2027h"])
@pytest.mark.parametrize("text", ["\u1112\u1161\u11ab" * 2, "👨\u200d👩\u200d👧", "❤\ufe0f你"])
def test_a_column_mask_covers_the_same_in_a_scrolled_row_as_on_the_screen(shown, modes, text):
    scrolled, row, _ = shown(f"{modes}{text}12345678\r\n{text}12345678", size=(20, 1), masks=[Mask(columns=(8, 9))])
    assert scrolled[1:] == row[1:]
    assert "▒▒" in row


@pytest.mark.parametrize(
    ("settings", "left"),
    [
        ({}, ["echo off", "mouse on"]),
        ({"echo": False}, ["mouse on"]),
        ({"input": [{"frame": "last"}]}, ["echo off", "mouse on"]),
        ({"end": "stop", "command": sh(r"stty -echo; printf '\033[?1000h'; read a")}, []),
    ],
)
def test_only_a_program_that_exits_leaves_something(suite, settings, left):
    settings = {"command": sh(r"stty -echo; printf '\033[?1000h'"), **settings}
    suite.case(mode="screen", **settings).save().passes()
    assert [line[5:] for line in suite.text("cases/t.screen").splitlines() if line.startswith("left ")] == left


def test_a_failure_says_what_was_left(suite):
    suite.case(HEADER.decode() + "== start\nsize 9x2 cursor 1,1\n", command=sh("stty -echo"), mode="screen", size="9x2")
    suite.run().fails("mismatch").says("the program left the terminal with echo off")


def test_a_path_in_a_link_or_the_clipboard_is_named(suite):
    script = (
        r"""printf '\033]8;;file://%s/a\007a\033]52;c;%s\007' "$PWD" "$(printf %s "$PWD" | base64 | tr -d '\n')" """
    )
    suite.case(command=sh(f"cd $HARNESS_WORK; {script}"), mode="screen").save().passes()
    assert 'clipboard "$HARNESS_WORK"\n|a\nlink "file://$HARNESS_WORK/a": 1,1\n' in suite.text("cases/t.screen")


@pytest.mark.parametrize("shows", [r"""'\033]8;;x:%s\007a' $a""", r"""'\033]52;c;%s\007' $(printf $a | base64)"""])
def test_a_secret_in_a_link_or_the_clipboard_is_hidden(suite, shows, monkeypatch):
    monkeypatch.setenv("WORD", "zq9")
    suite.case(command=sh(f"stty -echo; read a; printf {shows}"), mode="screen", input=[{"secret": {"env": "WORD"}}])
    outcome = suite.run("--update").fails("secret-echoed")
    assert "zq9" not in outcome.stdout + str(outcome.results)


def test_in_format_2_a_frame_that_differs_only_in_newer_lines_is_no_change(suite):
    old = FORMAT_2 + '== start\nbell\n|a\nsize 9x2 cursor 1,2\n-- after "": no change\n'
    command = sh(r"printf 'a\007'; read a; printf '\033[6 q\033]52;c;YQ==\007\033[?1000h'")
    suite.case(old, command=command, mode="screen", size="9x2", echo=False, input=[""]).run().passes()
    suite.run("--update").passes()
    assert suite.text("cases/t.screen").endswith('clipboard "a"\n|a\ncursor bar\nsize 9x2 cursor 1,2\nleft mouse on\n')


@pytest.mark.parametrize("spelling", ["\U0001fae8", r"\U0001fae8"])
def test_an_older_golden_passes_whichever_python_wrote_its_titles(suite, spelling):
    old = FORMAT_2 + f'== start\nsize 9x2 cursor 1,1\n-- after "{spelling}": no change\n'
    suite.case(old, command=sh("read a"), mode="screen", size="9x2", echo=False, input=["\U0001fae8"]).run().passes()


@pytest.mark.parametrize("header", [FORMAT_2, ""], ids=["format-2", "format-1"])
def test_a_declared_difference_is_judged_across_formats(suite, header):
    def run(word):
        frame = "== start\n|{}\nsize 9x1 cursor 1,2\n"
        suite.write("cases/t.differs-port.screen", header + frame.format(word))
        commands = {"main": sh("printf a"), "port": sh(f"printf {word}")}
        settings = {"implementations": commands, "differs": {"port": "why"}, "mode": "screen", "size": "9x1"}
        return suite.case(HEADER.decode() + frame.format("a"), **settings).run()

    run("b").passes()
    run("a").says("it now gives the common output")
