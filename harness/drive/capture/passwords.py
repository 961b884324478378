"""Recognises a password that a program reads key by key, from what it shows in place of the keys."""

import re
from collections.abc import Sequence

from harness.drive.capture.prompts import secret_asked
from harness.model.improvising import View
from harness.model.text import ANSI, decode

_MASKS = "*•●∙⦁○◦▪■⬤∗✱"
_ONE_MASK = rf"[\s\b]*[{_MASKS}][\s\b]*"
MIN_UNSEEN = 4
"""Fewer keys than this that show nothing are more likely keys that the program ignores."""


def _text(shown: bytes) -> str:
    return decode(re.sub(ANSI, b"", shown))


def _longest_mask(text: str) -> int:
    return max(map(len, re.findall(f"[{_MASKS}]+", text)), default=0)


def hides_keys(keys: Sequence[tuple[str, bytes]]) -> bool:
    """Each key comes with what it made the program print: nothing, one more mask, or the whole field again."""
    # A program that draws on a timer answers only some of the keys.
    answers = {count: _text(shown) for count, (_, shown) in enumerate(keys, 1) if shown}
    if not answers:
        return len(keys) >= MIN_UNSEEN
    if all(key in _MASKS for key, _ in keys):
        return False
    if len(answers) == len(keys) and all(re.fullmatch(_ONE_MASK, text) for text in answers.values()):
        return True
    # Any one character serves as a mask, if it stands for different keys.
    if len(answers) == len(keys) >= MIN_UNSEEN and len("".join(set(answers.values()))) == 1:
        return len({key for key, _ in keys}) > 1
    masks = list(map(_longest_mask, answers.values()))
    return masks[-1] >= max(answers) and masks[-1] > masks[0] > 0


def hides_line(line: str, shown: bytes) -> bool:
    """For a line that was typed all at once."""
    text = _text(shown)
    masked = _longest_mask(text) == len(line) or sum(map(text.count, _MASKS)) == len(line)
    return bool(line) and line not in text and (masked or (len(line) >= MIN_UNSEEN and text[:1] in ("\r", "\n")))


def hides_paste(text: str, shown: bytes) -> bool:
    return len(text) > 1 and (hides_line(text, shown) if shown else len(text) >= MIN_UNSEEN)


def starts_a_line(shown: bytes) -> bool:
    """Whether the output goes on to a new line, and does not go back up to draw the last again."""
    return b"\n" in shown and not re.search(rb"\x1b(?:\[[\d;]*[AFHdu]|[8M])", shown)


def is_seen(typed: str, prompt: str, shown: bytes, before: View, after: View) -> bool:
    """Whether the program showed the text as it was typed. A prompt that is drawn again does not count."""
    if before.is_screen and after.text.count(typed) > before.text.count(typed):
        return True
    text = _text(shown).replace(secret_asked(prompt), "")
    # On a stream, what follows the line's end is the program's answer.
    return typed in (text if before.is_screen else text.partition("\n")[0])
