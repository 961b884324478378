"""The rules by which a replay shows what a person saw."""

import pytest

from harness.model.areas import Area
from harness.model.screens import Picture, StoredFrame
from harness.workflows.recording.shown import Shown, edited, same_frames, shows


@pytest.mark.parametrize(
    ("output", "text"),
    [
        (b"Name? ax\b \bnn\r\nHi\r\n", b"Name? ann\nHi"),
        (b"\x1b[1;31mred\x1b[0m\n", b"red"),
        (b"10%\r100%\n", b"100%"),
        (b"> abc\b\b\x1b[K\n", b"> a"),
        (b"> ac\b\x1b[1@b\n", b"> abc"),
        (b"old\x1b[1G\x1b[2K> \x1b[3Gnew", b"> new"),
        (b"a\tb\xff\x07", b"a\tb\xff"),
    ],
)
def test_a_line_counts_as_it_was_left(output, text):
    assert edited(output) == text


def screens(*texts, style="inverse", width=0, status=0):
    styles = (Area(1, 1, 1, width, style),) if width else ()
    return Shown(b"", [StoredFrame("", 1, Picture((text,), styles)) for text in texts], status)


@pytest.mark.parametrize(
    ("replay", "is_shown"),
    [
        (screens("a", "ab", "abc", "end"), True),
        (screens("a", "abc", "end"), True),
        (screens("a", "end", width=1), True),
        (screens("a", "end", width=2), False),
        (screens("abc", "a", "end"), False),
        (screens("a", "a", "end"), False),
        (screens("a", "x", "end"), False),
        (screens("a", "abc"), False),
        (screens("a", "end", status=1), False),
    ],
)
def test_a_replay_has_only_screens_that_were_seen_and_ends_alike(replay, is_shown):
    assert shows(replay, screens("a", "ab", "abc", "end")) is is_shown


def test_shades_may_differ_from_the_persons_terminal_but_not_between_paces():
    dark, light = (screens("word", style=f"fg={colour}", width=4) for colour in ("#ffffff", "#000000"))
    assert shows(dark, light) and not same_frames(dark, light)
