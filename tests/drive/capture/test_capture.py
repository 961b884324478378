"""What a wait step, a prompt and a key make of a program's output, with no process."""

import pytest

from harness.drive.capture.passwords import hides_keys
from harness.drive.capture.screen import Layout, Screen
from harness.drive.capture.stream import Stream
from harness.drive.capture.types import Echo

ECHOES = {
    "readline": b"run backup\n",
    "node": b"run backup\r\n",
    "coloured and redrawn": b"".join(b"\r\x1b[1m> \x1b[33m%s\x1b[m" % b"run backup"[:n] for n in range(11)) + b"\n\r",
    "wrapped": b"run \rbac\r\nkup\n",
    "scrolled sideways": b"run b\r<n backup   \b\b\b\n",
}


def typed(by_program=True):
    stream = Stream()
    stream.feed(b"backup tool\n> ")
    stream.begin_reply(Echo(b"run backup", by_program))
    return stream


@pytest.mark.parametrize("editor", ECHOES)
def test_no_part_of_a_programs_own_echo_meets_a_wait(editor):
    stream = typed()
    for byte in ECHOES[editor]:
        stream.feed(bytes([byte]))
        assert not any(found and found.is_new for found in (stream.find(text, -1, False) for text in ("backup", "run")))
    assert stream.find("backup", -1, False) is None
    stream.feed(b"backup")
    assert stream.find("backup", -1, False) == (len(stream.printed), True)


def test_an_answer_that_holds_the_line_is_no_echo():
    stream = typed()
    stream.feed(b"got run backup\n")
    assert stream.find("got run", -1, False).is_new
    assert not stream.find("backup", -1, False).is_new


def test_patterns_match_with_or_without_colour_codes():
    stream = Stream()
    stream.feed(b"\x1b[32mReady\x1b[0m: \xc3\xa9 \x1b[1m>\x1b[m ")
    assert stream.find("Ready: é", -1, False).end == stream.printed.index(b" \x1b[1m")
    assert stream.find(r"32mReady", -1, False) and stream.ends_with("é > ") and not stream.ends_with("Ready")


def test_application_keys_follow_combined_and_split_sequences():
    stream = Stream()
    for printed, sent in [
        (b"", b"["),
        (b"\x1b[?25;1h", b"O"),
        (b"\x1b[?1;", b"O"),
        (b"25l", b"["),
        (b"\x1b[?12h", b"["),
    ]:
        stream.feed(printed)
        assert stream.key("up") == b"\x1b" + sent + b"A"


@pytest.mark.parametrize(
    ("reply", "is_new"),
    [(b"\r\n", None), (b"\r> backup\r\n", None), (b"\r\nbackup", True), (b"\r\x1b[Kdid backup", False)],
)
def test_the_row_of_a_typed_line_never_meets_a_wait(reply, is_new):
    screen = Screen((20, 4), has_waits=True, layout=Layout())
    screen.feed(b"> ")
    screen.checkpoint("typing")
    screen.feed(b"backup")
    screen.begin_reply(Echo(b"backup", True, is_shown=True))
    screen.feed(reply)
    found = screen.find("backup", -1, False)
    assert (found and found.is_new) == is_new


def test_a_row_that_is_drawn_again_is_still_old():
    screen = Screen((20, 4), has_waits=True, layout=Layout())
    screen.feed(b"job 0 done")
    screen.begin_reply()
    screen.feed(b"\rjob 0 done")
    assert not screen.find("done", -1, False).is_new
    screen.feed(b"\r\njob 1 done")
    assert screen.find("done", -1, False).is_new


@pytest.mark.parametrize(
    ("keys", "shown", "is_hidden"), [("word", "xxxx", True), ("word", "word", False), ("aaaa", "aaaa", False)]
)
def test_any_one_character_may_mask_a_password(keys, shown, is_hidden):
    assert hides_keys([(key, mark.encode()) for key, mark in zip(keys, shown, strict=True)]) == is_hidden
