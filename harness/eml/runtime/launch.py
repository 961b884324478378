"""Runs a program as the main script of this process, and ends it as CPython would."""

from __future__ import annotations

import atexit
import builtins
import gc
import os
import sys
import warnings

from harness.eml.runtime import report
from harness.eml.runtime.program import Program
from harness.eml.syntax.frontend import read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.eml.runtime.contract import BackEnd


def launch(back_end: BackEnd, argv: list[str]) -> int:
    """The exit status. Raises `EmlError`, before the program has started, if it cannot be run.

    A `SystemExit` that carries a message is left to CPython.
    """
    # Loading makes many objects and no garbage, and what is already loaded need not be searched again at exit.
    gc.freeze()
    gc.disable()
    try:
        program = Program(back_end, read(argv[0]))
    finally:
        gc.enable()
    vars(builtins)["__import__"] = program.import_module
    sys.argv = argv
    sys.modules["__main__"] = program.main
    if not sys.flags.safe_path:
        sys.path[0] = os.path.abspath(program.folder)
    sys.dont_write_bytecode = True
    _place_warnings(back_end)
    back_end.limit.install()
    try:
        program.run()
    except BaseException as error:
        failure = error
    else:
        return 0
    return _fail(back_end, failure)


def _fail(back_end: BackEnd, error: BaseException) -> int:
    if isinstance(error, SystemExit):
        if error.code is None or isinstance(error.code, int):
            return int(error.code or 0)
        # CPython prints any other value itself, but without flushing stdout first.
        report.complain("")
        raise error
    if sys.excepthook is sys.__excepthook__:
        report.complain(report.crash(back_end, error))
    else:
        try:
            sys.excepthook(type(error), error, error.__traceback__)
        except BaseException as another:
            sys.excepthook = sys.__excepthook__
            return _fail(back_end, another)
    if isinstance(error, KeyboardInterrupt):
        _die_of_interrupt()
    return 1


def _die_of_interrupt() -> None:
    import signal  # Late: saves 3 ms of start-up.

    atexit._run_exitfuncs()
    report.complain("")
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.raise_signal(signal.SIGINT)


def _place_warnings(back_end: BackEnd) -> None:
    """Show warnings, and errors that CPython ignores, at EML lines rather than at those of Python code."""
    shown = set()

    def show(message: object, category: type[Warning], *_: object) -> None:
        text = report.warning(back_end, sys._getframe(), category, message)
        if text not in shown:
            shown.add(text)
            report.complain(text)

    def ignored(event: sys.UnraisableHookArgs) -> None:
        if event.exc_value is not None:
            report.complain(f"This error was ignored:\n{report.crash(back_end, event.exc_value)}")

    # CPython shows a warning once for each Python line, which in the interpreter serves many EML lines.
    warnings.simplefilter("always", append=True)
    warnings.showwarning = show  # type: ignore[assignment]
    sys.unraisablehook = ignored
