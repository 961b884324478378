"""Sees that a case's steps have slid onto other prompts than they answered in its golden.

Other dice or a changed rule also lead to other prompts. So a slide needs evidence: the old prompts are still there, in
a shifted order, and what led up to them is as it was.
"""

import itertools
import re
from collections.abc import Iterator, Sequence

from harness.compare import menus, prompts
from harness.compare.prompts import Prompt
from harness.model.case import Case
from harness.model.steps import Secret, Step, ends_a_line
from harness.model.text import quoted
from harness.model.transcript import Problem, Transcript

MAX_SHIFT = 6
"""How many prompts in a row may have come, gone or changed places."""

_COUNTER = r"(?i)\b(?:step|page|question) \d+(?: ?(?:of|/) ?\d+)?|[(\[]\d+ ?/ ?\d+[)\]]|\bv(?:ersion )?\d[\d.]*"


def wrong_prompt(case: Case, golden: bytes, transcript: Transcript) -> Problem | None:
    """The first step that now answers something else, if the golden was made with the same input."""
    if not case.steps or transcript.has("output-limit"):
        return None
    if not (pair := prompts.paired(case, golden, transcript)):
        return None
    old, new = pair
    # A pause or a wait answers nothing, and would make each question seem to be asked twice.
    numbers = [number for number, step in enumerate(case.steps, 1) if step.sends]
    old, new = _of_answers(old, case.steps), _of_answers(new, case.steps)
    case = case._replace(steps=tuple(step for step in case.steps if step.sends))
    sides = _Sides(case, old, new)
    slid = sides.first_slid()
    if case.mode == "pty" and not case.echo and not transcript.problems:
        # The golden does not show its input, which may have been edited since. That must not hold up an update.
        if slid is None or not sides.is_whatever_the_input(slid):
            return None
    elif pages := list(_pages(case, old, new, len(new) - 1 if slid is None else slid)):
        was, now = menus.in_sight(old), menus.in_sight(new)
        for start, end in pages:
            if was[start] == now[start]:
                continue
            other = menus.rechosen(was[start:end], now[start], case.steps[start:end])
            if other:
                if sides.took_another_path(start):
                    break
                return Problem("wrong-prompt", f"step {numbers[end - 1]} {other.phrase}")
    last = len(new) - 1
    is_held_back = _holds_back_a_secret(case.steps[last:], transcript)
    if slid is None and is_held_back and old[last].key != new[last].key:
        slid = last
    if slid is None:
        return None
    meets = f"now meets {_named(new[slid])}" if slid < last or is_held_back else "the program now ends without asking"
    return Problem("wrong-prompt", f"step {numbers[slid]} used to answer {_named(old[slid])}, and {meets}")


def _holds_back_a_secret(unsent: Sequence[Step], transcript: Transcript) -> bool:
    """Whether the harness ended the run, rather than type a secret at a prompt that would echo it."""
    return (
        bool(unsent) and isinstance(unsent[0], Secret) and transcript.has("secret-echoed") and transcript.exit is None
    )


def _of_answers(asked: Sequence[Prompt], steps: Sequence[Step]) -> list[Prompt]:
    """The prompts of the steps that send something, and then the end's."""
    return [*(prompt for prompt, step in zip(asked[:-1], steps, strict=False) if step.sends), asked[-1]]


def _named(prompt: Prompt) -> str:
    return quoted(prompt.text) if prompt.text else "an empty prompt"


def _pages(case: Case, old: Sequence[Prompt], new: Sequence[Prompt], count: int) -> Iterator[tuple[int, int]]:
    """The bounds of each run of steps that answers one question, which is still the same, among the first steps."""
    start = 0
    for index, step in enumerate(case.steps[:count]):
        if ends_a_line(step) or index + 1 == count or old[index + 1].key != old[index].key:
            if old[start].key == new[start].key:
                yield start, index + 1
            start = index + 1


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W\d_]+", text.casefold()))


def _numbers(lines: Sequence[str]) -> dict[tuple[str, ...], list[list[str]]]:
    """The numbers in the lines, by the words that they stand among. Versions and counts of pages are left out."""
    found: dict[tuple[str, ...], list[list[str]]] = {}
    for line in lines:
        if not re.match(prompts.ITEM, line):
            found.setdefault(_words(line), []).append(re.findall(r"\d+", re.sub(_COUNTER, "", line)))
    return found


class _Side:
    """The prompts of the golden, or of the run. The last is what was shown at the end."""

    def __init__(self, case: Case, asked: Sequence[Prompt]) -> None:
        self.asked, self._has_echo = asked, case.mode != "screen" and case.echo
        self.keys = [prompt.key for prompt in asked]
        self.known = set(self.keys)

    def lines(self, index: int) -> list[str]:
        """What was shown, without the echo of the step before."""
        lines = self.asked[index].shown.split("\n")
        return lines[1:] if self._has_echo and index and len(lines) > 1 else lines

    def lead(self, index: int) -> list[tuple[str, ...]]:
        """The words of each line that was shown beside the prompt."""
        prompt = self.asked[index].text
        others = (line for line in self.lines(index) if not prompt or prompt not in " ".join(line.split()))
        return list(filter(None, map(_words, others)))

    def ahead(self, index: int) -> list[str]:
        """The next few questions, each once however many steps it takes."""
        runs = itertools.groupby(itertools.islice(self.keys, index, None))
        return [key for key, _ in itertools.islice(runs, MAX_SHIFT + 1)]

    def is_routine(self, extra: str, usual: str) -> bool:
        """Whether the extra question comes before the usual one in each of several rounds."""
        rounds = [pair for pair in itertools.pairwise(self.keys) if pair[1] == usual]
        return len(rounds) > 1 and all(before == extra for before, _ in rounds)


