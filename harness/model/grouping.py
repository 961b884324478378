"""Groups the failed cases that show the same change."""

import hashlib
from collections.abc import Sequence

from harness.model.results import CaseResult, Difference
from harness.model.wordings import identify


def change_kind(kind: str) -> str:
    """The kind of a difference, as its signature has it. A port's change is the same against a golden or a peer."""
    return "golden" if kind == "peer" else kind


def with_signatures(cases: Sequence[CaseResult]) -> list[CaseResult]:
    """The cases, with the signature of each difference settled in the light of all the others."""
    worded = [one for case in cases for run in case.runs for one in run.differences if one.wordings]
    identities = iter(identify([one.wordings for one in worded]))

    def signed(one: Difference) -> Difference:
        if not one.wordings:
            return one
        change = ascii((change_kind(one.kind), one.output, sorted(set(next(identities)))))
        return one._replace(signature=hashlib.sha256(change.encode()).hexdigest()[:32])

    def of_case(case: CaseResult) -> CaseResult:
        runs = (run._replace(differences=tuple(map(signed, run.differences))) for run in case.runs)
        return case._replace(runs=tuple(runs))

    return [of_case(case) if any(run.differences for run in case.runs) else case for case in cases]


def same_changes(cases: list[CaseResult]) -> list[list[CaseResult]]:
    """Failed cases, in order, with those that show the same change grouped under the first."""
    groups: dict[object, list[CaseResult]] = {}
    for case, signed in zip(cases, with_signatures(cases), strict=True):
        groups.setdefault(signed.signature or case.id, []).append(case)
    return list(groups.values())
