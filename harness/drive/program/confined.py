"""Starts a confined program, and says what a person should know of its run."""

import os
import re
from collections.abc import Callable
from typing import NoReturn

from harness.drive.program.system import confinement
from harness.drive.program.system.types import Stdio
from harness.model.command import Command

_REFUSAL = re.compile(rb"(?i)permission denied|operation not permitted|\bE(ACCES|PERM)\b|PermissionError|AccessDenied")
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


def spawn(path: str, command: Command, stdio: Stdio) -> int:
    """Start the program by a fork, since posix_spawn cannot confine. Raises OSError if it cannot be executed."""
    # It loads only on Linux.
    from harness.drive.program.system import linux

    news, tell_news = os.pipe()
    with open(news, "rb", buffering=0) as reader:
        try:
            with confinement.prepared(command.writable) as confine:
                if not (pid := linux.fork_program(stdio)):
                    _become(path, command, confine, tell_news)
        finally:
            os.close(tell_news)
        failure = reader.readall()
    if failure:
        os.waitpid(pid, 0)
        raise_failure(failure)
    return pid


def _become(path: str, command: Command, confine: Callable[[], None], tell_news: int) -> NoReturn:
    """In the child. A successful exec closes `tell_news`."""
    stage = b"confine"
    try:
        confine()
        stage = b"exec"
        os.execve(path, command.argv, command.env)
    except OSError as error:
        os.write(tell_news, b"%s %d" % (stage, error.errno or 0))
    except ValueError as error:
        os.write(tell_news, b"arguments " + str(error).encode())
    finally:
        os._exit(127)


def raise_failure(news: bytes) -> None:
    """Raise the error that a child has reported, if it could not confine itself or execute the program."""
    stage, _, detail = news.partition(b" ")
    if stage == b"arguments":
        raise ValueError(detail.decode())
    if stage in (b"confine", b"exec"):
        error = OSError(int(detail), os.strerror(int(detail)))
        raise error if stage == b"exec" else confinement.cannot_confine(error)
