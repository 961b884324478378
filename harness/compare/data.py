"""Saved JSON and YAML files as data: layout and key order do not count, and scalars count as they are written."""

import json
from typing import Any

import yaml

from harness.model.text import quoted

MAX_VALUES = 2_000_000
MAX_PATHS = 50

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


def differing_paths(expected: Data, actual: Data) -> tuple[str, ...]:
    from deepdiff import DeepDiff

    tree = DeepDiff(
        *_pruned(expected, actual),
        view="tree",
        ignore_private_variables=False,
        zip_ordered_iterables=True,
        threshold_to_diff_deeper=0,
        max_diffs=MAX_PATHS * 200,
    )
    found = []
    for kind, changes in tree.items():
        for change in list(changes)[: MAX_PATHS + 1] if kind != "deep_distance" else ():
            path = "".join(f"[{part}]" for part in change.path(output_format="list")) or "the whole"
            if kind.endswith("_added"):
                found.append(f"{path}: added, {_short(change.t2)}")
            elif kind.endswith("_removed"):
                found.append(f"{path}: removed, was {_short(change.t1)}")
            else:
                found.append(f"{path}: expected {_short(change.t1)}, got {_short(change.t2)}")
    return tuple(sorted(found)[:MAX_PATHS] + ["and more"] * (len(found) > MAX_PATHS)) or ("the data differs",)


def _pruned(expected: Any, actual: Any) -> tuple[Any, Any]:
    """The two without what they share, which deepdiff would be slow to walk. Lists become mappings by index."""
    if type(expected) is not type(actual) or isinstance(expected, str):
        return expected, actual
    old, new = (dict(enumerate(side)) if isinstance(side, list) else side for side in (expected, actual))
    differing = [key for key in old | new if old.get(key) != new.get(key)][: MAX_PATHS + 1]
    pairs = {key: _pruned(old.get(key), new.get(key)) for key in differing}
    return {key: pairs[key][0] for key in pairs if key in old}, {key: pairs[key][1] for key in pairs if key in new}


def _short(value: Any) -> str:
    if isinstance(value, str):
        return (value if len(value) <= 200 else value[:200] + "...") or "nothing"
    return f"a {'list' if isinstance(value, list) else 'mapping'} of {len(value)}"
