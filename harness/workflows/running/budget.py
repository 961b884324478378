"""Bounds how much of the sessions one run's results hold."""

from harness.model.results import CaseResult

SESSIONS_BUDGET = 2 << 20
"""How many bytes of passing transcripts, with their steps, input and outputs."""
INPUTS_BUDGET = 2 << 20
"""How many bytes of the piped input of the cases that did not pass. Passing cases cannot use this up."""
STEP_BYTES = 60


class Budget:
    def __init__(self) -> None:
        self._for_sessions, self._for_inputs = SESSIONS_BUDGET, INPUTS_BUDGET

    def fitted(self, result: CaseResult) -> CaseResult:
        """The result, without what there is no more room for."""
        if (size := _session_bytes(result)) > self._for_sessions:
            result = result.without_session()
        else:
            self._for_sessions -= size
        if result.stdin and result.status != "passed":
            if len(result.stdin.data) > self._for_inputs:
                return result._replace(stdin=None)
            self._for_inputs -= len(result.stdin.data)
        return result


def _session_bytes(result: CaseResult) -> int:
    """About how much of the results the sessions of a case's passing runs take."""
    held = [one for one in result.passing_transcripts if one.transcript]
    if not held:
        return 0
    excerpts = [*(one.transcript for one in held), *(out.content for one in held for out in one.outputs)]
    if result.status == "passed":
        excerpts.append(result.stdin)
    steps = sum(len(one.sent) for one in held) or len(result.input)
    return sum(len(one.data) for one in excerpts if one) + STEP_BYTES * steps
