"""Plays one generated session in a worker, and says which screens it reached and what, if anything, went wrong."""

import itertools
import re
import zlib
from typing import Literal, NamedTuple

from harness.compare import verdict
from harness.model.case import Case
from harness.model.policy import Policy
from harness.model.results import CaseResult
from harness.model.screens import HEADER
from harness.model.status import Status
from harness.model.steps import Key, Line, NamedFrame, Signal, Step, Text
from harness.model.text import encode
from harness.model.transcript import Transcript
from harness.workflows.play import no_goldens, play, run_implementations, transcribe

Kind = Literal["disagreement", "crash", "hang"]

END = b"\0end"
"""Stands for the prompt after the program has ended."""
MAX_SCREEN = 1 << 16
_ENDING_KEYS = (Key("ctrl-c"), Key("ctrl-d"), Key("ctrl-z"), Key("ctrl-\\"))


class Symptom(NamedTuple):
    kind: Kind
    sign: tuple[object, ...]
    """The same for sessions that show the same fault, as far as can be told."""


class Trial(NamedTuple):
    used: int
    """How many steps were sent, or how many came before the fault."""
    prompts: tuple[bytes, ...]
    """The prompt before each step that was sent, and the one after the last."""
    screens: tuple[int, ...]
    """A hash of what was printed before each of those prompts."""
    shapes: tuple[frozenset[int], ...]
    """For each screen, hashes of its lines with the details blurred."""
    words: tuple[str, ...]
    seconds: float
    symptom: Symptom | None
    launch_error: str | None = None


def blurred(text: bytes, typed: bytes = b"") -> bytes:
    """Without numbers, lone letters, quotations or what was just typed, so that alike messages are equal."""
    if len(typed := typed.strip()) > 1 and not typed.lstrip(b"+-").isdigit():
        text = re.sub(rb"(?i)(?<![a-z])%s(?![a-z])" % re.escape(typed), b"x", text)
    return re.sub(rb"\b[A-Za-z]\b|'[^'\n]*'", b"x", re.sub(rb"0x[0-9a-f]+|\d+", b"#", text))


def _last_line(text: bytes, mode: str) -> bytes:
    """In screen mode, that is the line that gives the cursor's place."""
    line = text.rstrip(b"\r\n").rpartition(b"\n")[2][-80:]
    return line if mode == "screen" else blurred(line)


def _replies(case: Case, transcript: Transcript) -> list[tuple[bytes, bytes]]:
    """What was typed and what the program printed in answer, from its start on."""
    if case.mode == "pipe":
        return [(b"", transcript.screen[:MAX_SCREEN])]
    bounds = itertools.pairwise((0, *transcript.marks, len(transcript.screen)))
    replies = []
    for typed, (start, end) in zip((b"", *(encode(step.text) for step in case.steps)), bounds, strict=False):
        text = transcript.screen[start : min(end, start + MAX_SCREEN)]
        if case.mode != "screen":
            replies.append((typed, text.removeprefix(typed)))
        else:
            # A frame that equals the one before it is only a title.
            rows = text.removeprefix(HEADER).partition(b"\n")[2]
            replies.append((typed, rows or (replies[-1][1] if replies else b"")))
    return replies


def attempt(case: Case, normal: frozenset[Status]) -> Trial:
    """`normal` holds the statuses with which the program may rightly end."""
    transcripts: dict[str, Transcript] = {}
    for implementation, transcript, skipped in run_implementations(case, Policy()):
        if not transcript.never_ran:
            transcripts[implementation.name] = transcript
        elif not skipped:
            return Trial(0, (), (), (), (), 0, None, transcript.problems[0].text)
    if not transcripts:
        return Trial(0, (), (), (), (), 0, None, "every implementation is absent")
    first = next(iter(transcripts.values()))
    symptom, used = _symptom(case, transcripts, normal)
    if case.mode == "pipe" and any(_broke_down(transcript, normal) for transcript in transcripts.values()):
        # On a pipe, running out of input can look like a crash or a hang. On a terminal, the program waits instead.
        probe = case._replace(mode="pty", end="stop", echo=False)
        again = {one.name: transcribe(probe, one, Policy()) for one in case.implementations if one.name in transcripts}
        if any(transcript.exit is None or _broke_down(transcript, normal) for transcript in again.values()):
            symptom, used = _symptom(probe, again, normal)
    replies = _replies(case, first)
    prompts = [_last_line(text, case.mode) for _, text in replies]
    if first.exit is not None:
        prompts[-1] = END
    words = re.findall(rb"[A-Za-z]{2,20}|\d{1,10}", first.screen[-4096:])
    return Trial(
        used=used,
        prompts=tuple(prompts),
        screens=tuple(zlib.crc32(text) for _, text in replies),
        shapes=tuple(frozenset(map(zlib.crc32, blurred(text, typed).split(b"\n"))) for typed, text in replies),
        words=tuple(word.decode() for word in dict.fromkeys(words)),
        seconds=max(transcript.seconds for transcript in transcripts.values()),
        symptom=symptom,
    )


