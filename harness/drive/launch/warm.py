"""`warm: true`: starts each Python command once in a worker, and forks it for every run."""

import contextlib
import fcntl
import marshal
import os
import re
import select

from harness.drive.program import confined
from harness.drive.program.executable import executable
from harness.drive.program.process import NOT_IN_A_RUN, Launcher, end_children, launch
from harness.drive.program.system import confinement, system
from harness.drive.program.system.types import Stdio
from harness.model.command import Command, LaunchError

MAX_TEMPLATES = 8
MAX_SPARES = 8
PATIENCE = 10.0

_SHIM = os.path.join(os.path.dirname(os.path.abspath(__file__)), "warm_shim")
# Variables that are read while Python, or a wrapper such as pyenv's, starts. Others may change from fork to fork.
_READ_AT_START = ("PYTHON", "PYENV", "LC_", "LANG", "LD_", "MALLOC", "GLIBC", "TZ", "PATH", "COVERAGE", "SETUPTOOLS")
_PRINTED = "Python prints something before the program's first line, such as a warning about its syntax"
_NOT_HELD = "Python could not be held before the program's first line, with no other file or thread open"
_STOPS = "a step stops the program, and a fork cannot be stopped as a job is"
USES_JOB = "the program starts another, calls C through ctypes, or uses job control on its terminal"


class NotWarmable(Exception):
    pass


def _program_length(argv: list[str]) -> int:
    """How many words name the interpreter, its options, and the script or module."""
    if not re.fullmatch(r"python(3[\d.]*)?", os.path.basename(argv[0])):
        raise NotWarmable("the command is not `python script.py` or `python -m module`")
    index = 1
    while index < len(argv):
        word = argv[index]
        if not word.startswith("-") or re.fullmatch(r"-[bBOPqsu]*m.+", word):
            return index + 1
        if re.fullmatch(r"-[bBOPqsu]*m", word) and index + 1 < len(argv):
            return index + 2
        if not re.fullmatch(r"-[bBOPqsu]+|-[WX].*", word):
            raise NotWarmable(f"Python's option {word} rules it out; use `python script.py` or `python -m module`")
        index += 2 if word in ("-W", "-X") else 1
    raise NotWarmable("the command names no script or module")


def _is_script(command: Command) -> bool:
    try:
        with open(os.path.join(command.cwd, executable(command)), "rb") as file:
            return file.read(2) == b"#!"
    except OSError:
        return False


def _pipe() -> tuple[int, int]:
    """Clear of descriptors 3 to 6, onto which the template's ends are copied."""
    low = os.pipe()
    source, sink = (fcntl.fcntl(descriptor, fcntl.F_DUPFD_CLOEXEC, 7) for descriptor in low)
    for descriptor in low:
        os.close(descriptor)
    return source, sink


def _version(path: bytes) -> tuple[int, ...]:
    """Changes whenever the file does, or the archive that holds it."""
    try:
        status = os.stat(path)
    except NotADirectoryError:
        return _version(os.path.dirname(path))
    except OSError:
        return ()
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


