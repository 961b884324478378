"""Names a kept session after what it is kept for."""

import itertools
import os
import re
from collections.abc import Collection, Iterable, Iterator

from harness.load.resolve import fold
from harness.model.steps import Key, Line, Text
from harness.model.text import counted
from harness.workflows.explore.boundaries import typed_numbers
from harness.workflows.explore.choosing import subject_of
from harness.workflows.explore.features import END, words_of
from harness.workflows.explore.trial import Trial

NAME_WORDS = 5
NAME_LENGTH = 32


def title_of(trial: Trial, own: Collection[object], side_at: int | None) -> str:
    """`own` has what it alone shows. `side_at` is the step, counted from 1, that types a side of a boundary."""
    return next(filter(None, _titles(trial, own, side_at)), "session")


def _titles(trial: Trial, own: Collection[object], side_at: int | None) -> Iterator[str]:
    """The best first."""
    subject, length = subject_of(trial), len(trial.case.steps)
    for typed in typed_numbers(trial):
        if typed.at + 1 == side_at:
            asked = _joined(words_of(typed.prompt)[-4:]) or "answer"
            yield f"{asked}-{str(typed.value).replace('-', 'minus-')}"
    replies = trial.features[length::-1]
    # The last such reply is what the session is for. Its line with the most of those features says the most.
    for shown in replies:
        lines = [line for feature, line in shown.items() if (subject, feature) in own and words_of(line)]
        yield _of_line(max(lines, key=lambda line: (lines.count(line), -len(line)), default=""))
    has_ended = trial.prompts[length : length + 1] == (END,)
    if has_ended and length and any((subject, feature) in own for feature in replies[0]):
        yield _of_line(f"ends at {trial.prompts[length - 1]}")
    for path, number in sorted(trial.lines_reached):
        if (subject, (path, number)) in own:
            yield "-".join([*words_of(os.path.basename(path))[:1], "line", str(number)])
    if has_ended:
        yield from (_of_line(line) for line in reversed(replies[0].values()))
    else:
        for shown in replies:
            prompt = trial.prompts[min(length, len(trial.prompts) - 1)]
            titles = (_of_line(line) for line in shown.values() if " ".join(words_of(line)[-8:]) != prompt)
            yield from (f"plays-to-{title}" for title in titles if title)
    last = " ".join(str(step.value) for step in trial.case.steps[-3:] if type(step) in (Line, Text, Key))
    if typed_last := _joined(re.findall(r"\b[a-z0-9]{1,10}\b", last.lower())):
        yield f"types-{typed_last}"


def _of_line(line: str) -> str:
    """From its first sentence of several words, if it has one."""
    line = re.sub(r"\$HARNESS_\w+", "", line)
    sentences = map(words_of, re.split(r"[.!?:;] ", line))
    return _joined(next((words for words in sentences if len(words) > 1), words_of(line)))


def _joined(words: Iterable[str]) -> str:
    """As many of the first words as fit, whole."""
    starts = list(itertools.accumulate(itertools.islice(words, NAME_WORDS), "{}-{}".format))
    return max((start for start in starts if len(start) <= NAME_LENGTH), key=len, default="")


def free_name(title: str, trial: Trial, taken: set[str]) -> str:
    """A name that is not in `taken`, to which it is added. Like sessions are told apart by length, and then seed."""
    longer = f"{title}-in-{counted(len(trial.case.steps), 'step').replace(' ', '-')}"
    numbered = (f"{longer}-take-{number}" for number in itertools.count(2))
    names = itertools.chain([title, longer, f"{longer}-seed-{trial.case.seed}"], numbered)
    name = next(name for name in names if fold(name) not in taken)
    taken.add(fold(name))
    return name
