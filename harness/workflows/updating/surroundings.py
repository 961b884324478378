"""Refuses a golden that a missing locale or the dumb terminal of `pty` mode has spoilt."""

import itertools
import locale
import os
import re
from collections.abc import Iterator, Sequence

from harness.compare import verdict
from harness.model.case import Case, Implementation
from harness.model.escapes import moves_cursor
from harness.model.results import Excerpt
from harness.model.screens import read_frames
from harness.model.steps import Line, Text, Type
from harness.model.text import ANSI, decode, quoted
from harness.model.transcript import Transcript
from harness.model.variables import expand
from harness.workflows.play import Played
from harness.workflows.transcribing import transcribe

_CATEGORIES = "CTYPE NUMERIC TIME COLLATE MONETARY MESSAGES PAPER NAME ADDRESS TELEPHONE MEASUREMENT IDENTIFICATION"
_LOCALE_VARIABLES = ("LANG", *(f"LC_{category}" for category in _CATEGORIES.split()))
_WORDS = re.compile(r"\w(?:.*\w)?")


def refusal(played: Sequence[Played]) -> str | None:
    """Why the output of these sound runs is not what a person would see."""
    for one in played:
        for implementation in one.case.implementations:
            if implementation.name not in one.transcripts or not one.case.has_golden:
                continue
            variables = _variables(one.case, implementation)
            why = _missing_locale(variables)
            if not why and variables.get("TERM", "dumb") == "dumb":
                why = _spoilt_by_the_terminal(one, implementation)
            if why:
                return why if len(played) == 1 else f"in {one.case.id}, {why}"
    return None


def _variables(case: Case, implementation: Implementation) -> dict[str, str]:
    """Those that the case itself gives to the program."""
    passed = {name: os.environ[name] for name in case.pass_env if name in os.environ}
    return passed | {name: expand(value, {"HARNESS_LANG": case.lang}) for name, value in implementation.env}


def _missing_locale(variables: dict[str, str]) -> str | None:
    """LC_ALL overrides the other variables, and with LOCPATH a case brings locales of its own."""
    if variables.get("LOCPATH"):
        return None
    for name in ("LC_ALL",) if variables.get("LC_ALL") else _LOCALE_VARIABLES:
        if (value := variables.get(name)) and not _is_installed(value):
            return (
                f"the locale {quoted(value)} in {name} is not installed, so the output may differ where it is; "
                "install it, or choose one that `locale -a` lists"
            )
    return None


def _is_installed(name: str) -> bool:
    own = locale.setlocale(locale.LC_CTYPE)
    try:
        locale.setlocale(locale.LC_CTYPE, name)
    except (locale.Error, ValueError):
        return False
    locale.setlocale(locale.LC_CTYPE, own)
    return True


def _spoilt_by_the_terminal(played: Played, implementation: Implementation) -> str | None:
    """Only a program that reads keys, and whose output looks spoilt, is run on the emulator to make sure."""
    case, dumb = played.case, played.transcripts[implementation.name]
    if case.mode != "pty" or not dumb.reads_keys:
        return None
    text = decode(re.sub(ANSI, b"", dumb.screen))
    # Where curses cannot move the cursor, it prints a space for each cell that it passes.
    is_padded = " " * case.size[0] in text
    looks_emptied = is_padded or not _WORDS.search(text)
    stutters = list(_stuttered_rows(text, case))
    if not looks_emptied and not stutters:
        return None

    on_screen = case._replace(mode="screen", has_golden=False)
    policy = played.policy._replace(keeps_timeline=True)
    full = transcribe(on_screen, implementation, policy)
    if full.never_ran:
        if not is_padded or not full.has("launch"):
            return None
        return f"its output looks emptied by the dumb terminal of mode: pty, and {full.problems[0].text}"
    rows = _rows(full)
    garbled = [(row, typed) for row, typed in stutters if row not in rows and any(one.endswith(typed) for one in rows)]
    squeezed = _squeezed(text)
    lost = [words for row in rows for words in _WORDS.findall(_squeezed(row)) if words not in squeezed]
    if garbled:
        harm = f"garbled its line editor, which showed {quoted(garbled[0][0])} for {quoted(garbled[0][1])}"
    elif (
        (is_padded or (lost and looks_emptied))
        and _draws(full)
        and not _draws(transcribe(case, implementation, policy))
    ):
        harm = f"emptied its screen, which lacks {quoted(lost[0])}" if lost else "run the rows of its screen together"
    else:
        return None
    faults = verdict.judge(on_screen, implementation.name, full, {}, played.policy).problems
    cure = f"on a full terminal the case has another fault ({faults[0].text})" if faults else "set mode: screen"
    return f"the dumb terminal of mode: pty has {harm}; {cure}"


def _stuttered_rows(text: str, case: Case) -> Iterator[tuple[str, str]]:
    """Each row that ends in a typed text with some of its characters repeated, and that text."""
    steps = [step for step in case.steps if isinstance(step, Line | Text | Type)]
    all_typed = "".join(step.value * step.times + ("\n" if isinstance(step, Line) else "") for step in steps)
    rows = dict.fromkeys(row.rstrip() for row in re.split(r"[\r\n]", text))
    for typed in dict.fromkeys(step.value.strip() for step in steps if step.value.strip()):
        runs = (f"{re.escape(character)}{{{len(list(run))},}}" for character, run in itertools.groupby(typed[::-1]))
        backwards = re.compile("".join(runs))
        for row in rows:
            if row.endswith(typed[-1]) and (found := backwards.match(row[::-1])) and found[0][::-1] not in all_typed:
                yield row, typed


def _squeezed(text: str) -> str:
    return " ".join(text.split())


def _draws(transcript: Transcript) -> bool:
    """Whether the program moved the cursor, judged by its output before any filter."""
    return transcript.timeline is not None and moves_cursor(transcript.timeline.output)


def _rows(transcript: Transcript) -> dict[str, None]:
    """The rows of all frames, each once and in order."""
    frames = read_frames(Excerpt(transcript.screen, size=len(transcript.screen)))
    return dict.fromkeys(row.rstrip() for frame in frames for row in (*frame.scrolled, *frame.picture.rows))
