"""The outcome of a run. These records are results.json, field for field, and every report is drawn from them."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from typing import Literal, NamedTuple

from harness.model.status import Status
from harness.model.transcript import Problem
from harness.model.wordings import Wording

Verdict = Literal["passed", "failed", "skipped"]
CONTRASTS = ("layout", "words", "numbers")
SOLE_IMPLEMENTATION = "default"
OUTPUT_FAULTS = frozenset({"mismatch", "no-transcript"})
"""The reasons that a new golden cures."""
_EFFECTS_OF_A_SLIDE = {"wrong-prompt", "mismatch", "needs-input", "unread-input", "exit"}


class Standing(StrEnum):
    """How an implementation did in one case. Each value is its wording."""

    CONFORM = "conform"
    DIFFER = "differ as declared"
    FAIL = "fail"
    SKIPPED = "skipped"
    DISPUTED = "disputed"


class Excerpt(NamedTuple):
    """A bounded part of an output: the whole of it, unless it is large."""

    data: bytes = b""
    offset: int = 0
    """Where `data` starts in the whole, in bytes. `line` and `column` give the same place."""
    line: int = 1
    column: int = 1
    size: int = 0
    """The size of the whole."""

    @property
    def reaches_end(self) -> bool:
        return self.offset + len(self.data) >= self.size


class Edit(NamedTuple):
    """Expected lines that gave way to actual lines, as ranges of `split_lines(excerpt.data)`. Either may be empty."""

    expected_start: int
    expected_end: int
    actual_start: int
    actual_end: int


class FrameDifference(NamedTuple):
    """The first difference between two screen goldens, as it is on the screen."""

    title: str
    line: int
    """Where the frame starts in the whole output."""
    row: int | None = None
    """This and `column` are the first cell that differs in text or style, from 1, if any does."""
    column: int | None = None
    changes: tuple[str, ...] = ()
    """A sentence on each thing that differs in the frame."""


class ValueChange(NamedTuple):
    """A value that differs in a JSON or YAML output. A long one is cut around its first difference, with "..."."""

    path: str
    expected: str | None
    """None if it was added."""
    actual: str | None


class Difference(NamedTuple):
    """How two outputs differ. Both excerpts start at the same place, at or before the first differing byte."""

    kind: Literal["golden", "missing", "repeat", "peer", "unused"]
    """Against a golden; with no golden (`expected` is empty); against an earlier run; against another run;
    against the unused golden that a case with none most resembles."""
    expected_name: str
    """The golden's path, or what to call the run that stands in its place."""
    actual_name: str
    expected: Excerpt
    actual: Excerpt
    edits: tuple[Edit, ...]
    offset: int
    """The first differing byte, in the whole output."""
    line: int
    column: int
    step: int | None = None
    output: str | None = None
    """The saved file that differs, or None for the screen."""
    partial: bool = False
    """There are more differences than the excerpts hold."""
    paths: tuple[str, ...] = ()
    """For a JSON or YAML output, a sentence on each path that differs."""
    hint: str | None = None
    signature: str = ""
    """Equal for differences that are the same change."""
    expected_digest: str | None = None
    actual_digest: str = ""
    frame: FrameDifference | None = None
    """In screen mode, unless the first difference is only in how the golden is written."""
    values: tuple[ValueChange, ...] = ()
    """What `paths` says, as data."""
    wordings: tuple[Wording, ...] = ()
    """Each distinct change of a line. If there are any, `grouping.py` settles the signature from them."""


class SentStep(NamedTuple):
    """A step that was sent. In screen mode, `offset` is where the frame that follows it starts."""

    number: int
    label: str
    offset: int
    """In the whole output."""
    echo: int = 0
    """How many bytes from `offset` on are the echo of what was typed."""


class SavedOutput(NamedTuple):
    name: str
    content: Excerpt


class PortTranscript(NamedTuple):
    """The start of what some implementations of a case printed alike."""

    implementations: tuple[str, ...]
    transcript: Excerpt | None = None
    sent: tuple[SentStep, ...] = ()
    outputs: tuple[SavedOutput, ...] = ()


class Contrast(NamedTuple):
    """How a port's output differs from the one that it is held to."""

    kind: Literal["layout", "words", "numbers"]
    filters: tuple[str, ...] = ()
    """For layout, the filters that were seen to make the two equal. Empty if none do."""
    expected: str = ""
    """For words or numbers, this and `actual` are the words around the first that differs."""
    actual: str = ""
    against: str | None = None
    """The implementation that it was compared with, or None for the golden."""


