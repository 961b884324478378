"""The cases that a recording might become, from the simplest to the most exact, and the reason for each choice."""

import os
import re
import shutil
from collections.abc import Collection, Iterator
from typing import NamedTuple

from harness.load.writing import Value, flow
from harness.model.case import Case, Mode

Pin = tuple[str, ...]

RANDOM: Pin = ("random",)
CLOCK: Pin = ("clock",)
SYSTEM: Pin = ("system",)
ALL_PINS: Pin = ("system", "pid")
SHORTER_PACES = (0.05, 0.25)
"""Those that are tried before the default. The first lets a program that draws 30 times a second draw once."""

FEWER_PAUSES = (1, 2, 4)
"""A game that seeds from the clock after its first prompts depends on the pauses up to then, and on no others."""

_INTERPRETER = re.compile(r"(?:python|pypy|node|nodejs|perl|ruby|lua|luajit|(?:ba|da|z|k)?sh|env|uvx?)[\d.]*")


class Candidate(NamedTuple):
    mode: Mode
    pin: Pin
    pauses: bool = False
    pace: float | None = None
    """None leaves it as the case has it."""
    most_pauses: int | None = None
    """Only so many of the first pauses are kept."""
    whole_lines: bool = False
    """The pauses between the keys of a line are joined."""

    @property
    def label(self) -> str:
        pauses = " and your pauses" if self.pauses else ""
        return f"mode: {self.mode}, pin: {flow(self.pin or ['none'])}{pauses}"

    def settings(self, case: Case) -> dict[str, Value]:
        """Those in which it differs from the case."""
        settings: dict[str, Value] = {}
        if self.mode != case.mode:
            settings["mode"] = self.mode
        if self.pin != case.pin:
            settings["pin"] = self.pin[0] if len(self.pin) == 1 else list(self.pin)
        if self.pace is not None:
            settings["pace"] = self.pace
        return settings


class Facts(NamedTuple):
    """What is known before any replay."""

    case: Case
    """With only what the flags and the files give."""
    given: Collection[str]
    """The names of those settings."""
    played: Case
    """As the session was played."""
    why_a_screen: str | None = None
    used_timers: bool = False
    has_pauses: bool = False
    """The person's pauses are known."""
    wants_pauses: bool = False
    has_parted_lines: bool = False
    """Some of the pauses stand between the keys of a line."""


def candidates(facts: Facts) -> Iterator[Candidate]:
    for mode in _modes(facts):
        pins = _pins(facts, mode)
        if not facts.wants_pauses:
            yield from (Candidate(mode, pin) for pin in pins)
            if facts.used_timers and facts.has_pauses and "pace" not in facts.given:
                # A person who is quicker than a second may never have seen what the default pace shows.
                yield from (
                    Candidate(mode, pin, pace=pace) for pin in pins if "system" in pin for pace in SHORTER_PACES
                )
            if facts.has_parted_lines:
                yield from (Candidate(mode, pin, pauses=True, whole_lines=True) for pin in pins if "system" in pin)
        if facts.has_pauses:
            yield from (Candidate(mode, pin, pauses=True) for pin in pins if "system" in pin)


def leaner(chosen: Candidate, facts: Facts) -> list[Candidate]:
    """The same with fewer pauses, or with each shorter pace if that would save the timers of a screen from firing."""
    if chosen.pauses and not facts.wants_pauses and not facts.used_timers:
        return [chosen._replace(most_pauses=count) for count in FEWER_PAUSES]
    is_paced = chosen.mode == "screen" and "system" in chosen.pin and not chosen.pauses and facts.used_timers
    if not is_paced or chosen.pace is not None or "pace" in facts.given:
        return []
    return [chosen._replace(pace=pace) for pace in SHORTER_PACES]


def _modes(facts: Facts) -> list[Mode]:
    if "mode" in facts.given or facts.played.mode != "screen":
        return [facts.case.mode]
    return ["screen"] if facts.why_a_screen else ["pty", "screen"]


def _pins(facts: Facts, mode: Mode) -> list[Pin]:
    if "pin" in facts.given or not facts.played.owns_clock:
        return [facts.case.pin]
    return [SYSTEM, ALL_PINS] if _why_only_system(facts, mode) else [RANDOM, CLOCK, SYSTEM, ALL_PINS]


def _why_only_system(facts: Facts, mode: Mode) -> str | None:
    """Why replays that agree without that pin would prove too little."""
    if is_compiled(facts.case):
        return "the program is compiled"
    if facts.wants_pauses:
        return "pauses need it"
    if mode == "screen" and facts.used_timers:
        return "the program runs on timers"
    return None


def is_compiled(case: Case) -> bool:
    """Whether the case runs machine code that no language pin reaches."""
    for implementation in case.implementations:
        word = implementation.command[0]
        if word.startswith(("$HARNESS_BUILD", "${HARNESS_BUILD}")):
            return True
        word = re.sub(r"\A\$\{?HARNESS_(DIR|ROOT)\}?", lambda at: case.folder if at[1] == "DIR" else case.root, word)
        path = shutil.which(os.path.join(case.cwd, word) if "/" in word else word)
        if path and not _INTERPRETER.fullmatch(os.path.basename(word)) and _is_machine_code(path):
            return True
    return False


def _is_machine_code(path: str) -> bool:
    if not os.access(path, os.R_OK):
        return True
    with open(path, "rb") as file:
        return file.read(4) == b"\x7fELF"


def explained(chosen: Candidate, facts: Facts) -> str:
    """One line on what was chosen, and why. Empty if nothing was left to choose."""
    parts = []
    if "mode" not in facts.given and chosen.mode == "screen":
        parts.append(f"mode: screen, as {facts.why_a_screen or 'a plain terminal shows something else'}")
    elif "mode" not in facts.given:
        parts.append("mode: pty, as the program prints plain lines")
    if "pin" not in facts.given and facts.played.owns_clock:
        parts.append(_pin_explained(chosen, facts))
    if chosen.pace is not None:
        parts.append(f"pace: {chosen.pace:g}, the shortest that shows the same")
    if chosen.pauses and not facts.wants_pauses:
        which = "your pauses" if chosen.most_pauses is None else "your first pauses"
        parts.append(f"{which}, as the session depends on them")
    return "chose " + "; ".join(parts) if parts else ""


def _pin_explained(chosen: Candidate, facts: Facts) -> str:
    if chosen.pin == RANDOM:
        return "the default pin, as the session repeats with it"
    if chosen.pin == CLOCK:
        why = "the program reads the time"
    elif chosen.pin == ALL_PINS:
        why = "the session depends on process ids"
    else:
        why = _why_only_system(facts, chosen.mode) or "the session does not repeat without it"
    return f"pin: {flow(chosen.settings(facts.case)['pin'])}, as {why}"
