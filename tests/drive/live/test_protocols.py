"""How the bytes from the user's terminal are cut into keystrokes, and what each is taken for."""

import contextlib
import random

import pytest

from harness.drive.capture import encoders
from harness.drive.capture.emulator import Emulator
from harness.drive.live.keyboard import Keyboard, for_size
from harness.drive.live.protocols import KEYSTROKE, CellSize, Mouse, Press
from harness.model import keys
from harness.model.steps import Unsendable

PIXELS = b"\x1b[?1003;1006h\x1b[?1016h"


def read(*chunks, output=b"", cell=None):
    """The user's acts, in what their terminal sends after the program's output."""
    keyboard = Keyboard(True, lambda: cell)
    for byte in output:
        keyboard.passing(bytes([byte]))
    acts, unread = [], b""
    for chunk in chunks:
        unread += chunk
        while found := KEYSTROKE.match(unread):
            unread = unread[found.end() :]
            acts.append(keyboard.stroke(found[0]))
            keyboard.take(found[0])
    assert unread == b""
    return [act for act in acts if act]


def names(*chunks, **rest):
    return [act.name or act.text for act in read(*chunks, **rest)]


ANSWERS = [
    b"\x1b_Gi=31;OK\x1b\\",
    b"\x1b_Gi=1;ENOENT:no such file\x1b\\",
    b"\x1bP>|kitty(0.40)\x1b\\",
    b"\x1bP1+r544e=787465726d\x1b\\",
    b"\x1b]11;rgb:0000/0000/0000\x07",
    b"\x1b]52;c;aGk=\x1b\\",
    b"\x1b[?2026;2$y",
    b"\x1b[48;24:1;80;384;640t",
    b"\x1b[12;40R",
]


@pytest.mark.parametrize("answer", [*ANSWERS, b"\x1b^note\x1b\\", b"\x1bXnote\x1b\\", b"\x1b[1;1R", b"\x1b[I"])
def test_an_answer_is_no_act(answer):
    assert names(b"a" + answer + b"\x1b" + answer + b"b") == ["a", "esc", "b"]


@pytest.mark.parametrize("answer", ANSWERS)
def test_an_answer_may_come_in_two_parts(answer):
    for cut in range(5, len(answer)):
        assert names(answer[:cut], answer[cut:] + b"b") == ["b"]


@pytest.mark.parametrize(
    ("sent", "expected"),
    [
        (b"\x1b.", ["alt-."]),
        (b"\x1bB", ["alt-shift-b"]),
        (b"\x1b ", ["alt-space"]),
        (b"\x1b\x01", ["ctrl-alt-a"]),
        (b"\x1b\x1b", ["alt-esc"]),
        ("\x1bé".encode(), ["\x1bé"]),
        (b"\x1b_ab", ["alt-_", "a", "b"]),
        (b"\x1bP", ["alt-shift-p"]),
        (b"\x1b[", ["alt-["]),
        (b"\x1b\x1b[A", ["esc", "up"]),
        (b"\x1b\x1d", ["esc", "ctrl-]"]),
        (b"\x1b]1;\x1d", ["alt-]", "1", ";", "ctrl-]"]),
        (b"\x1b[1;2R", ["shift-f3"]),
        (b"\x1b[1;5R", ["ctrl-f3"]),
        (b"\x1b[13;2~", ["shift-f3"]),
        (b"\x1bOp", ["\x1bOp"]),
        (b"\x1b[[A", ["\x1b[[A"]),
    ],
)
def test_a_key_is_one_act(sent, expected):
    assert names(sent) == expected


def test_f3_is_the_cursor_only_as_often_as_that_was_asked_for():
    assert names(b"\x1b[1;2R\x1b[7;1R\x1b[1;5R", output=b"\x1b[6n..\x1b[6n") == ["ctrl-f3"]


