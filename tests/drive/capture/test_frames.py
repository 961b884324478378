"""What a frame holds, and that it loses nothing."""

import itertools

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from harness.drive.capture.formats import picture
from harness.drive.capture.frame import Cell, Frame
from harness.drive.capture.paths import Paths
from harness.model.results import Excerpt
from harness.model.screens import read_frames

CELLS = st.builds(Cell, st.sampled_from("  a|"), st.sampled_from(["", "", "bold", "inverse", "bg=red", "bold bg=red"]))


@st.composite
def near_frames(draw):
    """A frame, and all that differ from it in one cell, in the cursor, or by a blank row."""
    width = draw(st.integers(1, 4))
    kinds = draw(st.lists(st.lists(CELLS, min_size=width, max_size=width), min_size=1, max_size=2))
    # Rows repeat, so that their styles merge.
    rows = draw(st.lists(st.sampled_from([*kinds, [Cell(" ")] * width]), min_size=1, max_size=4))

    def frame(rows, cursor=(0, 0), shows_cursor=True):
        rows = [
            [cell._replace(has_cursor=(y, x) == cursor) for x, cell in enumerate(row)] for y, row in enumerate(rows)
        ]
        return Frame(rows, (width, len(rows)), shows_cursor)

    frames, other = [frame(rows), frame(rows, shows_cursor=False), frame([*rows, [Cell(" ")] * width])], draw(CELLS)
    for y, x in itertools.product(range(len(rows)), range(width)):
        changed = [list(row) for row in rows]
        changed[y][x] = other
        frames += [frame(changed), frame(rows, cursor=(y, x))]
    return frames


@settings(max_examples=300)
@given(near_frames())
def test_the_text_of_a_frame_holds_every_style_that_can_be_seen(frames):
    for frame in frames:
        (stored,) = read_frames(Excerpt("\n".join(["== start", *picture(frame), ""]).encode()))
        assert (stored.picture.size, stored.stray) == (frame.size, ())
        assert stored.picture.cursor == (frame.cursor if frame.shows_cursor else "hidden")
        for number, row in enumerate(frame.rows, 1):
            cells = itertools.zip_longest(row, stored.picture.cells(number), fillvalue=(" ", ""))
            for cell, (text, style) in cells:
                assert text == cell.text
                if text == " ":
                    assert all((word in style) == (word in cell.style) for word in ("inverse", "bg=red"))
                else:
                    assert style == cell.style


PIECES = [
    *("a", "word ", "你", "e\u0301", "\r\n", "one\r\ntwo\r\nthree\r\nfour\r\n", "\r", "\b", "\a", "x" * 25),
    *("\x1b[1;31m", "\x1b[m", "\x1b[H", "\x1b[2;3H", "\x1b[K", "\x1b[2J", "\x1b[3J", "\x1bc", "\x1b[2b", "\x1b[2S"),
    *("\x1b[?1049h", "\x1b[?1049l", "\x1b[?1000h", "\x1b]2;name\a", "\x1b]2;/src/my/project\x1b\\", "\x1b[6n"),
    *("/src/my/project", "/src/my", "/tmp/harness-ghjklmnp-scratch/work", ".home", "/"),
]
FOLDERS = {"HARNESS_WORK": "/tmp/harness-ghjklmnp-scratch/work", "HARNESS_DIR": "/src/my/project"}
LINES = "one\r\ntwo\r\nthree\r\nfour\r\n"


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=12))
@example([LINES, "\x1b[3J", LINES])
@example([LINES, "\x1b[1", "\x1b[3J", LINES, LINES])
@example([LINES, "\x1b[?1049h", "\x1bc", LINES, LINES])
@example([LINES, "\x1b[?1049h", "\x1b[?1049l", LINES])
@example(["/src/my/project", "x" * 25, "\r\n", LINES])
def test_a_frame_does_not_depend_on_how_the_output_is_split(shown, pieces):
    def frame(*reads):
        return shown(*reads, size=(12, 3), paths=Paths(FOLDERS, ["ghjklmnp"]))

    data = "".join(pieces).encode()
    whole = frame(data)
    assert frame(*(data[at : at + 1] for at in range(len(data)))) == whole
    # Within each piece, since that is where sequences, characters and paths are cut.
    for end in itertools.accumulate(len(piece.encode()) for piece in pieces):
        assert frame(data[: end - 1], data[end - 1 :]) == whole


def test_rows_that_scroll_away_are_kept(shown):
    assert shown("ERROR\r\n\r\na\r\nb", size=(9, 2)) == ["^ERROR", "^", "|a", "|b", "size 9x2 cursor 2,2"]


@pytest.mark.parametrize("hide", ["\x1b[3J", "\x1bc", "\x1b[?1049h"], ids=["erase", "reset", "alternate"])
def test_a_program_cannot_take_back_a_scrolled_row(shown, hide):
    assert shown("ERROR\r\na\r\nb" + hide, size=(9, 2))[0] == "^ERROR"


def test_no_row_of_a_long_output_is_lost(shown):
    lines = shown("".join(f"\x1b[1m{n}\x1b[m\r\n" for n in range(20_000)), size=(9, 2))
    assert [line[1:] for line in lines if line[0] in "^|"] == [str(n) for n in range(20_000)]


def test_the_alternate_screen_keeps_no_scrolled_rows(shown):
    assert shown("\x1b[?1049ha\r\nb\r\nc", size=(9, 2)) == ["|b", "|c", "size 9x2 cursor 2,2"]


def test_the_bell_and_scrolled_rows_are_told_once_and_the_title_stays(screen):
    with screen(size=(9, 1)) as capture:
        for title, data in [("b", b'\x1b]2;a "b"\a\agone\r\n'), ("c", b""), ("d", b"\a\a")]:
            capture.feed(data)
            capture.checkpoint(title)
        capture.feed(b"\x1b]2;new\a")
        assert capture.transcript().decode().splitlines() == [
            *("== start", "bell", "^gone", r'title "a \"b\""', "size 9x1 cursor 1,1"),
            "-- b: no change",
            *("== c", "bell 2 times", r'title "a \"b\""', "size 9x1 cursor 1,1"),
            *("== d", 'title "new"', "size 9x1 cursor 1,1"),
        ]


def test_styles_merge_over_rows(shown):
    assert shown("\x1b[44m\x1b[2J\x1b[2;3H\x1b[1mab") == [
        *("|", "|  ab", "style bg=blue: 1,1-20 2,1-2 2,5-20 3-4,1-20", "style bold bg=blue: 2,3-4"),
        "size 20x4 cursor 2,5",
    ]


def test_a_named_frame_holds_what_scrolled_away_before_it(screen):
    with screen(size=(9, 1), only_named=True) as capture:
        capture.feed(b"ERROR\r\n")
        capture.checkpoint("after a key")
        capture.name_frame("here")
        capture.feed(b"later")
        assert capture.transcript() == b"== here\n^ERROR\nsize 9x1 cursor 1,1\n"
