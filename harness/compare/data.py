"""Saved JSON and YAML files as data: layout and key order do not count, and scalars count as they are written."""

import json
import re
from typing import Any

import yaml

from harness.model.folders import is_listing
from harness.model.text import quoted

MAX_VALUES = 2_000_000
_STANDARD = "tag:yaml.org,2002:"

Data = str | list[Any] | dict[str, Any]
"""Each scalar and key is held as text, with strings in quotes, so that 1, 1.0, true and "1" all differ."""


class BadData(Exception):
    pass


class _Bare(str):
    """A JSON number or constant, as written."""


class _Loader(yaml.SafeLoader):
    """Takes a plain scalar for a string only if YAML 1.1 and 1.2 both do.

    It is the pure loader, since deep nesting crashes the C one.
    """

    def compose_scalar_node(self, anchor: Any) -> yaml.ScalarNode:
        """PyYAML overlooks that the bare tag ! makes a string."""
        is_string = self.peek_event().tag == "!"  # type: ignore[no-untyped-call]
        node = super().compose_scalar_node(anchor)
        if is_string:
            node.tag = _STANDARD + "str"
        return node


# The numbers of YAML 1.2. PyYAML knows those of 1.1, to which 08901, 0o17 and 1e3 are strings.
for _type, _pattern in (
    ("int", r"[-+]?[0-9]+|0o[0-7]+"),
    ("float", r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?"),
):
    _Loader.add_implicit_resolver(_STANDARD + _type, re.compile(rf"(?:{_pattern})\Z"), "-+.0123456789")


def is_data(name: str, *contents: bytes) -> bool:
    """Whether these contents of an output are compared as data. A folder's listing is not, whatever its name."""
    return name.lower().endswith((".json", ".yaml", ".yml")) and not any(map(is_listing, contents))


def parsed(name: str, content: bytes) -> Data:
    try:
        if name.lower().endswith(".json"):
            return _json(
                json.loads(content, parse_int=_Bare, parse_float=_Bare, parse_constant=_Bare, object_pairs_hook=_unique)
            )
        budget = [MAX_VALUES]
        documents = [_yaml(node, budget) for node in yaml.compose_all(content, _Loader)]
        if not documents:
            return "no document"
        return documents[0] if len(documents) == 1 else {f"document {n}": one for n, one in enumerate(documents, 1)}
    except RecursionError:
        raise BadData("it is nested too deeply") from None
    except (ValueError, OverflowError, yaml.YAMLError) as error:
        mark = getattr(error, "problem_mark", None)
        raise BadData(f"{getattr(error, 'problem', '')} on line {mark.line + 1}" if mark else str(error)) from None


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if key in mapping:
            raise BadData(f"the key {quoted(key.strip(chr(34)))} is given twice")
        mapping[key] = value
    return mapping


def _json(value: Any) -> Data:
    if isinstance(value, dict):
        return {json.dumps(key, ensure_ascii=False): _json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_json(item) for item in value]
    return str(value) if isinstance(value, _Bare) else json.dumps(value, ensure_ascii=False)


def _yaml(node: yaml.Node, budget: list[int]) -> Data:
    budget[0] -= 1
    if budget[0] < 0:
        raise BadData(f"it holds more than {MAX_VALUES:,} values, with its aliases expanded")
    value: Data
    if isinstance(node, yaml.MappingNode):
        value, usual = _unique([(str(_yaml(key, budget)), _yaml(item, budget)) for key, item in node.value]), "map"
    elif isinstance(node, yaml.SequenceNode):
        value, usual = [_yaml(item, budget) for item in node.value], "seq"
    elif node.tag == _STANDARD + "str":
        value, usual = json.dumps(node.value, ensure_ascii=False), "str"
    else:
        implied = _Loader("").resolve(yaml.ScalarNode, node.value, (True, False))  # type: ignore[no-untyped-call]
        value, usual = node.value, implied.rpartition(":")[2]
    return value if node.tag == _STANDARD + usual else {f"tag {node.tag}": value}
