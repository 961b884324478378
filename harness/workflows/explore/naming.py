"""Names a kept session after what it is kept for, in whole phrases of the program's own."""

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

NAME_WORDS = 7
NAME_LENGTH = 36
TOPIC_WORDS = 3
LONGEST_WORD = 14
TYPED_STEPS = 3
"""A session of up to so many steps can be named after them."""

_LINKS = "about after and as at because before between but by for from if in into of on or than to until when with"
_OPENERS = "a an the my your our their its only very i we they you"
_AUXILIARIES = "am are be been can could did do does has have is shall should was were will would"
_QUESTION = "choose enter how input like many much now ok pick please select type want what which wish yes no"
LINKS = frozenset(_LINKS.split())
"""A phrase that is too long can be cut before one of these."""
AUXILIARIES = frozenset(_AUXILIARIES.split())
UNFINISHED = LINKS | AUXILIARIES | frozenset(_OPENERS.split())
"""A phrase that ends in one of these goes on in the next line."""
QUESTION_FRAME = UNFINISHED | frozenset(_QUESTION.split())
FILLERS = QUESTION_FRAME - {"yes", "no", "ok"}
ASIDES = frozenset({"and", "but", "now", "oh", "ok", "sorry", "then", "well"})

_CLAUSE_END = re.compile(r"([.!?:;,]+(?!\w)|\s-+\s|\s{3,}|[^\w\s'\u2019.,$%-]|\bbut\b)")
_TOKEN = re.compile(r"(?<!\w)-(?=\d)|[^\W_]+")


def title_of(trial: Trial, own: Collection[object], side_at: int | None) -> str:
    """`own` has what it alone shows. `side_at` is the step, counted from 1, that types a side of a boundary."""
    return next(_titles(trial, own, side_at))


def free_name(title: str, trial: Trial, taken: set[str]) -> str:
    """A name that is not in `taken`, to which it is added. Like sessions are told apart by what else they show."""
    name = next(name for name in _variants(title, trial) if fold(name) not in taken)
    taken.add(fold(name))
    return name


def _variants(title: str, trial: Trial) -> Iterator[str]:
    """The best first. There is no end to them."""
    yield title
    steps = trial.case.steps
    if places := [step for step, other in _number_titles(trial).items() if other == title]:
        # No other title would say which number a boundary's case tries.
        yield from (f"{title}-{phrase}" for phrase in _reply_to(trial, places[-1]) if phrase not in title)
    else:
        yield from _news(trial)
        yield from _typed_titles(trial)
    if len(steps) > 1 and not title.endswith("-steps"):
        yield f"{title}-in-{len(steps)}-steps"
    yield f"{title}-with-seed-{trial.case.seed}"
    yield from (f"{title}-take-{number}" for number in itertools.count(2))


def _titles(trial: Trial, own: Collection[object], side_at: int | None) -> Iterator[str]:
    """The best first. There is always one."""
    subject, steps = subject_of(trial), trial.case.steps
    yield from (title for step, title in _number_titles(trial).items() if step == side_at)
    replies = trial.features[len(steps) :: -1]
    # The last such reply is what the session is for. Its line with the most of those features says the most.
    for shown in replies:
        owned = [(feature, line) for feature, line in shown.items() if (subject, feature) in own]
        lines = [line for _, line in owned]
        for line in sorted(dict.fromkeys(lines), key=lambda line: -lines.count(line)):
            words = {word for feature, _ in owned for word in feature.split()}
            yield from (phrase for phrase in _own_phrases(trial, [line]) if words.intersection(phrase.split("-")))
    has_ended = trial.prompts[len(steps) : len(steps) + 1] == (END,)
    if has_ended and steps and any((subject, feature) in own for feature in replies[0]):
        if trial.case.mode == "screen":
            yield "-".join(["ends-on", *_typed_words(steps[-1:])]).removesuffix("-on")
        elif topic := topic_of(trial.prompts[len(steps) - 1]):
            yield f"ends-at-{topic}-prompt"
    for path, number in sorted(trial.lines_reached):
        if (subject, (path, number)) in own:
            yield "-".join([*words_of(os.path.basename(path))[:1], "line", str(number)])
    yield from _news(trial)
    yield from _typed_titles(trial)
    yield f"plays-{counted(len(steps), 'step').replace(' ', '-')}" if steps else "start"


def _number_titles(trial: Trial) -> dict[int, str]:
    """For each step that types a number, counted from 1, that number with what was asked, or else with the reply."""
    titles = {}
    for typed in typed_numbers(trial):
        step, number = typed.at + 1, str(typed.value).replace("-", "minus-")
        if topic := topic_of(typed.prompt):
            titles[step] = f"{topic}-{number}"
        elif reply := _reply_to(trial, step):
            titles[step] = reply[0] if f"-{number}-" in f"-{reply[0]}-" else f"{reply[0]}-after-{number}"
        else:
            titles[step] = f"types-{number}"
    return titles


def _reply_to(trial: Trial, step: int) -> list[str]:
    return _own_phrases(trial, dict.fromkeys(trial.features[step].values()))


