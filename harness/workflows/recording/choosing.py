"""Replays candidates until one shows what the person saw, and gives a golden that the rules accept."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from harness.model.case import Case
from harness.model.policy import Policy
from harness.model.results import CaseResult
from harness.model.transcript import Transcript
from harness.workers import cores
from harness.workers.answers import Lost
from harness.workers.pool import Pool, Task
from harness.workflows.play import aborted, longest_seconds
from harness.workflows.recording.candidates import CLOCK, Candidate, Facts, candidates, leaner
from harness.workflows.recording.session import Session
from harness.workflows.recording.shown import first_difference, same_frames, shown_by, shows
from harness.workflows.transcribing import transcribe_any
from harness.workflows.updating import update
from harness.workflows.updating.sharing import Sharing

AT_ONCE = 4
"""The most candidates that are replayed side by side. The first ones nearly always serve."""
UNSEEN = "no replay shows the session that was played, so it has chance or timing in it that no pin holds"


class Choice(NamedTuple):
    candidate: Candidate
    proposal: update.Proposal
    replay: Transcript | None = None
    """None if the candidate is not to be saved, and is only the best for a draft."""
    why_unseen: str = UNSEEN
    """What to say if it is not saved, though the rules accept its golden."""


def is_refused(proposal: update.Proposal) -> bool:
    return any(result.status == "failed" and (result.refusal or not result.acceptable) for result in proposal.results)


def replay_task(case: Case) -> Task[Transcript]:
    return Task(transcribe_any, (case, Policy(cold=True, keeps_timeline=True)), longest_seconds([case]))


class Chooser:
    def __init__(self, facts: Facts, session: Session, cases_of: Callable[[Candidate], list[Case]], pool: Pool) -> None:
        self._facts, self._session, self._cases_of, self._pool = facts, session, cases_of, pool
        self._replays: dict[Candidate, Transcript | Lost] = {}

    def choose(self, say: Callable[[str], None]) -> Choice:
        """`say` tells the person what is going on."""
        every = list(candidates(self._facts))
        refused: Choice | None = None
        for found in self._showing(every):
            candidate = self._leanest(found)
            say(f"checking that the golden lasts with {candidate.label}")
            proposal, replay = self._proposal(candidate), self._replays[candidate]
            assert isinstance(replay, Transcript)
            if not is_refused(proposal) and self._is_golden(replay, candidate, proposal):
                return Choice(candidate, proposal, replay)
            refused = Choice(candidate, proposal)
            if self._session.has_fault or self._has_lasting_fault(proposal):
                break
        if refused:
            return refused
        # The most exact candidate of the likeliest mode, whose own faults may tell why.
        last = [one for one in every if one.mode == every[0].mode][0 if self._session.has_fault else -1]
        return Choice(last, self._proposal(last), why_unseen=self._why_unseen(last))

    def _why_unseen(self, candidate: Candidate) -> str:
        replay, seen = self._replays[candidate], self._session.seen
        if isinstance(replay, Lost) or seen is None:
            return UNSEEN
        difference = first_difference(shown_by(replay, self._session.played), seen)
        return f"{UNSEEN}; {difference}" if difference else UNSEEN

    def _showing(self, every: Sequence[Candidate]) -> Iterator[Candidate]:
        """Those whose replay shows the session, in their order. Each is replayed only when its turn is near."""
        width = min(AT_ONCE, cores.usable())
        for index, candidate in enumerate(every):
            if candidate not in self._replays:
                self._replay(every[index : index + width])
            if self._shows(candidate):
                yield candidate

    def _replay(self, some: Sequence[Candidate]) -> None:
        new = [one for one in some if one not in self._replays]
        tasks = [replay_task(self._cases_of(one)[0]) for one in new]
        self._replays |= zip(new, self._pool.ordered(tasks), strict=True)

    def _shows(self, candidate: Candidate) -> bool:
        replay, seen = self._replays[candidate], self._session.seen
        if isinstance(replay, Lost):
            return False
        if candidate.pin == CLOCK != self._facts.case.pin and replay.clock_note:
            return False
        if seen is None:
            return True
        # A case's own checks fail every candidate alike, and the proposal tells of them.
        is_cut_short = replay.has("needs-input", "unread-input", "timeout", "bad-step", "launch")
        return not is_cut_short and shows(shown_by(replay, self._session.played), seen)

    def _leanest(self, candidate: Candidate) -> Candidate:
        """With the fewest pauses, or the shortest pace, that gives the same frames."""
        self._replay(others := leaner(candidate, self._facts))
        slow, case = self._replays[candidate], self._session.played
        assert isinstance(slow, Transcript)
        for other in filter(self._shows, others):
            quick = self._replays[other]
            if isinstance(quick, Transcript) and same_frames(shown_by(quick, case), shown_by(slow, case)):
                return other
        return candidate

    def _is_golden(self, replay: Transcript, candidate: Candidate, proposal: update.Proposal) -> bool:
        """Whether the proposal's own runs gave the replay that was compared, and not another throw of the dice."""
        case = self._cases_of(candidate)[0]
        if self._session.seen is None or not case.has_golden or case.differing:
            return True
        return case.golden not in proposal.files or proposal.files[case.golden] == replay.screen

    @staticmethod
    def _has_lasting_fault(proposal: update.Proposal) -> bool:
        """Whether it failed for a reason that no other mode or pin would cure."""
        reasons = {reason for result in proposal.results for run in result.runs for reason in run.reasons}
        return not reasons.isdisjoint(("build", "setup", "server", "secret-echoed", "output-limit"))

    def _proposal(self, candidate: Candidate) -> update.Proposal:
        cases = [case._replace(skip=None) for case in self._cases_of(candidate)]
        groups = Sharing(cases).groups(cases)
        results: list[CaseResult] = []
        files: dict[str, bytes] = {}
        files_written: set[str] = set()
        tasks = map(update.proposal_task, groups)
        for group, proposal in zip(groups, self._pool.ordered(tasks), strict=True):
            if isinstance(proposal, Lost):
                results += [aborted(case, proposal.why) for case in group.cases]
            else:
                results += proposal.results
                files |= proposal.files
                files_written.update(proposal.files_written)
        return update.Proposal(results, files, tuple(sorted(files_written)))
