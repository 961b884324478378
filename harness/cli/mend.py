"""`harness mend`."""

import re
import sys
from collections.abc import Sequence

import click

from harness.cli import options
from harness.compare.prompts import Prompt
from harness.load.answers import parsed_steps
from harness.model.case import Case
from harness.model.errors import HarnessError
from harness.model.results import CaseResult
from harness.model.steps import Step
from harness.model.text import counted, quoted, visible
from harness.report.text.console import Console
from harness.report.text.failure import details
from harness.workers.pool import Pool
from harness.workflows.mending import account
from harness.workflows.mending import mend as mending
from harness.workflows.mending.fitter import Answer
from harness.workflows.mending.renames import follow_renames
from harness.workflows.running.select import Selection, select


def _answers(context: click.Context, parameter: click.Parameter, pairs: Sequence[tuple[str, str]]) -> list[Answer]:
    answers = []
    for pattern, text in pairs:
        try:
            answers.append(Answer(re.compile(pattern, re.MULTILINE), _steps_in(text)))
        except re.error as error:
            raise click.BadParameter(visible(f"{quoted(pattern)} is not a regex: {error}")) from None
        except HarnessError as error:
            raise click.BadParameter(str(error)) from None
    return answers


def _steps_in(text: str) -> tuple[Step, ...]:
    steps = parsed_steps(text)
    if not any(step.sends for step in steps):
        raise HarnessError(visible(f"{quoted(text)} sends nothing, so it cannot answer a prompt"))
    return steps


@click.command()
@options.targets
@click.option(
    "--answer",
    "answers",
    type=(str, str),
    multiple=True,
    callback=_answers,
    metavar="REGEX STEPS",
    help="Answer each new prompt that matches with a line, or a YAML list of steps.",
)
@options.jobs
@options.color
def mend(targets: Sequence[str], answers: Sequence[Answer], jobs: int | None, color: str) -> int:
    """Fit cases to a program whose prompts have changed.

    Each prompt gets the steps that answered it before, and a new one is asked about once. The goldens of renamed cases
    are moved. The status is 1 if something is left.
    """
    cases, _ = select(Selection(targets))
    console = Console(color)
    person = _Person(console) if sys.stdin and sys.stdin.isatty() else None
    with Pool(jobs) as pool:
        has_followed = follow_renames(cases, pool, console, person.agrees if person else None)
        outcome = mending.mend(cases, answers, pool, person)
    console.write(account.account(outcome))
    return 0 if has_followed and not outcome.left else 1


class _Person:
    def __init__(self, console: Console) -> None:
        self._console = console

    def agrees(self, question: str) -> bool:
        while True:
            word = self._line(f"{question} [y/N] ").strip().lower()
            if word in ("y", "yes", "n", "no", ""):
                return word.startswith("y")

    def answer(self, prompt: Prompt, cases: Sequence[Case]) -> tuple[Step, ...]:
        self._console.say(f"a new prompt in {account.names(cases)}:", "bold")
        self._console.write(account.screen(prompt, cases[0]))
        self._console.say('Type a line, or a list such as [{key: enter}] or [""]. Enter alone adds no step.', "dim")
        while text := self._line("answer: "):
            if "\x1b" in text:
                self._console.say("an arrow or another special key got into that; type it again", "bad")
                continue
            try:
                return _steps_in(text)
            except HarnessError as error:
                self._console.say(str(error), "bad")
        return ()

    def wants_old_items(self, rechoices: Sequence[str], cases: Sequence[Case]) -> bool:
        self._console.say(f"a menu has changed in {account.names(cases)}:", "bold")
        for phrase in rechoices:
            self._console.say(visible(f"  an answer {phrase}"))
        return self.agrees("Change the keys, so that they choose the old items again?")

    def accepts_pairing(self, results: Sequence[CaseResult]) -> bool:
        self._console.write([[], [("bold", visible(results[0].id))], *details(results[0], whole=True)])
        if others := results[1:]:
            self._console.say(f"  the same change is in {counted(len(others), 'more case')}")
        return self.agrees("Are the steps right for the prompts that they now meet, so that this is the new golden?")

    def _line(self, question: str) -> str:
        self._console.raw(question)
        line = sys.stdin.buffer.readline()
        if not line:
            self._console.raw("\n")
        return line.decode("utf-8", "replace").rstrip("\r\n")
