"""Replaces text in an output, and keeps track of where its steps were sent."""

import re
from collections.abc import Callable
from typing import NamedTuple

from harness.model.text import decode, encode
from harness.model.transcript import Timeline


class Marked(NamedTuple):
    """An output, and the offsets of its steps, which move with the text."""

    data: bytes
    marks: tuple[int, ...] = ()

    def sub(self, pattern: bytes, replace: Callable[[re.Match[bytes]], bytes]) -> "Marked":
        changes = []
        last = self.marks[-1] if self.marks else -1

        def noted(found: re.Match[bytes]) -> bytes:
            new = replace(found)
            if found.start() < last:
                changes.append((found.start(), found.end(), len(new)))
            return new

        return Marked(re.sub(pattern, noted, self.data), _moved(self.marks, changes))

    def sub_text(self, pattern: str, template: str) -> "Marked":
        """The same over characters, with marks that stay in bytes."""
        text, regex = decode(self.data), re.compile(pattern, re.MULTILINE)
        template = _template(template, regex)
        changes = []
        position = offset = 0
        for found in regex.finditer(text) if self.marks else ():
            start = offset + len(encode(text[position : found.start()]))
            if start >= self.marks[-1]:
                break
            position, offset = found.end(), start + len(encode(found[0]))
            changes.append((start, offset, len(encode(found.expand(template)))))
        return Marked(encode(regex.sub(template, text)), _moved(self.marks, changes))


def _moved(marks: tuple[int, ...], changes: list[tuple[int, int, int]]) -> tuple[int, ...]:
    """Marks after the changes, each a start, an end and a new length. A mark inside a change goes to its end."""
    moved = []
    shift = index = reached = 0
    for mark in marks:
        while index < len(changes) and changes[index][0] < mark:
            start, reached, length = changes[index]
            shift += length - (reached - start)
            index += 1
        moved.append(max(mark, reached) + shift)
    return tuple(moved)


def _template(text: str, regex: re.Pattern[str]) -> str:
    r"""\1 and \g<name> stand for groups that the regex has; any other backslash is itself."""

    def part(found: re.Match[str]) -> str:
        group = found[1] or found[2] or ""
        exists = group in regex.groupindex or (group.isdecimal() and int(group) <= regex.groups)
        return rf"\g<{group}>" if exists else "\\" + found[0]

    return re.sub(r"\\(?:([1-9])|g<(\w{1,50})>)?", part, text, flags=re.ASCII)


def timeline_without(timeline: Timeline, pattern: bytes, replacement: bytes = b"") -> Timeline:
    output, offsets = Marked(timeline.output, tuple(moment.offset for moment in timeline.moments)).sub(
        pattern, lambda _: replacement
    )
    return Timeline(
        output, tuple(moment._replace(offset=at) for moment, at in zip(timeline.moments, offsets, strict=True))
    )
