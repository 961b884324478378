"""Replays one case to fit its input, and once more to prove the fit. It runs in a worker."""

import os
from collections import deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from harness.compare import verdict
from harness.compare.normalise import normalised
from harness.compare.prompts import Prompt, answered, met, prompt_of
from harness.compare.secrets import hide_in_message
from harness.drive.capture.prompts import secret_asked
from harness.model.case import Case
from harness.model.improvising import View
from harness.model.policy import Policy
from harness.model.results import OUTPUT_FAULTS, CaseResult
from harness.model.steps import Line, Step, Text, Type
from harness.model.text import decode, encode, quoted
from harness.model.transcript import Transcript
from harness.workflows.mending.choices import Choices, missed
from harness.workflows.mending.fitter import Fit, Fitter, Knowledge
from harness.workflows.mending.pages import Plan, steps_of
from harness.workflows.play import no_goldens, play
from harness.workflows.recording import echoed_secrets, secret_steps
from harness.workflows.transcribing import transcribe_any

NO_ECHO = (
    "with echo: false, its golden does not show whether its steps already suit the new order; "
    "put them in order by hand, and then run it with --update"
)
IN_SIGHT = (
    "the answer to {} looks like a real secret, and would be saved, since it shows as it is typed; "
    "give a made-up one such as test, or record the case again"
)


class Examined(NamedTuple):
    result: CaseResult
    prompts: list[Prompt] | None
    """What each step answered in the golden, and where that ends."""


def examine(case: Case) -> Examined:
    """Play the case as it stands."""
    played = play(case, Policy())
    golden = played.goldens[_leader(case)].get(None)
    # With no echo, a mere difference may come from an input that was edited, which must then stay as it is.
    only_differs = played.result.status == "failed" and played.result.reasons <= OUTPUT_FAULTS
    run = None if case.echo or only_differs else played.transcripts.get(_leader(case))
    return Examined(played.result, answered(case, golden, run) if golden else None)


def _leader(case: Case) -> str:
    return next((one for one in case.implementations if not one.differs), case.implementations[0]).name


def prompt_in(text: str, case: Case) -> Prompt:
    """The prompt as a golden would hold it, after those of the case's filters that leave its lines in place."""
    filters = tuple(one for one in case.filters if one.name not in ("sort", "words"))
    filtered = normalised(Transcript(screen=encode(text)), case._replace(filters=filters))
    return prompt_of(decode(filtered.screen), case.mode == "screen")


class _Improviser:
    """Asks the fitter at each prompt, and gives out its steps one by one."""

    def __init__(self, case: Case, fitter: Fitter) -> None:
        self._case, self._fitter = case, fitter
        self._queue = deque(fitter.opening())
        self._text = ""
        """In a stream, what was printed since the last step that sent something."""

    def __call__(self, view: View) -> Step | None:
        self._text = view.text if view.is_screen else self._text + view.text
        if not self._queue:
            self._queue.extend(self._fitter.steps_for(prompt_in(self._text, self._case)._replace(styles=view.styles)))
        if not self._queue:
            return None
        if self._queue[0].sends:
            self._text = ""
        return self._queue.popleft()


def fit(case: Case, prompts: Sequence[Prompt], known: Knowledge, choices: Choices | None) -> Fit:
    """The input that suits the program as it now is, or why there is none."""
    case = case._replace(implementations=tuple(sorted(case.implementations, key=lambda one: bool(one.differs))))
    fitter = Fitter(case.steps, prompts, case.mode == "screen", case.end == "exit", known, choices)
    run = transcribe_any(case._replace(steps=()), Policy(cold=True, improviser=_Improviser(case, fitter)))
    if run.never_ran:
        return Fit(reason=run.problems[0].text)
    found = fitter.fit(prompt_in(run.views[-1].text, case))
    if found.plan is not None and steps_of(found.plan, case.steps) != case.steps:
        if _would_look_unmended(case, steps_of(found.plan, case.steps)):
            return Fit(reason=NO_ECHO)
        texts = _new_passwords(case, found, run)
        if prompt := _asks_in_sight(found, texts):
            return Fit(reason=IN_SIGHT.format(quoted(prompt.text)))
        with secret_steps.exported(texts):
            found = _proved(case, _with_variables(found, texts), run)
    return _without_secrets(found, run.secrets)


