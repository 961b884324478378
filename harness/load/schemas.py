"""The pieces from which the JSON Schema of case files is put together."""

import re
from collections.abc import Iterable
from typing import Any

from harness.load import values

Schema = dict[str, Any]


def list_of(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def pair(item: Schema) -> Schema:
    return list_of(item) | {"minItems": 2, "maxItems": 2}


def either(*schemas: Schema) -> Schema:
    return {"anyOf": list(schemas)}


def one_or_list(item: Schema) -> Schema:
    return either(item, list_of(item))


def named(value: Schema) -> Schema:
    return {"type": "object", "additionalProperties": value}


def record(properties: Schema, *required: str) -> Schema:
    return {"type": "object", "properties": properties, "required": list(required), "additionalProperties": False}


def in_any_case(words: Iterable[str]) -> str:
    """A regex for any of the words. A schema's regex takes no flags, so each letter is given in both cases."""

    def spelt(character: str) -> str:
        if character.isalpha():
            return f"[{character}{character.upper()}]"
        return "[-+]" if character == "-" else re.escape(character)

    return "|".join("".join(map(spelt, word)) for word in words)


# The loader takes every scalar as text. An editor reads `no`, `007` and `~` as other types, and `"30"` as a string.
TEXT: Schema = {"type": ["string", "number", "boolean", "null"]}
STRING: Schema = {"type": "string"}
BOOLEAN = either({"type": "boolean"}, STRING | {"pattern": f"^(?:{in_any_case(values.TRUTH)})$"})
COUNT = either({"type": "integer", "minimum": 1}, STRING | {"pattern": r"^\+?[0-9_]+$"})
SECONDS = either(
    {"type": "number", "exclusiveMinimum": 0, "maximum": values.MAX_SECONDS},
    STRING | {"pattern": f"^{values.DECIMAL}$"},
)
SECONDS_OR_ZERO = either(SECONDS, {"const": 0})
