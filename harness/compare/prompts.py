"""Reads, from a golden or a transcript, the prompt that each step answered."""

import itertools
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from harness.compare import echoless
from harness.model.areas import Area
from harness.model.case import Case
from harness.model.common_random import first_state
from harness.model.results import Excerpt
from harness.model.screens import AFTER_END_OF_INPUT, Picture, read_frames
from harness.model.steps import Absent, Key, Line, Secret, Step, Text
from harness.model.text import ANSI, decode
from harness.model.transcript import Transcript
from harness.model.variables import VARIABLE

MAX_LINE = 400
"""How much of a line can be its prompt."""
MAX_PLACES = 200_000
"""How many possible echoes are weighed before a stream counts as one that does not tell."""

_WORD = r"[^\W\d_]+"
_ASKS = r"(?i)^\W*(?:please )?(?:choose|select|pick|enter|type|input|press|what|which|how|where|who)\b|[?:？：]\W*$"
ITEM = r"^\s*(?:[(\[]?(?:\d+|\w)[.):\]]|\d+ -|[-*•]) "
_CHOICE = r"^[\s│┃|]*(?:[>❯›»→▸▶●○◉◯◻◼*•-]|[(\[][ xX*][)\]]|\d+[.)]) "
_KEY_HELP = r"(?i)[↑↓←→⏎]|\b(?:esc|ctrl|arrows?|tab)\b|\b(?:enter|space|q)(?::| to\b)"
_ASIDE = r"\([^()]*\)|\[[^\[\]]*\]|\"[^\"]*\""
_ADDRESS = r"^(?:(?i:hello|hi|ok|okay|well|so|now) )?[A-Z]\w*,|, [A-Z]\w*(?=\W*$)"
_PROMPT_END = r"[?:>？：»›$#=\])] ?"


class Prompt(NamedTuple):
    text: str
    """Short, for people."""
    key: str
    """Equal for the same question, whatever its numbers, its spacing or the answers before it."""
    shown: str
    """The output since the last step, which starts with that step's echo, or else the frame's rows."""
    styles: tuple[Area, ...] = ()
    """Those of the frame."""


class _Echo(NamedTuple):
    """What one or more steps leave on a line."""

    text: str
    step: int
    """The index of the last of those steps."""
    ends_line: bool = True
    is_key: bool = False
    """It is a single key, which the program may or may not have echoed."""


def prompt_of(text: str, is_screen: bool) -> Prompt:
    """The prompt in what a program shows: its screen, or its output since the last step."""
    line = _telling_row(text.split("\n")) if is_screen else _asking_line(_plain(text).split("\n"))
    question = _last_sentence(" ".join(line.split()))
    words = re.findall(_WORD, re.sub(_ADDRESS, "", re.sub(_ASIDE, "", question)).casefold())
    words = words or re.findall(_WORD, question.casefold())
    return Prompt(question, " ".join(words) or re.sub(r"[\d\s]", "", question), text)


def answered(case: Case, screen: bytes, beside: Transcript | None = None) -> list[Prompt] | None:
    """The prompt that each step answered, and then what was shown at the end.

    None if the text was made with other input, or does not tell. `beside` is a normalised run of the same case, whose
    prompts are known. It helps to tell an echo from output that looks like one, and with no echo it is needed.
    """
    return _read(case, screen, beside)[0]


def paired(case: Case, golden: bytes, run: Transcript) -> tuple[list[Prompt], list[Prompt]] | None:
    """What the steps answered in the golden, and what they met in the run. None unless both are known."""
    if not (new := met(case, run)):
        return None
    old, keys_apart = _read(case, golden, run)
    if old and keys_apart:
        new = met(case, run, keys_apart)
    return (old, new) if old and new else None


