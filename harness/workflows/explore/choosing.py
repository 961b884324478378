"""Chooses the few sessions that a fault in the program is most likely to change."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from harness.workflows.explore.boundaries import MAX_BOUNDARIES, Boundary, Reply, changes, typed_numbers
from harness.workflows.explore.search import program_of
from harness.workflows.explore.trial import Trial

MAX_KEPT = 20
FULL_SUITE = 20
"""A program with this many kept cases gets no more for their details alone, as there are always other numbers."""
RICHEST = 4
"""This many are chosen for their details before the rest take up the room."""

Shown = dict[object, int]
"""Things that a session shows, each with the number of steps that it takes."""


class Candidate(NamedTuple):
    trial: Trial
    kinds: Shown
    """Features, and lines of the source."""
    sides: Shown
    """Numbers typed just below or above a boundary."""
    details: Shown
    """Lines with numbers, and drawings."""

    @property
    def musts(self) -> set[object]:
        return {*self.kinds, *self.sides}


def subject_of(trial: Trial) -> object:
    return program_of(trial.case), trial.case.lang


def kinds_of(trial: Trial) -> Shown:
    """All the kinds of thing that a session shows before any fault."""
    shown: Shown = {}
    subject = subject_of(trial)
    for steps, features in enumerate(trial.features[: trial.sound_steps + 1]):
        for feature in features:
            shown.setdefault((subject, feature), steps)
    if not trial.symptoms:
        shown |= {(subject, line): len(trial.case.steps) for line in sorted(trial.lines_reached)}
    return shown


def _details_of(trial: Trial) -> Shown:
    shown: Shown = {}
    subject = hash(subject_of(trial))
    for steps, details in enumerate(trial.details[: trial.sound_steps + 1]):
        for detail in details:
            shown.setdefault((subject, detail), steps)
    return shown


def _side(subject: object, place: int, prompt: str, value: int, reply: Reply) -> object:
    """A limit at 0 is the same wherever its prompt is met, so one session can show several. Others may move."""
    return subject, prompt if abs(value) <= 1 else place, value, reply


def _sides(written: Sequence[Trial], played: Sequence[Trial]) -> set[object]:
    """Both sides of each boundary. One place stands for each: a written one, if any."""
    replies: defaultdict[tuple[object, int, str], dict[int, Reply]] = defaultdict(dict)
    found: set[tuple[object, Boundary]] = set()
    found_at: Counter[tuple[object, str]] = Counter()
    sides = set()
    for trials in (written, played):
        for trial in trials:
            subject = subject_of(trial)
            for typed in typed_numbers(trial):
                replies[subject, typed.place, typed.prompt].setdefault(typed.value, typed.reply)
        for (subject, place, prompt), by_value in replies.items():
            for low, high, boundary in changes(by_value):
                if high - low == 1 and (subject, boundary) not in found and found_at[subject, prompt] < MAX_BOUNDARIES:
                    found.add((subject, boundary))
                    found_at[subject, prompt] += 1
                    sides |= {_side(subject, place, prompt, value, by_value[value]) for value in (low, high)}
    return sides


def candidates(written: Sequence[Trial], played: Sequence[Trial]) -> list[Candidate]:
    """The played sessions, each with what it shows and the written ones do not."""
    sides = _sides(written, played)

    def shown_by(trial: Trial) -> tuple[Shown, Shown, Shown]:
        subject = subject_of(trial)
        met: Shown = {}
        for at, place, prompt, value, reply in typed_numbers(trial):
            if (side := _side(subject, place, prompt, value, reply)) in sides and at < trial.sound_steps:
                met.setdefault(side, at + 1)
        return kinds_of(trial), met, _details_of(trial)

    known = {thing for trial in written for group in shown_by(trial) for thing in group}
    return [
        Candidate(
            trial, *({one: steps for one, steps in group.items() if one not in known} for group in shown_by(trial))
        )
        for trial in played
    ]


def choose(offered: Sequence[Candidate], kept_before: Counter[object]) -> tuple[list[Candidate], int]:
    """The sessions to keep, and how many kinds and sides they leave out. `kept_before` counts cases by subject."""
    musts = {thing for one in offered for thing in one.musts}
    details = {thing for one in offered for thing in one.details}
    counts = kept_before.copy()
    chosen: list[Candidate] = []

    def take(one: Candidate) -> None:
        chosen.append(one)
        counts[subject_of(one.trial)] += 1
        musts.difference_update(one.musts)
        details.difference_update(one.details)

    def richness(one: Candidate) -> tuple[int, bool, int]:
        return len(details.intersection(one.details)), one.trial.exit is not None, -len(one.trial.case.steps)

    def take_for_details(most: int) -> None:
        while len(chosen) < most:
            with_room = (one for one in offered if counts[subject_of(one.trial)] < FULL_SUITE)
            best = max(with_room, key=richness, default=None)
            if best is None or details.isdisjoint(best.details):
                return
            take(best)

    take_for_details(RICHEST)
    while musts and len(chosen) < MAX_KEPT:
        take(max(offered, key=lambda one: (len(musts & one.musts), richness(one))))
    take_for_details(MAX_KEPT)
    for one in list(chosen):
        others = [other for other in chosen if other is not one]
        if {thing for other in others for thing in (*other.musts, *other.details)} >= {*one.musts, *one.details}:
            chosen = others
    return chosen, len(musts)
