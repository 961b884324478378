"""Finds a run's secrets in all that it printed or saved, fails the run for them, and hides them."""

import re

from harness.compare import spellings
from harness.compare.marked import Marked, timeline_without
from harness.model.case import STREAMS, Case
from harness.model.command import KEPT_OUTPUT
from harness.model.secrets import names_a_secret
from harness.model.steps import Secret, Step
from harness.model.text import ANSI, decode, encode, visible
from harness.model.transcript import Problem, Timeline, Transcript

HIDDEN = b"<secret>"
LONGEST_SPELLING = 20
"""In bytes, for one character."""
MIN_PIECE = 3
"""A shorter piece of a secret cannot be told from other text."""

# What a line editor puts between the characters that it echoes, as when it wraps a line.
_DECORATION = ANSI + rb"| \r|[\x00-\x09\x0b-\x1f]"


def holds_secret(data: bytes, secrets: tuple[str, ...]) -> bool:
    return bool(secrets) and spellings.of_secrets(secrets).search(data) is not None


def hide(data: bytes, secrets: tuple[str, ...]) -> bytes:
    return _hidden(Marked(data), secrets).data


def hide_in_message(text: str, secrets: tuple[str, ...]) -> str:
    """A message with no secret in it, nor the start of one where a quotation was cut short."""
    if not secrets:
        return text
    parts = text.encode(errors="backslashreplace").split(HIDDEN)
    text = decode(HIDDEN.join(hide(part, secrets) for part in parts))
    starts = {visible(secret[:end]) for secret in secrets for end in range(MIN_PIECE, min(len(secret), len(text)))}
    for start in sorted(starts, key=len, reverse=True):
        text = text.replace(f'{start}..."', f'{decode(HIDDEN)}..."')
    return text


def hide_in_build_output(output: bytes, secrets: tuple[str, ...], kept: int) -> bytes:
    """What a build or a setup printed, with no secret in it. Its last `kept` bytes may begin in the middle of one."""
    hidden = hide(output, secrets)
    if _leaks_still(hidden, secrets):
        hidden = hide(re.sub(_DECORATION, b"", hidden), secrets)
    return hidden[_reach(secrets) :] if kept >= KEPT_OUTPUT else hidden


def before_filters(transcript: Transcript, case: Case) -> Transcript:
    """The transcript with its secrets hidden, and a problem for each way in which the program gave one away."""
    if not (secrets := transcript.secrets):
        return transcript
    transcript = transcript._replace(
        problems=tuple(one._replace(text=hide_in_message(one.text, secrets)) for one in transcript.problems),
        notes=tuple(hide_in_message(note, secrets) for note in transcript.notes),
        clock_note=transcript.clock_note and hide_in_message(transcript.clock_note, secrets),
        hints=tuple(hide_in_message(hint, secrets) for hint in transcript.hints),
        server_output=hide_in_build_output(transcript.server_output, secrets, len(transcript.server_output)),
        improvised=tuple(_harmless(step, secrets) for step in transcript.improvised),
    )
    if transcript.never_ran:
        return transcript._replace(
            screen=hide_in_build_output(transcript.screen, secrets, len(transcript.stream or b""))
        )
    case = case._replace(steps=(*case.steps, *transcript.improvised))
    screen, problems = Marked(transcript.screen, transcript.marks), list(transcript.problems)
    if transcript.has("output-limit"):
        # The limit may have fallen in the middle of one.
        screen = screen._replace(data=hide(screen.data, secrets)[: -_reach(secrets)])
    untitled = _without_titles(screen, secrets, case)
    if _leaks(transcript.stream or b"", secrets) or _leaks(screen.data, secrets) or untitled != screen:
        # Such a problem quotes the output, and may have cut the secret in two.
        problems = [
            Problem("present", "showed text that must be absent") if one.reason == "present" else one
            for one in problems
        ]
        problems.append(Problem("secret-echoed", "printed a secret; it must neither echo nor show one"))
        screen = _screen_without(untitled, secrets, case)
    outputs = []
    for name, data in transcript.outputs:
        is_shown = name in STREAMS
        if _leaks(data, secrets) if is_shown else holds_secret(data, secrets):
            verb = "printed" if is_shown else "saved"
            problems.append(Problem("secret-echoed", f"{verb} a secret in {name}, which cannot have a golden"))
        hidden = hide(data, secrets)
        outputs.append((name, HIDDEN if is_shown and _leaks_still(hidden, secrets) else hidden))
    transcript = transcript._replace(
        screen=screen.data, marks=screen.marks, outputs=tuple(outputs), problems=tuple(problems)
    )
    if transcript.timeline and transcript.has("secret-echoed", "output-limit"):
        return transcript._replace(timeline=_timeline_without(transcript.timeline, secrets, case))
    return transcript


