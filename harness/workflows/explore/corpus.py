"""What has been learnt about one program from its sessions, and new sessions made from that."""

import random
import string
from collections import Counter, defaultdict
from typing import NamedTuple

from harness.model.case import Case
from harness.model.steps import Key, Line, Step, Text
from harness.workflows.explore.trial import END, Trial

_ODD_ASCII = ("", "", " ", "0", "-1", "-2", "007", "1.5", "+3", "1e9", "9" * 20, "x" * 300, "a b", "?", "%s", "\\", "'")
AWKWARD = (*_ODD_ASCII, "é", "É", "你好", "²", "٣", "🙂", "\t")
MAX_KEPT = 60
"""How many steps of a session are kept as the start of a new one."""
MAX_WORDS = 500


class Entry(NamedTuple):
    """A session that reached something new."""

    case: Case
    prompts: tuple[bytes, ...]
    shapes: tuple[frozenset[int], ...]
    news: tuple[int, ...]
    """After how many steps it reached each new thing."""


class Corpus:
    """It is built from lists and dicts alone, never by the order of a set, so one seed gives the same sessions."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.screens: set[int] = set()
        self._shapes: Counter[int] = Counter()
        self._steps: dict[Step, None] = {}
        self._steps_at: defaultdict[bytes, dict[Step, None]] = defaultdict(dict)
        self._leads_to: defaultdict[tuple[bytes, Step | None], Counter[bytes]] = defaultdict(Counter)
        self._words: dict[str, None] = {}
        self._weights: list[float] = []

    def learn(self, case: Case, trial: Trial, written: bool) -> None:
        """`written`: a person wrote the session, so all its lines are meaningful."""
        steps = case.steps[: trial.used]
        news = [n for n, shape in enumerate(trial.shapes[: len(steps) + 1]) if not self._shapes.keys() >= shape]
        unseen = [n for n, screen in enumerate(trial.screens[: len(steps) + 1]) if screen not in self.screens]
        self.screens.update(trial.screens)
        self._shapes.update(frozenset().union(*trial.shapes))
        # A written session has more to teach after its first fault, and another fault may lie there.
        taught = case.steps if written else steps
        prompts = trial.prompts if case.mode != "pipe" else (b"",) * (len(taught) + 1)
        self._steps |= dict.fromkeys(taught if written else ())
        for number, (step, prompt, following) in enumerate(zip(taught, prompts, prompts[1:], strict=False), 1):
            self._leads_to[prompt, step][following] += 1
            if written or number in news:
                self._steps[step] = self._steps_at[prompt][step] = None
            else:
                self._leads_to[prompt, None][following] += 1
        self._words |= dict.fromkeys(trial.words[: MAX_WORDS - len(self._words)])
        # A session that ends in a fault is a poor start: all that follows from it finds the same one.
        if written or (trial.symptom is None and (news or unseen)):
            self.entries.append(Entry(case._replace(steps=steps), prompts, trial.shapes, tuple(news or unseen)))
        self._weights = []

    def _weight(self, entry: Entry) -> float:
        """High for a session that shows a rare kind of line."""
        rarest = min((self._shapes[line] for shape in entry.shapes for line in shape), default=1)
        return 1 / rarest

    def generate(self, chance: random.Random) -> Case:
        self._weights = self._weights or list(map(self._weight, self.entries))
        case, prompts, _, news = chance.choices(self.entries, self._weights)[0]
        # Nothing can follow the step that ended the program.
        last = max(0, min(len(case.steps), len(prompts) - 1 - (prompts[-1] == END), MAX_KEPT))
        reseeded = chance.random() < 0.3
        cut = min(last, chance.choice(news)) if news and chance.random() < 0.5 else chance.randint(0, last)
        cut = 0 if reseeded and chance.random() < 0.5 else cut
        steps, prompt = list(case.steps[:cut]), prompts[min(cut, len(prompts) - 1)]
        # Each session has its own taste for mischief, so that some get deep and others try many odd things.
        mischief = chance.choice((0.05, 0.2, 0.5))
        for _ in range(chance.choice((2, 6, 15, 30, 50))):
            for _ in range(4):
                step = self._step(prompt, steps, mischief, chance)
                following = self._following(prompt, step, chance)
                if following != END:
                    break
            steps.append(step)
            prompt = following
        steps += case.steps[cut:][:MAX_KEPT] if chance.random() < 0.3 else []
        steps += self._way_out(prompt, chance)
        return case._replace(steps=tuple(steps), seed=chance.randrange(10_000) if reseeded else case.seed)

    def _following(self, prompt: bytes, step: Step, chance: random.Random) -> bytes:
        """A guess at the next prompt, since a session is written before it is played."""
        seen = self._leads_to.get((prompt, step)) or self._leads_to.get((prompt, None))
        return chance.choices(list(seen), list(seen.values()))[0] if seen else prompt

    def _way_out(self, prompt: bytes, chance: random.Random) -> list[Step]:
        exits = [step for step in self._steps_at.get(prompt, ()) if END in self._leads_to.get((prompt, step), ())]
        return [chance.choice(exits)] if exits else []

    def _step(self, prompt: bytes, earlier: list[Step], mischief: float, chance: random.Random) -> Step:
        here = list(self._steps_at.get(prompt) or self._steps) or [Line("")]
        if chance.random() >= mischief:
            return earlier[-1] if earlier and earlier[-1] in here and chance.random() < 0.15 else chance.choice(here)
        step, roll = chance.choice(here), chance.random()
        if roll < 0.1:
            return chance.choice(list(self._steps) or here)
        if not isinstance(step, Line | Text):
            return Key(chance.choice(("up", "down", "left", "right", "enter", "tab", "backspace")))
        if roll < 0.45:
            return step.with_value(chance.choice(AWKWARD))
        if roll < 0.55 and self._words:
            return step.with_value(chance.choice(list(self._words)))
        return step.with_value(_varied(step.value, chance))


def _varied(text: str, chance: random.Random) -> str:
    def alike(character: str) -> str:
        kinds = (string.digits, string.ascii_lowercase, string.ascii_uppercase)
        return chance.choice(next((kind for kind in kinds if character in kind), character))

    # A variable stays whole, or a path of this machine would be typed in pieces.
    if "$" in text:
        return text
    at = chance.randrange(len(text) + 1)
    anew = "".join(map(alike, text))
    forms = [anew, anew, anew, text.swapcase(), f" {text}", f"{text} ", text * 2, text[:-1]]
    forms.append(text[:at] + "".join(map(alike, text[at : at + 1])) + text[at + 1 :])
    if text.removeprefix("-").isdecimal() and len(text) < 20:
        forms += [str(int(text) + 1), str(int(text) - 1), str(-int(text)), f"0{text}"]
    return chance.choice(forms)
