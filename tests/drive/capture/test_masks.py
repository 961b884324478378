"""Masks by place and by text, and `styles: false`."""

import pytest
from support import python, traces

from harness.model.screens import Mask

DURATION = [Mask(text=r"\d+ ms")]


@pytest.mark.parametrize(
    ("mask", "rows"),
    [
        (Mask(rows=(2, 2)), ["|abcd", "|▒▒▒▒▒"]),
        (Mask(columns=(2, 3)), ["|a▒▒d", "|e▒▒h"]),
        (Mask((1, 1), (4, 99)), ["|abc▒▒", "|efgh"]),
        (Mask((7, 9), (7, 9)), ["|abcd", "|efgh"]),
    ],
)
def test_by_place(shown, mask, rows):
    assert shown("abcd\r\nefgh", size=(5, 2), masks=[mask])[:-1] == rows


def test_a_masked_cell_has_no_style_and_no_cursor(shown):
    lines = shown("\x1b[1mabcd\b\b", masks=[Mask((1, 1), (3, 4))])
    assert lines == ["|ab▒▒", "style bold: 1,1-2", "size 20x4 cursor masked"]


def test_a_wide_character_half_under_a_mask_goes_whole(shown):
    assert shown("你好吗!", masks=[Mask((1, 1), (2, 3))])[0] == "| ▒▒ 吗!"


@pytest.mark.parametrize("value", ["9", "1200", "\x1b[31m98"])
def test_styles_and_the_cursor_move_up_to_a_text_mask(shown, value):
    lines = shown(f"你 {value} ms\x1b[m \x1b[1mok\x1b[m>", masks=DURATION)
    assert lines == ["|你 ▒ ok>", "style bold: 1,6-7", "size 20x4 cursor 1,9"]


def test_a_coloured_row_does_not_tell_the_length_of_what_was_masked(shown):
    short, long = (shown(f"\x1b[44m\x1b[K{value} ms, {value} ms.", masks=DURATION) for value in (1, 1000))
    assert short == long
    assert short[0] == "|▒, ▒."


def test_a_regex_that_matches_nothing_at_all_leaves_no_marker(shown):
    assert shown("a1\r\nb22", size=(9, 1), masks=[Mask(text=r"\d*")])[:2] == ["^a▒", "|b▒"]


def test_masks_reach_scrolled_rows_and_the_title(shown):
    lines = shown("\x1b]2;in 5 ms\a12 你 7 ms\r\n", size=(20, 1), masks=[*DURATION, Mask(columns=(1, 2))])
    assert (lines[0], lines[2]) == ("^▒▒ 你 ▒", 'title "in ▒"')


def test_masks_by_place_come_first(shown):
    assert shown("100 ms abc", masks=[*DURATION, Mask((1, 1), (9, 9))])[0] == "|▒ a▒c"


def test_without_styles_the_text_and_the_cursor_remain(shown):
    assert shown("\x1b[44m\x1b[2J\x1b[1mhi", styles=False) == ["|hi", "size 20x4 cursor 1,3"]


@pytest.mark.parametrize("mask", [Mask(rows=(2, 2)), Mask(text=r"\d+")])
def test_only_a_change_outside_the_masks_counts(screen, mask):
    with screen(masks=[mask]) as capture:
        pictures = []
        for data in (b"\x1b[2H9\x1b[H", b"\x1b[2H10\x1b[H", b"x"):
            capture.feed(data)
            pictures.append(capture.picture())
    assert pictures[0] == pictures[1] != pictures[2]


CLOCK = r"""
import os, select, time, tty
tty.setcbreak(0)
while True:
    os.write(1, f"\x1b7\x1b[3H{time.time():.3f}\x1b8".encode())
    if select.select([0], [], [], 0.05)[0]: os.write(1, os.read(0, 9).upper())
"""


@pytest.mark.parametrize("pin", [{}, pytest.param({"pin": "system"}, marks=traces)], ids=["unpinned", "pinned"])
@pytest.mark.parametrize("mask", [{"rows": 3}, {"text": r"[\d.]+"}], ids=["place", "text"])
def test_redrawing_in_a_mask_does_not_hold_up_typing(suite, screen, mask, pin):
    steps = [{"text": "a"}, {"text": "b"}]
    suite.case(command=python(CLOCK), mode="screen", size="20x3", input=steps, mask=[mask], end="stop", **pin)
    suite.waits(3.5, confirmation=0.5).update_briefly().passes()
    rows = [line for line in suite.text("cases/t.screen").splitlines() if line.startswith("|") and "▒" not in line]
    assert rows == ["|", "|", "|A", "|", "|AB", "|"]
