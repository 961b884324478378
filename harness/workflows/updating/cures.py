"""Tries settings on a case whose output varies, and advises the first that makes it steady."""

from collections.abc import Iterator, Sequence

from harness.compare import verdict
from harness.model import common_random
from harness.model.case import STREAMS, Case
from harness.model.escapes import moves_cursor
from harness.model.results import CaseResult, Difference
from harness.model.worlds import OtherWorld
from harness.workflows.play import Played, no_goldens, play
from harness.workflows.updating import worlds
from harness.workflows.updating.steadiness import has_tracer, hurried, unsteadiness
from harness.workflows.updating.worlds import WORLDS

_MASK = "a mask, such as {text: REGEX}"
_FILTER = "a filter, such as {replace: REGEX, with: TEXT}"


def with_advice(why: str, played: Played, among: Sequence[OtherWorld] = WORLDS) -> str:
    return "; ".join(filter(None, (why, advice(played, among))))


def advice(played: Played, among: Sequence[OtherWorld] = WORLDS) -> str | None:
    """The first setting under which the case is steady, or else how to hide what varies.

    None if the result already gives the cause, which no setting cures.
    """
    differences = [one for run in played.result.runs for one in run.differences if one.kind == "repeat"]
    if "setup" in played.result.reasons or any(one.hint for one in differences):
        return None
    if any(map(worlds.is_blocked, played.transcripts.values())):
        return None
    for setting, case in _cures(played):
        tried = play(hurried(case, played), played.policy._replace(cold=True, confirming=False), read=no_goldens)
        if not tried.transcripts or any(map(worlds.is_blocked, tried.transcripts.values())):
            continue
        if unsteadiness(tried._replace(policy=played.policy), among=among) is None:
            cure = f"set {setting}, which was tried and makes it steady"
            if not verdict.end_alike(played.transcript, tried.transcript):
                return f"{cure}, and then fit the case to what the program does"
            return cure
    return _hiding(played.case, played.result, differences)


def _pinned(case: Case, *wanted: str) -> tuple[str, Case]:
    """The setting that gives the case those pins, and the case with it."""
    pins = common_random.kept_beside(wanted, case.pin)
    return common_random.written(pins), case._replace(pin=pins)


def _cures(played: Played) -> Iterator[tuple[str, Case]]:
    """Each setting that might help, the mildest first, and the case with it."""
    case = played.case
    if not case.pin:
        yield "pin: random", case._replace(pin=("random",))
    if has_tracer() and "system" not in case.pin:
        yield _pinned(case, "system")
    if has_tracer() and "pid" not in case.pin:
        yield _pinned(case, "system", "pid")
    if "system" not in case.pin and "clock" not in case.pin:
        yield _pinned(case, "clock")
    if case.mode == "pty" and any(moves_cursor(run.screen) for run in played.transcripts.values()):
        yield "mode: screen", case._replace(mode="screen")


def _hiding(case: Case, result: CaseResult, differences: Sequence[Difference]) -> str:
    if not differences and "unstable" not in result.reasons:
        return f"no pin cures that, so hide it with {_MASK if case.mode == 'screen' else _FILTER}"
    if not differences:
        return "no pin cures that"
    first = differences[0]
    if first.output and first.output not in STREAMS:
        return f"no pin cures that, so keep what varies out of {first.output}, or drop that from outputs"
    if case.mode == "screen" and not first.output:
        where = f"row {first.frame.row}" if first.frame and first.frame.row else "what varies"
        return f"no pin cures that, so hide {where} with {_MASK}"
    return f"no pin cures that, so hide what varies in line {first.line} with {_FILTER}"
