"""Tries `pin: system` on a terminal UI that is slow or times out without it, and says what the pin would save."""

from harness.compare import verdict
from harness.model import common_random
from harness.model.case import Case, Implementation
from harness.model.policy import Policy
from harness.model.transcript import NeverRests, Transcript
from harness.workflows.transcribing import transcribe

LEAST_SAVING = 1.0
"""In seconds. The pin must also halve the time, so that a busy machine does not earn a hint."""
LONGEST_TRIAL = 5.0


def hints(case: Case, implementation: Implementation, policy: Policy, unpinned: Transcript) -> list[str]:
    """The hint to pin, if that brings the program to rest, or if two pinned runs are sound, alike and much faster."""
    if any(isinstance(problem, NeverRests) for problem in unpinned.problems):
        return _for_rest(case, implementation, policy)
    is_tui = case.mode == "screen" or unpinned.reads_keys
    if case.owns_clock or not is_tui or unpinned.seconds <= LEAST_SAVING:
        return []
    limit = _worthwhile(unpinned.seconds)
    pinned = _pinned(case)._replace(timeout=min(limit, LONGEST_TRIAL))
    policy = policy._replace(cold=True, coverage=False)
    first = transcribe(pinned, implementation, policy)
    if first.seconds > limit or verdict.judge(pinned, implementation.name, first, {}, policy).problems:
        return []
    if not verdict.agree(first, transcribe(pinned, implementation, policy)):
        return []
    if unpinned.has("timeout"):
        return [_ran_to_its_end(pinned, first)]
    # A first run also pays for builds, imports and cold caches, which no pin saves.
    seconds = min(unpinned.seconds, transcribe(case, implementation, policy).seconds)
    if first.seconds > _worthwhile(seconds):
        return []
    saving = f"{common_random.written(pinned.pin)} would save {seconds - first.seconds:.1f} s of the {seconds:.1f} s"
    update = "" if verdict.agree(unpinned, first) else "; it changes the output, so update the golden then"
    return [f"{saving} that each run takes{update}"]


def _for_rest(case: Case, implementation: Implementation, policy: Policy) -> list[str]:
    """A case that never got past its program's redrawing may have other faults, which do not make the pin wrong."""
    pinned = _pinned(case)
    run = transcribe(pinned, implementation, policy._replace(cold=True, coverage=False))
    if run.never_ran or run.has("timeout"):
        return []
    if verdict.judge(pinned, implementation.name, run, {}, policy).problems:
        return [f"set {common_random.written(pinned.pin)}, with which it comes to rest, and then fit the case to it"]
    return [_ran_to_its_end(pinned, run)]


def _pinned(case: Case) -> Case:
    return case._replace(pin=common_random.kept_beside(("system",), case.pin), has_golden=False)


def _ran_to_its_end(pinned: Case, run: Transcript) -> str:
    return f"set {common_random.written(pinned.pin)}, with which it ran to its end in {run.seconds:.1f} s"


def _worthwhile(unpinned_seconds: float) -> float:
    """The longest that a pinned run may take for the pin to be worth a hint."""
    return min(unpinned_seconds / 2, unpinned_seconds - LEAST_SAVING)