def _read(case: Case, screen: bytes, beside: Transcript | None) -> tuple[list[Prompt] | None, bool]:
    """The prompts, and whether they were found by taking each single key for an answer of its own."""
    if case.mode == "screen":
        return _in_frames(case, screen), False
    if case.mode == "pipe" or case.rearranging_filter:
        return None, False
    text = _plain(decode(screen).removeprefix("\ufeff"))
    if not case.echo:
        return (_without_echo(case, text, beside) if beside else None), False
    if beside and _was_edited(case, screen, beside):
        return None, False
    if found := _in_stream(case, text, _known(case, beside, keys_apart=False), keys_apart=False):
        return found, False
    if not any(map(_is_single_key, case.steps)):
        return None, False
    return _in_stream(case, text, _known(case, beside, keys_apart=True), keys_apart=True), True


def _known(case: Case, run: Transcript | None, keys_apart: bool) -> set[str]:
    """The keys of the prompts at which the run was given a step."""
    return {one.key for one in (met(case, run, keys_apart) or [])[:-1]} if run else set()


def met(case: Case, transcript: Transcript, keys_apart: bool = False) -> list[Prompt] | None:
    """The prompt that each step of a normalised run met, as far as steps were sent, and then what was shown last."""
    if case.mode == "pipe" or transcript.never_ran or (case.steps and not transcript.marks):
        return None
    if case.mode == "screen":
        return _in_frames(case._replace(steps=case.steps[: len(transcript.marks)]), transcript.screen)
    steps = case.steps[: len(transcript.marks)]
    answers = _answers_in(steps, _echoes(steps, keys_apart) if case.echo else None)
    shown = _shown_before([answer[0] for answer in answers], transcript)
    return _for_each_step(len(steps), [answer[-1] for answer in answers], shown)


def _answers_in(steps: Sequence[Step], echoes: Sequence[_Echo] | None) -> list[list[int]]:
    """The indexes of the steps that send something. Those that leave one echo, as text and its Enter do, are joined."""
    answers, start = [], 0
    for echo in echoes or []:
        answers.append([index for index in range(start, echo.step + 1) if steps[index].sends])
        start = echo.step + 1
    return answers + [[index] for index in range(start, len(steps)) if steps[index].sends]


def _shown_before(indexes: Sequence[int], transcript: Transcript) -> list[str]:
    """What a stream shows before each of these steps, as far as they were sent, and then to its end."""
    marks = [transcript.marks[index] for index in indexes if index < len(transcript.marks)]
    bounds = itertools.pairwise([0, *marks, len(transcript.screen)])
    return [_plain(decode(transcript.screen[start:end])) for start, end in bounds]


def _without_echo(case: Case, text: str, run: Transcript) -> list[Prompt] | None:
    sending = [index for index, step in enumerate(case.steps) if step.sends]
    ends = echoless.prompt_ends(text, _shown_before(sending, run), len(sending), case.end != "exit")
    if ends is None or not run.marks:
        return None
    bounds = itertools.pairwise([0, *ends, len(text)])
    return _for_each_step(len(case.steps), sending, [text[start:end] for start, end in bounds])


def _plain(text: str) -> str:
    """The text without escapes and other controls. A jump to the start of a row begins a line."""
    text = re.sub(r"\x1b\[\d*(?:;1?)?H", "\n", text)
    return re.sub(r"\r+\n", "\n", re.sub(rf"{ANSI.decode()}|[\x00-\x08\x0e-\x1f]", "", text))


def _as_echoed(text: str) -> str:
    """A terminal echoes a control character as a caret and a letter, such as ^[ for an escape."""
    return re.sub(r"[\x00-\x08\x0e-\x1f]", lambda found: "^" + chr(ord(found[0]) + 64), text)


def _folded(text: str) -> str:
    """The text without what filters commonly change."""
    return " ".join(text.lower().split())


def _has_words(text: str) -> bool:
    return re.search(_WORD, text) is not None


def _last_sentence(line: str) -> str:
    sentences = re.split(r"(?<=[.!]) (?![^(\[]*[)\]])", line)
    worded = [index for index, one in enumerate(sentences) if _has_words(re.sub(_ASIDE, "", one))]
    return " ".join(sentences[max(worded, default=0) :])


