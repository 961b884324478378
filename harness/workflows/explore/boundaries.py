"""Searches for the numbers at which a prompt's reply changes, such as the most that can be spent."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from harness.model.case import Case
from harness.model.steps import Line
from harness.workflows.explore.trial import Trial

MAX_BOUNDARIES = 6
MAX_SITES = 4
"""Both are for one prompt. In a game of chance, almost any two numbers get different replies."""

Reply = tuple[int, str]
"""The kind of a reply: its wording, and the prompt that follows."""


class Boundary(NamedTuple):
    """Two prompts with the same replies on each side have one boundary, as when a question is asked again."""

    below: Reply
    above: Reply


class TypedNumber(NamedTuple):
    """A whole number that a session typed."""

    at: int
    """How many steps came before it."""
    place: int
    """The same for all sessions that start alike and take the same steps up to here."""
    prompt: str
    value: int
    reply: Reply


def typed_numbers(trial: Trial) -> Iterator[TypedNumber]:
    case = trial.case
    place = hash((case.seed, case.lang))
    for at, (step, following) in enumerate(zip(case.steps, trial.prompts[1:], strict=False)):
        if isinstance(step, Line) and re.fullmatch(r"0|-?[1-9][0-9]{0,8}", step.text):
            reply = trial.wordings[at + 1], following
            yield TypedNumber(at, place, trial.prompts[at], int(step.text), reply)
        # As text, since -1 and -2 have one hash.
        place = hash((place, repr(step)))


def changes(replies: dict[int, Reply]) -> Iterator[tuple[int, int, Boundary]]:
    """Each two values that have different replies, and no tried value between them."""
    for low, high in itertools.pairwise(sorted(replies)):
        if replies[low] != replies[high]:
            yield low, high, Boundary(replies[low], replies[high])


class Site(NamedTuple):
    """A place in a session at which one number after another is tried."""

    start: Case
    prompt: str
    shown: list[int]
    """The numbers that were last on the screen, and those of each new kind of reply, which may name a limit."""
    replies: dict[int, Reply]
    asked: set[int]


class Bisection:
    """The search for one program's boundaries. Each session tries one number."""

    def __init__(self) -> None:
        self._sites: dict[int, Site] = {}
        self._met: set[tuple[str, Reply]] = set()
        self._found: set[Boundary] = set()
        self._sites_at: Counter[str] = Counter()
        self._found_at: Counter[str] = Counter()

    def learn(self, trial: Trial, last: int) -> None:
        """A number that brings a new kind of reply opens a site, if no more than `last` steps lead there."""
        for at, place, prompt, value, reply in typed_numbers(trial):
            is_new = (prompt, reply) not in self._met
            if is_new and place not in self._sites and at <= last and self._sites_at[prompt] < MAX_SITES:
                shown = list(itertools.chain(*trial.numbers[max(0, at - 3) : at + 1]))[-12:]
                self._sites[place] = Site(trial.case._replace(steps=trial.case.steps[:at]), prompt, shown, {}, set())
                self._sites_at[prompt] += 1
            if site := self._sites.get(place):
                self._met.add((prompt, reply))
                if reply not in site.replies.values():
                    site.shown.extend(number for number in trial.numbers[at + 1][:2] if number != value)
                site.replies.setdefault(value, reply)
                for low, high, boundary in changes(site.replies):
                    if high - low == 1 and boundary not in self._found:
                        self._found.add(boundary)
                        self._found_at[prompt] += 1

    def next_case(self) -> Case | None:
        """The steps up to a site and the next number to try there, or None if there is none for now."""
        searched: set[Boundary] = set()
        for site in self._sites.values():
            for value in self._wanted(site, searched):
                if value not in site.asked and value not in site.replies:
                    site.asked.add(value)
                    return site.start._replace(steps=(*site.start.steps, Line(str(value))))
        return None

    def _wanted(self, site: Site, searched: set[Boundary]) -> Iterator[int]:
        """`searched` has the boundaries that earlier sites are closing in on, and gets those of this one."""
        if self._found_at[site.prompt] >= MAX_BOUNDARIES:
            return
        for low, high, boundary in changes(site.replies):
            if boundary not in self._found and boundary not in searched:
                searched.add(boundary)
                yield between(low, high, site.shown)
        yield from (-1, 1, 1000, 100_000)


def between(low: int, high: int, shown: Sequence[int]) -> int:
    """The value to try next. A limit is often 0 or on the screen, and is more often small than large."""
    likely = sorted({near for number in (0, *shown) for near in (number - 1, number, number + 1) if low < near < high})
    if likely:
        return likely[len(likely) // 2]
    if low > 0 and high > 4 * low:
        return math.isqrt(low * high)
    return (low + high) // 2
