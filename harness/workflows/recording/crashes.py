"""Knows what each language prints for an error that the program did not catch."""

import re

from harness.model.text import ANSI

_SIGNS = {
    "Python, EML": rb"\(most recent call last\)",
    "Java": rb"Exception in thread",
    "Rust": rb"panicked at",
    "Node, .NET": rb"\n +at .*:(?:line )?\d+",
    "Go": rb"\ngoroutine \d+ .*\[.*\]:",
    "Lua": rb"\nstack traceback:",
    "Ruby": rb":\d+:in [`'].*\([A-Z][\w:]*\)",
    "Perl": rb" at .+ line \d+(?:, <\w*> (?:line|chunk) \d+)?\.\s*\Z",
    "PHP": rb"Fatal error: ",
    "sh, bash": rb": (?:line )?\d+: .*(?:not found|unbound variable|parameter not set|[Ss]yntax error).*\s*\Z",
}


def shows_a_crash(end_of_output: bytes) -> bool:
    plain = re.sub(ANSI, b"", end_of_output)
    return any(re.search(sign, plain) for sign in _SIGNS.values())
