"""Finds the file that a command names."""

import os

from harness.model.command import Command, LaunchError
from harness.model.text import quoted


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