def _would_look_unmended(case: Case, steps: Sequence[Step]) -> bool:
    """Whether the golden would fit these steps as well as the old ones, so that the next `mend` would undo this."""
    counts = {len([step for step in side if step.sends]) for side in (steps, case.steps)}
    return case.mode == "pty" and not case.echo and len(counts) == 1


def _new_passwords(case: Case, found: Fit, run: Transcript) -> dict[str, str]:
    """The new answers that the program read as it would a password, each by the variable that is to hold it."""
    added = {step.value for step in found.plan or () if isinstance(step, Step) and step.types_text}
    unseen = ((run.improvised[index].value, prompt) for index, prompt in reversed(run.unechoed))
    prompts = {text: prompt for text, prompt in unseen if text in added and (case.echo or secret_asked(prompt))}
    if not prompts:
        return {}
    in_use = secret_steps.names_in_use(case.sources[0], case)
    return secret_steps.named(secret_steps.stems_for(prompts), in_use, os.environ)


def _asks_in_sight(found: Fit, hidden: Mapping[str, str]) -> Prompt | None:
    """A new prompt for a secret, whose answer looks real and is not among those that are hidden."""
    for visit in found.visits:
        if visit.page is None and echoed_secrets.names_the_secret_itself(visit.prompt.text):
            texts = {step.value for step in visit.plan if isinstance(step, Line | Text | Type)} - set(hidden.values())
            if any(echoed_secrets.looks_real(text, visit.prompt.text) for text in texts):
                return visit.prompt
    return None


def _with_variables(found: Fit, texts: Mapping[str, str]) -> Fit:
    """The fit, with a secret step wherever a new answer would type one of the texts."""

    def without_texts(plan: Plan) -> Plan:
        steps: list[int | Step] = []
        for item in plan:
            steps += secret_steps.without_texts([item], texts) if isinstance(item, Line | Text | Type) else [item]
        return tuple(steps)

    if not texts or found.plan is None:
        return found
    visits = tuple(visit._replace(plan=without_texts(visit.plan)) for visit in found.visits)
    return found._replace(plan=without_texts(found.plan), visits=visits)


def _proved(case: Case, found: Fit, fitting: Transcript) -> Fit:
    """The fit, if the new input plays soundly as it is written, and meets the same prompts again."""
    assert found.plan is not None
    mended = case._replace(steps=steps_of(found.plan, case.steps))
    policy = Policy(cold=True, improviser=lambda view: None)
    run = transcribe_any(mended, policy)
    judged = verdict.judge(mended, _leader(case), run, no_goldens(case), policy)
    if faults := [problem.text for problem in judged.problems if problem.reason != "no-transcript"]:
        return Fit(reason=f"with the mended input it still fails: {faults[0]}", visits=found.visits)
    if _keys_met(run, mended.steps, case) != _keys_met(fitting, fitting.improvised, case):
        return Fit(reason="its prompts differ from one run to the next", visits=found.visits)
    if reason := missed(found.visits, case.steps, mended.steps, met(mended, run) or []):
        return Fit(reason=reason, visits=found.visits)
    return found


def _keys_met(run: Transcript, steps: Sequence[Step], case: Case) -> list[str]:
    keys, text = [], ""
    for step, view in zip(steps, run.views, strict=False):
        text = view.text if view.is_screen else text + view.text
        if step.sends:
            keys.append(prompt_in(text, case).key)
            text = ""
    return keys


def _without_secrets(found: Fit, secrets: tuple[str, ...]) -> Fit:
    """What is shown to the person comes from views, in which no secret has been hidden."""
    if not secrets:
        return found

    def hidden(prompt: Prompt) -> Prompt:
        text, shown = hide_in_message(prompt.text, secrets), hide_in_message(prompt.shown, secrets)
        return prompt._replace(text=text, shown=shown)

    return found._replace(
        unanswered=hidden(found.unanswered) if found.unanswered else None,
        reason=hide_in_message(found.reason, secrets),
        visits=tuple(
            visit._replace(prompt=hidden(visit.prompt), rechoice=hide_in_message(visit.rechoice, secrets))
            for visit in found.visits
        ),
    )
