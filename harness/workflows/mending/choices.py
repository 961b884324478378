"""Keeps a case on the items that it chose, where a menu now has another order. It does no I/O."""

import itertools
from collections.abc import Iterable, Sequence

from harness.compare import menus
from harness.compare.prompts import Prompt
from harness.model.screens import Picture
from harness.model.steps import Step
from harness.workflows.mending.pages import Page, Plan, Visit, steps_of


class Choices:
    """Follows the menus of one replay."""

    def __init__(self, steps: Sequence[Step], prompts: Sequence[Prompt]) -> None:
        self._steps, self._old = steps, menus.in_sight(prompts)
        self._menus = menus.MenuMemory()

    def rechosen(self, page: Page, prompt: Prompt) -> menus.Rechoice | None:
        """What the steps of an old page would choose at the prompt that it now is, if that is another item."""
        part = slice(page.steps.start, page.steps.stop)
        return menus.rechosen(self._old[part], self._menus.at(prompt), self._steps[part])

    def items(self, page: Page) -> tuple[str, ...]:
        """What the steps of an old page chose."""
        return _chosen((self._old[index], self._steps[index]) for index in page.steps)


def plan_for(steps: Sequence[Step], page: Page, old: Sequence[Step]) -> Plan:
    """The new steps of a page, with the index of each that the page already has."""
    plan: list[int | Step] = []
    start = page.steps.start
    for step in steps:
        index = next((index for index in range(start, page.steps.stop) if old[index] is step), None)
        plan.append(step if index is None else index)
        start = start if index is None else index + 1
    return tuple(plan)


def missed(visits: Sequence[Visit], old: Sequence[Step], steps: Sequence[Step], met: Sequence[Prompt]) -> str:
    """Why a replay of the mended steps, which met these prompts, does not prove the new keys. Empty if it does."""
    sent = (pair for pair in zip(menus.in_sight(met), steps, strict=False) if pair[1].sends)
    for visit in visits:
        pairs = list(itertools.islice(sent, sum(step.sends for step in steps_of(visit.plan, old))))
        if visit.rechoice and _chosen(pairs) != visit.items:
            return f"it {visit.rechoice}; the keys that should reach the old item do not"
    return ""


def _chosen(pairs: Iterable[tuple[Picture, Step]]) -> tuple[str, ...]:
    return tuple(item for picture, step in pairs if (item := menus.chosen(picture, step)))
