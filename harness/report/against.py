"""Compares results with older ones, case by case. It claims a change only where both runs could have seen it."""

from deepdiff import DeepDiff

from harness.model.results import CaseResult, Verdict
from harness.report.overview import Changes, Overview


def compare(old: Overview, new: Overview) -> Changes:
    before, after = ({case.id: case for case in side.results.cases} for side in (old, new))
    was, now = ({name: case.status for name, case in cases.items()} for cases in (before, after))
    # By default deepdiff skips keys that start with "__", and calls two mappings with few common keys one change.
    tree = DeepDiff(was, now, view="tree", ignore_private_variables=False, threshold_to_diff_deeper=0)

    def ids(kind: str) -> list[str]:
        return sorted(level.path(output_format="list")[0] for level in tree.get(kind, ()))

    differing, only_new = ids("values_changed"), ids("dictionary_item_added")
    changed = [name for name in differing if _is_comparable(before[name], after[name])]
    added = [name for name in only_new if _would_hold(old, new, name)]
    return Changes(
        newly_failing=tuple(name for name in sorted(changed + added) if now[name] == "failed"),
        fixed=tuple(name for name in changed if (was[name], now[name]) == ("failed", "passed")),
        newly_skipped=tuple(name for name in changed if now[name] == "skipped"),
        added=tuple(added),
        removed=tuple(name for name in ids("dictionary_item_removed") if _would_hold(new, old, name)),
        not_compared=tuple(sorted({*differing, *only_new} - {*changed, *added})),
        older_gaps=old.gaps,
    )


def _would_hold(lacking: Overview, holding: Overview, name: str) -> bool:
    """Whether the results that lack a case would have held it, had it been there when they were made."""
    results = lacking.results
    if lacking.gaps or results.shard or results.narrowed_by not in ((), holding.results.narrowed_by):
        return False
    if results.targets in ((), (".",)):
        return True
    return any(
        name == target or name.startswith((f"{target}/", f"{target}::", f"{target}[")) for target in results.targets
    )


def _is_comparable(old: CaseResult, new: CaseResult) -> bool:
    """Whether the implementations that explain a change of status ran both times."""
    if (old.status, new.status) == ("failed", "passed"):
        return _involved(old) <= _names(new, "passed")
    if (old.status, new.status) == ("passed", "failed") and old.left_out:
        if not new.golden:
            return _involved(new).isdisjoint(old.left_out)
        return not _involved(new) <= set(old.left_out)
    return True


def _involved(case: CaseResult) -> set[str]:
    """The implementations that it takes to see a failure. With no golden, that includes those they were held to."""
    is_between_peers = not case.golden and case.equal is False
    return _names(case, "failed", "passed") if is_between_peers else _names(case, "failed")


def _names(case: CaseResult, *statuses: Verdict) -> set[str]:
    return {run.implementation for run in case.runs if run.status in statuses}
