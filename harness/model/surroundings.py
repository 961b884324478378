"""Tells from what stands around them whether lines that differ in a word are one message, with a name in it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

MAX_STRANGERS = 3
"""If more lines than this are unlike the rest in their surroundings, then the surroundings just vary."""
RULE_SHARE = 0.75
"""What is this common is the rule, and the rest are exceptions."""


class Surroundings(NamedTuple):
    """What stands around a changed line."""

    above: tuple[str, ...] = ()
    """The words of the line above, or one empty word. There are none if they were not looked up."""
    below: tuple[str, ...] = ()
    mentions: tuple[str, ...] = ()
    """Each kept word that is also on another line, then a space and a digest of the rest of that line."""
    command: str = ""
    """The first word of the last answer before it."""


Sightings = Mapping[str, Mapping[int, Surroundings]]
"""For each reading of a line, its surroundings in each difference that shows it, by the difference's number."""


def words_in(text: str) -> list[str]:
    """Each once, in small letters, and without numbers."""
    return list(dict.fromkeys(re.findall(r"[^\W\d]+", text.lower())))


def is_rule(count: int, counts: Counter[str] | Counter[int]) -> bool:
    return count >= RULE_SHARE * counts.total()


def named_elsewhere(seen: Sightings) -> set[str]:
    """The readings whose own word is also on another line, just where another reading has its own."""
    uses = Counter(word for reading in seen for word in words_in(reading))
    holders: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for reading, sightings in seen.items():
        for mention in {mention for one in sightings.values() for mention in one.mentions}:
            word, _, line = mention.partition(" ")
            if uses[word] < len(seen):
                holders[line][word].add(reading)
    return {reading for words in holders.values() if len(words) > 1 for some in words.values() for reading in some}


def strangers(seen: Sightings, named: set[str]) -> set[str]:
    """The few readings that are not found where the others are, and so come from another line of the program."""
    above = _accompanied({reading: [one.above for one in some.values()] for reading, some in seen.items()})
    below = _accompanied({reading: [one.below for one in some.values()] for reading, some in seen.items()})
    found = set(seen).difference(above, below, named)
    if len(found) > MAX_STRANGERS:
        found.clear()
    for familiar in (above | named, below | named, _after_usual_command(seen) | named, named):
        others = set(seen) - familiar
        if len(others) <= min(MAX_STRANGERS, len(familiar) // 2):
            found |= others
    return found


def _accompanied(neighbours: Mapping[str, Iterable[tuple[str, ...]]]) -> set[str]:
    """The readings that stand beside a line most of whose words stand beside another reading too."""
    uses = Counter(word for lines in neighbours.values() for word in {word for line in lines for word in line})

    def is_shared(line: tuple[str, ...]) -> bool:
        return not line or 2 * sum(uses[word] > 1 for word in line) > len(line)

    return {reading for reading, lines in neighbours.items() if any(map(is_shared, lines))}


def _after_usual_command(seen: Sightings) -> set[str]:
    """The readings that follow the command which nearly all of them follow, if there is one."""
    counts = Counter(one.command for some in seen.values() for one in some.values())
    usual = {command for command, count in counts.items() if is_rule(count, counts)}
    return {reading for reading, some in seen.items() if any(one.command in usual for one in some.values())}
