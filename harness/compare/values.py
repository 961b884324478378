"""Finds the values in which two saved JSON or YAML files differ, and shows each where it differs."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from deepdiff import DeepDiff

from harness.compare.changes import edits_between
from harness.compare.data import Data
from harness.model.results import Edit, ValueChange
from harness.model.text import common_ends

MAX_VALUES = 50
MAX_ALIGNED = 50_000
"""Longer lists are compared index by index."""
SHOWN, LEAD = 200, 60
"""How many characters of a value are shown, and how many of them before its first difference."""
_ORDER = 2
"""The digits before each key, which keep the changes in the order of the file."""


def differing_values(expected: Data, actual: Data) -> list[ValueChange]:
    """Whole, and one more than MAX_VALUES if there are more."""
    tree = DeepDiff(*_pruned(expected, actual), view="tree", threshold_to_diff_deeper=0, max_diffs=MAX_VALUES * 200)
    found = [
        (change.path(output_format="list"), kind, change)
        for kind, changes in tree.items()
        if kind != "deep_distance"
        for change in changes
    ]
    return [
        ValueChange(
            "".join(f"[{key[_ORDER:]}]" for key in keys) or "the whole",
            None if kind.endswith("_added") else _text(change.t1),
            None if kind.endswith("_removed") else _text(change.t2),
        )
        for keys, kind, change in sorted(found, key=lambda one: one[0])[: MAX_VALUES + 1]
    ]


def _pruned(expected: Any, actual: Any) -> tuple[Any, Any]:
    """The two without what they share, which deepdiff would be slow to walk. Lists become mappings by index."""
    if type(expected) is not type(actual) or isinstance(expected, str):
        return None if expected is None else _text(expected), None if actual is None else _text(actual)
    pairs = _items(expected, actual) if isinstance(expected, list) else _entries(expected, actual)
    differing = itertools.islice((pair for pair in pairs if pair[1] != pair[2]), MAX_VALUES + 1)
    pruned = {f"{order:0{_ORDER}}{key}": _pruned(old, new) for order, (key, old, new) in enumerate(differing)}
    old, new = ({key: pair[side] for key, pair in pruned.items() if pair[side] is not None} for side in (0, 1))
    return old, new


def _entries(old: dict[str, Data], new: dict[str, Data]) -> Iterator[tuple[object, Data | None, Data | None]]:
    return ((key, old.get(key), new.get(key)) for key in old | new)


def _items(old: list[Data], new: list[Data]) -> Iterator[tuple[object, Data | None, Data | None]]:
    """Each value goes by its index in its own list. Where the two of a pair have different ones, both are given."""
    for old_start, old_end, new_start, new_end in _edits(old, new):
        for at, (gone, come) in enumerate(itertools.zip_longest(old[old_start:old_end], new[new_start:new_end])):
            if gone is None:
                yield new_start + at, gone, come
            elif come is None or old_start == new_start:
                yield old_start + at, gone, come
            else:
                yield f"{old_start + at}, now {new_start + at}", gone, come


def _edits(old: list[Data], new: list[Data]) -> Sequence[Edit]:
    """Aligned, so that one item removed is one change. Lists in which an item has moved are taken index by index."""
    by_index = [Edit(0, len(old), 0, len(new))]
    if len(old) + len(new) > MAX_ALIGNED:
        return by_index
    before, after = ([_text(item, sort=True) for item in side] for side in (old, new))
    edits = edits_between(before, after)
    gone = {item for edit in edits for item in before[edit.expected_start : edit.expected_end]}
    has_moved = any(item in gone for edit in edits for item in after[edit.actual_start : edit.actual_end])
    return by_index if has_moved else edits


def _text(value: Data, sort: bool = False) -> str:
    if isinstance(value, str):
        return value or "nothing"
    if isinstance(value, list):
        return "[" + ", ".join([_text(item, sort) for item in value]) + "]"
    return "{" + ", ".join([f"{key}: {_text(value[key], sort)}" for key in (sorted(value) if sort else value)]) + "}"


def shortened(change: ValueChange) -> ValueChange:
    """Long values are cut around their first difference."""
    sides = change.expected, change.actual
    same, _ = common_ends(change.expected or "", change.actual or "")
    start = 0 if same <= SHOWN - LEAD or max(len(side or "") for side in sides) <= SHOWN else same - LEAD

    def cut(side: str) -> str:
        before = "..." if start > 0 else ""
        after = "..." if len(side) > start + SHOWN else ""
        return before + side[start : start + SHOWN] + after

    expected, actual = (side and cut(side) for side in sides)
    return ValueChange(change.path, expected, actual)


def sentence(change: ValueChange) -> str:
    if change.expected is None:
        return f"{change.path}: added, {change.actual}"
    if change.actual is None:
        return f"{change.path}: removed, was {change.expected}"
    return f"{change.path}: expected {change.expected}, got {change.actual}"
