"""Tells which changed lines, among those of many cases, are one line of the program changed in one way.

One case cannot show whether a word is a name or a part of the message, nor which of two equal numbers has moved. So
each line comes with its possible readings, and the other cases decide.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

KEPT = "~"
"""In a reading, this starts each word that the change has left as it was."""
MIN_VALUES = 3
"""How many words must take turns at one place of a line, before they count as values such as names."""
RULE_SHARE = 0.75
"""What is this common is the rule, and the rest are exceptions."""


class Wording(NamedTuple):
    """A line that has changed, or the few that were split or joined. Either side may be empty."""

    expected: bytes
    actual: bytes
    readings: tuple[str, ...]
    """The change with what may vary left out, as tokens with spaces between them. The likeliest is first."""


def identify(differences: Sequence[Sequence[Wording]]) -> list[list[str]]:
    """For each wording of each difference, a text that is equal for those that are the same change."""
    wordings = [wording for difference in differences for wording in difference]
    uses = Counter(reading for wording in wordings for reading in wording.readings)
    outlines = {reading: _outline(reading) for reading in uses}
    outline_uses = Counter(one for wording in wordings for one in {outlines[text] for text in wording.readings})

    def commonest(wording: Wording) -> str:
        return max(wording.readings, key=lambda text: (outline_uses[outlines[text]], uses[text]), default="")

    chosen = [list(map(commonest, difference)) for difference in differences]
    holders: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    for number, readings in enumerate(chosen):
        for reading in readings:
            holders[_outline(reading)][reading].add(number)
    general = {reading: text for alike in holders.values() for reading, text in _without_values(alike).items()}
    return _but_for_surplus(chosen, general)


def _but_for_surplus(chosen: list[list[str]], general: dict[str, str]) -> list[list[str]]:
    """The general form of each reading. Where nearly all cases fill a form as many ways, one more way stays itself."""
    ways: dict[str, Counter[int]] = defaultdict(Counter)
    for readings in chosen:
        for form, count in Counter(general[reading] for reading in set(readings)).items():
            ways[form][count] += 1
    usual = {form: count for form, counts in ways.items() for count in counts if _is_rule(counts[count], counts)}
    identities = []
    for readings in chosen:
        met: Counter[str] = Counter()
        own = {}
        for reading in dict.fromkeys(readings):
            form = general[reading]
            met[form] += 1
            own[reading] = reading if met[form] > usual.get(form, len(readings)) else form
        identities.append([own[reading] for reading in readings])
    return identities


def _outline(reading: str) -> str:
    """The reading with its kept words made alike."""
    return " ".join(KEPT if token.startswith(KEPT) else token for token in reading.split(" "))


def _without_values(holders: dict[str, set[int]]) -> dict[str, str]:
    """Each reading of one outline, with its values blanked. `holders` gives the differences that show each."""
    everyone = set().union(*holders.values())
    # A line that every case shows is fixed text, however like another it is.
    varying = {reading: reading.split(" ") for reading, some in holders.items() if some != everyone}
    columns = [Counter(column) for column in zip(*varying.values(), strict=True)]
    values = {index for index, words in enumerate(columns) if _holds_values(words)}
    general = {reading: reading for reading in holders}
    # Lines that share few words are other messages.
    if 2 * len(values) <= sum(any(map(str.isalpha, next(iter(words)))) for words in columns):
        for reading, tokens in varying.items():
            general[reading] = " ".join(KEPT if index in values else token for index, token in enumerate(tokens))
    return general


def _holds_values(words: Counter[str]) -> bool:
    """Whether several words take turns, and none is so common that the others are exceptions to it."""
    return len(words) >= MIN_VALUES and not _is_rule(max(words.values()), words)


def _is_rule(count: int, counts: Counter[str] | Counter[int]) -> bool:
    return count >= RULE_SHARE * counts.total()
