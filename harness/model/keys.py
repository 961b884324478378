"""The keys that a step can press, and the bytes that an xterm sends for each."""

import itertools
import re
from string import ascii_lowercase, digits, punctuation

_ARROWS = {"up": "A", "down": "B", "right": "C", "left": "D", "home": "H", "end": "F"}
_NUMBERED = {"insert": 2, "delete": 3, "page-up": 5, "page-down": 6, "f5": 15, "f6": 17, "f7": 18, "f8": 19}
_NUMBERED |= {"f9": 20, "f10": 21, "f11": 23, "f12": 24}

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
        for modifier, number in (("shift", 2), ("alt", 3), ("ctrl", 5))
        for name, letter in _ARROWS.items()
    },
}

# What the arrows send once a program has asked for application cursor keys, as curses does.
APPLICATION_KEYS: dict[str, str] = {name: f"\x1bO{letter}" for name, letter in _ARROWS.items()}

SIGNAL_KEYS = ("ctrl-c", "ctrl-\\", "ctrl-z", "ctrl-q")
"""The terminal acts on these itself, so the program need not be reading."""

MODIFIERS = {"ctrl": 4, "alt": 2, "shift": 1}
"""In the order in which a name gives them, each with its bit in the terminal's protocols."""
NAMED_KEYS = tuple(name for name in KEYS if name.partition("-")[0] not in MODIFIERS)

KEY_ALIASES = {
    "return": "enter",
    "escape": "esc",
    "del": "delete",
    "pageup": "page-up",
    "pagedown": "page-down",
    "pgup": "page-up",
    "pgdn": "page-down",
}


def parts(name: str) -> tuple[frozenset[str], str]:
    """A key's modifiers, and the key itself."""
    found = re.fullmatch(r"((?:(?:ctrl|alt|shift)[-+])*)(.*)", name.lower(), re.DOTALL)
    assert found
    base = found[2].replace("+", "-") if len(found[2]) > 1 else found[2]
    return frozenset(re.findall(r"\w+", found[1])), KEY_ALIASES.get(base, base)


def named(modifiers: frozenset[str] | set[str], base: str) -> str:
    return "-".join([*(one for one in MODIFIERS if one in modifiers), base])


def usual_name(written: str) -> str | None:
    """None if it names no key. A character is a key only with a modifier, since a text step types it."""
    modifiers, base = parts(written)
    is_character = len(base) == 1 and "!" <= base <= "~"
    return named(modifiers, base) if base in NAMED_KEYS or (modifiers and is_character) else None


def all_names() -> list[str]:
    """The usual name of every key that a step can press, those with the fewest modifiers first."""
    bases = [*NAMED_KEYS, *ascii_lowercase, *digits, *punctuation]
    held = (set(some) for count in range(len(MODIFIERS) + 1) for some in itertools.combinations(MODIFIERS, count))
    return [name for modifiers in held for base in bases if (name := usual_name(named(modifiers, base)))]


def xterm_bytes(name: str, application_keys: bool = False) -> bytes | None:
    """What an xterm sends while no newer protocol is on. None if it cannot tell that key from another."""
    if name in KEYS:
        return (APPLICATION_KEYS if application_keys and name in APPLICATION_KEYS else KEYS)[name].encode()
    modifiers, base = parts(name)
    number = 1 + sum(MODIFIERS[one] for one in modifiers)
    if sequence := re.fullmatch(r"\x1b[\[O](\d*)(.)", KEYS.get(base, "")):
        return f"\x1b[{sequence[1] or 1};{number}{sequence[2]}".encode()
    if "alt" in modifiers:
        rest = xterm_bytes(named(modifiers - {"alt"}, base))
        return rest and b"\x1b" + rest
    if len(base) == 1 and (not modifiers or (modifiers == {"shift"} and base.isalpha())):
        return (base.upper() if modifiers else base).encode()
    return {"ctrl-backspace": b"\b", "ctrl-@": b"\0", "ctrl-/": b"\x1f"}.get(name)
