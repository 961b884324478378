"""Judges whether a replay shows what the person saw, though it ran on another terminal or by another clock."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from harness.compare.normalise import normalised
from harness.model.case import Case
from harness.model.escapes import QUERY, moves_cursor
from harness.model.results import Excerpt
from harness.model.screens import Picture, StoredFrame, differing_cells, read_frames
from harness.model.status import Status
from harness.model.text import ANSI, common_ends, decode, encode, quoted
from harness.model.transcript import Transcript

LEAD = 20
"""How many characters are quoted before a difference."""

_PIECES = re.compile(r"\x1b\[(\d{0,4})([CDGKP@])|" + ANSI.decode() + r"|[^\x00-\x08\x0a-\x1f]+|[\r\x08]")
_MASKS = re.compile("(?:\\*|•|●)+".encode())
_COLOUR = re.compile(r"=\S+")


class Shown(NamedTuple):
    """What a session showed, with its folders named, its secrets hidden and the case's filters applied."""

    lines: bytes
    """The output as text, once each line has been edited."""
    frames: Sequence[StoredFrame]
    """Empty unless the emulator listened."""
    exit: Status | None


def why_a_screen(output: bytes) -> str | None:
    """What the program does that only `mode: screen` serves, if anything."""
    if moves_cursor(output):
        return "the program draws on the screen"
    if re.search(QUERY, output):
        return "the program asks the terminal questions"
    return None


def printed(transcript: Transcript) -> bytes:
    return transcript.timeline.output if transcript.timeline else b""


def shown_by(transcript: Transcript, case: Case) -> Shown:
    """For a normalised transcript that kept its timeline."""
    lines, screen = edited(printed(transcript)), transcript.screen
    if transcript.secrets:
        # A secret is replayed without its typing mistakes, whose masks a program may have left standing.
        lines, screen = (_MASKS.sub(b"*", text) for text in (lines, screen))
    text = Transcript(lines, folders=transcript.folders, secrets=transcript.secrets)
    frames = read_frames(Excerpt(screen, size=len(screen))) if transcript.header else []
    filters = case.implementations[0].filters + case.filters
    return Shown(normalised(text, case._replace(mode="pty", filters=filters)).screen, frames, transcript.exit)


def edited(output: bytes) -> bytes:
    """The text that is left of each line after its backspaces and overwriting, with no colours."""
    return encode("\n".join(map(_edited_line, decode(output).split("\n"))).rstrip("\n"))


def _edited_line(line: str) -> str:
    cells: list[str] = []
    column = 0
    for piece in _PIECES.finditer(line):
        text, verb, count = piece[0], piece[2], int(piece[1] or 1)
        cells += " " * (column - len(cells))
        if text == "\r":
            column = 0
        elif text == "\b" or verb == "D":
            column = max(0, column - count)
        elif verb == "C":
            column += count
        elif verb == "G":
            column = max(0, count - 1)
        elif verb == "K":
            del cells[0 if piece[1] == "2" else column :]
        elif verb == "P":
            del cells[column : column + count]
        elif verb == "@":
            cells[column:column] = " " * count
        elif not text.startswith("\x1b"):
            cells[column : column + len(text)] = text
            column += len(text)
    return "".join(cells).rstrip()


def shows(replay: Shown, seen: Shown) -> bool:
    """Whether the replay ends as the session did, and has its lines or else only screens of it, in their order."""
    if replay.exit != seen.exit:
        return False
    if not replay.frames or not seen.frames:
        return replay.lines == seen.lines
    # A session has a frame for each keystroke, and a replay one for each step.
    left = iter(seen.frames[:-1])
    return (
        _scrolled(replay) == _scrolled(seen)
        and _alike(replay.frames[-1].picture, seen.frames[-1].picture)
        and all(any(_alike(frame.picture, other.picture) for other in left) for frame in replay.frames[:-1])
    )


def first_difference(replay: Shown, seen: Shown) -> str:
    """A phrase on the first line, or row of the last screen, in which they differ. Empty if there is none."""
    if replay.frames and seen.frames:
        pairs = itertools.zip_longest(seen.frames[-1].picture.rows, replay.frames[-1].picture.rows, fillvalue="")
    else:
        pairs = itertools.zip_longest(decode(seen.lines).split("\n"), decode(replay.lines).split("\n"), fillvalue="")
    for was, now in pairs:
        if was != now:
            start = max(0, common_ends(was, now)[0] - LEAD)
            return f"the session showed {quoted(was[start:])} where a replay shows {quoted(now[start:])}"
    return ""


def same_frames(one: Shown, other: Shown) -> bool:
    """Whether two replays have the same frames, but for a cursor that blinks."""
    pairs = zip(one.frames, other.frames, strict=True)
    return len(one.frames) == len(other.frames) and all(_but_for_a_blink(a.picture, b.picture) for a, b in pairs)


def _scrolled(shown: Shown) -> list[str]:
    return [row for frame in shown.frames for row in frame.scrolled]


def _alike(one: Picture, other: Picture) -> bool:
    """Programs choose their colours by the terminal's background, and the person's may be light."""
    return one.rows == other.rows and _but_for_a_blink(_uncoloured(one), _uncoloured(other))


def _uncoloured(picture: Picture) -> Picture:
    return picture._replace(styles=tuple(area._replace(style=_COLOUR.sub("", area.style)) for area in picture.styles))


def _but_for_a_blink(one: Picture, other: Picture) -> bool:
    """Whether they differ at most in the style of one cell."""
    if one.rows != other.rows:
        return False
    if one.styles == other.styles:
        return True
    rows = range(1, max(one.last_row, other.last_row) + 1)
    differing = (cell for row in rows for cell in differing_cells(one, other, row))
    return len(list(itertools.islice(differing, 2))) <= 1
