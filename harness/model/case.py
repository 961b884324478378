"""A case with every setting resolved: all that is needed to run it, and to find its goldens."""

import os
from typing import Literal, NamedTuple

from harness.model.errors import Place
from harness.model.screens import Mask
from harness.model.status import Status
from harness.model.steps import NamedFrame, Step
from harness.model.worlds import OtherWorld

Mode = Literal["pty", "pipe", "screen"]


STDERR = "(stderr)"
"""With `stderr: separate`, that stream counts as an output of this name."""
AFTER = "(after)"
"""The same for what `after` prints."""
STREAMS = {STDERR: "stderr", AFTER: "after"}
"""The outputs that are printed and not saved, each with its part of a golden's name."""
WHOLE_FOLDER = "."
"""The output that is the run's fresh folder itself."""
FILE_AGE = 60
"""How many seconds older than the clock's start a fixture is, and under the tracer any file from before the run."""
BUILD_PATIENCE = 10
"""A build may take this many times the case's timeout."""

SEEDS_OF_THE_CLOCK = 10**8
"""`pin: system` adds the seed modulo this to `now`, so that a program that seeds from the time follows the seed."""


class Filter(NamedTuple):
    """A built-in filter by its name, or `replace` with a regex and its replacement."""

    name: str
    pattern: str = ""
    replacement: str = ""


class Build(NamedTuple):
    """Equal builds are one build."""

    command: tuple[str, ...]
    folder: str
    root: str = ""
    after: "Build | None" = None
    """For an implementation's own build, that of its case, whose products it starts with."""


class Implementation(NamedTuple):
    name: str
    command: tuple[str, ...]
    env: tuple[tuple[str, str], ...] = ()
    optional: bool = False
    build: Build | None = None
    setup: tuple[tuple[str, ...], ...] = ()
    """The case's command, and then its own."""
    filters: tuple[Filter, ...] = ()
    differs: str | None = None
    """Why it is held to a golden of its own."""
    server: tuple[str, ...] = ()
    """Its own, or else the case's."""


class Fixture(NamedTuple):
    """An entry of `files`: its name in the fresh folder, and the path to copy or else its text."""

    name: str
    source: str | None = None
    text: str = ""


End = Literal["exit", "eof", "stop", "wait"]


class Case(NamedTuple):
    """Paths are absolute, except in `id` and `place`, which are relative to the current folder."""

    id: str
    place: Place
    golden: str
    implementations: tuple[Implementation, ...]
    folder: str
    """The folder of the file that gives the command: $HARNESS_DIR."""
    cwd: str
    root: str = ""
    """The real path of the project, of which each run gets a copy: $HARNESS_ROOT."""
    name: str | None = None
    program: str | None = None
    sources: tuple[str, ...] = ()
    """The files that the case was read from."""
    shares_golden: bool = False
    """Whether `transcript` named the golden."""
    mode: Mode = "pty"
    steps: tuple[Step, ...] = ()
    seed: int = 0
    seed_name: str = ""
    """The seed as it is written."""
    lang: str = "en"
    pass_env: tuple[str, ...] = ()
    exit: Status = 0
    end: End = "exit"
    echo: bool = True
    size: tuple[int, int] = (80, 24)
    timeout: float = 30.0
    max_output: int = 64 << 20
    prompt: str | None = None
    settle: float = 0.25
    files: tuple[Fixture, ...] | None = None
    outputs: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    filters: tuple[Filter, ...] = ()
    pin: tuple[str, ...] = ("random",)
    """Empty for `none`. Every other pin includes `random`."""
    now: int = 1_704_110_400
    """Where a pinned clock starts, in Unix time. Noon UTC on 1 January 2024 is that date in nearly every time zone."""
    mask: tuple[Mask, ...] = ()
    styles: bool = True
    pace: float = 1.0
    shared: tuple[str, ...] = ()
    """The real paths of what is not copied for a run."""
    suite_secrets: tuple[Step, ...] = ()
    """The secret steps of all the cases that were loaded with it, which its build might print."""
    confined: bool = False
    stderr: Literal["merged", "separate"] = "merged"
    has_golden: bool = True
    locked: bool = False
    warm: bool = False
    tags: tuple[str, ...] = ()
    skip: str | None = None
    notes: tuple[str, ...] = ()
    """What the user should know about how its files were read."""
    world: OtherWorld | None = None
    """No file sets this. The run is traced and shown this world, and its interpreters get only the case's own pins."""

    @property
    def is_stopped(self) -> bool:
        """Whether the harness kills the program once it waits after the last step."""
        return self.end in ("stop", "wait")

    @property
    def owns_clock(self) -> bool:
        return "system" in self.pin or self.world is not None

    @property
    def system_start(self) -> int:
        """Where the clock of `pin: system` starts. It adds the seed, so a program that seeds from it follows that."""
        return self.now + self.seed % SEEDS_OF_THE_CLOCK

    @property
    def has_checks(self) -> bool:
        """Whether it states something that must hold, beside its goldens and its exit."""
        return bool(self.after) or any(step.checks for step in self.steps)

    @property
    def names_frames(self) -> bool:
        return any(isinstance(step, NamedFrame) for step in self.steps)

    def turn(self, number: int) -> str:
        """What the harness does in that turn: a step or, after the last, the end."""
        return f"step {number}" if number <= len(self.steps) else f"end: {self.end}"

    def output_golden(self, output: str) -> str:
        name = "whole-folder" if output == WHOLE_FOLDER else STREAMS.get(output) or output.replace("/", "--")
        return f"{self.golden.removesuffix('.screen')}.{name}.golden"

    @property
    def goldens(self) -> dict[str | None, str]:
        """The path of each common golden: the screen's under None, and each output's under its name."""
        outputs = list(self.outputs)
        if self.stderr == "separate":
            outputs.append(STDERR)
        if self.after:
            outputs.append(AFTER)
        return {None: self.golden} | {name: self.output_golden(name) for name in outputs} if self.has_golden else {}

    @property
    def stem(self) -> str:
        """What the paths of its goldens start with, unless `transcript` names one."""
        return os.path.join(os.path.splitext(self.sources[0])[0], *filter(None, [self.name]))

    @property
    def former_goldens(self) -> list[str]:
        """Where its golden lay if its seed or language has since become a list, or is one no longer."""
        variants = ((), (self.seed_name,), (self.lang,), (self.seed_name, self.lang))
        return [path for variant in variants if (path := ".".join([self.stem, *variant, "screen"])) != self.golden]

    @property
    def rearranging_filter(self) -> str | None:
        """The name of a filter, its own or an implementation's, after which the lines are not the program's."""
        steps = [*self.filters, *(step for one in self.implementations for step in one.filters)]
        return next((step.name for step in steps if step.name in ("sort", "words")), None)

    @property
    def differing(self) -> list[str]:
        """The implementations that have goldens of their own."""
        return [one.name for one in self.implementations if one.differs]

    def with_goldens_of(self, implementation: str) -> "Case":
        """The case with the goldens that this implementation is held to."""
        if implementation not in self.differing:
            return self
        return self._replace(golden=f"{self.golden.removesuffix('.screen')}.differs-{implementation}.screen")

    @property
    def all_goldens(self) -> list[str]:
        return [path for case in (self, *map(self.with_goldens_of, self.differing)) for path in case.goldens.values()]


def output_title(output: str) -> str:
    """What a message calls an output."""
    return "the whole folder" if output == WHOLE_FOLDER else output


def relative_path(path: str) -> str:
    """A path as ids and messages give it: relative to the current folder."""
    return os.path.relpath(path)
