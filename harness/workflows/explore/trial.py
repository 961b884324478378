"""Plays one generated session in a worker, and says what it showed and what, if anything, went wrong."""

import math
import time
import zlib
from typing import NamedTuple

from harness.compare.secrets import hide
from harness.model.case import Case
from harness.model.improvising import View
from harness.model.policy import Policy
from harness.model.results import CaseResult
from harness.model.status import Status
from harness.model.steps import Absent, Key, Line, NamedFrame, Signal, Step, Text, Wait
from harness.model.text import decode, encode
from harness.model.transcript import Transcript
from harness.workflows.explore.answers import ENDING_KEYS
from harness.workflows.explore.auto_player import AutoPlayer
from harness.workflows.explore.features import END, Vocabulary, details_of, features_of, numbers_of, wording_of
from harness.workflows.explore.memory import Memory
from harness.workflows.explore.symptoms import Kind, Symptom, symptoms
from harness.workflows.play import no_goldens, play
from harness.workflows.transcribing import run_implementations, transcribe, transcribe_any


class SessionPlan(NamedTuple):
    """A session to play: the case's own steps, and then up to `length` more that a player makes up."""

    case: Case
    length: int = 0
    player_seed: int = 0
    seconds: float = math.inf
    """Once the session has run for so long, the player adds no more than its first step."""


class Trial(NamedTuple):
    case: Case
    """With the steps that were sent."""
    ways: tuple[str | None, ...] = ()
    """For each step, how it was made up, if it was."""
    prompts: tuple[str, ...] = ()
    """The prompt before each step, and the one after the last."""
    features: tuple[dict[str, str], ...] = ()
    """What was shown before each of those prompts, each feature with its line."""
    details: tuple[tuple[int, ...], ...] = ()
    """Before each of those prompts, a hash of each line that has numbers or is a drawing."""
    numbers: tuple[tuple[int, ...], ...] = ()
    """The last numbers that were shown before each."""
    wordings: tuple[int, ...] = ()
    """A hash of the words that were shown before each."""
    screens: tuple[int, ...] = ()
    """A hash of each whole screen."""
    lines_reached: frozenset[tuple[str, int]] = frozenset()
    unmeasured: tuple[str, ...] = ()
    exit: Status | None = None
    seconds: float = 0.0
    symptoms: dict[Symptom, int] = {}  # noqa: RUF012  # A record's default, which nothing changes.
    """Each with the number of steps that lead up to it."""
    is_stuck: bool = False
    """A step could not be sent, or a wait step was not met. That is the session's fault, and not the program's."""
    launch_error: str | None = None

    @property
    def sound_steps(self) -> int:
        """How many steps can be sent with no fault. Negative if the fault is there from the start."""
        return min([len(self.case.steps) + 1, *self.symptoms.values()]) - 1


def _on_a_terminal(case: Case) -> Case:
    """On a pipe, running out of input can look like a crash or a hang. On a terminal, the program waits instead."""
    return case._replace(mode="pty", end="stop", echo=False, stderr="merged") if case.mode == "pipe" else case


def attempt(plan: SessionPlan, memory: Memory, normal: frozenset[Status], policy: Policy) -> Trial:
    """One implementation leads, on a terminal, and then the others get the same steps."""
    case, player = plan.case, AutoPlayer(memory, plan.player_seed, plan.length, plan.case.steps)
    ends = time.monotonic() + plan.seconds

    def improvise(view: View) -> Step | None:
        return None if player.ways and time.monotonic() >= ends else player(view)

    leader = transcribe_any(_on_a_terminal(case), policy._replace(improviser=improvise))
    if leader.never_ran:
        return Trial(
            case,
            launch_error="every implementation is absent"
            if leader.absent and case.implementations[-1].optional
            else leader.problems[0].text,
        )
    steps = (*case.steps, *leader.improvised)
    ways = ((None,) * len(case.steps) + tuple(player.ways))[: len(leader.marks)]
    is_stuck = leader.has("bad-step") or any(isinstance(step, Wait) for step in steps[len(leader.marks) :][:1])
    case = case._replace(steps=steps[: len(leader.marks)])
    if is_stuck:
        found: dict[Symptom, int] = {}
    elif len(case.implementations) == 1 and case.mode != "pipe":
        found = symptoms(case, {case.implementations[0].name: leader}, normal)
    else:
        transcripts: dict[str, Transcript] = {}
        for implementation, transcript, skipped in run_implementations(case._replace(steps=steps), policy):
            if transcript.never_ran and not skipped:
                return Trial(case, launch_error=transcript.problems[0].text)
            transcripts |= {} if skipped else {implementation.name: transcript}
        found = _symptoms_of_all(case._replace(steps=steps), transcripts, normal, policy)
        case = case._replace(steps=steps[: max([len(case.steps), *found.values()])])
    return _described(case, leader)._replace(ways=ways, symptoms=found, is_stuck=is_stuck)


