"""Finds what each step answered where the golden does not show it, from the answers that name the new prompts."""

from collections import deque

from harness.compare.prompts import Prompt
from harness.model.case import Case
from harness.model.improvising import View
from harness.model.policy import Policy
from harness.model.steps import Pause, Step
from harness.workflows.mending.fitter import Knowledge
from harness.workflows.mending.replay import prompt_in
from harness.workflows.transcribing import transcribe_any


def cause(case: Case) -> str | None:
    """The part of the case that can keep its golden from showing the prompts."""
    if case.names_frames:
        return "named frames"
    if case.rearranging_filter:
        return f"the filter {case.rearranging_filter}"
    return "echo: false" if case.mode == "pty" and not case.echo else None


def reason(case: Case) -> str:
    return (
        f"with {cause(case)}, its golden does not show what each step answered; "
        "name every new prompt with --answer REGEX STEPS, or edit its input by hand"
    )


class _InOrder:
    """Gives each prompt that an answer names that answer, and every other the case's next step."""

    def __init__(self, case: Case, known: Knowledge) -> None:
        self._case, self._known = case, known
        self._answer: deque[Step] = deque()
        self._last_answered: str | None = None
        self._text = ""
        self.has_answered = False
        self.prompts: list[Prompt] = []
        """What each of the case's steps has met."""

    def __call__(self, view: View) -> Step | None:
        self._text = view.text if view.is_screen else self._text + view.text
        step = self._answer.popleft() if self._answer else self._step_for(prompt_in(self._text, self._case))
        if step and step.sends:
            self._text = ""
        return step

    def _step_for(self, prompt: Prompt) -> Step | None:
        answers = (one.steps for one in self._known.answers if one.pattern.search(prompt.text))
        if prompt.key not in self._known.old and (answer := next(answers, None)):
            if prompt.text == self._last_answered:
                return None
            self._last_answered, self.has_answered = prompt.text, True
            self._answer.extend(answer)
            return self._answer.popleft()
        self._last_answered = None
        for step in self._case.steps[len(self.prompts) :]:
            self.prompts.append(prompt)
            if step.sends or isinstance(step, Pause):
                return step
        return None


def old_prompts(case: Case, known: Knowledge) -> list[Prompt] | None:
    """What each step answers, and then the end, if the steps all fit once the new prompts have their answers."""
    player = _InOrder(case, known)
    run = transcribe_any(case._replace(steps=()), Policy(cold=True, improviser=player))
    if run.problems or not player.has_answered or any(step.sends for step in case.steps[len(player.prompts) :]):
        return None
    end = prompt_in(run.views[-1].text, case)
    return player.prompts + [end] * (len(case.steps) + 1 - len(player.prompts))
