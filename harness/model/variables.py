"""The variables that commands, `env` and steps may use."""

import re
from collections.abc import Mapping

_NAME = "HARNESS_(?:SEED|RANDOM|LANG|PYTHON|DIR|ROOT|WORK|BUILD|PORT)"
VARIABLE = rf"(\$?)\$(?:\{{({_NAME})\}}|({_NAME})(?![0-9A-Za-z_]))"
"""A use of one. The first group is the extra "$" that makes it literal; one of the others is the name."""
PORT = "$HARNESS_PORT"


def whole_number(digits: str) -> str:
    """A regex for the number where it is no part of a longer one, nor of one with a decimal point."""
    return rf"(?<![0-9])(?<![0-9]\.){digits}(?!\.?[0-9])"


def expand(text: str, values: Mapping[str, str]) -> str:
    """The text with its variables replaced. One with no value, as $HARNESS_BUILD without a build, stays as it is."""

    def replacement(use: re.Match[str]) -> str:
        extra_dollar, in_braces, bare = use.groups()
        return use[0][1:] if extra_dollar else values.get(in_braces or bare, use[0])

    return re.sub(VARIABLE, replacement, text)


def literal(text: str) -> str:
    """How to write `text` in a case so that nothing in it is replaced."""
    return re.sub(VARIABLE, lambda found: "$" + found[0], text)