def _broke_down(transcript: Transcript, normal: frozenset[Status]) -> Kind | None:
    if transcript.has("timeout", "output-limit"):
        return "hang"
    return "crash" if transcript.exit is not None and transcript.exit not in normal else None


def _symptom(case: Case, transcripts: dict[str, Transcript], normal: frozenset[Status]) -> tuple[Symptom | None, int]:
    """With the number of steps that lead up to it."""

    def sent(transcript: Transcript) -> int:
        return len(case.steps if case.mode == "pipe" else transcript.marks)

    # An implementation that is known to differ can still crash or hang.
    common = [entry for entry in transcripts.items() if entry[0] not in case.differing]
    (name, first), *rest = common or list(transcripts.items())[:1]
    found: list[tuple[int, Symptom]] = []
    for who, transcript in transcripts.items():
        if kind := _broke_down(transcript, normal):
            *earlier, (typed, reply) = _replies(case, transcript)
            if kind == "crash":
                places = re.findall(rb"line \d+|:\d+:|\w\.\w+:\d+", reply)
                # Where the message gives a place, only its first word is sure to be free of the input.
                message = blurred(reply.strip(), typed).rpartition(b"\n")[2].split()
                sign: object = transcript.exit, places[-1:], message[: 1 if places else 4]
            else:
                sign = _last_line(earlier[-1][1], case.mode) if earlier else b""
            found.append((sent(transcript), Symptom(kind, (who, repr(sign)))))
    for who, other in rest:
        if not verdict.agree(first, other) and not any(t.has("secret-echoed") for t in (first, other)):
            step, sign = _parting(case, first, other)
            found.append(
                (max(sent(first), sent(other)) if step is None else step, Symptom("disagreement", (name, who, sign)))
            )
    # The earliest counts. At one step, a crash or a hang is the cause of the disagreement that comes with it.
    used, symptom = min(found, key=lambda entry: entry[0], default=(sent(first), None))
    return symptom, used


def _parting(case: Case, one: Transcript, other: Transcript) -> tuple[int | None, object]:
    """The step after which two runs differ, and the words at which they part."""
    difference = verdict.between("peer", ("", ""), one, other, case)
    if difference is None:
        return None, (one.exit, other.exit)
    typed = encode(case.steps[difference.step - 1].text) if difference.step else b""
    at = difference.offset - difference.actual.offset
    start = difference.actual.data.rfind(b"\n", 0, at) + 1
    lines = (side.data[start:].partition(b"\n")[0] for side in (difference.expected, difference.actual))
    old, new = (blurred(line, typed).split() for line in lines)
    parting = next((number for number, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), None)
    if parting is None:
        # They differ in a number, or one goes on where the other ends.
        return difference.step, (tuple(old[:2]),) * 2 if len(old) == len(new) else ((b"",), (b"",))
    return difference.step, (tuple(old[: parting + 1]), tuple(new[: parting + 1]))


def confirm(case: Case, kind: Kind) -> CaseResult | None:
    """Play a shrunk session cold, under the case's own timeout. None if the fault is not there, or not steadily."""
    # Two implementations disagree by chance if either disagrees with itself.
    result = play(case, Policy(cold=True), 2 if kind == "disagreement" else 1, no_goldens).result
    reasons = {reason for run in result.runs for reason in run.reasons}
    is_there = {
        "disagreement": result.equal is False and "unstable" not in reasons,
        "crash": "exit" in reasons,
        "hang": not reasons.isdisjoint({"timeout", "output-limit"}),
    }
    return result.without_goldens() if is_there[kind] else None


def steps_of(case: Case) -> tuple[Step, ...]:
    """A case's steps, a line at a time, up to the first that would end the program from outside."""
    steps: list[Step] = []
    for step in case.steps:
        if isinstance(step, NamedFrame):
            continue
        if isinstance(step, Signal) or step in _ENDING_KEYS:
            break
        if case.mode == "pipe" and isinstance(step, Text) and step.value.endswith("\n"):
            steps += [Line(line) for line in step.value[:-1].split("\n", 2000)[:2000]]
        else:
            steps.append(step)
    return tuple(steps)
