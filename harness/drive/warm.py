"""`warm: true`: starts each Python command once in a worker, and forks it for every run."""

import contextlib
import fcntl
import marshal
import os
import re
import select
import signal

from harness.drive.process import SPARED, Command, Launcher, LaunchError, launch
from harness.drive.system import system
from harness.drive.system.types import Stdio
from harness.model.case import Case

MAX_SERVERS = 8
PATIENCE = 10.0

_SHIM = os.path.join(os.path.dirname(os.path.abspath(__file__)), "shims", "warm")
# Variables that are read while Python, or a wrapper such as pyenv's, starts. Others may change from fork to fork.
_READ_AT_START = ("PYTHON", "PYENV", "LC_", "LANG", "LD_", "MALLOC", "GLIBC", "TZ", "PATH", "COVERAGE", "SETUPTOOLS")


class NotWarmable(Exception):
    pass


def _program_length(argv: list[str]) -> int:
    """How many words name the interpreter, its options, and the script or module."""
    if not re.fullmatch(r"python[\d.]*", os.path.basename(argv[0])):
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


def _pipe() -> tuple[int, int]:
    """Clear of descriptors 3 and 4, onto which its ends are copied."""
    low = os.pipe()
    source, sink = (fcntl.fcntl(descriptor, fcntl.F_DUPFD_CLOEXEC, 5) for descriptor in low)
    for descriptor in low:
        os.close(descriptor)
    return source, sink


class _Server:
    def __init__(self, command: Command, on_terminal: bool) -> None:
        path = os.pathsep.join(filter(None, (_SHIM, command.env.get("PYTHONPATH"))))
        self._env = command.env | {"PYTHONPATH": path, "HARNESS_WARM": str(os.getpid())}
        (their_requests, self._requests), (self._replies, their_replies) = _pipe(), _pipe()
        # Python chooses its buffering at start-up, by whether its streams are a terminal.
        ends = os.openpty() if on_terminal else os.pipe()
        self.pid = -1
        try:
            stdio = (ends[1], ends[1]) if on_terminal else ends
            with contextlib.suppress(LaunchError):
                self.pid = launch(command._replace(env=self._env), stdio, (their_requests, their_replies))
                SPARED.add(self.pid)
            os.close(their_replies)
            self.started = self._reply() == 0
        finally:
            for descriptor in (their_requests, *ends):
                os.close(descriptor)

    def _reply(self) -> int:
        data = os.read(self._replies, 4) if select.select([self._replies], [], [], PATIENCE)[0] else b""
        return int.from_bytes(data, "little", signed=True) if data else -1

    def fork(self, arguments: list[str], command: Command, stdio: Stdio) -> int:
        """The id of the new process, or -1."""
        names = self._env.keys() | command.env.keys()
        changes = {name: command.env.get(name) for name in names if command.env.get(name) != self._env.get(name)}
        paths = (stdio, None) if isinstance(stdio, str) else [f"/proc/{os.getpid()}/fd/{fd}" for fd in stdio]
        # Version 4 is read by every Python 3 in use.
        request = marshal.dumps((arguments, changes, command.cwd, *paths), 4)
        try:
            os.write(self._requests, len(request).to_bytes(4, "little") + request)
        except OSError:
            return -1
        replies = self._reply(), self._reply()
        return max(replies) if min(replies) == 0 else -1

    def close(self) -> None:
        os.close(self._requests)
        os.close(self._replies)
        if self.pid in SPARED:
            SPARED.remove(self.pid)
            os.killpg(self.pid, signal.SIGKILL)
            os.waitpid(self.pid, 0)


_servers: dict[object, _Server] = {}
"""The one used longest ago comes first."""


def launcher(command: Command, case: Case, fresh_home: str) -> Launcher:
    if not system.ADOPTS_ORPHANS:
        raise NotWarmable("it needs Linux")
    length = _program_length(command.argv)
    program = command._replace(argv=command.argv[:length])
    env = command.env
    fixed = sorted(item for item in env.items() if item[0].startswith(_READ_AT_START))
    # Python makes a script's path, and those on PYTHONPATH, absolute as it starts.
    paths = (program.argv[0], program.argv[-1], *env.get("PYTHONPATH", "/").split(os.pathsep))
    cwd = None if all(map(os.path.isabs, paths)) else command.cwd
    key = (*program.argv, *fixed, cwd, case.mode == "pipe", env.get("HOME") != fresh_home and env.get("HOME"))
    server = _servers.pop(key, None)
    if server and server.started and server.pid not in SPARED:
        server.close()
        server = None
    _servers[key] = server = server or _Server(program, case.mode != "pipe")
    if len(_servers) > MAX_SERVERS:
        _servers.pop(next(iter(_servers))).close()
    if not server.started:
        raise NotWarmable("the interpreter did not stop for the harness before it ran its program")

    def fork(command: Command, stdio: Stdio) -> int:
        if (pid := server.fork(command.argv[length:], command, stdio)) > 0:
            return pid
        _servers.pop(key).close()
        return launch(command, stdio)

    return fork
