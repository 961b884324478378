"""Cuts what the user's terminal sends into keystrokes, and names each, whatever protocol the program has turned on."""

import re
from typing import NamedTuple

from harness.model import keys
from harness.model.steps import MouseEvent, Point
from harness.model.text import is_printable

KEYSTROKE = re.compile(
    rb"\x1b\[200~.*?\x1b\[201~|\x1b\[M...|\x1b\[(?!200~)[0-?]*[ -/]*[@-~]"
    rb"|\x1b[\]P][^\x07\x1b]*(?:\x07|\x1b\\)|\x1bO[A-Z]|\x1b[a-z0-9\r\x7f]"
    rb"|[\xc0-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf7][\x80-\xbf]{3}"
    # The start of a character, a sequence or a paste waits for the rest of it.
    rb"|(?![\xc0-\xf7][\x80-\xbf]{0,2}\Z|\x1b\[[0-?]+\Z|\x1b\[200~).",
    re.DOTALL,
)
# What the user's terminal sends by itself: answers to queries, and news of focus.
_ANSWER = re.compile(rb"\x1b(?:\[(?:[?>=].*|[\d;]*[Rnt]|[\d;]*\$y|[IO])|[\]P].+)", re.DOTALL)
_PASTE = re.compile(rb"\x1b\[200~(.*)\x1b\[201~", re.DOTALL)
_KEY = re.compile(r"\x1b\[(\d{0,7})(?::(\d{0,7}))?(?::\d*)?(?:;(\d{0,3})(?::(\d))?(?:;([\d:]*))?)?([u~A-DFHPQS])")
_MOUSE = re.compile(rb"\x1b\[(<?)(\d{1,4});(\d{1,5});(\d{1,5})([Mm])")

_NAMES = {text: name for table in (keys.APPLICATION_KEYS, keys.KEYS) for name, text in reversed(table.items())}
_NAMES |= {"\x1b\r": "alt-enter", "\x1b\x7f": "alt-backspace"}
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


Stroke = Press | Pasted | Mouse


def is_answer(keystroke: bytes) -> bool:
    return _ANSWER.fullmatch(keystroke) is not None


def stroke(keystroke: bytes, has_mouse: bool) -> Stroke | None:
    """None for what is no act of the user's: an answer, a key's release, or a modifier by itself."""
    if is_answer(keystroke):
        return None
    if pasted := _PASTE.fullmatch(keystroke):
        return Pasted(pasted[1].decode(errors="replace"))
    if has_mouse and (mouse := _mouse(keystroke)):
        return mouse
    text = keystroke.decode(errors="replace")
    if text not in _NAMES and (found := _KEY.fullmatch(text)):
        return _press(found)
    return Press(text, _NAMES.get(text))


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
        base = _NAMES.get(f"\x1b[{code}~" if final == "~" else f"\x1bO{final}", "f3" if code == 13 else "")
    elif code in _PRIVATE and code not in _KEYPAD:
        return unnamed
    else:
        character = _KEYPAD.get(code) or _characters(number)
        if is_printable(character) and held <= {"shift"} and (character != " " or not held):
            is_capital = bool(held) != bool(state & _CAPS_LOCK)
            text = _characters(typed or shifted) or (character.upper() if is_capital else character)
            return Press(text, _NAMES.get(text))
        base = _NAMES.get(character, character)
    if not (name := keys.usual_name(keys.named(held, base))):
        return unnamed
    return Press((keys.xterm_bytes(name) or found[0].encode()).decode(), name)


def _characters(codes: str) -> str:
    return "".join(chr(min(int(code[:7]), 0x10FFFF)) for code in codes.split(":") if code)


def _mouse(keystroke: bytes) -> Mouse | None:
    """None also for what no step can say, such as a click with Ctrl held."""
    if found := _MOUSE.fullmatch(keystroke):
        code, column, row = int(found[2]) - (0 if found[1] else 32), int(found[3]), int(found[4])
    elif keystroke.startswith(b"\x1b[M") and len(keystroke) == 6:
        code, column, row = (byte - 32 for byte in keystroke[3:])
    else:
        return None
    button = ("left", "middle", "right", "")[code & 3]
    if code & ~(3 | 32 | 64) or min(row, column) < 1:
        return None
    if code & 64:
        return Mouse("wheel", ("up", "down", "left", "right")[code & 3], (row, column))
    is_release = not button or bool(found and found[5] == b"m")
    if code & 32:
        return Mouse("motion", button, (row, column))
    return Mouse("release" if is_release else "press", button, (row, column))
