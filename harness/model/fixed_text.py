"""Tells the path of a folder from fixed text that only ends like it, as `**/app` does in a checkout at /app."""

import re

_GLOB = r"(?<=\*\*)(?![^\n*]*[^/\s*]\*\*)"
"""Two stars, unless two more close them as bold text."""
_RELATIVE = r"(?<=~)(?<!~~)|(?<=\.)(?<![\w.]\.)|(?<=\.\.)(?<![\w.]\.\.)"
_JOINED = r"(?<=[\w*})])(?<!\\[nrt])(?<!\B-[A-Za-z])(?<![\d\[]m)(?<![\d\[][A-K])(?<!\(B)(?<!\?\d\d[hl])(?<!\d{4}[hl])"
"""The end of a name or a variable, but not that of an escape, of an option such as -I, or of a control sequence."""
_MADE_FOR_A_RUN = re.compile(r"/harness-[g-z]{10}")


def fixed_text_before(path: str) -> str:
    """A regex of no width. It matches at a start of the path where that goes on from a glob or a relative path.

    The shorter a path, the likelier a program has it by chance. None has a random one.
    """
    if _MADE_FOR_A_RUN.search(path):
        return "(?!)"
    if path.count("/") == 1:
        return f"(?:{_GLOB}|{_RELATIVE}|(?<!\\*\\*){_JOINED})"
    return f"(?:{_GLOB}|{_RELATIVE})"