def _asking_line(lines: Sequence[str]) -> str:
    """The last line or, if that is bare, the question above it. Other text above a bare prompt is not steady."""
    *above, last = (line.rstrip("\r").rpartition("\r")[2][-MAX_LINE:].strip() for line in lines)
    if _has_words(last):
        return last
    for index in reversed(range(len(above))):
        line = above[index]
        if _has_words(line) and not re.match(ITEM, line):
            # The first line is the echo of the step before, if there was one.
            is_question = re.search(_ASKS, line) if index else line.endswith(("?", ":"))
            is_label = index > 0 and (last == "?" or (not last and not re.search(r"[.!](?: |$)", line)))
            return line if is_question or is_label else last
    return last


def _telling_row(rows: Sequence[str]) -> str:
    """The lowest question on a screen, without its answer, or else the screen's heading."""
    rows = [row for row in rows if _has_words(row)]
    for row in reversed(rows):
        text = row.strip(" │┃║|")
        if marked := re.match(r"(?:\[\?\]|[?◆]) +(.+?(?:[?:]|(?= [›»…(\[])|$))", text):
            return marked[1]
        if re.match(_CHOICE, row):
            continue
        label = re.match(r".*?[^\W\d_].*?[?:？：](?= |$)", text)
        question = label[0] if label else text
        if re.search(_ASKS, question) and not re.search(_KEY_HELP, question):
            return question
    return re.sub(r"^\W+|[\s─-╿|]+$", "", rows[0]) if rows else ""


def _in_frames(case: Case, screen: bytes) -> list[Prompt] | None:
    found = _pictures(case, screen)
    return [prompt_of("\n".join(one.rows), True)._replace(styles=one.styles) for one in found] if found else None


def _pictures(case: Case, screen: bytes) -> list[Picture] | None:
    """The screen before each step, and then at the end. None if the frames are not those of these steps."""
    if case.names_frames:
        return None
    titles, before = ["start"], []
    for step in case.steps:
        before.append(len(titles) - 1)
        if step.sends:
            titles.append(f"after {step.label}")
        elif not isinstance(step, Absent):
            titles[-1] = f"after {step.label}"
    frames = read_frames(Excerpt(screen, size=len(screen)))
    found = [_folded(frame.title) for frame in frames if _folded(frame.title) != AFTER_END_OF_INPUT]
    if [re.sub(r"^after step \d+:", "after", title) for title in found] != list(map(_folded, titles)):
        return None
    return [frames[index].picture for index in (*before, len(titles) - 1)]


def _was_edited(case: Case, golden: bytes, run: Transcript) -> bool:
    """Whether the golden is the same as the run up to some step, and then lacks the echo that the run has."""
    for step, mark in zip(case.steps, run.marks, strict=False):
        if not golden.startswith(memoryview(run.screen)[:mark]):
            break
        if isinstance(step, Line):
            old, new = (decode(one[mark : one.find(b"\n", mark) + 1]) for one in (golden, run.screen))
            if _folded(new) == _folded(step.text) != _folded(old):
                # Unless the prompt has merely lost its end.
                return not (_folded(old).endswith(_folded(new)) and re.search(_PROMPT_END, old))
    return False


def _as_typed(step: Step, case: Case) -> Step:
    """With the variables replaced that a golden does not hold by name."""
    values = {"HARNESS_SEED": str(case.seed), "HARNESS_RANDOM": str(first_state(case.seed)), "HARNESS_LANG": case.lang}

    def value(found: re.Match[str]) -> str:
        name = found[2] or found[3]
        return found[0][1:] if found[1] else values.get(name, f"${name}")

    return step.with_value(re.sub(VARIABLE, value, step.text))


def _is_single_key(step: Step) -> bool:
    """Whether it may be the whole answer to a prompt such as "Press any key" or "Sure? [y/n]"."""
    if isinstance(step, Key):
        return step.times == 1 and step.value not in ("enter", "ctrl-c")
    return isinstance(step, Text) and step.times == 1 and len(step.text) == 1


