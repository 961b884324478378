"""A case with every setting resolved: all that is needed to run it, and to find its goldens."""

import os
from typing import Literal, NamedTuple

from harness.model.errors import Place
from harness.model.policy import Policy
from harness.model.screens import Mask
from harness.model.status import Status
from harness.model.steps import NamedFrame, Step

Mode = Literal["pty", "pipe", "screen"]


class Implementation(NamedTuple):
    name: str
    command: tuple[str, ...]
    env: tuple[tuple[str, str], ...] = ()
    optional: bool = False


class Filter(NamedTuple):
    """A built-in filter by its name, or `replace` with a regex and its replacement."""

    name: str
    pattern: str = ""
    replacement: str = ""


class Fixture(NamedTuple):
    """An entry of `files`: its name in the fresh folder, and the path to copy or else its text."""

    name: str
    source: str | None = None
    text: str = ""


class Case(NamedTuple):
    """Paths are absolute, except in `id` and `place`, which are relative to the current folder."""

    id: str
    place: Place
    golden: str
    implementations: tuple[Implementation, ...]
    folder: str
    """The folder of the file that gives the command: $HARNESS_DIR."""
    cwd: str
    name: str | None = None
    program: str | None = None
    sources: tuple[str, ...] = ()
    """The files that the case was read from."""
    shares_golden: bool = False
    """Whether `transcript` named the golden."""
    mode: Mode = "pty"
    steps: tuple[Step, ...] = ()
    seed: int = 0
    lang: str = "en"
    pass_env: tuple[str, ...] = ()
    exit: Status = 0
    end: Literal["exit", "eof", "stop", "wait"] = "exit"
    echo: bool = True
    size: tuple[int, int] = (80, 24)
    timeout: float = 30.0
    max_output: int = 64 << 20
    prompt: str | None = None
    settle: float = 0.25
    files: tuple[Fixture, ...] | None = None
    outputs: tuple[str, ...] = ()
    filters: tuple[Filter, ...] = ()
    pin: tuple[str, ...] = ()
    mask: tuple[Mask, ...] = ()
    styles: bool = True
    pace: float = 1.0
    warm: bool = False
    tags: tuple[str, ...] = ()
    skip: str | None = None
    notes: tuple[str, ...] = ()
    """What the user should know about how its files were read."""

    @property
    def is_stopped(self) -> bool:
        """Whether the harness kills the program once it waits after the last step."""
        return self.end in ("stop", "wait")

    @property
    def owns_clock(self) -> bool:
        return "system" in self.pin

    @property
    def names_frames(self) -> bool:
        return any(isinstance(step, NamedFrame) for step in self.steps)

    def screen_format(self, policy: Policy) -> int | None:
        """None unless it is in screen mode."""
        if self.mode != "screen":
            return None
        return 1 if policy.old_screens and not self.mask and self.styles and not self.names_frames else 2

    def turn(self, number: int) -> str:
        """What the harness does in that turn: a step or, after the last, the end."""
        return f"step {number}" if number <= len(self.steps) else f"end: {self.end}"

    def output_golden(self, output: str) -> str:
        return f"{self.golden.removesuffix('.screen')}.{output.replace('/', '--')}.golden"

    @property
    def goldens(self) -> dict[str | None, str]:
        """The path of each golden: the screen's under None, and each saved file's under its name."""
        return {None: self.golden} | {output: self.output_golden(output) for output in self.outputs}


def relative_path(path: str) -> str:
    """A path as ids and messages give it: relative to the current folder."""
    return os.path.relpath(path)
