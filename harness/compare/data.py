"""Saved JSON and YAML files as data: layout and key order do not count, and scalars count as they are written."""

import json
from typing import Any

import yaml

from harness.model.text import quoted

MAX_VALUES = 2_000_000

Data = str | list[Any] | dict[str, Any]
"""Each scalar and key is held as text, with strings in quotes, so that 1, 1.0, true and "1" all differ."""


class BadData(Exception):
    pass


class _Bare(str):
    """A JSON number or constant, as written."""


def is_data(name: str | None) -> bool:
    return name is not None and name.lower().endswith((".json", ".yaml", ".yml"))


def parsed(name: str, content: bytes) -> Data:
    try:
        if name.lower().endswith(".json"):
            return _json(
                json.loads(content, parse_int=_Bare, parse_float=_Bare, parse_constant=_Bare, object_pairs_hook=_unique)
            )
        budget = [MAX_VALUES]
        # The pure loader is used since deep nesting crashes the C one.
        documents = [_yaml(node, budget) for node in yaml.compose_all(content, yaml.SafeLoader)]
        return documents[0] if len(documents) == 1 else {f"document {n}": one for n, one in enumerate(documents, 1)}
    except RecursionError:
        raise BadData("it is nested too deeply") from None
    except (ValueError, yaml.YAMLError) as error:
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
    elif node.tag.endswith(":str"):
        value, usual = json.dumps(node.value, ensure_ascii=False), "str"
    else:
        implied = yaml.resolver.Resolver().resolve(yaml.ScalarNode, node.value, (True, False))  # type: ignore[no-untyped-call]
        value, usual = node.value, implied.rpartition(":")[2]
    return value if node.tag == f"tag:yaml.org,2002:{usual}" else {f"tag {node.tag}": value}