class RunResult(NamedTuple):
    implementation: str
    status: Verdict
    reasons: tuple[str, ...] = ()
    step: int | None = None
    line: int | None = None
    column: int | None = None
    seconds: float = 0.0
    exit: Status | None = None
    sync: str | None = None
    warm: bool = False
    notes: tuple[str, ...] = ()
    problems: tuple[Problem, ...] = ()
    """A sentence for each reason that `differences` does not explain."""
    differences: tuple[Difference, ...] = ()
    screen: Excerpt | None = None
    """The end of the screen, for a failed run whose `differences` do not hold it."""
    sent: tuple[SentStep, ...] = ()
    """For a failed run, the steps that fall within its excerpt of the screen, and the one before them."""
    differs: str | None = None
    """Why it is held to a golden of its own."""
    group: int | None = None
    """The same for the runs of a case that printed, saved and ended alike. None if it did not run."""
    contrast: Contrast | None = None
    failed_build: str | None = None
    """Equal for runs that the same failed build has stopped."""
    server_lines: tuple[str, ...] = ()
    """For a failed run, the last lines that its server printed."""
    disputed: bool = False
    """Another run with no fault gave other output, and no golden says which is right."""

    @property
    def standing(self) -> Standing:
        if self.disputed:
            return Standing.DISPUTED
        if self.status == "passed":
            return Standing.DIFFER if self.differs else Standing.CONFORM
        return Standing.FAIL if self.status == "failed" else Standing.SKIPPED

    @property
    def shown_notes(self) -> tuple[str, ...]:
        """Its notes, and one for each of its server's lines."""
        return *self.notes, *(f"the server printed: {line}" for line in self.server_lines)

    @property
    def why_skipped(self) -> str:
        return "; ".join(problem.text for problem in self.problems) or "it is not installed"

    @property
    def acceptable(self) -> bool:
        """Whether its output is the run's only fault, so that it could become a golden."""
        return OUTPUT_FAULTS.issuperset(self.reasons)

    def noted(self, *notes: str) -> "RunResult":
        """The run with those of the notes that it does not have yet."""
        return self._replace(notes=(*self.notes, *(note for note in notes if note not in self.notes)))

    def as_passed(self) -> "RunResult":
        """The run once its output has been found right, without all that explained its failure."""
        return RunResult(
            self.implementation,
            "passed",
            seconds=self.seconds,
            exit=self.exit,
            sync=self.sync,
            warm=self.warm,
            notes=self.notes,
            differs=self.differs,
            group=self.group,
        )


