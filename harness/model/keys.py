"""The keys that a step can press, and the bytes that an xterm sends for each."""

from string import ascii_lowercase, digits

_ARROWS = {"up": "A", "down": "B", "right": "C", "left": "D", "home": "H", "end": "F"}
_NUMBERED = {"insert": 2, "delete": 3, "page-up": 5, "page-down": 6, "f5": 15, "f6": 17, "f7": 18, "f8": 19}
_NUMBERED |= {"f9": 20, "f10": 21, "f11": 23, "f12": 24}
_MODIFIERS = {"shift": 2, "alt": 3, "ctrl": 5}

# Where two names give the same bytes, the earlier is the one that `record` writes.
KEYS: dict[str, str] = {
    "enter": "\r",
    "tab": "\t",
    "esc": "\x1b",
    "backspace": "\x7f",
    "space": " ",
    "shift-tab": "\x1b[Z",
    **{name: f"\x1b[{letter}" for name, letter in _ARROWS.items()},
    **{f"f{number}": f"\x1bO{letter}" for number, letter in enumerate("PQRS", 1)},
    **{name: f"\x1b[{number}~" for name, number in _NUMBERED.items()},
    **{f"ctrl-{letter}": chr(ord(letter) & 0x1F) for letter in ascii_lowercase + "\\]^_["},
    "ctrl-space": "\0",
    **{f"alt-{letter}": f"\x1b{letter}" for letter in ascii_lowercase + digits},
    **{
        f"{modifier}-{name}": f"\x1b[1;{number}{letter}"
        for modifier, number in _MODIFIERS.items()
        for name, letter in _ARROWS.items()
    },
}

# What the arrows send once a program has asked for application cursor keys, as curses does.
APPLICATION_KEYS: dict[str, str] = {name: f"\x1bO{letter}" for name, letter in _ARROWS.items()}

SIGNAL_KEYS = ("ctrl-c", "ctrl-\\", "ctrl-z", "ctrl-q")
"""The terminal acts on these itself, so the program need not be reading."""

KEY_ALIASES = {
    "return": "enter",
    "escape": "esc",
    "del": "delete",
    "pageup": "page-up",
    "pagedown": "page-down",
    "pgup": "page-up",
    "pgdn": "page-down",
}