def _echoes(steps: Sequence[Step], keys_apart: bool) -> list[_Echo] | None:
    """None if a step that leaves no sure trace comes before one that does."""
    echoes, typed, is_lost = [], "", False
    for index, step in enumerate(steps):
        is_key = isinstance(step, Key) and step.times == 1
        if keys_apart and not typed and _is_single_key(step):
            echoes.append(_Echo(step.text if isinstance(step, Text) else "", index, is_key=True))
        elif isinstance(step, Line):
            echoes.append(_Echo(_as_echoed(typed + step.text), index))
        elif (is_key and step.value == "enter") or (isinstance(step, Secret) and step.enter):
            echoes.append(_Echo(_as_echoed(typed), index))
        elif is_key and step.value == "ctrl-c":
            echoes.append(_Echo(typed + "^C", index, ends_line=False))
        else:
            if step.types_text and not isinstance(step, Secret):
                typed += step.text * step.times
            elif step.sends:
                is_lost = True
            continue
        if is_lost:
            return None
        typed = ""
    return echoes


def _column(line: str, echo: _Echo) -> int | None:
    """Where the echo starts, if the line can hold it."""
    text, whole = echo.text.strip(), line.rstrip()
    if not text:
        return len(line)
    if echo.is_key:
        is_echoed = re.search(rf"(?i)(?<!\w){re.escape(text)}$", whole[-2:])
        return len(whole) - 1 if is_echoed else len(line)
    pattern = r"\s+".join(map(re.escape, text.split())) + ("$" if echo.ends_line else "")
    start = max(0, len(whole) - len(text) - MAX_LINE) if echo.ends_line else 0
    found = re.compile(pattern, re.IGNORECASE).search(whole, start)
    if not found or re.fullmatch(r"\w\w|[-.,]\d", line[max(0, found.start() - 1) : found.start() + 1]):
        return None
    return found.start()


def _prompt_at(lines: Sequence[str], row: int, column: int) -> Prompt:
    return prompt_of("\n".join([*lines[max(0, row - 30) : row], lines[row][:column]]), False)


def _likelihood(lines: Sequence[str], row: int, column: int, known: Collection[str]) -> int:
    """How much the text before a place looks like a prompt."""
    before = lines[row][:column]
    prompt = _prompt_at(lines, row, column)
    score = 4 if prompt.key in known else 0
    if re.search(r"[?>？»›]\s*$", before):
        score += 3
    elif re.search(r"[:：\])]\s*$", before):
        score += 2
    elif re.search(r"[$#=]\s*$", before):
        score += 1
    elif re.search(_ASKS, prompt.text):
        score += 2 if before.strip() or column < len(lines[row]) else 1
    if before.endswith(" "):
        score += 1
    elif not before and lines[row]:
        score += 2
    return score


def _places(
    lines: Sequence[str], echoes: Sequence[_Echo], known: Collection[str], above: Collection[str] = ()
) -> list[tuple[int, int]] | None:
    """The row and column of each echo: of all the ways to find them in order, the one most like prompts.

    The prompts with the keys in `above` are answered on the line below them, so their own lines hold no echo.
    """
    options: dict[tuple[str, bool, bool], list[tuple[int, int, int]]] = {}
    # The chains rise in both row and score.
    chains: list[_Chain] = [_Chain(0, -1, 0, None)]
    weighed = 0
    for echo in echoes:
        kind = echo.text, echo.ends_line, echo.is_key
        if kind not in options:
            rows = range(len(lines) - 1 if echo.ends_line else len(lines))
            ending = "" if echo.is_key else "".join(echo.text.lower().split()[-1:])
            columns = ((row, _column(lines[row], echo)) for row in rows if ending in lines[row].lower())
            options[kind] = [
                (row, at, _likelihood(lines, row, at, known))
                for row, at in columns
                if at is not None
                and not (above and lines[row][:at].strip() and _prompt_at(lines, row, at).key in above)
            ]
        weighed += len(options[kind])
        longer: list[_Chain] = []
        best = -1
        for row, column, score in options[kind]:
            while best + 1 < len(chains) and chains[best + 1].row < row:
                best += 1
            if best >= 0 and (not longer or chains[best].score + score > longer[-1].score):
                longer.append(_Chain(chains[best].score + score, row, column, chains[best]))
        if not longer or weighed > MAX_PLACES:
            return None
        chains = longer
    places, chain = [], chains[-1]
    while chain.before:
        places.append((chain.row, chain.column))
        chain = chain.before
    return places[::-1]


