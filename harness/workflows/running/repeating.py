"""Plays a case for `harness run`, as often as `--repeat` says."""

from harness.compare import verdict
from harness.model.case import Case
from harness.model.policy import Policy
from harness.model.results import CaseResult, RunResult
from harness.workers.pool import Later, Task
from harness.workflows.play import Played, longest_seconds, next_second, play, play_again
from harness.workflows.updating import cures, steadiness


def result_of(case: Case, policy: Policy, repeat: int = 1) -> list[CaseResult] | Later[list[CaseResult]]:
    """The last of several runs begins in another second than the others."""
    if case.skip:
        return [verdict.outline(case, "skipped")]
    played = play(case, policy, max(1, repeat - 1))
    if repeat == 1:
        return [played.result]
    seconds = longest_seconds([case], steadiness.MOST_RUNS)
    return Later(next_second([played]), Task(_last_result, (played, repeat), seconds))


def _last_result(played: Played, number: int) -> list[CaseResult]:
    result = play_again(played, number)
    if "unstable" in result.reasons and (advice := cures.advice(played._replace(result=result))):
        return [result._replace(runs=tuple(_hinted(run, advice) for run in result.runs))]
    return [result]


def _hinted(run: RunResult, advice: str) -> RunResult:
    if "unstable" not in run.reasons:
        return run
    if run.differences and run.differences[0].kind == "repeat":
        return run._replace(differences=(run.differences[0]._replace(hint=advice), *run.differences[1:]))
    return run.noted(advice)
