"""Keys and the mouse, in the protocols that the program has turned on, through Ghostty's own encoders."""

import contextlib
from collections.abc import Iterator
from typing import Any

from pyghostty import ffi, lib
from pyghostty.core import init_sized

from harness.drive.capture.emulator import Emulator
from harness.model import keys
from harness.model.escapes import CELL_HEIGHT, CELL_WIDTH
from harness.model.steps import MouseEvent, Point, Unsendable

_MODIFIER_BITS = {"shift": 1, "ctrl": 2, "alt": 4}
_KEY_NAMES = {
    **{name: f"ARROW_{name.upper()}" for name in ("up", "down", "left", "right")},
    **{digit: f"DIGIT_{digit}" for digit in "0123456789"},
    "esc": "ESCAPE",
    "`": "BACKQUOTE",
    "\\": "BACKSLASH",
    "[": "BRACKET_LEFT",
    "]": "BRACKET_RIGHT",
    ",": "COMMA",
    "=": "EQUAL",
    "-": "MINUS",
    ".": "PERIOD",
    "'": "QUOTE",
    ";": "SEMICOLON",
    "/": "SLASH",
}
_BUTTONS = {"left": "LEFT", "right": "RIGHT", "middle": "MIDDLE"}
_WHEEL = {"up": "FOUR", "down": "FIVE", "left": "SIX", "right": "SEVEN"}
_REPORTS_RELEASES = 2


@contextlib.contextmanager
def _made(kind: str, device: str) -> Iterator[Any]:
    """One of Ghostty's encoders or events."""
    handle = ffi.new(f"Ghostty{device.title()}{kind.title()}*")
    getattr(lib, f"ghostty_{device}_{kind}_new")(ffi.NULL, handle)
    try:
        yield handle[0]
    finally:
        getattr(lib, f"ghostty_{device}_{kind}_free")(handle[0])


def _encoded(encode: Any, encoder: Any, event: Any) -> bytes:
    buffer, length = ffi.new("char[128]"), ffi.new("size_t*")
    encode(encoder, event, buffer, len(buffer), length)
    return bytes(ffi.buffer(buffer, length[0]))


def _ghostty_key(emulator: Emulator, name: str, action: int) -> bytes:
    modifiers, base = keys.parts(name)
    character = base if len(base) == 1 else ""
    if base == "space":
        character = " "
    text = (character.upper() if "shift" in modifiers else character).encode()
    with _made("encoder", "key") as encoder, _made("event", "key") as event:
        lib.ghostty_key_encoder_setopt_from_terminal(encoder, emulator.handle)
        as_alt = ffi.new("int*", lib.GHOSTTY_OPTION_AS_ALT_TRUE)
        lib.ghostty_key_encoder_setopt(encoder, lib.GHOSTTY_KEY_ENCODER_OPT_MACOS_OPTION_AS_ALT, as_alt)
        lib.ghostty_key_event_set_action(event, action)
        code = _KEY_NAMES.get(base, base.upper().replace("-", "_"))
        lib.ghostty_key_event_set_key(event, getattr(lib, f"GHOSTTY_KEY_{code}", lib.GHOSTTY_KEY_UNIDENTIFIED))
        lib.ghostty_key_event_set_mods(event, sum(_MODIFIER_BITS[one] for one in modifiers))
        if modifiers == {"shift"} and character.isalpha():
            # Shift has gone into making the capital, which is then plain text.
            lib.ghostty_key_event_set_consumed_mods(event, _MODIFIER_BITS["shift"])
        if character:
            lib.ghostty_key_event_set_utf8(event, text, len(text))
            lib.ghostty_key_event_set_unshifted_codepoint(event, ord(character))
        return _encoded(lib.ghostty_key_encoder_encode, encoder, event)


def has_keyboard_protocol(emulator: Emulator) -> bool:
    """Whether kitty's protocol or xterm's modifyOtherKeys is on."""
    # The second shows itself in what it makes of a key that needs no such help.
    return bool(emulator.kitty_flags) or _ghostty_key(emulator, "alt-a", lib.GHOSTTY_KEY_ACTION_PRESS) != b"\x1ba"


def key(emulator: Emulator, name: str) -> bytes:
    usual = keys.xterm_bytes(name, emulator.application_keys)
    flags = emulator.kitty_flags
    press, release = lib.GHOSTTY_KEY_ACTION_PRESS, lib.GHOSTTY_KEY_ACTION_RELEASE
    is_able = has_keyboard_protocol(emulator)
    if usual is not None and not flags and not (is_able and keys.parts(name)[0]):
        return usual
    if not is_able or not (data := _ghostty_key(emulator, name, press)):
        raise Unsendable(f"the program has turned on no keyboard protocol that can express {name}; use another key")
    return data + (_ghostty_key(emulator, name, release) if flags & _REPORTS_RELEASES else b"")


def mouse(emulator: Emulator, kind: MouseEvent, button: str, at: Point | None) -> bytes:
    """Nothing, for a release or a motion that the program has not asked for."""
    (columns, rows), action = emulator.size, "press" if kind == "wheel" else kind
    row, column = at or ((rows + 1) // 2, (columns + 1) // 2)
    if not emulator.tracks_mouse:
        raise Unsendable("the program has not turned the mouse on; turn it on in the program, or use keys")
    if row > rows or column > columns:
        raise Unsendable(f"row {row}, column {column} is outside the screen, which has {rows} rows of {columns}")
    size = init_sized("GhosttyMouseEncoderSize")
    size.screen_width, size.screen_height = columns * CELL_WIDTH, rows * CELL_HEIGHT
    size.cell_width, size.cell_height = CELL_WIDTH, CELL_HEIGHT
    with _made("encoder", "mouse") as encoder, _made("event", "mouse") as event:
        lib.ghostty_mouse_encoder_setopt_from_terminal(encoder, emulator.handle)
        lib.ghostty_mouse_encoder_setopt(encoder, lib.GHOSTTY_MOUSE_ENCODER_OPT_SIZE, size)
        is_held = ffi.new("bool*", action == "motion")
        lib.ghostty_mouse_encoder_setopt(encoder, lib.GHOSTTY_MOUSE_ENCODER_OPT_ANY_BUTTON_PRESSED, is_held)
        lib.ghostty_mouse_event_set_action(event, getattr(lib, f"GHOSTTY_MOUSE_ACTION_{action.upper()}"))
        name = (_WHEEL if kind == "wheel" else _BUTTONS)[button]
        lib.ghostty_mouse_event_set_button(event, getattr(lib, f"GHOSTTY_MOUSE_BUTTON_{name}"))
        lib.ghostty_mouse_event_set_position(event, ((column - 0.5) * CELL_WIDTH, (row - 0.5) * CELL_HEIGHT))
        data = _encoded(lib.ghostty_mouse_encoder_encode, encoder, event)
    if not data and action == "press":
        raise Unsendable("the mouse protocol that the program has turned on cannot express that; use keys")
    return data
