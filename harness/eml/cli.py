"""Arguments in, exit status out. They are read by hand, since a test suite pays for start-up on every case."""

from __future__ import annotations

import os
import sys

from harness.eml.syntax.diagnostics import Diagnostic, EmlError, render
from harness.eml.syntax.frontend import accepted, analyse, errors, read
from harness.eml.syntax.purity import side_effects
from harness.eml.syntax.resolver import NOT_PYTHON

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from harness.eml.runtime.contract import BackEnd

_HELP = """\
Usage: {prog} run [--python] FILE [ARGUMENT...]
       {prog} transpile FILE
       {prog} check FILE...

Commands:
  run        Run a program in the interpreter or, with --python, as its projection under CPython.
  transpile  Print a module's projection into Python.
  check      Report errors and warnings. The status is 2 if there is an error.
"""


class _UsageError(Exception):
    pass


def main(argv: Sequence[str], prog: str = "python -m harness.eml") -> int:
    """`run` takes over the process as `python FILE` would: its `__main__`, `sys.argv` and `sys.path`."""
    try:
        return _dispatch(list(argv), prog)
    except _UsageError as error:
        print(f"{prog}: {error}\n\n{_HELP.format(prog=prog)}", end="", file=sys.stderr)
    except EmlError as error:
        print(error, file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader has gone; without this, CPython would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        print(f"{prog} {' '.join(argv)}: error E_INTERNAL: a fault in the toolchain: {error!r}", file=sys.stderr)
    return 2


def _dispatch(arguments: list[str], prog: str) -> int:
    if not arguments:
        raise _UsageError("a command is needed")
    command, *rest = arguments
    options = [command] if command.startswith("-") else []
    files: list[str] = []
    while rest:
        word = rest.pop(0)
        if word == "--":
            files += rest
            break
        # What follows the file belongs to the program, unless it could only be a misplaced --python.
        if word.startswith("-") and (command != "run" or not files or word == "--python"):
            options.append(word)
        else:
            files.append(word)
    if "--help" in options or "-h" in options:
        print(_HELP.format(prog=prog), end="")
        return 0
    if command not in ("run", "transpile", "check"):
        raise _UsageError(f'unknown command "{command}"')
    for option in options:
        if (command, option) != ("run", "--python"):
            raise _UsageError(f'"{command}" has no option "{option}"')
    if not files:
        raise _UsageError(f'"{command}" needs a FILE')
    if command == "run":
        return _run(files, python=bool(options))
    if command == "check":
        return max([_check(path) for path in files])
    if len(files) > 1:
        raise _UsageError('"transpile" takes one FILE')
    return _transpile(files[0])


def _run(argv: list[str], *, python: bool) -> int:
    from harness.eml.runtime.launch import launch  # Late: saves the other commands 1 ms of start-up.

    back_end: BackEnd
    if python:
        from harness.eml.projected import Projected  # Late: the interpreter must not load the emitter.

        back_end = Projected()
    else:
        from harness.eml.interpreter.back_end import Interpreter  # Late: saves the rest 3 ms of start-up.

        back_end = Interpreter()
    return launch(back_end, argv)


def _transpile(path: str) -> int:
    from harness.eml.emitter import Projection  # Late: the interpreter must not load the emitter.

    module = accepted(read(path), tolerated=NOT_PYTHON)
    if invalid := [Diagnostic(found.source, found.pos, "W_PYTHON", found.message) for found in errors(module)]:
        print(render(invalid), file=sys.stderr)
    sys.stdout.buffer.write(Projection(module).text.encode())
    sys.stdout.flush()
    return 0


def _check(path: str) -> int:
    from harness.eml.projected import Projected  # Late: the interpreter must not load the emitter.

    try:
        module = analyse(read(path))
        if not errors(module):
            # The projection adds brackets of its own, so only CPython can tell whether it is within all its limits.
            Projected().prepare(module, {}, lambda name: False)
    except EmlError as error:
        print(error, file=sys.stderr)
        return 2
    if diagnostics := module.diagnostics + side_effects(module):
        print(render(diagnostics), file=sys.stderr)
    return 2 if errors(module) else 0
