"""Finds the secrets among keys that a program read one by one."""

from collections.abc import Sequence
from typing import NamedTuple

from harness.drive.capture.passwords import MIN_UNSEEN, hides_keys, hides_paste, is_seen, starts_a_line
from harness.drive.capture.prompts import prompt_of, secret_asked
from harness.model.improvising import View
from harness.model.steps import Step

MAX_PASSWORD = 200
MIN_UNENDED = 3
"""Fewer keys than this, with no Enter or Tab after them, are more likely commands."""


class FieldKey(NamedTuple):
    """A character or a paste, with what the program made of it."""

    text: str
    pauses: Sequence[Step]
    """Those that came before it."""
    before: View
    after: View
    shown: bytes = b""
    moment: int = 0
    """Its place among all the keystrokes of the recording."""


class Hidden(NamedTuple):
    """The keys from `start` up to `end` are a secret."""

    start: int
    end: int
    prompt: str


def _prompt(key: FieldKey) -> str:
    return prompt_of(key.before, key.after)


def _end_of_answer(keys: Sequence[FieldKey], start: int) -> int:
    """Where the keys for one prompt end. A PIN of a fixed length needs no Enter, so others may follow."""
    asked = secret_asked(_prompt(keys[start]))
    for at in range(start + 1, len(keys)):
        now = secret_asked(_prompt(keys[at]))
        # In a stream, a counter or a mask may have been drawn over the prompt.
        has_moved_on = now != asked and (bool(now) or keys[at].before.is_screen)
        if has_moved_on or starts_a_line(keys[at - 1].shown):
            return at
    return len(keys)


def asked_for(keys: Sequence[FieldKey], ending: str) -> list[Hidden]:
    """The runs of keys that were typed unseen at a prompt for a secret. `ending` is the key after the last."""
    found = []
    start = 0
    while start < len(keys):
        prompt = _prompt(keys[start])
        if not secret_asked(prompt):
            start += 1
            continue
        end = _end_of_answer(keys, start)
        text, shown = "".join(key.text for key in keys[start:end]), b"".join(key.shown for key in keys[start:end])
        is_whole = len(text) >= MIN_UNENDED or (end == len(keys) and ending in ("\r", "\n", "\t"))
        if is_whole and not is_seen(text, prompt, shown, keys[start].before, keys[end - 1].after):
            found.append(Hidden(start, end, prompt))
        start = end
    return found


def masked(keys: Sequence[FieldKey], ending: str) -> list[Hidden]:
    """The last keys, if they look like a password whatever the prompt. The first may have been commands."""
    answers = [(key.text, key.shown) for key in keys]
    starts = range(max(0, len(keys) - MAX_PASSWORD), len(keys))
    start = next((at for at in starts if hides_keys(answers[at:]) or hides_paste(*answers[at])), None)
    if start is None:
        return []
    # With no Enter, keys that show nothing, or one key that draws a row of stars, may as well be moves in a game.
    has_masks = any(key.shown for key in keys[start:])
    is_varied = len(set("".join(key.text for key in keys[start:]))) >= MIN_UNSEEN
    if ending in ("\r", "\n") or (has_masks and (ending == "\t" or is_varied)):
        return [Hidden(start, len(keys), _prompt(keys[start]))]
    return []
