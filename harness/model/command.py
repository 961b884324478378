"""What is launched, as `prepare` makes it and `program` starts it."""

import os
from typing import Literal, NamedTuple

from harness.model.text import quoted

Stage = Literal["launch", "build", "setup"]

KEPT_OUTPUT = 32 << 10
"""How much is kept, from the end, of what a build or a setup prints."""


class LaunchError(Exception):
    def __init__(self, text: str, absent: bool = False, stage: Stage = "launch", output: bytes = b"") -> None:
        super().__init__(text)
        self.absent, self.stage, self.output = absent, stage, output


class Command(NamedTuple):
    argv: list[str]
    env: dict[str, str]
    cwd: str
    writable: tuple[str, ...] | None = None
    """For a confined program, the only files and folders that it may write to."""


def executable(command: Command) -> str:
    """The path to execute: as written if it holds a slash, or else from the run's own PATH."""
    name = command.argv[0]
    if "/" in name:
        return name
    paths = [os.path.join(folder or ".", name) for folder in command.env.get("PATH", os.defpath).split(os.pathsep)]
    files = (path for path in paths if os.path.isfile(os.path.join(command.cwd, path)))
    first = None
    for path in files:
        if os.access(os.path.join(command.cwd, path), os.X_OK):
            return path
        first = first or path
    if first:
        return first
    beside = os.path.isfile(os.path.join(command.cwd, name))
    advice = (
        f"write {quoted('./' + name)} for the file in the working folder" if beside else "install it, or give its path"
    )
    if "$" in command.env.get("PATH", ""):
        advice = "env replaces only the HARNESS_ variables, so write PATH out in full"
    raise LaunchError(f"there is no program {quoted(name, 200)} on the PATH; {advice}", absent=True)
