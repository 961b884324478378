"""What a program's escape sequences ask of a terminal, for the times when that terminal is the user's own."""

import re

QUERY = (
    rb"\x1b(?:\[(?:[>=]?0?c|\??[56]n|\?996n|\?u|\?4m|>0?q|(?:1[1345689]|2[01])t|\??\d+\$p)"
    rb"|(?:\](?:1[012]|4;\d+);\?|P[+$]q)(?:[^\x07\x1b\n]{0,200}(?:\x07|\x1b\\))?)"
)
"""A question, which the terminal answers as if the answer were typed."""
BEYOND_THE_SCREEN = rb"\x1b(?:\]52;[^\x07\x1b]*(?:\x07|\x1b\\)|\[[\d;]*[ti]|\[\??3J|\[[<=>][\d;]*[um])"
"""What acts on the clipboard, the window, a printer, the history or the keyboard."""
CELL_WIDTH, CELL_HEIGHT = 8, 16
"""The size in pixels of a cell of the emulated screen, for a program that asks."""

_MOVES = rb"\x1b\[(?:\d+;\d+[Hf]|\d*[AF]|\?(?:1049|47)h)"
_SETTING = rb"\x1b\[\?([\d;]{1,60})([hl])|\x1b\[([<=>])(\d{0,9})(?:;\d*)?u"
_ALTERNATE_SCREENS = (b"1049", b"1047", b"47")
_USUALLY_ON = (b"7", b"25")
_USUALLY_OFF = b"1 5 6 9 12 66 69 1000 1001 1002 1003 1004 1005 1006 1015 1016 2004 2026 2031 2048".split()
# For each kind of sequence whose effect lasts, the one that ends it.
_RESETS = {
    rb"\x1b\[>4;[12]m": b"\x1b[>4m",
    rb"\x1b=": b"\x1b>",
    rb"\x1b\(0": b"\x1b(B",
    rb"\x1b\[4h": b"\x1b[4l",
    rb"\x1b\[\d q": b"\x1b[0 q",
    rb"\x1b\[\d+;\d+r": b"\x1b7\x1b[r\x1b8",
    rb"\x1b\[": b"\x1b[0m",
}


def moves_cursor(output: bytes) -> bool:
    """Whether it draws at places on the screen. Editing one line, or clearing the screen, does not count."""
    return re.search(_MOVES, output) is not None


def undoing(output: bytes) -> bytes:
    """What takes a terminal out of the modes in which this output leaves it."""
    modes: dict[bytes, bool] = {}
    alternate = b""
    # The main and the alternate screen each have a stack of kitty keyboard flags, and flags set without a push.
    pushed, assigned = {False: 0, True: 0}, {False: False, True: False}
    for numbers, state, verb, count in re.findall(_SETTING, output):
        for number in numbers.split(b";"):
            modes[number] = state == b"h"
            if number in _ALTERNATE_SCREENS:
                alternate = number if modes[number] else b""
        screen = bool(alternate)
        if verb == b"=" and not pushed[screen]:
            assigned[screen] = int(count or 0) > 0
        elif verb in (b"<", b">"):
            pushed[screen] = max(0, pushed[screen] + (1 if verb == b">" else -int(count or 1)))

    def legacy_keys(screen: bool) -> bytes:
        pop = b"\x1b[<%du" % pushed[screen] if pushed[screen] else b""
        return pop + b"\x1b[=0u" if assigned[screen] else pop

    parts = [reset for pattern, reset in _RESETS.items() if re.search(pattern, output)]
    parts += [legacy_keys(True), b"\x1b[?%sl" % alternate] if alternate else []
    parts += [b"\x1b[?%sh" % number for number in _USUALLY_ON if not modes.get(number, True)]
    parts += [b"\x1b[?%sl" % number for number in _USUALLY_OFF if modes.get(number)]
    return b"".join([*parts, legacy_keys(False)])
