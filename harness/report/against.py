"""Compares results with older ones, case by case."""

from deepdiff import DeepDiff

from harness.model.results import Results
from harness.report.overview import Changes, Overview


def compare(old: Results, new: Overview) -> Changes:
    before, after = ({case.id: case.status for case in results.cases} for results in (old, new.results))
    # By default deepdiff skips keys that start with "__", and calls two mappings with few common keys one change.
    tree = DeepDiff(before, after, view="tree", ignore_private_variables=False, threshold_to_diff_deeper=0)

    def ids(kind: str) -> list[str]:
        return sorted(level.path(output_format="list")[0] for level in tree.get(kind, ()))

    changed, added = ids("values_changed"), ids("dictionary_item_added")
    # A case that is absent from part of a run may well be in the rest of it.
    whole = not new.gaps and new.results.shard is None
    return Changes(
        newly_failing=tuple(case for case in sorted(changed + added) if after[case] == "failed"),
        fixed=tuple(case for case in changed if (before[case], after[case]) == ("failed", "passed")),
        newly_skipped=tuple(case for case in changed if after[case] == "skipped"),
        added=tuple(added),
        removed=tuple(ids("dictionary_item_removed")) if whole else (),
    )