class CaseResult(NamedTuple):
    id: str
    status: Verdict
    equal: bool | None = None
    runs: tuple[RunResult, ...] = ()
    file: str = ""
    line: int = 1
    golden: str = ""
    mode: str = "pty"
    seed: int = 0
    lang: str = "en"
    tags: tuple[str, ...] = ()
    skip: str | None = None
    updated: bool = False
    """Its goldens were written. It then counts as passed, unless --from left an implementation behind."""
    rejected: bool = False
    """Its change was turned down in `review`."""
    refusal: str | None = None
    """Why its goldens were not written."""
    obstacle: str | None = None
    """Why an update would be refused, or might be, though the case's only fault is its output."""
    conflict: Difference | None = None
    """How two runs differ from each other, where no golden shows it."""
    more_conflicts: tuple[Difference, ...] = ()
    """With no golden, how each further group of implementations differs from the first."""
    locked: bool = False
    """It differs from a golden that no command may change."""
    flags: tuple[str, ...] = ()
    """For a failed case, those of its run that a command needs to repeat it."""
    input: tuple[str, ...] = ()
    """In pipe mode, whose transcript does not show them, the first steps."""
    input_steps: int = 0
    """How many such steps there are."""
    stdin: Excerpt | None = None
    """The text of those steps, where their labels do not hold it all, as with an `input_file`."""
    outputs: tuple[SavedOutput, ...] = ()
    """The start of each of a passing case's outputs. They are kept when its transcript is."""
    transcript: Excerpt | None = None
    """The start of a passing case's transcript, unless the run's budget for those is spent."""
    sent: tuple[SentStep, ...] = ()
    """The steps within it."""
    written: tuple[str, ...] = ()
    """The goldens that an update wrote."""
    left_out: tuple[str, ...] = ()
    """Its implementations that --implementation did not choose."""
    transcript_of: tuple[str, ...] = ()
    """The implementations that printed `transcript`. In older results, they are the first of `groups`."""
    more_transcripts: tuple[PortTranscript, ...] = ()
    """Those of the implementations that gave another output."""

    @property
    def reasons(self) -> set[str]:
        """Those of all its runs."""
        return {reason for run in self.runs for reason in run.reasons}

    @property
    def groups(self) -> list[tuple[str, ...]]:
        """The implementations that ran, with those that agree together. Those that differ as declared come last."""
        groups: dict[object, list[str]] = {}
        for run in sorted(self.runs, key=lambda run: bool(run.differs)):
            if run.group is not None or run.status == "passed":
                groups.setdefault((run.group, run.differs), []).append(run.implementation)
        return list(map(tuple, groups.values()))

    @property
    def passing_transcripts(self) -> list[PortTranscript]:
        """One for each of `groups` that passed, even if the results do not hold its text."""
        groups = self.groups
        if not groups:
            return [PortTranscript((), self.transcript, self.sent, self.outputs)] if self.status == "passed" else []
        first = PortTranscript(self.transcript_of or groups[0], self.transcript, self.sent, self.outputs)
        held = {name: one for one in (first, *self.more_transcripts) for name in one.implementations}
        passed = {run.implementation for run in self.runs if run.status == "passed"}
        passing = (tuple(name for name in group if name in passed) for group in groups)
        return [held.get(names[0], PortTranscript(()))._replace(implementations=names) for names in passing if names]

    @property
    def explained(self) -> list[RunResult]:
        """The failed runs, without those whose only fault is a later one's difference from them, seen in reverse."""
        failed = [run for run in self.runs if run.status == "failed"]
        sides = [
            (one.expected_name, one.actual_name) for run in failed for one in run.differences if one.kind == "peer"
        ]

        def is_reversed_later(run: RunResult) -> bool:
            if run.reasons != ("mismatch",) or not run.differences:
                return False
            own = run.differences[0].expected_name, run.differences[0].actual_name
            return own in sides and own[::-1] in sides and sides.index(own) < sides.index(own[::-1])

        return [run for run in failed if not is_reversed_later(run)]

    @property
    def is_tied(self) -> bool:
        """Whether it has no golden, and its implementations disagree with none of them left to be held to."""
        common = [run for run in self.runs if run.group is not None and not run.differs]
        return not self.golden and self.equal is False and all(run.status == "failed" for run in common)

    @property
    def written_goldens(self) -> str:
        """Older results do not say which they were."""
        return ", ".join(self.written) or self.golden

    @property
    def seconds(self) -> float:
        return sum(run.seconds for run in self.runs)

    @property
    def acceptable(self) -> bool:
        """Whether it failed in a way that accepting its output would mend."""
        sound = all(run.acceptable for run in self.runs)
        return (
            self.status == "failed" and sound and self.equal is not False and self.refusal is None and not self.locked
        )

    @property
    def slides(self) -> list[str]:
        """The sentence of each `wrong-prompt`."""
        return [one.text for run in self.runs for one in run.problems if one.reason == "wrong-prompt"]

    @property
    def signature(self) -> tuple[str, ...]:
        """Equal for failed cases that show the same change, slide or failed build, and no other fault; else empty."""
        failed = [run for run in self.runs if run.status == "failed"]
        if self.slides and all(
            "wrong-prompt" in run.reasons and set(run.reasons) <= _EFFECTS_OF_A_SLIDE for run in failed
        ):
            return tuple(sorted({re.sub(r"\d+", "0", text) for text in self.slides}))
        if self.refusal or self.conflict or not all(run.acceptable or run.failed_build for run in self.runs):
            return ()
        # Where the implementations disagree, it also matters which of them changed.
        changes = ((run.implementation, one.signature) for run in self.runs for one in run.differences)
        builds = {f"{run.implementation} {run.failed_build}" for run in failed if run.failed_build}
        return tuple(sorted({f"{name} {one}" if self.equal is False else one for name, one in changes} | builds))

    def without_session(self) -> "CaseResult":
        bare = self._replace(transcript=None, sent=(), outputs=(), more_transcripts=())
        return bare if self.status == "failed" else bare._replace(input=(), stdin=None)

    def without_failed_sessions(self) -> "CaseResult":
        """A failed run holds its own excerpts."""
        passed = {run.implementation for run in self.runs if run.status == "passed"}
        more = tuple(one for one in self.more_transcripts if passed.intersection(one.implementations))
        kept = self._replace(more_transcripts=more)
        return kept if passed.intersection(self.transcript_of) else kept._replace(transcript=None, sent=(), outputs=())

    def without_goldens(self) -> "CaseResult":
        """For a session that was never meant to have a golden: the same, with the lack of one no fault."""
        runs = []
        for run in self.runs:
            screen = run.screen or next((one.actual for one in run.differences if one.output is None), None)
            status: Verdict = "passed" if run.status == "failed" and not run.problems else run.status
            reasons = tuple(dict.fromkeys(problem.reason for problem in run.problems))
            runs.append(run._replace(status=status, reasons=reasons, differences=(), screen=screen, contrast=None))
        return self._replace(runs=tuple(runs))