def _own_phrases(trial: Trial, lines: Iterable[str]) -> list[str]:
    """The phrases of the lines, but for those with a word that stands there only because it was typed."""

    def is_own(word: str) -> bool:
        return word not in typed or any(word in shown for shown in trial.features)

    typed = {word for step in trial.case.steps if step.types_text for word in words_of(step.text)}
    return [phrase for line in lines for phrase in phrases_of(line) if all(map(is_own, words_of(phrase)))]


def _typed_titles(trial: Trial) -> Iterator[str]:
    """After what was typed, unless that has a filler word taken from the screen. Then after what was last asked."""
    steps = trial.case.steps
    if len(steps) > TYPED_STEPS or not (typed := _typed_words(steps)):
        return
    if FILLERS.isdisjoint(word for step in steps if isinstance(step, Line) for word in words_of(step.text)):
        yield "-".join(["types", *typed[:NAME_WORDS]])
    elif topic := topic_of(trial.prompts[len(steps) - 1]):
        yield f"odd-answer-at-{topic}-prompt"
    else:
        yield "odd-answer"


def _typed_words(steps: Iterable[object]) -> list[str]:
    typed = " ".join(str(step.value) for step in steps if isinstance(step, Line | Text | Key))
    return re.findall(r"\b[a-z0-9]{1,10}\b", typed.lower())


def _news(trial: Trial) -> list[str]:
    """The phrases that the steps brought out, whatever their numbers. The newest is first, and lone words last."""
    seen: set[tuple[str, ...]] = set()
    replies: list[list[str]] = []
    for shown in trial.features[: len(trial.case.steps) + 1]:
        replies.append([])
        for line in dict.fromkeys(shown.values()):
            if (words := tuple(words_of(line))) not in seen:
                seen.add(words)
                replies[-1].append(line)
    phrases = _own_phrases(trial, itertools.chain(*reversed(replies[1:])))
    return sorted(phrases, key=lambda phrase: "-" not in phrase)


def phrases_of(line: str) -> list[str]:
    """The statements of a line that can stand as names, the longest first. A question is none."""
    line = re.sub(r"\$HARNESS_\w+", "|", line).lower()
    # A last sentence with no stop runs on into the next line.
    parts = _CLAUSE_END.split(re.sub(r"(?<=\D\.)\s[^.!?]*$", "", line))
    clauses = [(_tokens(text), end) for text, end in zip(parts[::2], [*parts[1::2], ""], strict=True)]
    clauses = [(words, end) for words, end in clauses if words_of(" ".join(words))]
    # Beside other clauses, a lone word is a label or an exclamation.
    fewest = 1 if len(clauses) == 1 else 2
    # What follows a question lists its answers.
    phrases = [_whole_phrase(words) for words, _ in itertools.takewhile(lambda clause: "?" not in clause[1], clauses)]
    return ["-".join(words) for words in sorted(phrases, key=len, reverse=True) if len(words) >= fewest]


def _tokens(clause: str) -> list[str]:
    """Words without their apostrophes, and numbers without their fractions."""
    clause = re.sub(r"['\u2019]|(?<=\d),(?=\d{3})|(?<=\d)\.\d+", "", clause)
    return [token.replace("-", "minus") for token in _TOKEN.findall(clause)]


def _whole_phrase(words: list[str]) -> list[str]:
    """The clause, or its longest start that fits and ends where a phrase does. Empty if there is none."""
    if words[0] in ASIDES and (len(words) > 2 or words[0] in LINKS):
        words = words[1:]
    # Neither the middle of a sentence nor a form of address says anything.
    if not words or words[0] in {*AUXILIARIES, "or"} or (words[0] == "my" and len(words) == 2):
        return []
    ends = [len(words), *(at for at in range(len(words) - 1, 1, -1) if words[at] in LINKS)]
    for start in (words[:end] for end in ends):
        is_finished = start[-1] not in UNFINISHED or start[-2:] == ["thank", "you"]
        has_id = any(len(word) > (5 if re.search(r"\d", word) else LONGEST_WORD) for word in start)
        says_something = any(word not in QUESTION_FRAME and not word.isdecimal() for word in start)
        if (
            is_finished
            and says_something
            and not has_id
            and len(start) <= NAME_WORDS
            and len("-".join(start)) <= NAME_LENGTH
        ):
            return start
    return []


def topic_of(prompt: str) -> str:
    """What a prompt asks for: `buy` in "how many do you wish to buy", and `bet` in "what is your bet"."""
    text = " ".join(words_of(prompt))
    if wish := re.search(r"\b(?:wish|want|like) to (\w+)", text):
        return wish[1]
    words = list(itertools.dropwhile(QUESTION_FRAME.__contains__, text.split()))
    if len(words) > TOPIC_WORDS or (words and words[-1] in QUESTION_FRAME):
        words = list(itertools.takewhile(lambda word: word not in QUESTION_FRAME, words))
    return "-".join(words[-TOPIC_WORDS:])[:NAME_LENGTH]