class _Template:
    """A Python that is held before the program's first line, to be forked. Its own code is in warm_shim/."""

    def __init__(self, command: Command, on_terminal: bool) -> None:
        path = os.pathsep.join(filter(None, (_SHIM, command.env.get("PYTHONPATH"))))
        self._env = command.env | {"PYTHONPATH": path, "HARNESS_WARM": str(os.getpid())}
        if confinement.applies(command.writable):
            self._env["HARNESS_WARM_CONFINES"] = "1"
        (orders, self._orders), (turns, self._turns), (requests, self._requests) = _pipe(), _pipe(), _pipe()
        self._replies, replies = _pipe()
        # Python chooses its buffering at start-up, by whether its streams are a terminal.
        ends = os.openpty() if on_terminal else os.pipe()
        self._pid = -1
        self._spares: set[int] = set()
        self._batch = 1
        try:
            stdio = (ends[1], ends[1]) if on_terminal else ends
            with contextlib.suppress(LaunchError):
                self._pid = launch(
                    command._replace(env=self._env, writable=None), stdio, (orders, turns, requests, replies)
                )
                NOT_IN_A_RUN.add(self._pid)
            os.close(replies)
            self._compiled = self._reply()
            printed = select.select(ends[:1], [], [], 0)[0]
        finally:
            for descriptor in (orders, turns, requests, *ends):
                os.close(descriptor)
        self._version = _version(self._compiled)
        self.fault: str | None = None
        if not self._compiled:
            self.fault = _NOT_HELD
        elif printed:
            self.fault = _PRINTED
        # Forks are made, and woken, on the worker's core, which is free then. Each takes back all cores as it starts.
        if self.fault is None:
            with contextlib.suppress(OSError):
                os.sched_setaffinity(self._pid, os.sched_getaffinity(0))

    def is_stale(self) -> bool:
        return self.fault is None and (self._pid not in NOT_IN_A_RUN or _version(self._compiled) != self._version)

    def _reply(self, length: int = select.PIPE_BUF) -> bytes:
        return os.read(self._replies, length) if select.select([self._replies], [], [], PATIENCE)[0] else b""

    def _stock(self) -> bool:
        """Have a fork ready. They are made in batches, since each batch costs one more."""
        self._spares &= NOT_IN_A_RUN
        if not self._spares:
            os.write(self._orders, bytes([self._batch]))
            self._batch = min(2 * self._batch, MAX_SPARES)
            made = self._reply()
            self._spares = set(system.children()) - NOT_IN_A_RUN
            NOT_IN_A_RUN.update(self._spares)
            return bool(made and self._spares)
        return True

    def fork(self, arguments: list[str], command: Command, stdio: Stdio) -> int | None:
        """The id of the new process."""
        changes: dict[str, str | None] = dict.fromkeys(self._env.keys() - command.env.keys())
        changes.update(item for item in command.env.items() if item not in self._env.items())
        paths = (stdio, None) if isinstance(stdio, str) else [f"/proc/{os.getpid()}/fd/{fd}" for fd in stdio]
        rules = confinement.rules(command.writable or ()) if confinement.applies(command.writable) else None
        # Version 4 is read by every Python 3 in use.
        request = marshal.dumps((arguments, changes, command.cwd, rules, *paths), 4)
        try:
            if not self._stock():
                return None
            os.write(self._turns, len(request).to_bytes(4, "little"))
            os.write(self._requests, request)
            self._spares.remove(pid := int(self._reply(10)))
        except (OSError, ValueError):
            return None
        NOT_IN_A_RUN.remove(pid)
        return pid

    def close(self) -> None:
        for descriptor in (self._orders, self._turns, self._requests, self._replies):
            os.close(descriptor)
        NOT_IN_A_RUN.difference_update(self._spares, [self._pid])
        end_children()


_templates: dict[object, _Template] = {}
"""The one used longest ago comes first."""


def retire_last() -> None:
    """Launch cold from now on the command whose fork just gave up. Later forks would most likely do the same."""
    if _templates:
        next(reversed(_templates.values())).fault = USES_JOB


def launcher(command: Command, on_terminal: bool, fresh_home: str, stops_job: bool) -> Launcher:
    """`stops_job`: the run is known to send a stop signal. One that comes unannounced costs a failed warm run."""
    if not system.ADOPTS_ORPHANS:
        raise NotWarmable("it needs Linux")
    if on_terminal and stops_job:
        raise NotWarmable(_STOPS)
    length = _program_length(command.argv)
    program = command._replace(argv=command.argv[:length])
    is_confined = confinement.applies(command.writable)
    if is_confined and _is_script(command):
        raise NotWarmable("this Python is a wrapper script, which would run before its forks are confined")
    env = command.env
    if not env.get("PYTHONHASHSEED", "").isdecimal():
        raise NotWarmable("forks would share one hash seed, and PYTHONHASHSEED asks for a random one")
    fixed = sorted(item for item in env.items() if item[0].startswith(_READ_AT_START))
    # Python makes a script's path, and those on PYTHONPATH, absolute as it starts.
    paths = (program.argv[0], program.argv[-1], *env.get("PYTHONPATH", "/").split(os.pathsep))
    cwd = None if all(map(os.path.isabs, paths)) else command.cwd
    key = (*program.argv, *fixed, cwd, on_terminal, is_confined, env.get("HOME") != fresh_home and env.get("HOME"))
    template = _templates.pop(key, None)
    if template and template.is_stale():
        template.close()
        template = None
    _templates[key] = template = template or _Template(program, on_terminal)
    if len(_templates) > MAX_TEMPLATES:
        _templates.pop(next(iter(_templates))).close()
    if template.fault:
        raise NotWarmable(template.fault)

    def fork(command: Command, stdio: Stdio) -> int:
        if pid := template.fork(command.argv[length:], confined.kept_out_of_tmp(command), stdio):
            return pid
        _templates.pop(key).close()
        return launch(command, stdio)

    return fork
