"""What `record` makes of runs of keys, pastes, the mouse and the keyboard protocols."""

import shlex

import pytest
import yaml
from support import brief, linux_only

from harness.drive.live.protocols import KEYSTROKE, Mouse, Pasted, Press, stroke
from harness.model.escapes import undoing

# Turns modes on, and shows all that it has read, until it reads a "q".
SHOWS = """
import os, tty
tty.setraw(0)
os.write(1, MODES + b"\\x1b[2J\\x1b[3;1Hready")
seen = b""
while (data := os.read(0, 99)) != b"q":
    seen += KEPT
    os.write(1, b"\\x1b[2J\\x1b[3;1H" + repr(seen).encode())
"""


def recorded(suite, steps, modes=b"", kept="data", mode="screen"):
    """The outer case is the user's terminal. Gives its last output, and the case that was recorded on it."""
    suite.write("prog.py", SHOWS.replace("MODES", repr(modes)).replace("KEPT", kept))
    recording = shlex.join([*brief(), "record", "made/t.yaml", "--mode", mode, "--", "python3", "prog.py"])
    after = "python3 -c 'import os, tty; tty.setraw(0); print(\"then\", os.read(0, 99))'"
    suite.case(
        command=["sh", "-c", f"{recording}; {after}"], cwd="..", shared=[".."], mode="screen", timeout=120, input=steps
    )
    shown = suite.run().fails("no-transcript")
    assert shown.run["reasons"] == ["no-transcript"], shown.text
    suite.run("made", env={"READY_SECRET": "hunter2"}).passes()
    return shown.run["differences"][0]["actual"]["data"], yaml.safe_load(suite.read("made/t.yaml"))


def text(characters):
    return [{"text": character} for character in characters]


@linux_only
def test_runs_are_joined_and_the_last_key_stays_apart(suite):
    _, case = recorded(suite, [*text("a$b"), {"key": "down", "times": 4}, *text("xyq"), {"key": "esc"}])
    assert case["input"] == [{"type": "a$b"}, {"key": "down", "times": 4}, {"type": "xy"}, {"text": "q"}]


@linux_only
def test_keys_with_alt_and_f3_are_saved_by_name(suite):
    steps = [{"key": name} for name in ("alt-.", "alt-shift-b", "alt-$", "alt-,", "alt-}", "shift-f3")]
    _, case = recorded(suite, [*steps, *text("q"), {"key": "esc"}], b"\x1b_Gi=31,s=1,v=1,a=q,t=d,f=24;AAAA\x1b\\")
    assert case["input"] == [*steps, *text("q")]


@linux_only
@pytest.mark.parametrize("protocol", [b"", b";1006", b";1006;1016"], ids=["x10", "sgr", "pixels"])
def test_the_mouse_and_a_paste_are_saved_as_such(suite, protocol):
    steps = [
        {"click": [2, 5]},
        {"click": [3, 1], "button": "right"},
        {"scroll": "down", "at": [4, 4], "times": 2},
        {"drag": [[1, 1], [2, 9]]},
        {"paste": "two words"},
        {"text": "q"},
    ]
    _, case = recorded(suite, [*steps, {"key": "esc"}], b"\x1b[?1002;2004%sh" % protocol)
    assert case["input"] == steps


@linux_only
@pytest.mark.parametrize("modes", [b"\x1b[>1u", b"\x1b[?1049h\x1b[>11u", b"\x1b[>4;2m"], ids=["kitty", "all", "xterm"])
def test_under_a_keyboard_protocol_keys_have_names_and_the_terminal_is_left_plain(suite, modes):
    steps = [{"key": name} for name in ("shift-enter", "ctrl-a", "alt-x", "ctrl-up", "esc")]
    shown, case = recorded(suite, [*steps, {"key": "ctrl-]"}, {"key": "ctrl-a"}], modes)
    assert (case["input"], case["end"]) == (steps, "wait")
    assert r"then b'\x01'" in shown


@linux_only
def test_cursor_movements_suggest_a_screen(suite):
    shown, _ = recorded(suite, [*text("aq"), {"key": "esc"}], mode="pty")
    assert "draws with cursor movements" in shown


@linux_only
def test_a_pasted_password_becomes_a_secret(suite):
    steps = [{"paste": "hunter2"}, {"key": "enter"}, *text("q"), {"key": "esc"}]
    _, case = recorded(suite, steps, b"\x1b[?2004h", kept='b"*" * 7 * (len(data) > 1)')
    assert case["input"] == [{"secret": {"env": "READY_SECRET"}}, {"text": "q"}]


@pytest.mark.parametrize(
    ("sent", "expected"),
    [
        (b"\x1b[93;5u", Press("\x1d", "ctrl-]")),
        (b"\x1b[93;133:1u", Press("\x1d", "ctrl-]")),
        (b"\x1b[27;5;93~", Press("\x1d", "ctrl-]")),
        (b"\x1b[93;5:3u", None),
        (b"\x1b[57442;5u", None),
        (b"\x1b[?1u", None),
        (b"\x1b[97u", Press("a", None)),
        (b"\x1b[49:33;2u", Press("!", None)),
        (b"\x1b[97;2;65u", Press("A", None)),
        (b"\x1b[57414u", Press("\r", "enter")),
        (b"\x1b[1;129B", Press("\x1b[B", "down")),
        (b"\x1b[3;5~", Press("\x1b[3;5~", "ctrl-delete")),
        (b"\x1b[97;9u", Press("\x1b[97;9u", None)),
        (b"\x1b[200~a\rb\x1b[201~", Pasted("a\rb")),
        (b"\x1b[<64;7;2M", Mouse("wheel", "up", (2, 7))),
        (b"\x1b[<16;7;2M", Press("\x1b[<16;7;2M", None)),
    ],
)
def test_a_keystroke_is_named(sent, expected):
    assert stroke(KEYSTROKE.match(sent + b"x")[0], has_mouse=True) == expected


@pytest.mark.parametrize("start", [b"\x1b[200~half", b"\x1b[<0;1", b"\xe4\xbd"])
def test_the_start_of_a_keystroke_waits_for_the_rest(start):
    assert KEYSTROKE.match(start) is None


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (b"\x1b[?1;1002h\x1b[?25;1l", b"\x1b[?25h\x1b[?1002l"),
        (b"\x1b[>1u\x1b[?1049h\x1b[>1u\x1b[>3u", b"\x1b[<2u\x1b[?1049l\x1b[<1u"),
        (b"\x1b[>1u\x1b[<u\x1b[?1049h\x1b[?1049l", b""),
        (b"\x1b[=1;1u", b"\x1b[=0u"),
    ],
)
def test_only_the_modes_left_on_are_undone(output, expected):
    assert undoing(output) == b"\x1b[0m" + expected
