"""Cuts what the user's terminal sends into keystrokes, and names each, whatever protocol the program has turned on."""

import functools
import re
from typing import NamedTuple

from harness.model import keys
from harness.model.escapes import CELL_HEIGHT, CELL_WIDTH
from harness.model.steps import MouseEvent, Point
from harness.model.text import is_printable

_WIDE_CHARACTER = rb"[\xc0-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf7][\x80-\xbf]{3}"
# OSC, DCS, APC, PM and SOS.
_CONTROL_STRING = rb"\x1b[\]P_^X][^\x07\x1b]+(?:\x07|\x1b\\)"
_WHOLE = (
    rb"\x1b\[200~.*?\x1b\[201~",
    rb"\x1b\[M...",
    # The function keys of the Linux console.
    rb"\x1b\[\[[A-E]",
    rb"\x1b\[(?!200~)[ -?]*[@-~]",
    rb"\x1bO\d?[A-Za-z]",
    _CONTROL_STRING,
)
_UNFINISHED = (
    rb"\x1b?[\xc0-\xdf]\Z|\x1b?[\xe0-\xef][\x80-\xbf]?\Z|\x1b?[\xf0-\xf7][\x80-\xbf]{0,2}\Z",
    rb"\x1b\[(?:[0-?][-0-?]*|\?[\d;]+\$)\Z",
    rb"\x1b\[200~",
    # Alt with ], P or _ starts in the same way, so it takes the first characters of a known answer to tell.
    rb"\x1b(?:\]\d+;|P[\d>!]+[$+|]|_G[a-zA-Z]=)[^\x00-\x1f]*\x1b?\Z",
)
_WITH_ALT = (
    rb"\x1b\x1b\[Z",
    # The first Esc is a key by itself if the second starts a sequence.
    rb"\x1b\x1b(?![\[\]OP_^X])",
    # The keys that send a signal, and the one that stops a recording, are never part of another.
    rb"\x1b[^\x03\x1a-\x1d\x80-\xff]",
    rb"\x1b(?:%s)" % _WIDE_CHARACTER,
)
KEYSTROKE = re.compile(
    rb"%s|(?!%s)(?:%s|%s|.)" % (b"|".join(_WHOLE), b"|".join(_UNFINISHED), b"|".join(_WITH_ALT), _WIDE_CHARACTER),
    re.DOTALL,
)
"""It does not match the start of a keystroke, which must wait for the rest."""

# What the user's terminal sends by itself: answers to queries, and news of focus.
_ANSWER = re.compile(rb"\x1b\[(?:[?>=].*|(?!1;[2-8]R)[\d;:]*[Rnt]|[\d;]*\$y|[IO])|" + _CONTROL_STRING, re.DOTALL)
_PASTE = re.compile(rb"\x1b\[200~(.*)\x1b\[201~", re.DOTALL)
_KEY = re.compile(r"\x1b\[(\d{0,7})(?::(\d{0,7}))?(?::\d*)?(?:;(\d{0,3})(?::(\d))?(?:;([\d:]*))?)?([u~A-DFHP-S])")
_MOUSE = re.compile(rb"\x1b\[(<?)(\d{1,4});(-?\d{1,5});(-?\d{1,5})([Mm])")
_MOTION, _WHEEL, _LEFT_THE_WINDOW = 32, 64, 256

_KEYPAD = dict(enumerate("0123456789./*-+\r=", 57399))
_PRIVATE = range(0xE000, 0xF900)
_LOCKS_AND_MODIFIERS = (57358, 57359, 57360, *range(57441, 57455))
_CAPS_LOCK, _NUM_LOCK = 64, 128
_RELEASE = "3"


class Press(NamedTuple):
    text: str
    """As a terminal with no protocol would send it, if it can."""
    name: str | None


class Pasted(NamedTuple):
    text: str


class Mouse(NamedTuple):
    event: MouseEvent
    button: str
    at: Point


class CellSize(NamedTuple):
    """In pixels."""

    width: int
    height: int


Stroke = Press | Pasted | Mouse


@functools.cache
def _names() -> dict[str, str]:
    """The name for what an xterm sends. Of several keys that send the same, it is the plainest."""
    names = {text: name for name, text in keys.APPLICATION_KEYS.items()}
    for name in (*keys.KEYS, *keys.all_names()):
        sent = keys.xterm_bytes(name)
        # Shift with a letter is only a capital.
        if sent and not sent.isalpha():
            names.setdefault(sent.decode(), name)
    return names


