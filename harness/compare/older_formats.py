"""Writes a run down as an older release would have, so that an older golden is judged on what it holds.

No other code knows which format a golden has. A format that is replaced gets one row in `_FORMATS`.
"""

import bisect
import io
import itertools
import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from harness.compare.marked import Marked
from harness.model import folders
from harness.model.case import Case
from harness.model.results import Excerpt
from harness.model.screens import Picture, read_frames
from harness.model.text import decode, encode, visible
from harness.model.transcript import Transcript

_SCREEN_2_HEADER = b"harness screens, format 2\n"
_SINCE_SCREEN_3 = re.compile(rb"(?m)^(?:clipboard|selection|link|palette|reverse|cursor|left) .*\n")
_HAPPENINGS = re.compile(rb"(?m)^(?:bell|\^).*\n")
_LAST_LATIN_1 = 0xFF
_TITLE = rb"(?m)^(?:==|--) .*"


class _Format(NamedTuple):
    """Both functions take the case, and the name of an output or else None for the screen."""

    recognises: Callable[[Case, str | None, bytes], bool]
    """Whether a golden's content is of this format."""
    write: Callable[[Case, str | None, Transcript], Transcript]
    """The transcript with that one content rewritten from the current format."""


def is_older(case: Case, output: str | None, golden: bytes | None) -> bool:
    """Whether a golden has a format that is no longer written."""
    return _format_of(case, output, golden) is not None


def in_formats_of(goldens: Mapping[str | None, bytes | None], case: Case, transcript: Transcript) -> Transcript:
    """The transcript with each content in the format of its golden. It must not have been filtered yet."""
    if transcript.never_ran:
        return transcript
    for output, golden in goldens.items():
        if older := _format_of(case, output, golden):
            transcript = _titles_spelt_like(golden or b"", output, older.write(case, output, transcript))
    return transcript


def _titles_spelt_like(golden: bytes, output: str | None, transcript: Transcript) -> Transcript:
    """Spells out, in titles, the characters that the golden does. Older releases did so for any new to their Python."""
    codes = set(re.findall(rb"\\u[0-9a-f]{4}|\\U000[0-9a-f]{5}", b"\n".join(re.findall(_TITLE, golden))))
    spellings = {int(code[2:], 16): code.decode() for code in codes if int(code[2:], 16) > _LAST_LATIN_1}
    if not spellings:
        return transcript

    def respelt(content: Marked) -> Marked:
        titles = set(re.findall(_TITLE, golden))
        return content.sub(
            _TITLE, lambda one: one[0] if one[0] in titles else encode(decode(one[0]).translate(spellings))
        )

    if output is None:
        screen = respelt(Marked(transcript.screen, transcript.marks))
        return transcript._replace(screen=screen.data, marks=screen.marks)
    outputs = [(name, respelt(Marked(data)).data if name == output else data) for name, data in transcript.outputs]
    return transcript._replace(outputs=tuple(outputs))


def _format_of(case: Case, output: str | None, golden: bytes | None) -> _Format | None:
    if golden is None:
        return None
    return next((one for one in _FORMATS if one.recognises(case, output, golden)), None)


def _is_screen_2(case: Case, output: str | None, golden: bytes) -> bool:
    return output is None and case.mode == "screen" and _SCREEN_2_HEADER.rstrip() in golden[:40]


def _screen_2(_case: Case, _output: str | None, transcript: Transcript) -> Transcript:
    """Without the lines that format 3 added. A frame that differed only in those is then no change."""
    old_frames = re.split(rb"(?m)^(?=== |-- )", transcript.screen)[1:]
    frames, last_seen = [], b""
    for old in old_frames:
        head, _, body = _SINCE_SCREEN_3.sub(b"", old).partition(b"\n")
        if head.startswith(b"== "):
            is_same = body == last_seen
            last_seen = _HAPPENINGS.sub(b"", body)
            if is_same:
                head, body = b"-- %s: no change" % head[3:], b""
        frames.append(head + b"\n" + body)
    starts, new_starts = ([0, *itertools.accumulate(map(len, one))] for one in (old_frames, frames))
    marks = tuple(new_starts[bisect.bisect_left(starts, mark)] for mark in transcript.marks)
    return transcript._replace(screen=b"".join(frames), header=_SCREEN_2_HEADER, marks=marks)


def _is_screen_1(case: Case, output: str | None, golden: bytes) -> bool:
    """It has no header, even behind a BOM."""
    return output is None and case.mode == "screen" and b"harness screens," not in golden[:40]


def _screen_1(case: Case, _output: str | None, transcript: Transcript) -> Transcript:
    """Every frame in full, under the number of its step, with no scrolled rows, bell or window title."""
    line_starts = [0, *itertools.accumulate(len(line) + 1 for line in transcript.screen.split(b"\n"))]
    starts, frames = [], []
    for frame in read_frames(Excerpt(transcript.screen)):
        starts.append(line_starts[frame.line - 1])
        title, steps_sent = frame.title, bisect.bisect_right(transcript.marks, starts[-1])
        if steps_sent and title == f"after {(label := case.steps[steps_sent - 1].label)}":
            title = f"after step {steps_sent}: {label}"
        frames.append(encode("\n".join([f"== {title}", *_picture_1(frame.picture), ""])))
    new_starts = [0, *itertools.accumulate(map(len, frames))]
    marks = tuple(new_starts[bisect.bisect_left(starts, mark)] for mark in transcript.marks)
    return transcript._replace(screen=b"".join(frames), header=b"", marks=marks)


def _picture_1(picture: Picture) -> Iterator[str]:
    columns, rows = picture.size or (0, 0)
    for text in picture.rows:
        yield f"|{text}"
    for _ in range(len(picture.rows), rows):
        yield "|"
    runs = [(row, one.left, one.right, one.style) for one in picture.styles for row in range(one.top, one.bottom + 1)]
    for run in sorted(runs):
        yield "style {},{}-{} {}".format(*run)
    cursor = "{},{}".format(*picture.cursor) if isinstance(picture.cursor, tuple) else picture.cursor
    yield f"size {columns}x{rows} cursor {cursor}"


_FOLDER_1 = b"harness folder, format 1\n"


def _is_folder_1(_case: Case, output: str | None, golden: bytes) -> bool:
    return output is not None and golden.startswith(_FOLDER_1)


def _folder_1(_case: Case, output: str | None, transcript: Transcript) -> Transcript:
    """The entries in the order of their whole paths, with no quotes, no labels and no escapes in a file."""
    outputs = dict(transcript.outputs)
    if output is None or not outputs.get(output, b"").startswith(folders.HEADER):
        return transcript
    listing = io.BytesIO()
    listing.write(_FOLDER_1)
    for name, kind, content in sorted(folders.entries_of(outputs[output]), key=lambda entry: encode(entry.name)):
        title = f"{name} -> {decode(content)}" if kind is folders.Kind.LINK else name
        slash = "/" if kind is folders.Kind.EMPTY_FOLDER else ""
        listing.write(encode(f"== {visible(title)}{slash}\n"))
        if kind in (folders.Kind.FILE, folders.Kind.EXECUTABLE):
            listing.writelines(folders.barred(content))
        elif kind not in (folders.Kind.LINK, folders.Kind.EMPTY_FOLDER):
            # The format had no special files, so this line is in no golden.
            listing.write(encode(f"a {kind.value}\n"))
    outputs[output] = listing.getvalue()
    return transcript._replace(outputs=tuple(outputs.items()))


_FORMATS = (
    _Format(_is_folder_1, _folder_1),
    _Format(_is_screen_1, _screen_1),
    _Format(_is_screen_2, _screen_2),
)