@pytest.mark.parametrize(
    ("output", "answer", "cell", "expected"),
    [
        (PIXELS, b"", CellSize(10, 20), (2, 5)),
        (PIXELS, b"\x1b[6;10;5t", CellSize(10, 20), (4, 10)),
        (PIXELS, b"\x1b[48;24;80;487;805t", None, (2, 5)),
        (PIXELS, b"\x1b[6;0;0t", CellSize(10, 20), (2, 5)),
        (PIXELS, b"\x1b[?1016;0$y", CellSize(10, 20), (40, 50)),
        (PIXELS, b"", None, (40, 50)),
        (PIXELS + b"\x1b[?1016l", b"", CellSize(10, 20), (40, 50)),
        (PIXELS + b"\x1b[?1006h", b"", CellSize(10, 20), (40, 50)),
    ],
)
def test_a_click_is_at_a_cell(output, answer, cell, expected):
    assert read(answer, b"\x1b[<0;50;40M", output=output, cell=cell) == [Mouse("press", "left", expected)]


@pytest.mark.parametrize(
    ("sent", "expected"),
    [
        (b"\x1b[<32;-7;45M", [Mouse("motion", "left", (3, 1))]),
        (b"\x1b[<51;1;1M", [Mouse("motion", "", (1, 1))]),
        (b"\x1b[<288;1;1M", []),
        (b"\x1b[<16;50;40M", [Press("\x1b[<16;36;24M", None)]),
    ],
    ids=["outside", "moving-with-ctrl", "leaving", "ctrl-click"],
)
def test_other_reports_in_pixels(sent, expected):
    assert read(sent, output=PIXELS, cell=CellSize(10, 20)) == expected


def test_the_program_gets_only_the_answers_to_its_own_questions():
    keyboard = Keyboard(True, lambda: None)
    assert keyboard.passing(b"\x1b[?1016h\x1b[16t\x1b[3") == b"\x1b[?1016h\x1b[16t\x1b[16t\x1b[3"
    assert [keyboard.take(b"\x1b[6;20;10t") for _ in range(2)] == [False, True]


PROTOCOLS = [b"", b"\x1b[?1h", b"\x1b[>4;2m", *(b"\x1b[>%du" % flags for flags in (1, 3, 5, 11, 31))]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_every_key_is_read_back_as_itself(protocol):
    """Or as a key, or a character, that the protocol cannot tell from it."""
    sent = {}
    with contextlib.closing(Emulator(80, 24)) as emulator:
        emulator.feed(protocol)
        for name in keys.all_names():
            with contextlib.suppress(Unsendable):
                sent[name] = encoders.key(emulator, name)
    assert len(sent) > 300
    wrong = {}
    for name, data in sent.items():
        acts = names(data)
        modifiers, base = keys.parts(name)
        is_typed = modifiers == {"shift"} and acts == [base.upper()]
        is_kept_apart = data in (b"\x1b\x03", b"\x1b\x1a", b"\x1b\x1c", b"\x1b\x1d") and acts[0] == "esc"
        is_alike = len(acts) == 1 and data in (sent.get(acts[0]), keys.xterm_bytes(acts[0]))
        if not (is_typed or is_kept_apart or is_alike):
            wrong[name] = data, acts
    assert wrong == {}
    # These begin a longer sequence if anything follows at once.
    openers = (b"\x1b", b"\x1b\x1b", *(b"\x1b%c" % opener for opener in b"[]OP_^X"))
    row = random.Random(1).choices([data for data in sent.values() if data not in openers], k=300)
    assert names(b"".join(row)) == [name for data in row for name in names(data)]


@pytest.mark.parametrize("protocol", [b"1000", b"1000;1006", b"1000;1015", b"1000;1006;1016"])
def test_every_click_is_read_back_at_its_cell(protocol):
    output, chance = b"\x1b[?%sh" % protocol, random.Random(1)
    with contextlib.closing(Emulator(200, 50)) as emulator:
        size = emulator.feed(output + b"\x1b[16t")
        for _ in range(50):
            at = chance.randint(1, 50), chance.randint(1, 200)
            click = Mouse("press", chance.choice(["left", "middle", "right"]), at)
            assert read(size, encoders.mouse(emulator, *click), output=output) == [click]


@pytest.mark.parametrize(
    ("given", "passed_on"),
    [
        (b"\x1b[8;60;110t", b"\x1b[8;24;80t"),
        (b"\x1b[48;60;110;1200;1100t", b"\x1b[48;24;80;480;800t"),
        (b"\x1b[60;110R", b"\x1b[24;80R"),
        (b"\x1b[40;1R", b"\x1b[40;1R"),
    ],
)
def test_the_program_is_told_the_size_of_the_case(given, passed_on):
    assert for_size(given, 80, 24) == passed_on