class _Sides:
    def __init__(self, case: Case, old: Sequence[Prompt], new: Sequence[Prompt]) -> None:
        self._steps = case.steps
        self._old, self._new = _Side(case, old), _Side(case, new)

    def first_slid(self) -> int | None:
        """The index of the first step that has slid."""
        old, new = self._old, self._new
        reworded = set()
        for index, (was, now) in enumerate(zip(old.keys[:-1], new.keys, strict=False)):
            if was == now or (was, now) in reworded:
                continue
            if self._is_swap(index) or self._is_shift(index) or self._is_stuck(index):
                return index
            if was in new.known or now in old.known:
                return None
            reworded.add((was, now))
        return None

    def is_whatever_the_input(self, index: int) -> bool:
        """Whether a question has come or gone before the first answer, or in every round and with no other change."""
        for longer, shorter in ((self._new, self._old), (self._old, self._new)):
            if self._has_extra(longer, shorter, index):
                usual = shorter.keys[index]
                last = longer.keys.index(usual, index)
                is_routine = longer.is_routine(longer.keys[last - 1], usual)
                return index == 0 or (is_routine and _holds_lead(longer, shorter, index, last))
        return False

    def took_another_path(self, index: int) -> bool:
        """Whether, up to that step, the program gave other numbers, or other replies in several ways."""
        old, new = self._old, self._new
        changes = set()
        for earlier in range(index + 1):
            if old.asked[earlier].shown == new.asked[earlier].shown:
                continue
            was, now = _numbers(old.lines(earlier)), _numbers(new.lines(earlier))
            shared = was.keys() & now.keys()
            if any(one != other for words in shared for one, other in zip(was[words], now[words], strict=False)):
                return True
            gone, come = set(old.lead(earlier)), set(new.lead(earlier))
            if 0 < earlier < index and gone - come and come - gone:
                changes.add((frozenset(gone - come), frozenset(come - gone)))
        return len(changes) > 1

    def _is_swap(self, index: int) -> bool:
        """Whether questions that are asked here for the first time come in another order, and get other answers."""
        was, now = self._old.ahead(index), self._new.ahead(index)
        for count in range(2, min(len(was), len(now)) + 1):
            moved = set(was[:count])
            if len(moved) == count and moved == set(now[:count]) and moved.isdisjoint(self._old.keys[:index]):
                return self._answers(self._old) != self._answers(self._new) and not self.took_another_path(index)
        return False

    def _answers(self, side: _Side) -> dict[str, list[Step]]:
        answers: dict[str, list[Step]] = {}
        for key, step in zip(side.keys[:-1], self._steps, strict=False):
            answers.setdefault(key, []).append(step)
        return answers

    def _is_shift(self, index: int) -> bool:
        """Whether questions were added or removed here."""
        if self._is_in_step_after(index):
            return False
        return self._has_extra(self._new, self._old, index) or self._has_extra(self._old, self._new, index)

    def _has_extra(self, longer: _Side, shorter: _Side, index: int) -> bool:
        """Whether one side asks questions that the other never does, and then the one that the other asks here."""
        usual, ahead = shorter.keys[index], longer.ahead(index)
        if usual not in ahead or not (usual or shorter.asked[index].shown.strip()):
            return False
        extra = ahead[: ahead.index(usual)]
        if not shorter.known.isdisjoint(extra):
            return False
        if usual and extra[-1] and longer.is_routine(extra[-1], usual):
            return True
        return _holds_lead(longer, shorter, index, longer.keys.index(usual, index)) and not self.took_another_path(
            index
        )

    def _is_in_step_after(self, index: int) -> bool:
        """Whether the two sides go on alike, so that the prompt here has only been worded like another."""
        old, new = self._old, self._new
        if len(old.keys) != len(new.keys):
            return False
        pairs = list(zip(old.keys, new.keys, strict=True))
        if any(was != now and was in new.known and now in old.known for was, now in pairs):
            return False
        after = next((later for later in range(index, len(pairs)) if pairs[later] != pairs[index]), len(pairs) - 1)
        was, now = old.asked[after].text, new.asked[after].text
        # The number in a prompt such as "Guess 2" shows whether it has moved.
        if was != now and (now == old.asked[index].text or was == new.asked[index].text):
            return False
        return list(map(_words, old.lines(after))) == list(map(_words, new.lines(after)))

    def _is_stuck(self, index: int) -> bool:
        """Whether a new question refuses all the steps that are left, which used to answer several."""
        old, new = self._old, self._new
        if len(old.keys) != len(new.keys) or len(new.ahead(index)) > 1 or new.keys[index] in old.known:
            return False
        if len(set(old.keys[index:-1])) < 2:
            return False
        is_rebuked = any(new.lead(later) != old.lead(later) for later in range(index + 1, len(new.keys)))
        is_unfinished = new.asked[-1].text != old.asked[-1].text
        return (
            is_rebuked and is_unfinished and _holds_lead(new, old, index, index) and not self.took_another_path(index)
        )


def _holds_lead(longer: _Side, shorter: _Side, first: int, last: int) -> bool:
    """Whether most of what one side shows before its prompt is shown by the other, between the two steps."""
    words = {word for index in range(first, last + 1) for word in _words(longer.asked[index].shown)}
    lead = shorter.lead(first)
    lost = sum(not words.issuperset(line) for line in lead)
    if first == len(shorter.keys) - 1:
        # A game has many ways to the same last words.
        return not lost and set(longer.lead(first)) <= set(lead)
    return lost <= len(lead) // 3
