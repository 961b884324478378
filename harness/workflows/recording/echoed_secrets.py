"""Finds the secrets that a program asked for with the echo on, as `input("API key: ")` does. It does no I/O."""

import re
from collections.abc import Collection, Mapping, Sequence

from harness.compare.secrets import holds_secret
from harness.drive.capture.prompts import secret_asked
from harness.model.steps import Line, Secret, Step, Type
from harness.model.text import decode, encode
from harness.workflows.recording.shown import edited

MAX_ROW = 1000
_ASIDE = re.compile(r"(?i)\(.*?\)|\[.*?\]|\b(?:for|of|here|again)\b.*|\b(?:access|key|token|code)\b")
_REAL = re.compile(r"(?![/~.])(?=.*\d)\S{8,}|[^\W_]{20,}")
_SHORT_PASSWORD = re.compile(r"(?![/~.])(?=.*\d)(?=.*[^\W\d])\S{6,}")
"""Like hunter2. As a token or a pin, such a text is rather a name, like player1 or GPIO17."""
_PLAINLY_ASKS = re.compile(
    r"(?i)\W*(?:sudo\] )?(?:[\w@.'-]+ ){0,4}"
    r"(?:pass ?(?:word|phrase)|passwd|pin|(?:api|access|auth)[ _-]?(?:key|token))\b[^?!]*:\s*"
)
"""A form's label. A game that wants its password more often asks a question, or tells a story."""
_RIDDLE = re.compile(r"(?i)\b(?:guess|say|speak|whisper|magic|secret|tries|attempts?)\b")


def echoed(output: bytes, steps: Sequence[Step]) -> dict[str, str]:
    """For each typed text that stands after a prompt for a secret, that prompt."""
    typed = {step.value for step in steps if isinstance(step, Line | Type) and step.value.strip()}
    found: dict[str, str] = {}
    for raw in output.split(b"\n"):
        if len(raw) > MAX_ROW or not secret_asked(row := decode(edited(raw))):
            continue
        text = max(filter(row.endswith, typed), key=len, default="")
        if text and names_the_secret_itself(prompt := row.removesuffix(text)):
            found.setdefault(text, prompt)
    return found


def names_the_secret_itself(prompt: str) -> bool:
    """True for "Token for example.org:", and false for "Token name:"."""
    asked = secret_asked(prompt)
    return bool(asked) and not any(map(str.isalpha, _ASIDE.sub("", prompt.removeprefix(asked))))


def looks_real(text: str, asked_as: str = "password") -> bool:
    """Whether it is more like a key than like a game's password, a short PIN or a path."""
    return bool(_REAL.fullmatch(text) or (re.search("(?i)pass|pwd", asked_as) and _SHORT_PASSWORD.fullmatch(text)))


def to_hide(prompts: Mapping[str, str], output: bytes) -> dict[str, str]:
    """Of the echoed texts, those that look real, and those that are plainly asked for and show only as their echo."""

    def shows_elsewhere(text: str) -> bool:
        rows = decode(edited(output)).split("\n")
        rest = (row.removesuffix(text) if secret_asked(row.removesuffix(text)) else row for row in rows)
        return holds_secret(encode("\n".join(rest)), (text,))

    return {
        text: prompt
        for text, prompt in prompts.items()
        if looks_real(text, prompt) or (asks_plainly(prompt) and not shows_elsewhere(text))
    }


def asks_plainly(prompt: str) -> bool:
    return _PLAINLY_ASKS.fullmatch(prompt) is not None and not _RIDDLE.search(prompt)


def as_secrets(steps: Sequence[Step], texts: Collection[str]) -> list[Step]:
    return [Secret(step.value) if isinstance(step, Line) and step.value in texts else step for step in steps]
