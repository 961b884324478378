"""Makes a recording short: one step for a run of text, and `times` for a run of one key."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace

from harness.load.steps import MAX_TIMES
from harness.model.results import Excerpt
from harness.model.screens import read_frames
from harness.model.steps import Key, Scroll, Step, Text, Type
from harness.model.text import is_printable
from harness.model.transcript import Transcript

MAX_TRIALS = 12
"""How many runs of text are tried one by one, once joining them all has failed."""

Replay = Callable[[Sequence[Step]], Transcript | None]
"""Gives None if the run has a fault."""
Kinds = dict[int, type[Step]]
"""The kind of step that each joined run becomes, by the run's index."""


def runs_in(steps: Sequence[Step]) -> list[list[Step]]:
    """The steps, in groups that might each be one step."""

    def kind(numbered: tuple[int, Step]) -> object:
        number, step = numbered
        if isinstance(step, Text) and is_printable(step.value):
            return Text
        return (step, number // MAX_TIMES) if isinstance(step, Key | Scroll) else number

    return [[step for _, step in run] for _, run in itertools.groupby(enumerate(steps), kind)]


def _is_repeat(run: Sequence[Step]) -> bool:
    return len(set(run)) == 1 and len(run) <= MAX_TIMES


def _as_one(run: Sequence[Step], kind: type[Step]) -> Step:
    return replace(run[0], times=len(run)) if _is_repeat(run) else kind("".join(step.value for step in run))


def with_keys_merged(steps: Sequence[Step], last_ends_it: bool, is_screen: bool, replay: Replay) -> list[Step]:
    """Repeats are sent just as single presses are. Joined text comes in one write, so a replay must show the same.

    Text that cannot be joined so becomes a type step, if a replay shows the same for that.

    The key that ends the program stays apart, or no frame would show what the keys before it did.
    """
    runs = [*runs_in(steps[:-1]), [steps[-1]]] if steps and last_ends_it else runs_in(steps)
    texts = [index for index, run in enumerate(runs) if not _is_repeat(run)]

    def groups(chosen: Kinds) -> list[list[Step]]:
        apart = set(texts) - set(chosen)
        return [run if index in apart else [_as_one(run, chosen.get(index, Text))] for index, run in enumerate(runs)]

    def seen(chosen: Kinds) -> object:
        """What the program shows after each run."""
        if not (transcript := replay([step for group in groups(chosen) for step in group])):
            return None
        if not is_screen:
            return transcript.screen
        frames = read_frames(Excerpt(transcript.screen, size=len(transcript.screen)))
        ends = [*itertools.accumulate(map(len, groups(chosen))), len(frames) - 1]
        # A wait or a pause shares the frame of the step before it.
        shared = [0, *itertools.accumulate(step.need == "nothing" for group in groups(chosen) for step in group)]
        places = [end - shared[end] for end in ends[:-1]] + ends[-1:]
        return [frames[place].picture for place in places if 0 <= place < len(frames)]

    chosen: Kinds = {}
    if texts and (before := seen({})) is not None:
        if seen(dict.fromkeys(texts, Text)) == before:
            chosen = dict.fromkeys(texts, Text)
        elif len(texts) > 1:
            for index in sorted(texts, key=lambda index: -len(runs[index]))[:MAX_TRIALS]:
                if seen({**chosen, index: Text}) == before:
                    chosen[index] = Text
        typed: Kinds = {**dict.fromkeys(texts, Type), **chosen}
        if typed != chosen and seen(typed) == before:
            chosen = typed
    return [step for group in groups(chosen) for step in group]
