"""What one run of one implementation gave, before it is judged."""

from typing import Literal, NamedTuple

from harness.model.improvising import View
from harness.model.status import Status
from harness.model.steps import Step
from harness.model.worlds import Asked

Reason = Literal[
    "mismatch",
    "exit",
    "needs-input",
    "unread-input",
    "wrong-prompt",
    "timeout",
    "output-limit",
    "no-transcript",
    "launch",
    "secret-echoed",
    "unstable",
    "bad-output",
    "aborted",
    "bad-step",
    "present",
    "build",
    "setup",
    "server",
    "after",
    "no-longer-differs",
]


class Problem(NamedTuple):
    """A reason for failing, and a sentence on it for the user."""

    reason: Reason
    text: str


class NeverRests(Problem):
    """The timeout of a program that redraws on a timer, which `pin: system` may cure."""


class Moment(NamedTuple):
    """A piece of the output, or the moment at which a step was sent."""

    offset: int
    """Where in the output it starts."""
    seconds: float
    """By the program's clock."""
    step: int | None = None
    """The step's index."""
    follows_input: bool = False


class Timeline(NamedTuple):
    """All that a program printed, with when each piece came and each step was sent."""

    output: bytes
    moments: tuple[Moment, ...]


class Transcript(NamedTuple):
    screen: bytes = b""
    stream: bytes | None = None
    """In screen mode, the bytes from which the frames in `screen` were rendered."""
    header: bytes = b""
    """What stands before the screen in its golden. No filter applies to it."""
    marks: tuple[int, ...] = ()
    """For each step that was sent, the length of the screen at that moment. Empty in pipe mode."""
    views: tuple[View, ...] = ()
    """With an improviser: what was to be seen before each step that was sent, and at the end."""
    improvised: tuple[Step, ...] = ()
    unechoed: tuple[tuple[int, str], ...] = ()
    """With an improviser: the index and the prompt of each line or text that was read as a password is."""
    too_early: str | None = None
    """Why the harness may have typed, or stopped the program, too early."""
    exit: Status | None = None
    """None if the harness ended the program."""
    problems: tuple[Problem, ...] = ()
    outputs: tuple[tuple[str, bytes], ...] = ()
    notes: tuple[str, ...] = ()
    """What the user should know, though it fails nothing."""
    hints: tuple[str, ...] = ()
    """Likely causes, which the user is told only if the run fails."""
    seconds: float = 0.0
    ended: float = 0.0
    """When the run was over, by the wall clock."""
    sync: str | None = None
    """How waiting was seen: "kernel", or "quiet" for the fallback. None in pipe mode."""
    warm: bool = False
    left_children: bool = False
    used_timers: bool = False
    """Under `pin: system`, a timer of the program's fired."""
    absent: bool = False
    """The executable does not exist."""
    why_unpinned: str | None = None
    """Why `pin: system` could not be applied, if the run failed for that."""
    cannot_trace: bool = False
    """The cause is this system, which can apply it to no program."""
    clock_note: str | None = None
    """A further note, if `pin: clock` took no effect."""
    reads_keys: bool = False
    """The program had its terminal out of line mode at a step, or when it was stopped."""
    folders: tuple[tuple[str, str], ...] = ()
    """Each path that depends on the run or the checkout, with what a golden holds in its place."""
    files_written: tuple[str, ...] = ()
    """What the program wrote in its copy of the project, relative to the case's `cwd`."""
    secrets: tuple[str, ...] = ()
    lines_reached: frozenset[tuple[str, int]] = frozenset()
    """With `Policy.coverage`, the real path and the number of each line of the program's own that ran."""
    files_loaded: frozenset[str] = frozenset()
    """The files of those lines, and any that were loaded and never ran."""
    unmeasured: tuple[str, ...] = ()
    """Why those lines are not all that ran."""
    timeline: Timeline | None = None
    comparable: tuple[tuple[str | None, bytes], ...] = ()
    """With `differs`, whose goldens may have unlike formats: the contents in the current ones, if these are not."""
    server_output: bytes = b""
    """The end of it. The user is shown it only if the run fails."""
    lacked_server: bool = False
    """The server never came up, so the program was not started."""
    asked: frozenset[Asked] = frozenset()
    """Under the tracer, what the run may have drawn on."""
    draws: tuple[tuple[int, int], ...] = ()
    """For ports under `common-random`, at each wait for input and at the end: the steps taken, and the draws so far."""

    @property
    def never_ran(self) -> bool:
        """After a failed build or setup, `screen` holds the output of that."""
        return self.lacked_server or self.has("launch", "build", "setup")

    def has(self, *reasons: Reason) -> bool:
        return any(problem.reason in reasons for problem in self.problems)