def _symptoms_of_all(
    case: Case, transcripts: dict[str, Transcript], normal: frozenset[Status], policy: Policy
) -> dict[Symptom, int]:
    """A pipe does not show which step a fault follows, so it is looked for on a terminal first."""
    found = symptoms(case, transcripts, normal)
    if case.mode != "pipe" or not found:
        return found
    probe = _on_a_terminal(case)
    again = {one.name: transcribe(probe, one, policy) for one in case.implementations if one.name in transcripts}
    ran_out = any(symptom.kind != "disagreement" for symptom in found) and any(
        transcript.exit is None for transcript in again.values()
    )
    return symptoms(probe, again, normal) or ({} if ran_out else found)


def _described(case: Case, transcript: Transcript) -> Trial:
    words = Vocabulary()
    prompts, shown, details, numbers, wordings = [], [], [], [], []
    views = [_without_secrets(view, transcript) for view in transcript.views]
    for step, view in zip((None, *case.steps), views, strict=False):
        if step:
            words.note_step(step)
        prompts.append(words.prompt_of(view))
        is_echoed = isinstance(step, Line) and not view.is_screen and view.text.startswith(step.text + "\n")
        reply = view.text.partition("\n")[2] if is_echoed else view.text
        shown.append(features_of(reply, words.typed))
        details.append(details_of(reply, step.text if isinstance(step, Line) else "", words.foreign))
        wordings.append(wording_of(reply, words.foreign))
        numbers.append(tuple(numbers_of(reply[-2000:])[-12:]))
    if transcript.exit is not None:
        # To end at another prompt is another feature, though nothing is printed.
        shown[-1] |= {f"{END} {word}": "" for word in ("", *"".join(prompts[-2:-1]).split())}
        prompts[-1] = END
    return Trial(
        case,
        prompts=tuple(prompts),
        features=tuple(shown),
        details=tuple(details),
        numbers=tuple(numbers),
        wordings=tuple(wordings),
        screens=tuple(zlib.crc32(encode(view.text)) for view in views),
        lines_reached=transcript.lines_reached,
        unmeasured=transcript.unmeasured,
        exit=transcript.exit,
        seconds=transcript.seconds,
    )


def _without_secrets(view: View, transcript: Transcript) -> View:
    """Nor paths, whose random parts would look new each time."""
    text = decode(hide(encode(view.text), transcript.secrets))
    for path, name in transcript.folders:
        text = text.replace(path, name) if len(path) > 1 else text
    return view._replace(text=text)


def confirm(case: Case, kind: Kind) -> CaseResult | None:
    """Play a shrunk session cold, under the case's own timeout. None if the fault is not there, or not steadily."""
    # Two implementations disagree by chance if either disagrees with itself.
    result = play(case, Policy(cold=True), 2 if kind == "disagreement" else 1, no_goldens).result
    reasons = {reason for run in result.runs for reason in run.reasons}
    is_there = {
        "disagreement": result.equal is False and "unstable" not in reasons,
        "crash": not reasons.isdisjoint({"exit", "server"}),
        "hang": not reasons.isdisjoint({"timeout", "output-limit"}),
    }
    return result.without_goldens() if is_there[kind] else None


def ends_from_outside(step: Step) -> bool:
    return isinstance(step, Signal) or (isinstance(step, Key) and step.value in ENDING_KEYS)


def steps_of(case: Case) -> tuple[Step, ...]:
    """A case's steps, a line at a time, up to the first that would end the program from outside."""
    steps: list[Step] = []
    for step in case.steps:
        if isinstance(step, NamedFrame | Absent):
            continue
        if ends_from_outside(step):
            break
        if case.mode == "pipe" and isinstance(step, Text) and step.value.endswith("\n"):
            steps += [Line(line) for line in step.value[:-1].split("\n", 2000)[:2000]]
        else:
            steps.append(step)
    return tuple(steps)
