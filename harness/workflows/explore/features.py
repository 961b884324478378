"""Says what kind of thing a screen shows, so that screens which differ only in their details count as one."""

import itertools
import re
import zlib
from collections.abc import Collection, Iterable

from harness.model.improvising import View
from harness.model.steps import Step
from harness.model.text import encode, is_printable

END = "\0end"
"""Stands for the prompt after the program has ended."""
MAX_DETAILS = 60
"""For one screen, so that a flood of output does not outweigh a long game."""
_NUMBER = re.compile(r"(?<![\w.])\d{1,7}(?!\w)")
_WORD = re.compile(r"[^\W\d_]{2,}|[^\W\d_\x00-\u2e7f]")
_HEX = re.compile(r"\b(?:0x)?(?=[a-f]*\d)[0-9a-f]{6,}\b")


def words_of(text: str) -> list[str]:
    return _WORD.findall(_HEX.sub("", text).lower())


def numbers_of(text: str) -> list[int]:
    return list(map(int, _NUMBER.findall(text)))


def wording_of(text: str, foreign: Collection[str]) -> int:
    """A hash of the program's own words in a reply, whatever its numbers are."""
    return zlib.crc32(encode(" ".join(sorted(set(words_of(text[-8000:])).difference(foreign)))))


def details_of(text: str, answer: str, foreign: Collection[str]) -> tuple[int, ...]:
    """A hash of each line that says more than its features do: one with a number, or a drawing.

    A line that only repeats `answer`, the text just typed, or the `foreign` words typed earlier, is nothing new.
    """
    if answer.strip():
        text = re.sub(rf"(?i)(?<!\w){re.escape(answer.strip())}(?!\w)", "", text)
    text = _WORD.sub(lambda word: "" if word[0].lower() in foreign else word[0], text[-8000:])
    lines = dict.fromkeys(line.rstrip() for line in text.split("\n"))
    detailed = [line for line in lines if re.search(r"\d", line) or (len(line) > 2 and not _WORD.search(line))]
    return tuple(zlib.crc32(encode(line)) for line in detailed[-MAX_DETAILS:])


def features_of(text: str, typed: Collection[str]) -> dict[str, str]:
    """Each word and each pair of neighbours, with the line that shows it. A line with no words gives its signs.

    Numbers and lone letters are details. So are the words and signs that were typed, which a program may repeat.
    """
    found: dict[str, str] = {}
    for line in dict.fromkeys(text.split("\n")):
        if words := [word if word not in typed else "" for word in words_of(line)]:
            pairs = (f"{one} {other}" for one, other in itertools.pairwise(words) if one and other)
            kinds = [*filter(None, words), *pairs]
        else:
            kinds = [sign for sign in dict.fromkeys(re.sub(r"\w+", "0", line)) if is_printable(sign) and sign != " "]
            kinds = [sign for sign in kinds if sign not in typed]
        for kind in kinds:
            found.setdefault(kind, line)
    return found


class Vocabulary:
    """The words of one session that may stand on its screens only because they were typed."""

    def __init__(self, shown: Iterable[str] = ()) -> None:
        self.typed: set[str] = set()
        self.foreign: set[str] = set()
        """Those that the program had not shown before."""
        self._shown = set(shown)

    def note_step(self, step: Step) -> None:
        words = set(words_of(step.text) if step.types_text else ())
        self.typed.update(words, re.findall(r"\W", step.text) if step.types_text else ())
        self.foreign |= words - self._shown

    def prompt_of(self, view: View) -> str:
        self._shown.update(words_of(view.text[-4000:]))
        return _prompt_of(view, self.foreign)


def _prompt_of(view: View, typed: Collection[str]) -> str:
    """What the program is asking: the words of the last line that has any, or the first and last such rows."""
    lines = filter(
        None, ([word for word in words_of(line) if word not in typed] for line in view.text[-4000:].split("\n"))
    )
    worded = list(lines)
    # A prompt such as "> " is one prompt, whatever the last answer was.
    sign = re.sub(r"\w+", "0", view.text.rpartition("\n")[2]).strip()
    if not view.is_screen and sign and sign != "?" and not words_of(view.text.rpartition("\n")[2]):
        return sign[-20:]
    telling = worded[:1] + worded[-1:] if view.is_screen else worded[-1:]
    return " ".join(word for line in telling for word in line[-8:])
