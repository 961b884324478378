"""Reads one changed line as a change of the program's text, without the numbers, names and padding of one run.

In a reading, `#` is a number that was kept, `~word` a word that was, and `@2` the new place of the third of these.
`'text` came or went, or is a sign. `+3` at the end says how much wider the line has become.
"""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from harness.model.text import ANSI, visible
from harness.model.wordings import KEPT

MAX_READINGS = 48
MAX_CHARACTERS = 4000
"""How much text is read over all the readings of one line, so that a long one gets fewer."""
MAX_SHAPES = 6
MAX_MATCHINGS = 6
MAX_COUNTED_WORDS = 3
MAX_TYPED_TOKENS = 12

# No output decodes to these, so they can mark a stretch that counts as one word, and a cell's style.
_OPEN, _CLOSE, STYLE = "\ud800", "\ud801", "\ud802"
_TYPED = f"{_OPEN}*0{_CLOSE}"
_ESCAPE = rf"{ANSI.decode()}|{STYLE}[^{STYLE}]*{STYLE}"
_NUMBER = r"(?:(?<!\d)-)?\d+(?:[.,]\d+)*(?:st|nd|rd|th)?"
# Scripts that have no spaces count a word for each character.
_WORD = rf"{_OPEN}[^{_CLOSE}]*{_CLOSE}|[^\W\d\u2e80-\U0010ffff][^\W\u2e80-\U0010ffff]*|[^\W\x00-\u2e7f]"
_PADDING = r" +|(?P<rule>[-=*.·─━═])(?P=rule)+"
_TOKEN = rf"(?s)(?P<escape>{_ESCAPE})|(?P<number>{_NUMBER})|(?P<word>{_WORD})|(?P<padding>{_PADDING})|(?P<sign>.)"
"""It is slow to compile, and a run that passes does not need it."""
_VALUES = (
    re.compile(r"(?<=[\"'(\[])[^\"'()\[\]\n\x1b]*(?=[\"')\]])"),
    re.compile(r"\b\w+(?:, \w+)+|\b\w(?: \w\b)+"),
    re.compile(r"\b[A-Z][a-z]+(?:[ '-][A-Z][a-z]+)+"),
)
"""What may be one value of several words: quoted text, a list, a full name."""
_AFTER_LABEL = re.compile(r"[:?>](?: +|$)(.*)$")
_GAP = re.compile(r"(?<= )(?=[ .,!?]|$)|(?<=[\"'])(?=[\"'])|^(?= )")
"""Where an empty answer may stand."""
_VERBS = {"is": "are", "was": "were", "has": "have"}


class Typed(NamedTuple):
    """What a case's steps send, in lower case."""

    texts: frozenset[str] = frozenset()
    latest: str = ""
    """The last before the line, if that is known."""


class _Token(NamedTuple):
    kind: str
    text: str


