"""Tells whether a program took an answer, by comparing its reply with those that nonsense gets."""

from collections import defaultdict

from harness.model.steps import Line
from harness.workflows.explore.answers import AWKWARD
from harness.workflows.explore.trial import Trial

Reply = tuple[int, bool]
"""Its wording, and whether it has numbers or a drawing."""


class Refusals:
    def __init__(self) -> None:
        self._to_nonsense: defaultdict[str, set[Reply]] = defaultdict(set)
        """For each prompt, the replies that nonsense brings."""
        self._repeating: defaultdict[str, set[Reply]] = defaultdict(set)
        """Those of them that end in the same prompt."""
        self._leading_to: defaultdict[str, set[Reply]] = defaultdict(set)
        """For each prompt, all the replies that have ended in it."""
        self._openings: defaultdict[str, dict[frozenset[str], bool]] = defaultdict(dict)
        """For each prompt, how the replies to nonsense open, and whether nothing new has ever followed that."""

    def was_taken(self, trial: Trial, number: int, is_new: bool) -> bool:
        """Learns from step `number`, counted from 1, and judges it. `is_new`: its reply showed something new."""
        prompt, following = trial.prompts[number - 1 : number + 1]
        reply = trial.wordings[number], bool(trial.details[number])
        opening, openings = _opening(trial.features[number]), self._openings[prompt]
        self._leading_to[following].add(reply)
        is_nonsense = _is_nonsense(trial, number)
        if is_nonsense:
            self._to_nonsense[prompt].add(reply)
        if is_nonsense and following == prompt:
            self._repeating[prompt].add(reply)
            openings.setdefault(opening, True)
        elif is_new and opening in openings:
            openings[opening] = False
        if following != prompt:
            # A refusal may ask again in other words, such as "Try again: ", which look like another prompt.
            only_refuses = self._leading_to[following] == self._repeating[following] == {reply}
            return not (only_refuses and reply in self._to_nonsense[prompt])
        refusals = self._repeating[prompt]
        return reply not in refusals and not openings.get(opening) and (bool(refusals) or is_new)


def _is_nonsense(trial: Trial, number: int) -> bool:
    step = trial.case.steps[number - 1]
    if not isinstance(step, Line) or step.text.strip("+- ").replace(".", "").isdecimal():
        return False
    way = trial.ways[number - 1]
    return way == "awkward" or (way is not None and step.text in AWKWARD)


def _opening(features: dict[str, str]) -> frozenset[str]:
    """Those of a reply's first line, where a refusal stands. What follows it may change as the game goes on."""
    first = next(iter(features.values()), "")
    return frozenset(feature for feature, line in features.items() if line == first)
