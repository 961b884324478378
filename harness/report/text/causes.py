"""Finds the line that says why a program crashed, or why a build failed."""

import re
from collections.abc import Sequence

from harness.model.results import Excerpt, RunResult
from harness.model.screens import read_frames
from harness.model.text import ANSI, decode

_EXCEPTIONS = (
    # Python, whose exception may have any name.
    r'^  File ".*\n(?: .*\n)*(\S.*)',
    # Java.
    r'Exception in thread ".*?" (.*)',
    # Rust.
    r"thread '.*' .*panicked at .*:\n(.*)",
    # C++.
    r"terminate called after throwing an instance of (.*(?:\n +what\(\).*)?)",
    # Go and C.
    r"((?:panic|fatal error): .*|Assertion .* failed.*)",
    # JavaScript, Ruby and others that name the exception's class.
    r"^(?!\s)(.*(?:Error|Exception)\b.*)",
    r"(?i)^(.*\b(?:error|fatal)\b.*)",
)
_BUILD_ERRORS = (
    r"^(?!collect2|make)(.*(?:\b(?i:error)(?: ?\[?[A-Z]+\d+\]?)?:|\wError:|undefined reference|\[ERROR\]).*)",
    # Go gives only a place.
    r"^(\S+:\d+:\d+: (?!warning|note).*)",
    r"(?i)^(.*(?:\berror\b|\*\*\*).*)",
)


def exception(run: RunResult, mode: str) -> str:
    """What a run that crashed said of it, or nothing. Lines that its golden has too are passed over."""
    shown = next((one for one in run.differences if one.output is None), None)
    excerpt = run.screen or (shown.actual if shown else Excerpt())
    usual = set(_lines(shown.expected, mode)) if shown else set()
    text = "\n".join(line for line in _lines(excerpt, mode) if line not in usual)
    found = _matches(_EXCEPTIONS, text)
    return found[-1] if found else ""


def first_error(output: Excerpt) -> str:
    """The first error in what a build or a setup printed, or else its last line."""
    text = "\n".join(_lines(output, "pty")).strip()
    found = _matches(_BUILD_ERRORS, text)
    return found[0] if found else text.rpartition("\n")[2]


def _matches(patterns: Sequence[str], text: str) -> list[str]:
    """Those of the first pattern that has any, each as one line."""
    for pattern in patterns:
        if found := re.findall(pattern, text, re.MULTILINE):
            return [" ".join(one.split()) for one in found]
    return []


def _lines(excerpt: Excerpt, mode: str) -> list[str]:
    """The text without colours; in screen mode, that of the last frame. Long lines are cut."""
    if mode == "screen" and (frames := read_frames(excerpt)):
        return [*frames[-1].scrolled, *frames[-1].picture.rows]
    return [line[:400].rstrip() for line in decode(re.sub(ANSI, b"", excerpt.data)).split("\n")]
