"""Makes the libraries that print errors themselves name EML lines, and not the Python frames of one back end."""

from __future__ import annotations

from harness.eml.runtime import report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from harness.eml.runtime.contract import BackEnd


def _threading(module: Any, back_end: BackEnd) -> None:
    def show(event: Any) -> None:
        if not isinstance(event.exc_value, SystemExit):
            report.complain(f"Exception in thread {event.thread.name}:\n{report.crash(back_end, event.exc_value)}")

    module.excepthook = show


def _logging(module: Any, back_end: BackEnd) -> None:
    def describe(formatter: object, info: Any) -> str:
        return "NoneType: None" if info[1] is None else report.crash(back_end, info[1]).removesuffix("\n")

    module.Formatter.formatException = describe


def _asyncio(module: Any, back_end: BackEnd) -> None:
    standard = module.BaseEventLoop.default_exception_handler

    def show(loop: object, context: dict[str, Any]) -> None:
        # The other entries, and what follows a callback's name, give the Python file and line of a function.
        message = context.get("message", "").partition(" at ")[0]
        standard(loop, {"message": message, "exception": context.get("exception")})

    module.BaseEventLoop.default_exception_handler = show


ADAPTERS: dict[str, Callable[[Any, BackEnd], None]] = {
    "threading": _threading,
    "logging": _logging,
    "asyncio": _asyncio,
}