class _Chain(NamedTuple):
    """A place for an echo, linked to those of the echoes before it."""

    score: int
    row: int
    column: int
    before: "_Chain | None"


def _other_answers(lines: Sequence[str], places: Sequence[tuple[int, int]], known: Collection[str]) -> int:
    """How many more lines hold an answer to one of the prompts."""
    taken = {row for row, _ in places}
    keys = {*known, *(_prompt_at(lines, *place).key for place in places)} - {""}
    has_own_lines = any(column == 0 and lines[row] for row, column in places)
    signs = {lines[row][:column].rstrip()[-1:] for row, column in places}
    count = 0
    for row, line in enumerate(lines[:-1]):
        if row in taken:
            continue
        columns = [found.end() for found in re.finditer(_PROMPT_END, line[:MAX_LINE]) if found[0][0] in signs]
        if has_own_lines and row and row - 1 not in taken and lines[row - 1].strip():
            columns.append(0)
        answers = (at for at in columns if re.search(r"\w", line[at:]) and not re.search(r"[?:>]\s*$", line))
        if any(_prompt_at(lines, row, at).key in keys for at in answers):
            count += 1
    return count


def _asks_for_a_key(lines: Sequence[str], row: int, column: int, known: Collection[str]) -> bool:
    """A key may leave no trace, so its line must be one of the known prompts or, with none, look like a prompt."""
    if known:
        return _prompt_at(lines, row, column).key in known
    return _likelihood(lines, row, column, known) >= 2


def _in_stream(case: Case, text: str, known: Collection[str], keys_apart: bool) -> list[Prompt] | None:
    lines, echoes = text.split("\n"), _echoes([_as_typed(step, case) for step in case.steps], keys_apart)
    if echoes is None or (places := _places(lines, echoes, known)) is None:
        return None
    if any(not echo.text.strip() for echo in echoes):
        # An empty answer could stand at the end of any line, so the prompts that got other answers are preferred.
        sure = [at for at, echo in zip(places, echoes, strict=True) if echo.text.strip() and not echo.is_key]
        keys = {*known, *(_prompt_at(lines, *at).key for at in sure)} - {""}
        above = {_prompt_at(lines, row, column).key for row, column in sure if not lines[row][:column].strip()}
        places = _places(lines, echoes, keys, above) or places
    if not all(_asks_for_a_key(lines, *at, known) for at, echo in zip(places, echoes, strict=True) if echo.is_key):
        return None
    after_the_last = case.steps[echoes[-1].step + 1 :] if echoes else case.steps
    unechoed = 1 if case.end == "eof" or any(step.sends for step in after_the_last) else 0
    if _other_answers(lines, places, known) > unechoed:
        return None
    starts = [0, *itertools.accumulate(len(line) + 1 for line in lines)]
    bounds = itertools.pairwise([0, *(starts[row] + column for row, column in places), len(text)])
    return _for_each_step(len(case.steps), [echo.step for echo in echoes], [text[start:end] for start, end in bounds])


def _for_each_step(count: int, ends: Sequence[int], shown: Sequence[str]) -> list[Prompt]:
    """Gives each text to the step at which it ends, and to those since the last such step. The last is the end's."""
    prompts: list[Prompt] = []
    for end, text in zip([*ends, count], shown, strict=True):
        prompts += [prompt_of(text, False)] * (end + 1 - len(prompts))
    return prompts