def is_answer(keystroke: bytes) -> bool:
    return _ANSWER.fullmatch(keystroke) is not None


def stroke(keystroke: bytes, has_mouse: bool, cell: CellSize | None = None) -> Stroke | None:
    """What the user did. None for an answer, a key's release, or a modifier by itself.

    `cell` is given while the terminal reports the mouse in pixels.
    """
    if is_answer(keystroke):
        return None
    if pasted := _PASTE.fullmatch(keystroke):
        return Pasted(pasted[1].decode(errors="replace"))
    if has_mouse and (report := _mouse_report(keystroke, cell)):
        return _mouse(report, keystroke, in_pixels=cell is not None)
    text = keystroke.decode(errors="replace")
    if text not in _names() and (found := _KEY.fullmatch(text)):
        return _press(found)
    return Press(text, _names().get(text))


def _press(found: re.Match[str]) -> Press | None:
    """A key with xterm's modifiers, or by modifyOtherKeys, or by the kitty protocol."""
    number, shifted, modifiers, event, typed, final = found.groups("")
    if (number, final) == ("27", "~") and typed.isdecimal():
        number, typed, final = typed, "", "u"
    code, state = int(number or 1), max(0, int(modifiers or 1) - 1)
    if event == _RELEASE or code in _LOCKS_AND_MODIFIERS:
        return None
    held = {name for name, bit in keys.MODIFIERS.items() if state & bit}
    unnamed = Press(found[0], None)
    if state & ~(sum(keys.MODIFIERS.values()) | _CAPS_LOCK | _NUM_LOCK):
        return unnamed
    if final != "u":
        base = _names().get(f"\x1b[{code}~" if final == "~" else f"\x1bO{final}", "f3" if code == 13 else "")
    elif code in _PRIVATE and code not in _KEYPAD:
        return unnamed
    else:
        character = _KEYPAD.get(code) or _characters(number)
        if is_printable(character) and held <= {"shift"} and (character != " " or not held):
            is_capital = bool(held) != bool(state & _CAPS_LOCK)
            text = _characters(typed or shifted) or (character.upper() if is_capital else character)
            return Press(text, _names().get(text))
        base = _names().get(character, character)
    if not (name := keys.usual_name(keys.named(held, base))):
        return unnamed
    return Press((keys.xterm_bytes(name) or found[0].encode()).decode(), name)


def _characters(codes: str) -> str:
    return "".join(chr(min(int(code[:7]), 0x10FFFF)) for code in codes.split(":") if code)


class _MouseReport(NamedTuple):
    code: int
    at: Point
    final: str


def _mouse_report(keystroke: bytes, cell: CellSize | None) -> _MouseReport | None:
    if found := _MOUSE.fullmatch(keystroke):
        code, column, row = int(found[2]) - (0 if found[1] else 32), int(found[3]), int(found[4])
        if cell:
            column, row = (column - 1) // cell.width + 1, (row - 1) // cell.height + 1
        # A drag may go on beyond the window's edge.
        return _MouseReport(code, (max(1, row), max(1, column)), found[5].decode())
    if keystroke.startswith(b"\x1b[M") and len(keystroke) == 6 and min(keystroke[4:]) > 32:
        code, column, row = (byte - 32 for byte in keystroke[3:])
        return _MouseReport(code, (row, column), "M")
    return None


def _mouse(report: _MouseReport, keystroke: bytes, in_pixels: bool) -> Mouse | Press | None:
    """What no mouse step can say, such as a click with Ctrl held, is a press of the report's text."""
    code, at, final = report
    button = ("left", "middle", "right", "")[code & 3]
    if code >= _LEFT_THE_WINDOW:
        return None
    if code & _MOTION and not button:
        return Mouse("motion", button, at)
    if code & ~(3 | _MOTION | _WHEEL):
        if not in_pixels:
            return Press(keystroke.decode(errors="replace"), None)
        # The cells of a replay have another size than the user's.
        x, y = at[1] * CELL_WIDTH - CELL_WIDTH // 2, at[0] * CELL_HEIGHT - CELL_HEIGHT // 2
        return Press(f"\x1b[<{code};{x};{y}{final}", None)
    if code & _WHEEL:
        return Mouse("wheel", ("up", "down", "left", "right")[code & 3], at)
    if code & _MOTION:
        return Mouse("motion", button, at)
    return Mouse("release" if not button or final == "m" else "press", button, at)
