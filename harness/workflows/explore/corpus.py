"""What has been learnt about one program from its sessions, and the plans for new ones."""

import random
from collections import Counter
from typing import NamedTuple

from harness.model.case import Case
from harness.model.steps import Secret, Step, Wait
from harness.workflows.explore import answers
from harness.workflows.explore.boundaries import Bisection
from harness.workflows.explore.features import END
from harness.workflows.explore.memory import Memory
from harness.workflows.explore.refusals import Refusals
from harness.workflows.explore.trial import SessionPlan, Trial

MAX_START = 200
"""How many steps of a session may be kept as the start of a new one."""
LENGTHS = (10, 30, 100, 250)
MAX_RUN_UP = 100
"""How many steps may lead up to a number that is searched for, or to another try at getting further."""
BISECTING = 0.4
SURVIVING = 0.3
"""The shares of sessions that do those two things, while there is something to do."""


class Entry(NamedTuple):
    """A session that showed something new."""

    case: Case
    features: tuple[str, ...]
    news: tuple[int, ...]
    """After how many steps it showed each new thing."""


class Corpus:
    def __init__(self) -> None:
        self.memory = Memory()
        self.screens: set[int] = set()
        self.needs_waits = False
        """The program does not show when it waits, so a new session has to keep the wait steps of a written one."""
        self._written: list[Case] = []
        self._entries: list[Entry] = []
        self._seen: Counter[str] = Counter()
        self._refusals = Refusals()
        self._weights: list[float] = []
        self._bisection = Bisection()
        self._furthest: Case | None = None
        """The session that showed the most details, up to its last new one."""
        self._most_details = 0

    def learn(self, planned: Case, trial: Trial, written: bool) -> None:
        """`written`: a person wrote the session, so all its steps are meaningful."""
        steps, sound = trial.case.steps, max(0, trial.sound_steps)
        news = self._news_in(trial)
        # It is not known at which step a line was reached.
        lines = [f"{path}:{number}" for path, number in sorted(trial.lines_reached)]
        if any(line not in self._seen for line in lines):
            news.append(len(steps))
        everything = (*dict.fromkeys(feature for shown in trial.features for feature in shown), *lines)
        self._seen.update(everything)
        self.screens.update(trial.screens)
        for line in dict.fromkeys(line for shown in trial.features for line in shown.values()):
            self.memory.note_line(line)
        if written:
            self._written.append(planned)
            self.memory.written |= dict.fromkeys(step for step in planned.steps if step.need != "nothing")
        broken_at = min((at for symptom, at in trial.symptoms.items() if symptom.kind != "disagreement"), default=None)
        for number, (step, way, prompt, following) in enumerate(
            zip(steps, trial.ways, trial.prompts, trial.prompts[1:], strict=False), 1
        ):
            is_taken = self._refusals.was_taken(trial, number, number in news)
            if step.need != "nothing":
                worked = (written or is_taken) and number != broken_at
                self.memory.learn(prompt, step, way, following, worked, broke=number == broken_at)
        # Nothing can follow the step that ended the program, and all that follows a fault finds the same one.
        last = min(sound, MAX_START, len(steps) - (trial.prompts[-1] == END))
        if starts := tuple(min(number, max(0, last)) for number in news):
            self._entries.append(Entry(trial.case._replace(steps=steps[: max(0, last)]), everything, starts))
        self._weights = []
        if not trial.is_stuck:
            self._bisection.learn(trial, min(last, MAX_RUN_UP))
            self._note_progress(trial, min(last, MAX_RUN_UP))

    def _news_in(self, trial: Trial) -> list[int]:
        """After how many steps the session showed each thing for the first time."""
        news, unseen = [], {feature for shown in trial.features for feature in shown} - self._seen.keys()
        for number, shown in enumerate(trial.features):
            if not unseen.isdisjoint(shown):
                news.append(number)
                unseen -= shown.keys()
        return news

    def _note_progress(self, trial: Trial, last: int) -> None:
        """A session that survives goes on showing new numbers. One that is refused or has lost does not."""
        seen: set[int] = set()
        fruitful = []
        for number, details in enumerate(trial.details[1 : max(0, last) + 1]):
            if not seen.issuperset(details):
                fruitful.append(number)
            seen.update(details)
        if len(seen) > self._most_details:
            self._most_details, self.memory.proven = len(seen), _proven(trial, fruitful)
            self._furthest = trial.case._replace(steps=trial.case.steps[: fruitful[-1] + 1])

    def plan(self, chance: random.Random) -> SessionPlan:
        """A session tries a number, tries to get furthest, goes on from something rare, or starts afresh."""
        length, seed = chance.choice(LENGTHS), chance.getrandbits(32)
        case = chance.choice(self._written)
        if any(isinstance(step, Wait) for step in case.steps) and (self.needs_waits or chance.random() < 0.5):
            return SessionPlan(_with_other_text(case, chance))
        if chance.random() < BISECTING and (probe := self._bisection.next_case()):
            return SessionPlan(probe, length, seed)
        if self._furthest and chance.random() < SURVIVING:
            # What ended it may lie a few steps back.
            steps = self._furthest.steps[: -chance.choice((1, 2, 4, 8, 16))]
            return SessionPlan(self._furthest._replace(steps=steps), length, seed)
        if not self._entries or chance.random() < 0.5:
            reseeded = chance.randrange(10_000) if chance.random() < 0.75 else case.seed
            return SessionPlan(case._replace(steps=(), seed=reseeded), length, seed)
        self._weights = self._weights or [1 / min(map(self._seen.__getitem__, one.features)) for one in self._entries]
        case, _, news = chance.choices(self._entries, self._weights)[0]
        cut = chance.choice(news) if chance.random() < 0.7 else chance.randint(0, len(case.steps))
        return SessionPlan(case._replace(steps=case.steps[:cut]), length, seed)


def _proven(trial: Trial, fruitful: list[int]) -> dict[str, list[Step]]:
    """For each prompt, the answers that led to another, or else those at `fruitful`, which brought new details."""
    moved: dict[str, list[Step]] = {}
    stayed: dict[str, list[Step]] = {}
    for number, step in enumerate(trial.case.steps[: fruitful[-1] + 1]):
        prompt = trial.prompts[number]
        if step.need == "nothing":
            continue
        if trial.prompts[number + 1] != prompt:
            moved.setdefault(prompt, []).append(step)
        elif number in fruitful:
            stayed.setdefault(prompt, []).append(step)
    # Any answer of the last round may be the one that lost the game.
    return {prompt: steps[:-1] for prompt, steps in (stayed | moved).items()}


def _with_other_text(case: Case, chance: random.Random) -> Case:
    steps = list(case.steps)
    typing = [index for index, step in enumerate(steps) if step.types_text and not isinstance(step, Secret)]
    for index in chance.sample(typing, min(len(typing), chance.choice((1, 1, 2)))):
        text = chance.choice(answers.AWKWARD) if chance.random() < 0.4 else answers.varied(steps[index].text, chance)
        steps[index] = steps[index].with_value(text)
    return case._replace(steps=tuple(steps))
