"""Tells text from commands, among the characters that a program read one by one. Text is what it drew as typed."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from harness.model.improvising import View
from harness.model.steps import Key, Pause, Step, Text, Type
from harness.model.text import ANSI, decode

LAG = 2
"""A program that draws on a timer may show a character only after this many further keys."""
_AFTER_TEXT = (Key("enter"), Key("tab"), Key("shift-tab"), Key("backspace"))


class AtKey(NamedTuple):
    """What the person saw as they pressed a key, or as the recording ended."""

    view: View
    shown: bytes
    """The output since the key before."""


@dataclass(frozen=True)
class Character(Text):
    """A character that may be either text or a command."""

    moment: int = 0
    """The index of the moment at which it was pressed."""


def told_apart(steps: Sequence[Step], moments: Sequence[AtKey]) -> list[Step]:
    """The steps, with each character as a `type` step if it is text, and as a `text` step if it is a command."""
    text: set[Character] = set()
    run: list[Character] = []
    for step in (*steps, None):
        if isinstance(step, Character):
            run.append(step)
        elif not isinstance(step, Pause):
            text.update(_text_in(run, step, moments))
            run = []

    def plain(step: Step) -> Step:
        if not isinstance(step, Character):
            return step
        return Type(step.value) if step in text else Text(step.value)

    return list(map(plain, steps))


def _text_in(run: Sequence[Character], ending: Step | None, moments: Sequence[AtKey]) -> list[Character]:
    """A game may list the letters that were tried, so text must also look as if it went into a field."""
    text: list[Character] = []
    for stretch in _drawn_stretches(run, moments):
        is_entered = stretch[-1] == run[-1] and ending in _AFTER_TEXT
        in_field = sum(_stays_in_a_field(one, moments) for one in stretch)
        if is_entered or 2 * in_field > len(stretch):
            text += stretch
    return text


def _drawn_stretches(run: Sequence[Character], moments: Sequence[AtKey]) -> list[list[Character]]:
    """The parts of a run that appeared as typed. They are sought in pairs, since a field may scroll or wrap."""
    drawn: set[int] = set()
    inked = [at for at, one in enumerate(run) if not one.value.isspace()]
    for first, last in itertools.pairwise(inked):
        if _appears(run[first : last + 1], run[0], moments):
            drawn.update(range(first, last + 1))
    for at, one in enumerate(run):
        if one.value.isspace() and at - 1 in drawn:
            drawn.add(at)
    groups = itertools.groupby(range(len(run)), drawn.__contains__)
    return [[run[at] for at in places] for is_drawn, places in groups if is_drawn]


def _appears(part: Sequence[Character], first_of_run: Character, moments: Sequence[AtKey]) -> bool:
    text = "".join(one.value for one in part)
    start, end = part[0].moment, part[-1].moment + 1
    if not moments[start].view.is_screen:
        shown = b"".join(moment.shown for moment in moments[start + 1 : end + LAG + 1])
        return text in decode(re.sub(ANSI, b"", shown))
    # A suggestion may have put the text there already, in answer to the first keys of the run.
    before = min(moments[at].view.text.count(text) for at in (start, first_of_run.moment))
    return any(moment.view.text.count(text) > before for moment in moments[end : end + LAG + 1])


def _stays_in_a_field(character: Character, moments: Sequence[AtKey]) -> bool:
    """Whether the character went to the cursor's row, or else changed no more than one row."""
    before, after = (moment.view for moment in moments[character.moment : character.moment + 2])
    if not before.is_screen:
        return True
    rows = list(itertools.zip_longest(before.text.split("\n"), after.text.split("\n"), fillvalue=""))
    changed = {at: (old, new) for at, (old, new) in enumerate(rows) if old != new}
    old, new = changed.get(after.cursor_row, ("", ""))
    return len(changed) <= 1 or new.count(character.value) > old.count(character.value)