class Shard(NamedTuple):
    number: int
    total: int
    suite: str = ""
    """A digest of the ids of all shards together, which tells shards of different selections apart."""


class SourceLine(NamedTuple):
    number: int
    text: str


class FileCoverage(NamedTuple):
    path: str
    lines: int
    reached: int
    missed: tuple[int, ...] = ()
    source: tuple[SourceLine, ...] = ()
    """Its `lines_to_show`, unless the run's budget for those is spent."""

    @property
    def lines_to_show(self) -> set[int]:
        """The numbers of the missed lines, and of the two on each side."""
        return {near for number in self.missed for near in range(number - 2, number + 3)}


class Unmeasured(NamedTuple):
    program: str
    why: str


class Coverage(NamedTuple):
    lines: int = 0
    reached: int = 0
    files: tuple[FileCoverage, ...] = ()
    unmeasured: tuple[Unmeasured, ...] = ()

    @staticmethod
    def of(files: Sequence[FileCoverage], unmeasured: Sequence[Unmeasured]) -> "Coverage":
        lines, reached = sum(file.lines for file in files), sum(file.reached for file in files)
        return Coverage(lines, reached, tuple(files), tuple(unmeasured))


class Results(NamedTuple):
    cases: tuple[CaseResult, ...] = ()
    started: str = ""
    seconds: float = 0.0
    shard: Shard | None = None
    interrupted: bool = False
    not_run: int = 0
    """Cases that were selected, and not reached because of -x or an interruption."""
    still_failing: tuple[str, ...] = ()
    """The ids of earlier failures that this run did not get to, since it stopped early or had --last-failed."""
    sync: Literal["auto", "quiet"] = "auto"
    timeout: float | None = None
    """This and `sync` are the flags of the run, which `review` repeats."""
    coverage: Coverage | None = None
    targets: tuple[str, ...] = ()
    """The paths and ids among which the cases were selected. Empty if they are not known."""
    narrowed_by: tuple[str, ...] = ()
    """The flags that selected among those, each with its value."""
    refusal: str | None = None
    """Why the run stopped before it had any results."""

    @property
    def summary(self) -> dict[str, int]:
        statuses = Counter(case.status for case in self.cases)
        return {
            "passed": statuses["passed"],
            "failed": statuses["failed"],
            "skipped": statuses["skipped"],
            "updated": sum(case.updated for case in self.cases),
        }

    @property
    def failed(self) -> list[CaseResult]:
        return [case for case in self.cases if case.status == "failed"]

    @property
    def standings(self) -> dict[str, Counter[Standing]]:
        """For each named implementation, how many cases have each standing."""
        counts: dict[str, Counter[Standing]] = {}
        for run in (run for case in self.cases for run in case.runs if run.implementation != SOLE_IMPLEMENTATION):
            counts.setdefault(run.implementation, Counter())[run.standing] += 1
        return counts

    def contrasts(self, implementation: str) -> str:
        """How many of its failures are of each kind, such as "2 in layout, 1 in words"."""
        runs = (run for case in self.cases for run in case.runs if run.implementation == implementation)
        failed = (run for run in runs if run.standing is Standing.FAIL)
        kinds: Counter[str] = Counter(run.contrast.kind for run in failed if run.contrast)
        return ", ".join(f"{kinds[kind]} in {kind}" for kind in CONTRASTS if kinds[kind])

    @property
    def failing(self) -> list[str]:
        """The ids that --last-failed takes."""
        return [*(case.id for case in self.failed), *self.still_failing]
