"""Which cases a command acts on: paths and ids, narrowed by the flags that select."""

import hashlib
import os
from collections.abc import Sequence
from typing import NamedTuple

from harness.load.suite import DEFAULT_TARGET, load, split_target
from harness.model.case import Case, relative_path
from harness.model.errors import HarnessError, suggestion
from harness.model.results import Shard
from harness.model.text import quoted, visible


class Selection(NamedTuple):
    targets: Sequence[str] = ()
    keywords: Sequence[str] = ()
    tags: Sequence[str] = ()
    implementations: Sequence[str] = ()
    langs: Sequence[str] = ()
    seeds: Sequence[str] = ()
    ids: frozenset[str] | None = None
    shard: Shard | None = None

    def only(self, ids: Sequence[str]) -> "Selection":
        """Narrowed to these ids. With no targets of its own, it looks in their files."""
        files = sorted(filter(os.path.exists, {split_target(one)[0] for one in ids}))
        return self._replace(targets=self.targets or files, ids=frozenset(ids))

    @property
    def places(self) -> tuple[str, ...]:
        """Its targets, written as ids are."""
        targets = map(split_target, self.targets or [DEFAULT_TARGET])
        return tuple(relative_path(path) + rest for path, rest in targets)

    @property
    def flags(self) -> tuple[str, ...]:
        """Those that select by a property of the case, each with its value."""
        values = {
            "-k": self.keywords,
            "--tag": self.tags,
            "--implementation": self.implementations,
            "--lang": self.langs,
            "--seed": self.seeds,
        }
        return tuple(sorted({f"{flag} {value}" for flag in values for value in values[flag]}))


def select(selection: Selection) -> tuple[list[Case], Shard | None]:
    """Raises if no case is selected. Only a shard may be empty."""
    targets = selection.targets or [DEFAULT_TARGET]
    cases = load(targets)
    if not cases:
        raise HarnessError(
            f"no cases found in {visible(', '.join(targets))}; a case is a .yaml file: try `harness record`"
        )
    _require("tag", selection.tags, {tag for case in cases for tag in case.tags})
    _require("implementation", selection.implementations, {i.name for case in cases for i in case.implementations})
    _require("language", selection.langs, {case.lang for case in cases})
    _require("seed", selection.seeds, {name for case in cases for name in (case.seed_name, str(case.seed))})
    cases = [case for case in cases if _matches(case, selection)]
    if not cases:
        raise HarnessError("no cases match the selection; `harness list` shows the ids")
    return (cases, None) if selection.shard is None else _shard(cases, selection.shard)


def _require(what: str, wanted: Sequence[str], known: set[str]) -> None:
    for name in wanted:
        if name not in known:
            advice = suggestion(name, sorted(known), "" if known else "remove the flag")
            raise HarnessError(visible(f"no cases have the {what} {quoted(name)}; {advice}"))


def require_reference(name: str, cases: Sequence[Case]) -> None:
    _require("implementation", [name], {one.name for case in cases for one in case.implementations})


def _matches(case: Case, selection: Selection) -> bool:
    names = (implementation.name for implementation in case.implementations)
    return (
        (not selection.keywords or any(word.casefold() in case.id.casefold() for word in selection.keywords))
        and (not selection.tags or any(tag in selection.tags for tag in case.tags))
        and (not selection.implementations or any(name in selection.implementations for name in names))
        and (not selection.langs or case.lang in selection.langs)
        and (not selection.seeds or case.seed_name in selection.seeds or str(case.seed) in selection.seeds)
        and (selection.ids is None or case.id in selection.ids)
    )


def _shard(cases: list[Case], shard: Shard) -> tuple[list[Case], Shard]:
    """Goldens are dealt round in the order of the ids, so cases that share one stay together."""
    ordered = sorted(cases, key=lambda case: os.fsencode(case.id))
    turns: dict[str, int] = {}
    for case in ordered:
        turns.setdefault(case.golden, len(turns))
    suite = hashlib.sha256(b"\n".join(os.fsencode(case.id) for case in ordered)).hexdigest()[:16]
    return [case for case in cases if turns[case.golden] % shard.total == shard.number - 1], shard._replace(suite=suite)


def narrowed(case: Case, implementations: Sequence[str]) -> Case:
    if not implementations:
        return case
    return case._replace(implementations=tuple(one for one in case.implementations if one.name in implementations))