def after_filters(transcript: Transcript, respelt: tuple[str, ...]) -> Transcript:
    """The same for a secret that only the filters have spelt out, as it is or as one of `respelt`."""
    secrets = transcript.secrets + respelt
    if not any(holds_secret(data, secrets) for data in (transcript.screen, *dict(transcript.outputs).values())):
        return transcript
    screen = _hidden(Marked(transcript.screen, transcript.marks), secrets)
    problem = Problem("secret-echoed", "printed a secret, as its filters show; it must not show one")
    return transcript._replace(
        screen=screen.data,
        marks=screen.marks,
        outputs=tuple((name, hide(data, secrets)) for name, data in transcript.outputs),
        problems=(*transcript.problems, problem),
    )


def _reach(secrets: tuple[str, ...]) -> int:
    return LONGEST_SPELLING * max(map(len, secrets), default=0)


def _hidden(output: Marked, secrets: tuple[str, ...]) -> Marked:
    if not holds_secret(output.data, secrets):
        return output
    return output.sub(spellings.of_secrets(secrets).pattern, lambda _: HIDDEN)


def _leaks(data: bytes, secrets: tuple[str, ...]) -> bool:
    return holds_secret(data, secrets) or holds_secret(re.sub(_DECORATION, b"", data), secrets)


def _leaks_still(hidden: bytes, secrets: tuple[str, ...]) -> bool:
    return _leaks(hidden.replace(HIDDEN, b"\n"), secrets)


def _harmless(step: Step, secrets: tuple[str, ...]) -> Step:
    """A made-up step with no secret in it. Its words may have been read off the screen."""
    return step if isinstance(step, Secret) else step.with_value(decode(hide(encode(step.text), secrets)))


def _without_titles(screen: Marked, secrets: tuple[str, ...], case: Case) -> Marked:
    """The frames without the labels of steps that hold a secret. A long label is cut, perhaps in the middle of it."""
    for step in case.steps if case.mode == "screen" else ():
        if not isinstance(step, Secret) and holds_secret(encode(step.text), secrets):
            screen = screen.sub(re.escape(encode(step.label)), lambda _: HIDDEN)
    return screen


def _first_told(case: Case) -> int | None:
    """The index of the step that first gives the program a secret. None if it may have one from its start."""
    if any(map(names_a_secret, case.pass_env)):
        return None
    return next((index for index, step in enumerate(case.steps) if isinstance(step, Secret)), None)


def _screen_without(screen: Marked, secrets: tuple[str, ...], case: Case) -> Marked:
    """The screen with its secrets hidden. Where one may stand in pieces, it ends before the program had any."""
    screen = _hidden(screen, secrets)
    if case.mode != "screen" and not _leaks_still(screen.data, secrets):
        return screen
    if (first := _first_told(case)) is None:
        return Marked(b"")
    kept = screen.data[: screen.marks[first]] if first < len(screen.marks) else b""
    return Marked(b"" if _leaks_still(kept, secrets) else kept, screen.marks[: first + 1])


def _timeline_without(timeline: Timeline, secrets: tuple[str, ...], case: Case) -> Timeline:
    """The timeline up to where the program got its first secret, since it may have drawn that in pieces."""
    first = _first_told(case)
    kept = next((number for number, moment in enumerate(timeline.moments) if moment.step == first), 0)
    if first is None or not kept:
        return Timeline(b"", ())
    timeline = Timeline(timeline.output[: timeline.moments[kept].offset], timeline.moments[:kept])
    timeline = timeline_without(timeline, spellings.of_secrets(secrets).pattern, HIDDEN)
    return Timeline(b"", ()) if _leaks_still(timeline.output, secrets) else timeline
