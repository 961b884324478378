"""Keys, the mouse and pastes, in each protocol, and the answers to queries."""

import pytest
from support import python, sh

from harness.model.steps import Click, Drag, Scroll, Unsendable

KITTY, OTHER_KEYS, SGR_MOUSE = b"\x1b[>1u", b"\x1b[>4;2m", b"\x1b[?1000;1006h"


@pytest.mark.parametrize(
    ("turn_on", "name", "sent"),
    [
        (b"", "esc", b"\x1b"),
        (b"", "up", b"\x1b[A"),
        (b"", "ctrl-a", b"\x01"),
        (b"", "alt-enter", b"\x1b\r"),
        (b"", "ctrl-alt-x", b"\x1b\x18"),
        (b"", "ctrl-shift-left", b"\x1b[1;6D"),
        (b"", "shift-f1", b"\x1b[1;2P"),
        (b"", "ctrl-delete", b"\x1b[3;5~"),
        (b"\x1b[?1h", "up", b"\x1bOA"),
        (KITTY, "esc", b"\x1b[27u"),
        (KITTY, "enter", b"\r"),
        (KITTY, "space", b" "),
        (KITTY, "ctrl-a", b"\x1b[97;5u"),
        (KITTY, "shift-enter", b"\x1b[13;2u"),
        (KITTY, "shift-tab", b"\x1b[9;2u"),
        (KITTY, "ctrl-shift-a", b"\x1b[97;6u"),
        (KITTY, "shift-a", b"A"),
        (KITTY + b"\x1b[<u", "esc", b"\x1b"),
        (b"\x1b[>3u", "ctrl-a", b"\x1b[97;5u\x1b[97;5:3u"),
        (OTHER_KEYS, "esc", b"\x1b"),
        (OTHER_KEYS, "ctrl-a", b"\x1b[27;5;97~"),
        (OTHER_KEYS, "shift-enter", b"\x1b[27;2;13~"),
        (OTHER_KEYS, "ctrl-up", b"\x1b[1;5A"),
    ],
)
def test_keys(screen, turn_on, name, sent):
    with screen() as capture:
        capture.feed(turn_on)
        assert capture.key(name) == sent


@pytest.mark.parametrize("name", ["shift-enter", "ctrl-tab", "ctrl-shift-a", "ctrl-1"])
def test_a_key_that_no_protocol_in_force_can_express(screen, name):
    with screen() as capture, pytest.raises(Unsendable, match=f"no keyboard protocol that can express {name}"):
        capture.key(name)


@pytest.mark.parametrize(
    ("turn_on", "step", "turns"),
    [
        (SGR_MOUSE, Click((2, 5)), [b"\x1b[<0;5;2M\x1b[<0;5;2m"]),
        (SGR_MOUSE, Click((4, 20), button="right"), [b"\x1b[<2;20;4M\x1b[<2;20;4m"]),
        (SGR_MOUSE, Click("OK", button="middle"), [b"\x1b[<1;6;2M\x1b[<1;6;2m"]),
        (SGR_MOUSE, Scroll("up"), [b"\x1b[<64;10;2M"]),
        (SGR_MOUSE, Scroll("right", at=(1, 3)), [b"\x1b[<67;3;1M"]),
        (SGR_MOUSE, Drag(((1, 1), (2, 3))), [b"\x1b[<0;1;1M", b"\x1b[<0;3;2m"]),
        (b"\x1b[?1002;1006h", Drag(((1, 1), (2, 3))), [b"\x1b[<0;1;1M", b"\x1b[<32;3;2M", b"\x1b[<0;3;2m"]),
        (b"\x1b[?1000h", Click((1, 2)), [b'\x1b[M "!\x1b[M#"!']),
        (b"\x1b[?9h", Click((1, 2)), [b'\x1b[M "!']),
    ],
)
def test_the_mouse(screen, turn_on, step, turns):
    with screen() as capture:
        capture.feed(turn_on + "\r\n你好 OK OK".encode())
        action = step.action(capture)
    assert [action.data, *action.then] == turns


@pytest.mark.parametrize(
    ("turn_on", "step", "message"),
    [
        (b"", Click((1, 1)), "has not turned the mouse on"),
        (SGR_MOUSE + b"\x1b[?1000l", Scroll("up"), "has not turned the mouse on"),
        (SGR_MOUSE, Click("OK"), '"OK" is not on the screen'),
        (SGR_MOUSE, Drag(((1, 1), (5, 1))), "row 5, column 1 is outside the screen"),
        (b"\x1b[?1000h", Click((1, 250)), "cannot express"),
        (b"\x1b[?9h", Scroll("up"), "cannot express"),
    ],
)
def test_a_mouse_step_that_cannot_be_sent(screen, turn_on, step, message):
    with screen(size=(300, 4)) as capture, pytest.raises(Unsendable, match=message):
        capture.feed(turn_on)
        step.action(capture)


@pytest.mark.parametrize(("turn_on", "sent"), [(b"", b"a\rb"), (b"\x1b[?2004h", b"\x1b[200~a\nb\x1b[201~")])
def test_paste(screen, turn_on, sent):
    with screen() as capture:
        capture.feed(turn_on)
        assert capture.paste("a\nb") == sent


def test_the_size_query(screen):
    with screen() as capture:
        capture.feed(b"\x1b[18t")
        capture.resize(30, 5)
        capture.feed(b"\x1b[18t")
        assert capture.answers == b"\x1b[8;4;20t\x1b[8;5;30t"


def test_the_steps_reach_a_program(suite, screen):
    source = (
        "import os, tty; tty.setraw(0); os.write(1, b'\\x1b[>1u\\x1b[?1002;1006;2004h'); got = b''\n"
        "while not got.endswith(b'q'): got += os.read(0, 99)\n"
        "open('got', 'wb').write(got)"
    )
    steps = [{"key": "Shift+Enter", "times": 2}, {"paste": "p"}, {"drag": [[1, 1], [1, 2]]}, {"text": "q"}]
    suite.case(command=python(source), mode="screen", input=steps, shared=".").save().passes()
    assert suite.read("cases/got") == b"\x1b[13;2u" * 2 + b"\x1b[200~p\x1b[201~\x1b[<0;1;1M\x1b[<32;2;1M\x1b[<0;2;1mq"


@pytest.mark.parametrize(
    ("step", "message"), [({"click": [1, 1]}, "not turned the mouse on"), ({"key": "shift-enter"}, "keyboard protocol")]
)
def test_a_step_that_cannot_be_sent_fails_the_case_and_saves_nothing(suite, screen, step, message):
    suite.case(command=sh("read a"), mode="screen", input=[step], end="stop").run("--update").fails().says(message)
    assert not suite.has("cases/t.screen")
