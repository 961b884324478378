"""All that is done to an output before it is judged or stored: folders named, secrets hidden, filters applied."""

import re
from collections.abc import Callable
from typing import NamedTuple

from harness.compare import spellings
from harness.model.case import STDERR, Case, Filter
from harness.model.steps import Secret
from harness.model.text import ANSI, decode, encode
from harness.model.transcript import Film, Problem, Transcript

HIDDEN = b"<secret>"

_BUILT_IN = {
    "ansi": ANSI,
    "crlf": rb"(?<!\r)\r+(?=\n)",
    "trailing-space": rb"(?<![ \t])[ \t]++(?=\r*(?:\n|\Z))",
    "blank-lines": rb"(?m)^[ \t\r]*+\n",
}
# What a line editor puts between the characters that it echoes, as when it wraps a line.
_DECORATION = ANSI + rb"| \r|[\x00-\x09\x0b-\x1f]"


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


def _name_folders(output: Marked, folders: tuple[tuple[str, str], ...]) -> Marked:
    for name, folder in folders:
        # Its longest plain word is in every spelling of the path, and is far quicker to look for.
        if len(folder) < 2 or encode(max(re.split(r"[^\w.-]", folder, flags=re.ASCII), key=len)) not in output.data:
            continue

        def named(found: re.Match[bytes], name: str = name) -> bytes:
            # /app is not the folder in /home/app, though it is in file://host/app.
            before = found.string[max(0, found.start() - 300) : found.start()]
            inside = re.search(rb"(?:/|%2[Ff])[\w.-]+\Z", before) and not re.search(rb"file://[\w.-]+\Z", before)
            return found[0] if inside and name != "HARNESS_WORK" else f"${name}".encode()

        # Nor is it the folder in /apple. The scratch folder's name is random, so it is the folder wherever it stands.
        ending = b"" if name == "HARNESS_WORK" else rb"(?![\w-]|\.\w)"
        output = output.sub(spellings.of_path(folder) + ending, named)
    return output


def _filtered(output: Marked, step: Filter) -> Marked:
    if step.name == "replace":
        return output.sub_text(step.pattern, step.replacement)
    if step.name == "lowercase":
        return output.sub(rb"[A-Z\x80-\xff]+", lambda found: encode(decode(found[0]).lower()))
    if step.name == "spaces":
        return output.sub(rb"[ \t]{2,}|\t", lambda _: b" ")
    if step.name == "sort":
        # Sorted lines no longer belong to a step, so the marks go.
        body = output.data.removesuffix(b"\n")
        return Marked(b"\n".join(sorted(body.split(b"\n"))) + output.data[len(body) :])
    return output.sub(_BUILT_IN[step.name], lambda _: b"")


def hide(data: bytes, secrets: tuple[str, ...]) -> bytes:
    return _hidden(Marked(data), secrets).data


def holds_secret(data: bytes, secrets: tuple[str, ...]) -> bool:
    return bool(secrets) and spellings.of_secrets(secrets).search(data) is not None


def _hidden(output: Marked, secrets: tuple[str, ...]) -> Marked:
    if not holds_secret(output.data, secrets):
        return output
    return output.sub(spellings.of_secrets(secrets).pattern, lambda _: HIDDEN)


def _leaks(data: bytes, secrets: tuple[str, ...]) -> bool:
    return holds_secret(data, secrets) or holds_secret(re.sub(_DECORATION, b"", data), secrets)


def _without_secret(name: str, data: bytes, secrets: tuple[str, ...]) -> bytes:
    hidden = hide(data, secrets)
    return HIDDEN if name == STDERR and _leaks(hidden.replace(HIDDEN, b"\n"), secrets) else hidden


def normalised(transcript: Transcript, case: Case) -> Transcript:
    screen = _name_folders(Marked(transcript.screen, transcript.marks), transcript.folders)
    outputs = [(name, _name_folders(Marked(data), transcript.folders).data) for name, data in transcript.outputs]
    problems = list(transcript.problems)
    if secrets := transcript.secrets:
        case = case._replace(steps=(*case.steps, *transcript.improvised))
        if transcript.has("output-limit"):
            # The limit may have fallen in the middle of one, whose longest spelling has 20 bytes for a character.
            screen = screen._replace(data=hide(screen.data, secrets)[: -20 * max(map(len, secrets))])
        printed = transcript.screen if transcript.stream is None else transcript.stream
        if _leaks(printed, secrets) or _leaks(screen.data, secrets):
            problems.append(Problem("secret-echoed", "printed a secret; it must neither echo nor show one"))
            screen = _without_secrets(screen, secrets, case)
        if saved := [name for name, data in outputs if (_leaks if name == STDERR else holds_secret)(data, secrets)]:
            problems.append(Problem("secret-echoed", f"saved a secret in {saved[0]}, which cannot have a golden"))
        if transcript.film and any(problem.reason in ("secret-echoed", "output-limit") for problem in problems):
            transcript = transcript._replace(film=_film_without_secrets(transcript.film, secrets, case))
        outputs = [(name, _without_secret(name, data, secrets)) for name, data in outputs]
    for step in () if transcript.never_ran else case.filters:
        screen = _filtered(screen, step)
        outputs = [(name, _filtered(Marked(data), step).data if name == STDERR else data) for name, data in outputs]
    if case.filters and any(holds_secret(data, secrets) for data in (screen.data, *dict(outputs).values())):
        problems.append(Problem("secret-echoed", "printed a secret, as its filters show; it must not show one"))
        screen, outputs = _hidden(screen, secrets), [(name, hide(data, secrets)) for name, data in outputs]
    if header := transcript.header:
        screen = Marked(header + screen.data, tuple(mark + len(header) for mark in screen.marks))
    return transcript._replace(
        screen=screen.data, marks=screen.marks, outputs=tuple(outputs), problems=tuple(problems), stream=None
    )


def _without_secrets(screen: Marked, secrets: tuple[str, ...], case: Case) -> Marked:
    """Where a secret may stand in pieces, the screen ends at the step that typed it."""
    screen = _hidden(screen, secrets)
    if case.mode != "screen" and not _leaks(screen.data.replace(HIDDEN, b"\n"), secrets):
        return screen
    first = next(index for index, step in enumerate(case.steps) if isinstance(step, Secret))
    kept = screen.data[: screen.marks[first]] if first < len(screen.marks) else b""
    return Marked(b"" if _leaks(kept.replace(HIDDEN, b"\n"), secrets) else kept, screen.marks[: first + 1])


def film_without(film: Film, pattern: bytes, replacement: bytes = b"") -> Film:
    output, offsets = Marked(film.output, tuple(shot.offset for shot in film.shots)).sub(pattern, lambda _: replacement)
    return Film(output, tuple(shot._replace(offset=at) for shot, at in zip(film.shots, offsets, strict=True)))


def _film_without_secrets(film: Film, secrets: tuple[str, ...], case: Case) -> Film:
    """It ends at the step that typed the first secret, since the program may have drawn that in pieces."""
    first = next(index for index, step in enumerate(case.steps) if isinstance(step, Secret))
    kept = next((number for number, shot in enumerate(film.shots) if shot.step == first), 0)
    film = Film(film.output[: film.shots[kept].offset] if kept else b"", film.shots[:kept])
    film = film_without(film, spellings.of_secrets(secrets).pattern, HIDDEN)
    return Film(b"", ()) if _leaks(film.output.replace(HIDDEN, b"\n"), secrets) else film
