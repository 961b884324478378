"""Locates and describes the difference between two outputs, in time and space that do not grow with its size."""

import bisect
import hashlib
import re
from collections.abc import Callable, Sequence
from typing import Literal

from harness.compare.added_pages import added_rows
from harness.compare.changes import edits_between, screen_wordings, stream_wordings
from harness.compare.frames import frame_difference
from harness.compare.hints import editor_hint
from harness.model.grouping import change_kind
from harness.model.results import Difference, Excerpt
from harness.model.screens import paired_frames, read_frames
from harness.model.text import decode, split_lines
from harness.model.wordings import Wording

CONTEXT_BYTES = 32 << 10
"""How much of what matched is kept on each side of the differences."""
CHANGED_BYTES = 64 << 10
CHANGED_LINES = 2000
FRAME_BYTES = 128 << 10
"""How much further an excerpt of screens may reach at each end, to hold whole frames."""
READINGS_SIZE = 64 << 10
"""A difference whose readings take more characters is the same as another only if the likeliest readings all agree."""

_BLOCK = 1 << 16


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _common(limit: int, same: Callable[[int, int], bool]) -> int:
    """The length of a common run, given a test of the stretch between two lengths."""
    length, step = 0, _BLOCK
    while step:
        if length + step <= limit and same(length, length + step):
            length += step
        else:
            step //= 2
    return length


def _character_start(data: bytes, offset: int) -> int:
    """The start of the character that holds the byte at `offset`."""
    for start in range(max(0, offset - 3), offset):
        if data[start] >= 0xC0 and start + len(decode(data[start : start + 4])[0].encode(errors="replace")) > offset:
            return start
    return offset


def _place(data: bytes, offset: int) -> tuple[int, int]:
    start = data.rfind(b"\n", 0, offset) + 1
    return data.count(b"\n", 0, offset) + 1, len(decode(data[start:offset])) + 1


def _start_near(data: bytes, offset: int) -> int:
    """Where to start an excerpt that must reach back from `offset`: at a line's start, unless the line is huge."""
    if offset <= CONTEXT_BYTES:
        return 0
    return data.find(b"\n", offset - CONTEXT_BYTES, offset) + 1 or _character_start(data, offset - CONTEXT_BYTES)


def _end_near(data: bytes, start: int, limit: int) -> int:
    if limit >= len(data):
        return len(data)
    return data.rfind(b"\n", start, limit) + 1 or _character_start(data, limit)


def _full_frame_before(data: bytes, offset: int) -> int:
    """The start of the last frame that is written out in full, and starts on a line before that of `offset`."""
    return data.rfind(b"\n== ", 0, data.rfind(b"\n", 0, offset) + 1) + 1


def _frame_end(data: bytes, offset: int) -> int:
    found = re.compile(rb"\n(?:==|--) ").search(data, max(0, offset - 1))
    return found.start() + 1 if found else len(data)


def _start_of_frames(data: bytes, offset: int) -> int:
    """As `_start_near`, but at a full frame, which a later "no change" may repeat."""
    near, needed = _start_near(data, offset), _full_frame_before(data, offset)
    if needed < near:
        return needed if near - needed <= FRAME_BYTES else near
    return near and data.find(b"\n== ", near - 1) + 1


def _end_of_frames(data: bytes, end: int) -> int:
    whole = _frame_end(data, end)
    return whole if whole - end <= FRAME_BYTES else end


def _uncut(data: bytes, offset: int, end: int) -> Excerpt:
    """The frames from `offset` to `end`, however large they are."""
    start = _full_frame_before(data, offset)
    return Excerpt(data[start : _frame_end(data, end)], start, *_place(data, start), len(data))


def head(data: bytes, limit: int) -> Excerpt:
    return Excerpt(data[: _end_near(data, 0, limit)], size=len(data))


def tail(data: bytes, has_frames: bool) -> Excerpt:
    start = (_start_of_frames if has_frames else _start_near)(data, len(data))
    return Excerpt(data[start:], start, *_place(data, start), len(data))


def _capped_end(data: bytes, offset: int) -> int:
    end = _end_near(data, offset, offset + CHANGED_BYTES)
    return offset + sum(map(len, split_lines(data[offset:end])[:CHANGED_LINES]))


def difference(
    kind: Literal["golden", "missing", "repeat", "peer", "unused"],
    names: tuple[str, str],
    expected: bytes,
    actual: bytes,
    marks: Sequence[int] | None = None,
    has_frames: bool = False,
    typed: Sequence[str] = (),
) -> Difference:
    """`marks` are the offsets of the steps in `actual`, and `typed` their texts."""
    shorter = min(len(expected), len(actual))
    first = _common(shorter, lambda a, b: expected[a:b] == actual[a:b])
    offset = min(_character_start(expected, first), _character_start(actual, first))
    suffix = _common(shorter - first, lambda a, b: expected[-b : -a or None] == actual[-b : -a or None])
    ends = [_capped_end(data, offset) for data in (expected, actual)]
    if has_frames:
        ends = [_end_of_frames(expected, ends[0]), _end_of_frames(actual, ends[1])]
    partial = any(end < len(data) - suffix for end, data in zip(ends, (expected, actual), strict=True))
    if not partial:
        same_from = len(actual) - suffix
        dropped = len(actual) - _end_near(actual, same_from, same_from + CONTEXT_BYTES)
        ends = [len(expected) - min(dropped, suffix), len(actual) - min(dropped, suffix)]
        if has_frames:
            ends = [_end_of_frames(expected, ends[0]), _end_of_frames(actual, ends[1])]
    start = (_start_of_frames if has_frames else _start_near)(actual, offset)
    where = _place(actual, start)
    old = Excerpt(expected[start : ends[0]], start, *where, len(expected))
    new = Excerpt(actual[start : ends[1]], start, *where, len(actual))
    old_lines, new_lines = split_lines(old.data), split_lines(new.data)
    edits = edits_between(old_lines, new_lines, new.data.count(b"\n", 0, offset - start))
    digests = digest(expected), digest(actual)
    change: object = digests
    wordings: list[Wording] = []
    if not partial and kind != "missing":
        change = has_frames and len(new_lines) > len(old_lines) and added_rows(read_frames(old), read_frames(new))
    if not change:
        wordings = screen_wordings(paired_frames(old, new), typed) if has_frames else []
        sent = [mark - start for mark in marks or ()]
        wordings = wordings or stream_wordings(edits, old_lines, new_lines, sent, typed)
        change = sorted({(wording.readings[0], wording.below) for wording in wordings})
    if sum(len(reading) for wording in wordings for reading in wording.readings) > READINGS_SIZE:
        wordings = []
    line, column = _place(actual, offset)
    frame = None
    if has_frames and kind != "missing":
        frame = frame_difference(_uncut(expected, offset, ends[0]), _uncut(actual, offset, ends[1]), line)
    return Difference(
        kind=kind,
        expected_name=names[0],
        actual_name=names[1],
        expected=old,
        actual=new,
        edits=edits,
        offset=offset,
        line=line,
        column=column,
        step=None if marks is None else bisect.bisect_right(marks, first),
        partial=partial,
        hint=editor_hint(expected, actual) if kind == "golden" else None,
        signature=digest(repr((change_kind(kind), change)).encode())[:32],
        expected_digest=None if kind == "missing" else digests[0],
        actual_digest=digests[1],
        frame=frame,
        wordings=tuple(wordings),
    )
