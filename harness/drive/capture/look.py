"""Reads from the emulator how the terminal as a whole draws: the cursor's shape, reverse video and the palette."""

from collections.abc import Iterator

from pyghostty import Terminal, ffi, lib

from harness.drive.capture.frame import Look

_REVERSE_VIDEO, _BLINKING_CURSOR = 5, 12
_SHAPES = {
    lib.GHOSTTY_RENDER_STATE_CURSOR_VISUAL_STYLE_BAR: "bar",
    lib.GHOSTTY_RENDER_STATE_CURSOR_VISUAL_STYLE_UNDERLINE: "underline",
}
_PALETTE_SIZE = 256


def look_of(terminal: Terminal) -> Look:
    return Look(_cursor_shape(terminal), terminal.mode(_REVERSE_VIDEO), tuple(_changed_colours(terminal)))


def _cursor_shape(terminal: Terminal) -> str:
    """Empty for the steady block with which the terminal starts."""
    state, style = ffi.new("GhosttyRenderState*"), ffi.new("int*")
    lib.ghostty_render_state_new(ffi.NULL, state)
    lib.ghostty_render_state_update(state[0], terminal._t[0])
    lib.ghostty_render_state_get(state[0], lib.GHOSTTY_RENDER_STATE_DATA_CURSOR_VISUAL_STYLE, style)
    lib.ghostty_render_state_free(state[0])
    if terminal.mode(_BLINKING_CURSOR):
        return f"blinking {_SHAPES.get(style[0], 'block')}"
    return _SHAPES.get(style[0], "")


def _colours(terminal: Terminal, key: str, count: int = 1) -> bytes:
    """Red, green and blue for each. A colour that is not set gives nothing."""
    colours = ffi.new("GhosttyColorRgb[]", count)
    result = lib.ghostty_terminal_get(terminal._t[0], getattr(lib, f"GHOSTTY_TERMINAL_DATA_COLOR_{key}"), colours)
    return bytes(ffi.buffer(colours)) if result == lib.GHOSTTY_SUCCESS else b""


def _changed_colours(terminal: Terminal) -> Iterator[str]:
    for name, key in (("fg", "FOREGROUND"), ("bg", "BACKGROUND"), ("cursor", "CURSOR")):
        if (colour := _colours(terminal, key)) != _colours(terminal, f"{key}_DEFAULT"):
            yield f"{name}=#{colour.hex()}"
    now, usual = (_colours(terminal, key, _PALETTE_SIZE) for key in ("PALETTE", "PALETTE_DEFAULT"))
    if now == usual:
        return
    for number in range(_PALETTE_SIZE):
        place = slice(3 * number, 3 * number + 3)
        if now[place] != usual[place]:
            yield f"{number}=#{now[place].hex()}"