def readings(old: str, new: str, typed: Typed) -> Iterator[str]:
    """The ways to read the change, the likeliest first. Two may be equal."""
    growth = _width(new) - _width(old)
    found = (
        reading
        for before, after in _with_values_marked(old, new, typed)
        for sides in _with_plurals(_tokens(before), _tokens(after))
        for reading in _spellings(*sides, growth)
    )
    return itertools.islice(found, min(MAX_READINGS, 1 + MAX_CHARACTERS // max(len(old), len(new))))


def shapes(line: str, answer: str | None) -> list[str]:
    """The ways to read a line that has not changed, and the answer typed on it, which counts as one word."""
    found = (
        " ".join(map(_kept, _without_padding(tokens)))
        for marked, _ in _with_values_marked(line, line, Typed())
        for tokens, _ in _with_plurals(_tokens(marked), _tokens(marked))
    )
    end = "" if answer is None else f" {KEPT}{_plain(answer)}"
    return [shape + end for shape in dict.fromkeys(itertools.islice(found, MAX_SHAPES))]


def _kept(token: _Token) -> str:
    if token.kind == "number":
        return "#"
    return (KEPT if token.kind == "word" else "'") + _plain(token.text)


def without_escapes(text: str) -> str:
    return re.sub(_ESCAPE, "", text)


def numbers_in(text: str) -> list[str]:
    return sorted(token.text for token in _tokens(text) if token.kind == "number")


def _tokens(text: str) -> list[_Token]:
    return [_Token(str(found.lastgroup), found[0]) for found in re.finditer(_TOKEN, text)]


def _width(text: str) -> int:
    """Of the last line, in columns."""
    line = without_escapes(text).rstrip("\r\n").rpartition("\n")[2]
    if line.isascii():
        return len(line)
    # Late: only a failure is measured.
    from wcwidth import wcwidth

    return sum(abs(wcwidth(character)) for character in line)


def _with_values_marked(old: str, new: str, typed: Typed) -> Iterator[tuple[str, str]]:
    """The two lines as they are, and then with each kind of stretch that may be a value made one word."""
    yield old, new
    echoes = _typed_in(old, typed)
    if len(echoes) > 1:
        marks = {text: f"{_OPEN}*{number}{_CLOSE}" for number, text in enumerate(echoes)}
        yield _replaced(old, marks), _replaced(new, marks)
    for text in echoes:
        yield _replaced(old, {text: _TYPED}), _replaced(new, {text: _TYPED})
        if old.count(text) > 1:
            # The message itself may hold the same word.
            yield old.replace(text, _TYPED, 1), new.replace(text, _TYPED, 1)
    if "" in typed.texts and _GAP.search(old):
        yield _GAP.sub(_TYPED, old, count=1), _GAP.sub(_TYPED, new, count=1)
    if typed.latest and typed.latest in new and typed.latest not in old:
        yield old, _replaced(new, {typed.latest: _TYPED})
    if label := _AFTER_LABEL.search(old):
        value, end = label[1], old[label.end() :]
        if new.endswith(value + end):
            is_typed = not value or any(text.startswith(value.lower()) for text in typed.texts)
            mark = _TYPED if is_typed else _OPEN + value + _CLOSE
            yield old[: label.start(1)] + mark + end, new.removesuffix(value + end) + mark + end
    if "│" in old and old.count("│") == new.count("│"):
        # The panes beside the changed one show whatever the session has put there.
        panes = [(was, now) for was, now in zip(old.split("│"), new.split("│"), strict=True) if was != now]
        yield "│".join(was for was, _ in panes), "│".join(now for _, now in panes)
    for pattern in _VALUES:
        if marks := {text: _OPEN + text + _CLOSE for text in pattern.findall(old) if text and text in new}:
            yield _replaced(old, marks), _replaced(new, marks)


def _typed_in(line: str, typed: Typed) -> list[str]:
    """The stretches of the line that a step has typed."""
    words = [token for token in re.finditer(_TOKEN, line) if not token[0].isspace()] if typed.texts else []
    found = []
    for index, first in enumerate(words):
        for last in words[index : index + MAX_TYPED_TOKENS]:
            text = line[first.start() : last.end()]
            if text.lower() in typed.texts:
                found.append(text)
    return list(dict.fromkeys(text for text in found if not any(text in other != text for other in found)))


def _replaced(line: str, marks: dict[str, str]) -> str:
    """Only whole words are replaced, and nothing in an escape sequence."""
    texts = "|".join(map(re.escape, sorted(marks, key=len, reverse=True)))
    pattern = rf"(?:{texts})(?!\w)|{_ESCAPE}|\w+"
    return re.sub(pattern, lambda found: marks.get(found[0], found[0]), line)


def _with_plurals(old: list[_Token], new: list[_Token]) -> Iterator[tuple[list[_Token], list[_Token]]]:
    """The two lines, and then as they might be if a 1 in them were another number."""
    yield old, new
    if _has_plural_after_one(old) != _has_plural_after_one(new):
        # "1 coin" has become "1 coins", or the reverse, which no case with another number shows.
        return
    words = list(dict.fromkeys([*_counted(old), *_counted(new)]))
    texts = [{token.text for token in side} for side in (old, new)]
    verbs = {one: many for one, many in _VERBS.items() if (many in texts[0]) == (many in texts[1])}
    for count in range(1, MAX_COUNTED_WORDS):
        for some in itertools.combinations(words[: 2 * MAX_COUNTED_WORDS], count):
            plurals = {word: _plural(word) for word in some}
            yield _respelt(old, plurals), _respelt(new, plurals)
            if any(token.text in verbs for token in old + new):
                yield _respelt(old, plurals | verbs), _respelt(new, plurals | verbs)


def _counted(tokens: Sequence[_Token]) -> Iterator[str]:
    """The two words after each 1."""
    values = [token for token in tokens if token.kind in ("word", "number")]
    for index, token in enumerate(values):
        if token.text == "1":
            yield from (one.text for one in values[index + 1 : index + 3] if one.text.isalpha())


def _has_plural_after_one(tokens: Sequence[_Token]) -> bool:
    """Whether a word that looks like a plural directly follows a 1."""
    bare = [token.text for token in tokens if token.text.strip()]
    after = (word for number, word in itertools.pairwise(bare) if number == "1" and word not in _VERBS)
    return any(re.fullmatch(r"\w+[^isu]s", word) for word in after)


def _plural(word: str) -> str:
    for ending, plural in ((r"(?<=[^aeiou])y$", "ies"), (r"fe$", "ves"), (r"(s|x|ch|sh)$", r"\1es")):
        if re.search(ending, word):
            return re.sub(ending, plural, word)
    return word + "s"


def _respelt(tokens: Sequence[_Token], spellings: dict[str, str]) -> list[_Token]:
    return [token._replace(text=spellings.get(token.text, token.text)) for token in tokens]


def _spellings(old: list[_Token], new: list[_Token], growth: int) -> Iterator[str]:
    """With padding left out and the growth in its place, which a box out of line does not share; and exactly."""
    bare_old, bare_new = _without_padding(old), _without_padding(new)
    if bare_old != bare_new or growth:
        for matching in _matchings(bare_old, bare_new):
            yield f"{_spelt(bare_old, bare_new, matching)} {growth:+}"
    for matching in _matchings(old, new):
        yield _spelt(old, new, matching)


def _without_padding(tokens: Iterable[_Token]) -> list[_Token]:
    """Without spaces, and with each rule, such as a row of dashes, cut to one character."""
    shortened = (_Token("sign", token.text[0]) if token.kind == "padding" else token for token in tokens)
    return [token for token in shortened if token.text != " "]


def _matchings(old: Sequence[_Token], new: Sequence[_Token]) -> Iterator[dict[int, int]]:
    """The ways in which words and numbers of the new line may be those of the old, by their indexes."""
    places: dict[_Token, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, tokens in enumerate((old, new)):
        for index, token in enumerate(tokens):
            if token.kind in ("word", "number"):
                places[token][side].append(index)
    choices = [
        list(itertools.islice(_pairings(*sides), MAX_MATCHINGS if token.kind == "number" else 1))
        for token, sides in places.items()
    ]
    for choice in itertools.islice(itertools.product(*choices), MAX_MATCHINGS):
        matching = dict(itertools.chain.from_iterable(choice))
        yield matching
        # The new line may print a value more often than the old one did.
        repeats = {index: was[0] for was, now in places.values() for index in now if was and index not in matching}
        if repeats:
            yield matching | repeats


def _pairings(old: list[int], new: list[int]) -> Iterator[list[tuple[int, int]]]:
    if len(old) <= len(new):
        return (list(zip(some, old, strict=True)) for some in itertools.permutations(new, len(old)))
    return (list(zip(new, some, strict=True)) for some in itertools.permutations(old, len(new)))


def _spelt(old: Sequence[_Token], new: Sequence[_Token], matching: dict[int, int]) -> str:
    kept = {index: rank for rank, index in enumerate(sorted(set(matching.values())))}
    come = {token.kind for index, token in enumerate(new) if index not in matching}
    gone = {token.kind for index, token in enumerate(old) if index not in kept}
    # The value of a number that is left out with its words does not matter, unless another may stand for it.
    drops_numbers = "word" in gone and "number" not in come
    parts = []
    for index, token in enumerate(old):
        if token.kind == "number" and (index in kept or drops_numbers):
            parts.append("#" if index in kept else "-#")
        else:
            parts.append((KEPT if index in kept else "'") + _plain(token.text))
    parts.append("->")
    for index, token in enumerate(new):
        parts.append(f"@{kept[matching[index]]}" if index in matching else "'" + _plain(token.text))
    return " ".join(parts)


def _plain(text: str) -> str:
    """Visible, and with no space."""
    if text.isalnum():
        return text
    return visible(text.strip(_OPEN + _CLOSE + STYLE).replace("\\", "\\\\")).replace(" ", r"\s")
