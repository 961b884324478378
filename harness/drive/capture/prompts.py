"""Finds the prompt at which something was typed, and tells whether it asks for a secret."""

import itertools
import re

from harness.model.improvising import View

MAX_CHANGED_ROWS = 3
"""If typing changes more rows than this, they do not show which field took it."""
LABEL_ROWS = 3
"""A field's label is on its own row, or on one of the two above it."""

_SECRET = re.compile(
    r"(?i)(?<![a-z])(?:pass ?(?:word|phrase|code)|passwd|pin|token|secret|(?:api|access)[ _-]?key)(?![a-z])"
)
_COUNTER = re.compile(r"\d+ char\w*")
_YES_OR_NO = re.compile(r"(?i)\by(?:es)? ?/ ?no?\b")
_FILLERS = {"a", "an", "the", "your", "my", "please", "enter", "type", "input", "paste", "provide", "choose", "is"}


def _has_words(text: str) -> bool:
    return any(map(str.isalpha, _COUNTER.sub("", text)))


def _label(rows: list[str]) -> str:
    """The last row that has words in it, if that is near the end."""
    return next((row.strip() for row in reversed(rows[-LABEL_ROWS:]) if _has_words(row)), "")


def prompt_of(before: View, after: View) -> str:
    """The prompt for what was typed between two views. A program may hide its cursor, and leave it anywhere."""
    if not before.is_screen:
        return _label([row for row in before.text.splitlines() if row.strip()])
    rows, later = before.text.split("\n"), after.text.split("\n")
    rows += [""] * (max(before.cursor_row + 1, len(later)) - len(rows))
    changed = [at for at, (old, new) in enumerate(itertools.zip_longest(rows, later, fillvalue="")) if old != new]
    places = [before.cursor_row, *(changed if len(changed) <= MAX_CHANGED_ROWS else ())]
    labels = [_label(rows[: at + 1]) for at in places]
    return next(filter(secret_asked, labels), labels[0])


def secret_asked(prompt: str) -> str:
    """The prompt as far as its word for a secret, such as "New password". Empty if it asks for none."""
    if not (found := _SECRET.search(prompt)) or _YES_OR_NO.search(prompt):
        return ""
    rest = prompt[found.end() :]
    is_question = re.search("[:?>\u203a\u00bb\uff1a]", rest) or not _has_words(re.sub(r"\(.*?\)", "", rest))
    return prompt[: found.end()] if is_question or re.match(r"(?i)\W*(please|enter|type)\b", prompt) else ""


def variable_for(prompt: str) -> str:
    """A name for the variable that holds the answer, such as DATABASE_PASSWORD for "Enter the database password:"."""
    asked = secret_asked(prompt)
    # An earlier field may stand on the same row, with its text.
    clause = re.split(r"[:.,!?]\s|\s\s", asked or prompt.rstrip(":? "))[-1]
    words = [word for word in re.findall(r"\b[a-z]+\b", clause.lower().replace("_", " ")) if word not in _FILLERS]
    return "_".join(words[-3:] if asked else [*words[-2:], "secret"]).upper() or "SECRET"
