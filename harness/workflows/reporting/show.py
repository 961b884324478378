"""`show`: a run as events at a pace that can be followed, for the user's terminal or for an asciicast."""

import codecs
import json
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from harness.compare.marked import timeline_without
from harness.compare.secrets import hide_in_message
from harness.model.case import Case
from harness.model.errors import HarnessError
from harness.model.escapes import BEYOND_THE_SCREEN, QUERY
from harness.model.policy import Policy
from harness.model.results import CaseResult
from harness.model.steps import Absent, Resize
from harness.model.text import visible
from harness.model.transcript import Timeline
from harness.workers.answers import Lost
from harness.workers.pool import Pool, Task
from harness.workflows.play import longest_seconds, play

STEP_GAP, KEY_GAP, LONGEST_GAP = 0.7, 0.15, 3.0
"""Seconds: at least before a step, at least between the presses of one step, and at most for the program."""


class Event(NamedTuple):
    seconds: float
    kind: Literal["o", "m", "r"]
    """As in asciicast: output, a step's marker, or a new size."""
    text: str


class Showing(NamedTuple):
    result: CaseResult
    events: list[Event] | None
    """None if the program could not be started."""


def showing(case: Case) -> Showing:
    with Pool(1) as pool:
        shown = pool.one(Task(_showing, (case._replace(skip=None),), longest_seconds([case])))
    if isinstance(shown, Lost):
        raise HarnessError(visible(f"there is nothing to show: {shown.why}"))
    return shown


def _showing(case: Case) -> Showing:
    """Of the first implementation that is there."""
    for implementation in case.implementations:
        played = play(case._replace(implementations=(implementation,)), Policy(cold=True, keeps_timeline=True))
        if played.transcripts or not implementation.optional:
            break
    if not played.transcripts or not (timeline := played.transcript.timeline):
        return Showing(played.result, None)
    # The terminal's answer to a question would land in the user's shell.
    timeline = timeline_without(timeline, QUERY + b"|" + BEYOND_THE_SCREEN)
    # Only in screen mode does the program's terminal start each line at the left edge.
    timeline = timeline if case.mode == "screen" else timeline_without(timeline, rb"(?<!\r)\n", b"\r\n")
    return Showing(played.result, list(paced(timeline, case, played.transcript.secrets)))


def paced(timeline: Timeline, case: Case, secrets: tuple[str, ...]) -> Iterator[Event]:
    """The program's own delays are kept. A step that follows a pause comes just when it did."""
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    ends = [*(moment.offset for moment in timeline.moments[1:]), len(timeline.output)]
    now, waited, last, is_timed = 0.0, 0.0, None, False
    for number, (moment, end) in enumerate(zip(timeline.moments, ends, strict=False), 1):
        if moment.step is not None:
            step = case.steps[moment.step]
            if isinstance(step, Absent):
                continue
            is_timed = "nothing" in (step.need, case.steps[max(0, moment.step - 1)].need)
            gap = 0.0 if is_timed else STEP_GAP
            now, waited = now + gap, waited + gap
            yield Event(round(now, 3), "m", hide_in_message(step.label, secrets))
            if isinstance(step, Resize):
                yield Event(round(now, 3), "r", step.value)
            continue
        taken = 0.0 if last is None else min(LONGEST_GAP, moment.seconds - last)
        if moment.follows_input and not is_timed:
            taken = max(taken, KEY_GAP)
        now += max(0.0, taken - waited)
        waited, last = 0.0, moment.seconds
        if text := decoder.decode(timeline.output[moment.offset : end], final=number == len(timeline.moments)):
            yield Event(round(now, 3), "o", text)


def as_cast(case: Case, events: Sequence[Event]) -> bytes:
    """Asciicast v2."""
    header = {"version": 2, "width": case.size[0], "height": case.size[1], "title": visible(case.id)}
    return "".join(json.dumps(line) + "\n" for line in (header, *events)).encode()
