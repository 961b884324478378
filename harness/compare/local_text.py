"""Finds what in an output belongs to this day, this machine or this user."""

import re
from collections.abc import Iterable, Iterator
from datetime import date

_COMMON_NAME = re.compile(
    "(?i)admin|alpine|app|arch|box|build|builder|computer|debian|default|demo|desktop|dev|developer|docker|fedora|"
    "guest|home|host|laptop|linux|local|mac|main|master|me|name|node|nobody|player|root|runner|sandbox|server|test|"
    "tester|ubuntu|user|username|work|worker"
)
"""Hosts and users have these names, and programs print them for other reasons."""


def _word(pattern: str) -> str:
    return rf"(?<![\w-])(?:{pattern})(?![\w-])"


def _first(patterns: Iterable[str], text: str) -> str | None:
    return next((found[0] for pattern in patterns if (found := re.search(pattern, text))), None)


def date_in(text: str, today: date) -> str | None:
    year, month, day = today.year, f"0?{today.month}", f"0?{today.day}"
    name, nth = f"(?i:{today:%b}[a-z]*)\\.?", f"{day}(?:st|nd|rd|th)?"
    spellings = (
        f"{year}[-/.]{month}[-/.]{day}",
        f"{today:%Y%m%d}",
        f"(?:{day}[-/.]{month}|{month}[-/.]{day})[-/.](?:{year}|{today:%y})",
        f"{name} +{nth}(?:,? +{year}| +\\d\\d:\\d\\d)",
        f"{nth}[ -]{name},?[ -]{year}",
        f"{today:%a}[a-z]*,? +(?:{name} +{nth}|{nth} +{name})(?!,? +\\d{{4}})",
    )
    return _first((rf"(?<!\d){one}(?!\d)" for one in spellings), text)


def name_in(text: str, name: str) -> str | None:
    """A host's or a user's name. One that may be a plain word counts only where it stands as such a name does."""
    return name if name and _first(_places(name), text) else None


def _places(name: str) -> Iterator[str]:
    word = _word(re.escape(name))
    if name == "localhost":
        return
    if not _COMMON_NAME.fullmatch(name) and len(name) > 3 and not name.isalpha():
        yield word
    yield rf"{word}@\w|\w@{word}"
    yield rf"(?m)\A{word}\r?$\s*\Z"
    yield rf"(?i:\b(?:user(?: ?name)?|login|host(?: ?name)?|owner) *[:=]|logged in as|running (?:as|on)) *{word}"
    yield rf"uid=\d+\({word}\)|[-r][-w][-xtT][.+@]? +\d+ +{word}"
    if not _COMMON_NAME.fullmatch(name):
        yield rf"(?m)^{word}\r?$|(?i:\b(?:hello|hi|welcome(?: to)?)),? {word}"


def paths_in(text: str, folder: str) -> list[str]:
    """The folder's own path, and those that lead into it."""
    pattern = rf"(?<![\w.~$-]){re.escape(folder)}(?![\w-]|\.\w)(?:/[\w.+@/-]*[\w/])?"
    return list(dict.fromkeys(re.findall(pattern, text)))


def is_personal(home: str) -> bool:
    """Whether no program would print that folder as an example, as it might /root or /home/user."""
    return home.count("/") > 2 or (home.count("/") == 2 and not _COMMON_NAME.fullmatch(home.rpartition("/")[2]))
