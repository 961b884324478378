"""Logs each line of the program's own files when it is first reached, so that a kill loses nothing.

It runs inside the program, on Python 3.8 and later. It uses only modules that are built in or already loaded, keeps no
file open, and reads no clock. `launch/coverage.py` describes the log."""

import os
import sys

# Bound now, since the program may replace them.
from os import close, fsencode, write
from os import open as open_file
from os.path import abspath, realpath

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any

_LOG = os.environ.get("HARNESS_COVERAGE", "")
_APPEND = os.O_WRONLY | os.O_APPEND
_FOREIGN = tuple(
    os.path.join(resolve(folder), "")
    for folder in (
        os.path.dirname(os.__file__),
        # The scripts that pip writes for installed packages.
        os.path.join(sys.prefix, "bin"),
        os.path.join(os.path.dirname(__file__), *[os.pardir] * 4),
    )
    for resolve in (abspath, realpath)
)
_PROJECTION = "<projection of "
_paths: "dict[str, bytes]" = {}


def install() -> None:
    _log(b"python", b"")
    if monitoring := getattr(sys, "monitoring", None):
        _monitor(monitoring)
    else:
        _Tracer().start()


def _log(what: bytes, path: bytes) -> None:
    try:
        log = open_file(_LOG, _APPEND)
        try:
            write(log, b"%s %s\0" % (what, path))
        finally:
            close(log)
    except OSError:
        # A child that runs as another user cannot write there, and must run all the same.
        return


def _own_path(frame: "FrameType") -> bytes:
    """The real path of the frame's file. Empty unless that is Python source, and the program's own."""
    name = frame.f_code.co_filename
    if name not in _paths:
        if name.startswith(_PROJECTION):
            _log(b"projection", b"")
        # Templates and EML give their own file's name to code that has other lines.
        is_python = name.endswith(".py") or (name == frame.f_globals.get("__file__") and not name.endswith(".eml"))
        is_own = is_python and not name.startswith("<") and not _is_foreign(name) and not _is_foreign(realpath(name))
        _paths[name] = fsencode(realpath(name)) if is_own else b""
    return _paths[name]


def _is_foreign(path: str) -> bool:
    return path.startswith(_FOREIGN) or any(part in path for part in ("/site-packages/", "/dist-packages/", "-0shims/"))


def _monitor(monitoring: "Any") -> None:
    """From Python 3.12 on, a line costs nothing after its first time."""
    # The other numbers are set aside for debuggers, coverage.py, profilers and optimisers.
    tool = 4 if monitoring.get_tool(4) is None else 3

    def on_start(code: "CodeType", offset: int) -> object:
        try:
            if _own_path(sys._getframe(1)):
                monitoring.set_local_events(tool, code, monitoring.events.LINE)
        except RecursionError:
            return None
        return monitoring.DISABLE

    def on_line(code: "CodeType", line: int) -> object:
        try:
            if path := _paths.get(code.co_filename):
                _log(b"%d" % line, path)
        except RecursionError:
            return None
        return monitoring.DISABLE

    monitoring.use_tool_id(tool, "harness")
    monitoring.register_callback(tool, monitoring.events.PY_START, on_start)
    monitoring.register_callback(tool, monitoring.events.LINE, on_line)
    monitoring.set_events(tool, monitoring.events.PY_START)


class _Tracer:
    """Before Python 3.12, every call is traced, and every line of a function until all of them have been reached."""

    def __init__(self) -> None:
        self._hook = self._on_call
        self._is_wanted = True
        # By the code's id, since equal code may be in two files. Holding the code keeps its id in use.
        self._watchers: dict[int, tuple[CodeType, set[int], Any]] = {}

    def start(self) -> None:
        had_atexit = "atexit" in sys.modules
        if "atexit" in sys.builtin_module_names:
            __import__("atexit").register(self._at_exit)
            if not had_atexit:
                del sys.modules["atexit"]
        sys.settrace(self._hook)

    def _at_exit(self) -> None:
        if self._is_wanted and sys.gettrace() is not self._hook:
            _log(b"lost", b"")
        # Python is about to take its modules apart.
        sys.settrace(None)

    def _on_call(self, frame: "FrameType", event: str, argument: object) -> "Any":
        code = frame.f_code
        path = _paths.get(code.co_filename)
        if path is None and not (path := _own_path(frame)):
            self._leave_eml_alone(code.co_filename)
        if not path:
            if code.co_name == "start" and frame.f_globals.get("_trace_hook", self) is None:
                # This is `threading`, about to start a thread.
                frame.f_globals["_trace_hook"] = self._hook
            return None
        if id(code) not in self._watchers:
            self._watchers[id(code)] = _watcher(code, path)
        _, left, on_line = self._watchers[id(code)]
        return on_line if left else None

    def _leave_eml_alone(self, name: str) -> None:
        """Tracing would slow the interpreter, which logs its own lines. Only Python files in its folder need it."""
        if name.endswith(".eml") or name.startswith(_PROJECTION):
            try:
                self._is_wanted = any(one.endswith(".py") for one in os.listdir(sys.path[0]))
            except OSError:
                self._is_wanted = False
            if not self._is_wanted:
                sys.settrace(None)


def _watcher(code: "CodeType", path: bytes) -> "tuple[CodeType, set[int], Any]":
    """The code, the lines of it that are still to be reached, and the function that traces them."""
    # Python 3.9 does not list the lines, so there one that is never reached stands for them.
    left = {line for _, _, line in code.co_lines() if line} if hasattr(code, "co_lines") else {-1}
    seen = set()
    if code.co_name != "<module>":
        # The line that defined it has been reached already, and a call does not report it.
        left.discard(code.co_firstlineno)

    def on_line(frame: "FrameType", event: str, argument: object) -> None:
        line = frame.f_lineno
        if line not in seen and event == "line" and line:
            _log(b"%d" % line, path)
            seen.add(line)
            left.discard(line)
            frame.f_trace_lines = bool(left)

    return code, left, on_line
