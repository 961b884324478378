"""Fits a command to confinement, and says what a person should know of its run."""

import os
import re

from harness.drive.program.system import confinement
from harness.model.command import Command

_REFUSAL = re.compile(
    rb"(?i)permission denied|operation not permitted|\bE(ACCES|PERM)\b|PermissionError|AccessDenied"
    rb"|unable to generate a unique filename"  # Lua's os.tmpname, which knows only /tmp
)
_REFUSED = (
    "the output shows that the program was refused something, and it ran confined; if it must write there, "
    "name the place in shared, or use confined: false (--unconfined for record and explore)"
)


def notes(command: Command) -> list[str]:
    """What the kernel could not confine."""
    shortfall = None if command.writable is None else confinement.shortfall()
    return [shortfall] if shortfall else []


def hints(is_confined: bool, *outputs: bytes | bytearray) -> list[str]:
    """Advice for a run that fails, or whose output becomes a new golden, if it printed an error of confinement's."""
    if is_confined and not confinement.why_unavailable() and any(map(_REFUSAL.search, outputs)):
        return [_REFUSED]
    return []


def kept_out_of_tmp(command: Command) -> Command:
    """The command, with tmux and Java sent to TMPDIR if it is confined. They would ignore it, and write in /tmp.

    Java gets an option, since it announces any variable that it takes options from.
    """
    if command.writable is None or not (temporary := command.env.get("TMPDIR")):
        return command
    program, *arguments = command.argv
    if os.path.basename(program) == "java":
        arguments.insert(0, f"-Djava.io.tmpdir={temporary}")
    return command._replace(argv=[program, *arguments], env={"TMUX_TMPDIR": temporary} | command.env)
