"""Errors and warnings, and how they are shown: `file:line:column`, the line and a caret."""

from __future__ import annotations

from unicodedata import combining, east_asian_width

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from harness.eml.syntax.source import Source

MAX_SHOWN = 50
_CONTEXT = 100


class Diagnostic:
    """A finding at one place. Codes that start with `E_` are errors and those with `W_` warnings."""

    def __init__(self, source: Source, pos: int, code: str, message: str) -> None:
        self.source = source
        self.pos = pos
        self.code = code
        self.message = message

    @property
    def is_error(self) -> bool:
        return self.code.startswith("E_")

    def __str__(self) -> str:
        number, column, line = self.source.locate(self.pos)
        before, after = line[: column - 1], line[column - 1 :]
        if len(before) > _CONTEXT:
            before = "..." + before[-_CONTEXT:]
        if len(after) > _CONTEXT:
            after = after[:_CONTEXT] + "..."
        before, after = _visible(before), _visible(after)
        severity = "error" if self.is_error else "warning"
        return (
            f"{self.source.path}:{number}:{column}: {severity} {self.code}: {self.message}\n"
            f"    {before}{after}\n"
            f"    {' ' * _width(before)}^"
        )


class EmlError(Exception):
    """A program cannot be read, translated or run. Its `str()` is the text to show the user."""


def render(diagnostics: Sequence[Diagnostic]) -> str:
    """All the findings in text order; past `MAX_SHOWN`, errors are kept before warnings."""
    kept = sorted(diagnostics, key=lambda found: (not found.is_error, found.pos))[:MAX_SHOWN]
    lines = [str(found) for found in sorted(kept, key=lambda found: found.pos)]
    if len(diagnostics) > MAX_SHOWN:
        lines.append(f"{kept[0].source.path}: only {MAX_SHOWN} diagnostics are shown")
    return "\n".join(lines)


def _visible(text: str) -> str:
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text.replace("\t", " "))


def _width(text: str) -> int:
    return sum(2 if east_asian_width(char) in "WF" else 1 for char in text if not combining(char))
