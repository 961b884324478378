"""Finds the faults that a session shows, each with a sign by which it is known again."""

import itertools
import re
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from harness.compare import verdict
from harness.model.case import Case
from harness.model.screens import HEADER
from harness.model.status import Status
from harness.model.text import encode
from harness.model.transcript import Transcript

Kind = Literal["disagreement", "crash", "hang"]
MAX_REPLY = 1 << 16


class Symptom(NamedTuple):
    kind: Kind
    sign: tuple[object, ...]
    """The same for sessions that show the same fault, as far as can be told."""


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
        return [(b"", transcript.screen[:MAX_REPLY])]
    bounds = itertools.pairwise((0, *transcript.marks, len(transcript.screen)))
    replies = []
    for typed, (start, end) in zip((b"", *(encode(step.text) for step in case.steps)), bounds, strict=False):
        text = transcript.screen[start : min(end, start + MAX_REPLY)]
        if case.mode != "screen":
            replies.append((typed, text.removeprefix(typed)))
        else:
            # A frame that equals the one before it is only a title.
            rows = text.removeprefix(HEADER).partition(b"\n")[2]
            replies.append((typed, rows or (replies[-1][1] if replies else b"")))
    return replies


def breakdown(transcript: Transcript, normal: frozenset[Status]) -> Kind | None:
    if transcript.has("server"):
        return "crash"
    if transcript.has("timeout", "output-limit"):
        return "hang"
    return "crash" if transcript.exit is not None and transcript.exit not in normal else None


def symptoms(case: Case, transcripts: Mapping[str, Transcript], normal: frozenset[Status]) -> dict[Symptom, int]:
    """Each with the number of steps that lead up to it. `normal` holds the statuses that are no crash."""
    found: dict[Symptom, int] = {}
    for who, transcript in transcripts.items():
        if kind := breakdown(transcript, normal):
            found[Symptom(kind, (who, _sign_of_breakdown(case, transcript, kind)))] = _sent(case, transcript)
    # A crash or a hang is the cause of the disagreement that comes with it.
    broken_at = min(found.values(), default=len(case.steps) + 1)
    # An implementation that is known to differ can still crash or hang.
    common = [entry for entry in transcripts.items() if entry[0] not in case.differing]
    for who, other in common[1:]:
        name, first = common[0]
        if not verdict.agree(first, other) and not any(one.has("secret-echoed") for one in (first, other)):
            for step, sign in _partings(case, first, other):
                if step < broken_at:
                    found.setdefault(Symptom("disagreement", (name, who, sign)), step)
    return dict(sorted(found.items(), key=lambda entry: entry[1]))


def _sent(case: Case, transcript: Transcript) -> int:
    return len(case.steps if case.mode == "pipe" else transcript.marks)


def _sign_of_breakdown(case: Case, transcript: Transcript, kind: Kind) -> object:
    if transcript.has("server"):
        return "server"
    *earlier, (typed, reply) = _replies(case, transcript)
    if kind == "hang":
        # A step that gets no reply leaves the program at the prompt before it.
        return next((_last_line(text, case.mode) for _, text in reversed(earlier) if text.strip()), b"")
    # One place is one fault, whichever error a given input raises there.
    if case.mode == "screen":
        reply = b"\n".join(re.findall(rb"(?m)^[|^](.*)", reply))
    # A narrow screen breaks a line anywhere.
    unbroken = reply.replace(b"\n", b"") if case.mode == "screen" else reply
    if places := re.findall(rb"line ?\d+|:\d+:|\w\.\w+:\d+", unbroken):
        return transcript.exit, places[-1].replace(b" ", b"")
    return transcript.exit, *blurred(reply.strip(), typed).rpartition(b"\n")[2].split()[:4]


def _partings(case: Case, one: Transcript, other: Transcript) -> Iterator[tuple[int, object]]:
    """The steps after which two runs differ, each with the words at which they part.

    A reworded line leaves the two in the same state, so the search goes on behind it. After any other difference, all
    that follows may be its consequence.
    """
    sent, has_parted = max(_sent(case, one), _sent(case, other)), False
    for step, ((typed, old), (_, new)) in enumerate(zip(_replies(case, one), _replies(case, other), strict=False)):
        pairs = [
            pair
            for pair in itertools.zip_longest(old.split(b"\n"), new.split(b"\n"), fillvalue=b"")
            if pair[0] != pair[1]
        ]
        if pairs:
            has_parted = True
            yield (
                sent if case.mode == "pipe" else step,
                _words_that_part(*(blurred(line, typed).split() for line in pairs[0])),
            )
            if step and not _is_rewording(old, new):
                return
    if not has_parted:
        yield sent, (one.exit, other.exit)


def _is_rewording(old: bytes, new: bytes) -> bool:
    """The same letters and numbers, apart from their case and the signs and spaces between them."""
    return re.findall(rb"\w+", old.lower()) == re.findall(rb"\w+", new.lower())


def _words_that_part(old: list[bytes], new: list[bytes]) -> object:
    parting = next((number for number, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), None)
    if parting is None:
        # They differ in a number, or one goes on where the other ends.
        return (tuple(old[:2]),) * 2 if len(old) == len(new) else ((b"",), (b"",))
    return tuple(old[: parting + 1]), tuple(new[: parting + 1])
