"""Groups an input's steps by the prompt that they answered, and puts a fitted input together again."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from harness.compare.prompts import Prompt
from harness.model.steps import NamedFrame, Step, Wait, ends_a_line

Plan = tuple[int | Step, ...]
"""A new input. A number keeps the old step of that index as it is written."""


class Page(NamedTuple):
    """A prompt, with the steps that answered it. One page of a wizard takes several keys."""

    prompt: Prompt
    steps: range


class Visit(NamedTuple):
    """A prompt that the program now shows, and what it was given."""

    prompt: Prompt
    page: int | None
    """The number of the old page whose steps it takes. None for a new prompt."""
    plan: Plan
    rechoice: str = ""
    """If the plan has other keys for a menu: what the old keys used to choose, and now choose."""
    items: tuple[str, ...] = ()
    """What those other keys must choose."""


def pages_of(steps: Sequence[Step], prompts: Sequence[Prompt], is_screen: bool) -> list[Page]:
    """A step that sends nothing belongs to a page only if it stands between two of that page's steps."""
    pages: list[Page] = []
    for index, step in enumerate(steps):
        if not step.sends:
            continue
        if pages and _continues(pages[-1], steps, prompts[index], is_screen):
            pages[-1] = pages[-1]._replace(steps=range(pages[-1].steps.start, index + 1))
        else:
            pages.append(Page(prompts[index], range(index, index + 1)))
    return pages


def _continues(page: Page, steps: Sequence[Step], prompt: Prompt, is_screen: bool) -> bool:
    if is_screen:
        return prompt.key == page.prompt.key
    return prompt == page.prompt and not ends_a_line(steps[page.steps[-1]])


def between(pages: Sequence[Page], number: int, length: int) -> range:
    """The steps that send nothing just before this page. The number after the last page's stands for the end."""
    start = pages[number - 1].steps.stop if number else 0
    return range(start, pages[number].steps.start if number < len(pages) else length)


def awaits(step: Step, text: str) -> bool:
    """Whether it is a wait step that this text would satisfy."""
    try:
        return isinstance(step, Wait) and re.search(step.value, text, re.MULTILINE) is not None
    except re.error:
        # It may become a regex only once its variables are replaced.
        return False


def assembled(steps: Sequence[Step], pages: Sequence[Page], visits: Sequence[Visit], end: Prompt) -> Plan:
    """The steps of the visits, with each step that sends nothing beside the neighbour that it is about.

    A frame, and a wait for a prompt's own text, go with the page after them. Any other is about the reply to the page
    before it. No check is dropped, except a wait for a prompt that is gone.
    """
    places = {visit.page: place for place, visit in enumerate(visits) if visit.page is not None}
    places[len(pages)] = len(visits)
    shown = [*(visit.prompt.shown for visit in visits), end.shown]
    gaps: list[list[int]] = [[] for _ in shown]
    for number in range(len(pages) + 1):
        next_kept = next(places[later] for later in range(number, len(pages) + 1) if later in places)
        place = places[number - 1] + 1 if number - 1 in places else next_kept
        if number == 0:
            place = 0
        for index in between(pages, number, len(steps)):
            step = steps[index]
            if number < len(pages) and awaits(step, pages[number].prompt.text):
                if number not in places:
                    continue
                place = places[number]
            elif isinstance(step, NamedFrame):
                place = places.get(number, place)
            else:
                place = next((at for at in range(place, next_kept + 1) if awaits(step, shown[at])), place)
            gaps[place].append(index)
    plan: list[int | Step] = []
    for gap, visit in zip(gaps, visits, strict=False):
        plan += [*gap, *visit.plan]
    return (*plan, *gaps[-1])


def steps_of(plan: Plan, old: Sequence[Step]) -> tuple[Step, ...]:
    return tuple(old[item] if isinstance(item, int) else item for item in plan)
