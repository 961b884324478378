"""Tells which changed lines, among those of many cases, are one line of the program changed in one way.

One case cannot show whether a word is a name or a part of the message, nor which of two equal numbers has moved. So
each line comes with its possible readings, and the other cases decide.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from harness.model.surroundings import Sightings, Surroundings, is_rule, named_elsewhere, strangers

KEPT = "~"
"""In a reading, this starts each word that the change has left as it was."""
MIN_VALUES = 3
"""How many words must take turns at one place of a line to count as names, unless other lines show that they are."""
MIN_PLACES = 4
"""After how many different lines an added one must stand, before it is taken to belong to the line below it."""


class Wording(NamedTuple):
    """A line that has changed, or the few that were split or joined. Either side may be empty."""

    expected: bytes
    actual: bytes
    readings: tuple[str, ...]
    """The change with what may vary left out, as tokens with spaces between them. The likeliest is first.

    Those of lines that have come or gone include the line above.
    """
    surroundings: Surroundings = Surroundings()
    above: bytes = b""
    """For lines that have come or gone, the start of the line above them."""
    below: str = ""
    """For those, a reading that includes the line below."""


def identify(differences: Sequence[Sequence[Wording]]) -> list[list[str]]:
    """For each wording of each difference, a text that is equal for those that are the same change."""
    wordings = [wording for difference in differences for wording in difference]
    uses = Counter(reading for wording in wordings for reading in wording.readings)
    outlines = {reading: _outline(reading) for reading in uses}
    outline_uses = Counter(one for wording in wordings for one in {outlines[text] for text in wording.readings})

    def commonest(wording: Wording) -> str:
        return max(wording.readings, key=lambda text: (outline_uses[outlines[text]], uses[text]), default="")

    chosen = [list(map(commonest, difference)) for difference in differences]
    seen: dict[str, dict[str, dict[int, Surroundings]]] = defaultdict(lambda: defaultdict(dict))
    for number, difference in enumerate(differences):
        for wording, reading in zip(difference, chosen[number], strict=True):
            seen[_outline(reading)][reading][number] = wording.surroundings
    general = {reading: text for alike in seen.values() for reading, text in _without_values(alike).items()}
    forms = [general[reading] for readings in chosen for reading in readings]
    identities = [one for own in _but_for_surplus(chosen, general) for one in own]
    placed = iter(_with_lines_below(wordings, forms, identities))
    return [[next(placed) for _ in difference] for difference in differences]


def _with_lines_below(wordings: Sequence[Wording], forms: Sequence[str], identities: Sequence[str]) -> list[str]:
    """The identities, with those of lines that have come or gone corrected by the line below.

    That line alone gives the place if all kinds of lines stand above. An unusual one makes it another place.
    """
    above: dict[str, Counter[str]] = defaultdict(Counter)
    below: dict[tuple[bytes, bytes], Counter[str]] = defaultdict(Counter)
    for wording, form in zip(wordings, forms, strict=True):
        if wording.below:
            above[wording.below][form] += 1
            below[wording.expected, wording.actual][wording.below] += 1
    deciding = {place for place, counts in above.items() if _take_turns(counts, MIN_PLACES)}
    ruled = [counts for counts in below.values() if is_rule(max(counts.values()), counts)]
    unusual = {place for counts in ruled for place in counts if not is_rule(counts[place], counts)}

    def placed(wording: Wording, identity: str) -> str:
        if wording.below in deciding:
            return wording.below
        return f"{identity} {wording.below}" if wording.below in unusual else identity

    return list(map(placed, wordings, identities))


def _but_for_surplus(chosen: list[list[str]], general: dict[str, str]) -> list[list[str]]:
    """The general form of each reading. Where nearly all cases fill a form as many ways, one more way stays itself."""
    ways: dict[str, Counter[int]] = defaultdict(Counter)
    for readings in chosen:
        for form, count in Counter(general[reading] for reading in set(readings)).items():
            ways[form][count] += 1
    usual = {form: count for form, counts in ways.items() for count in counts if is_rule(counts[count], counts)}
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


def _without_values(seen: Sightings) -> dict[str, str]:
    """Each reading of one outline, with its values blanked."""
    general = {reading: reading for reading in seen}
    everyone = set[int]().union(*seen.values())
    # A line that every case shows is fixed text, however like another it is.
    varying = {reading: some for reading, some in seen.items() if len(some) < len(everyone)}
    named = named_elsewhere(varying)
    lines = {reading: reading.split(" ") for reading in sorted(varying.keys() - strangers(varying, named))}
    columns = [Counter(column) for column in zip(*lines.values(), strict=True)]
    fewest = 2 if named.issuperset(lines) else MIN_VALUES
    values = {index for index, words in enumerate(columns) if _take_turns(words, fewest)}
    # Lines that share few words are other messages.
    if 2 * len(values) <= sum(any(map(str.isalpha, next(iter(words)))) for words in columns):
        for reading, tokens in lines.items():
            general[reading] = " ".join(KEPT if index in values else token for index, token in enumerate(tokens))
    return general


def _take_turns(texts: Counter[str], fewest: int) -> bool:
    """Whether there are that many, and none is so common that the others are exceptions to it."""
    return len(texts) >= fewest and not is_rule(max(texts.values()), texts)
