"""All that is done to an output before it is judged or stored: folders named, secrets hidden, filters applied."""

import re

from harness.compare import secrets, spellings
from harness.compare.marked import Marked
from harness.compare.words import only_words
from harness.model.case import STREAMS, Case, Filter
from harness.model.fixed_text import fixed_text_before
from harness.model.text import ANSI, decode, encode
from harness.model.transcript import Transcript
from harness.model.variables import PORT, whole_number

_BUILT_IN = {
    "ansi": ANSI,
    "crlf": rb"(?<!\r)\r+(?=\n)",
    "trailing-space": rb"(?<![ \t])[ \t]++(?=\r*(?:\n|\Z))",
    "blank-lines": rb"(?m)^[ \t\r]*+\n",
}


def _name_folders(output: Marked, folders: tuple[tuple[str, str], ...]) -> Marked:
    for folder, name in folders:
        if name == PORT:
            output = output.sub(encode(whole_number(folder)), lambda _: encode(PORT))
            continue
        # Its longest plain word is in every spelling of the path, and is far quicker to look for.
        if len(folder) < 2 or encode(max(re.split(r"[^\w.-]", folder, flags=re.ASCII), key=len)) not in output.data:
            continue

        fixed_text = re.compile(fixed_text_before(folder).encode())

        def named(found: re.Match[bytes], name: str = name, fixed_text: re.Pattern[bytes] = fixed_text) -> bytes:
            # /app is not the folder in /home/app or **/app, though it is in file://host/app.
            before = found.string[max(0, found.start() - 300) : found.start()]
            if name == "$HARNESS_WORK" or re.search(rb"file://[\w.-]+\Z", before):
                return encode(name)
            inside = re.search(rb"(?:/|%2[Ff])[\w.-]+\Z", before) or fixed_text.match(found.string, found.start())
            return found[0] if inside else encode(name)

        # Nor is it the folder in /apple. The scratch folder's name is random, so it is the folder wherever it stands.
        ending = b"" if name == "$HARNESS_WORK" else rb"(?![\w-]|\.\w)"
        output = output.sub(spellings.of_path(folder) + ending, named)
    return output


def filtered(output: Marked, step: Filter) -> Marked:
    if step.name == "replace":
        return output.sub_text(step.pattern, step.replacement)
    if step.name == "lowercase":
        return output.sub(rb"[A-Z\x80-\xff]+", lambda found: encode(decode(found[0]).lower()))
    if step.name == "spaces":
        return output.sub(rb"[ \t]{2,}|\t", lambda _: b" ")
    if step.name == "words":
        return only_words(output)
    if step.name == "sort":
        # Sorted lines no longer belong to a step, so the marks go.
        body = output.data.removesuffix(b"\n")
        return Marked(b"\n".join(sorted(body.split(b"\n"))) + output.data[len(body) :])
    return output.sub(_BUILT_IN[step.name], lambda _: b"")


def _as_filtered(texts: tuple[str, ...], case: Case) -> tuple[str, ...]:
    """The secrets as `words` would write them, where enough is left to be told from other text."""
    if Filter("words") not in case.filters:
        return ()
    written = (" ".join(decode(only_words(Marked(encode(text))).data).split()) for text in texts)
    return tuple(text for text in written if " " in text and len(text) >= spellings.MIN_WRAPPED)


def normalised(transcript: Transcript, case: Case) -> Transcript:
    screen = _name_folders(Marked(transcript.screen, transcript.marks), transcript.folders)
    outputs = [(name, _name_folders(Marked(data), transcript.folders).data) for name, data in transcript.outputs]
    stream = transcript.screen if transcript.stream is None else transcript.stream
    named = transcript._replace(screen=screen.data, marks=screen.marks, outputs=tuple(outputs), stream=stream)
    transcript = secrets.before_filters(named, case)
    screen, outputs = Marked(transcript.screen, transcript.marks), list(transcript.outputs)
    for step in () if transcript.never_ran else case.filters:
        screen = filtered(screen, step)
        outputs = [(name, filtered(Marked(data), step).data if name in STREAMS else data) for name, data in outputs]
    transcript = transcript._replace(screen=screen.data, marks=screen.marks, outputs=tuple(outputs), stream=None)
    if case.filters:
        transcript = secrets.after_filters(transcript, _as_filtered(transcript.secrets, case))
    if header := transcript.header:
        marks = tuple(mark + len(header) for mark in transcript.marks)
        transcript = transcript._replace(screen=header + transcript.screen, marks=marks)
    return transcript
