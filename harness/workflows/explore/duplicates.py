"""Tells whether a disagreement is one that has been reported, since one fault shows in many ways."""

from collections.abc import Sequence

from harness.model.case import Case
from harness.model.steps import Step
from harness.workflows.explore.trial import Trial


class Disagreements:
    """Two are taken for one if they follow the same sort of step, at the same prompt or in another language."""

    def __init__(self, written: Sequence[Case]) -> None:
        self._commands = {step for case in written for step in case.steps if not any(map(str.isdigit, step.text[1:]))}
        self._places: dict[tuple[object, object], set[tuple[str, str]]] = {}
        """For each program and sort of step, the languages and prompts."""

    def has(self, program: object, trial: Trial, steps: int) -> bool:
        """The disagreement follows that many of the trial's steps."""
        if not 0 < steps <= min(len(trial.case.steps), len(trial.prompts)):
            return False
        places = self._places.get((program, self._sort_of(trial.case.steps[steps - 1])), ())
        return any(lang != trial.case.lang or prompt == trial.prompts[steps - 1] for lang, prompt in places)

    def add(self, program: object, trial: Trial, steps: int) -> None:
        if 0 < steps <= min(len(trial.case.steps), len(trial.prompts)):
            places = self._places.setdefault((program, self._sort_of(trial.case.steps[steps - 1])), set())
            places.add((trial.case.lang, trial.prompts[steps - 1]))

    def _sort_of(self, step: Step) -> object:
        """A key, a single character or a word of the written cases may be a command, so it is a sort of its own."""
        text = step.text.strip()
        if not step.types_text or step in self._commands or (len(text) == 1 and text.isascii()):
            return text.lower() if step.types_text else step
        return text and (text.isascii(), any(map(str.isdigit, text)))
